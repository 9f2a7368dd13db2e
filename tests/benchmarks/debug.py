"""What debug information adds to `check` and `diff`."""

from tests.benchmarks import inputs
from tests.benchmarks.peers import HEADING, KABI, measure, quoted


def rocsparse_check():
    """Its images have DWARF, and its host code has none."""
    library = quoted(inputs.rocsparse())
    # It has no image for this GPU, which is status 1.
    return f"{KABI} check --gpu MI300X {library}; test $? = 1", f"{KABI} inspect --json {library}"


def rocsparse_diff():
    library = quoted(inputs.rocsparse())
    return f"{KABI} diff {library} {library}", f"{KABI} inspect --json {library}"


def check_with_dwarf():
    """One HIP library, built with -g and without."""
    check = f"{KABI} check --gpu gfx942"
    return f"{check} {quoted(inputs.hip_library('-g'))}", f"{check} {quoted(inputs.hip_library('-g0'))}"


def run():
    print(f"\n{HEADING}")
    most_by_job = {rocsparse_check: 2, rocsparse_diff: 3, check_with_dwarf: 3}
    outcomes = [measure(job, 3, {"wall": (most, most)}) for job, most in most_by_job.items()]
    return all(outcomes)
