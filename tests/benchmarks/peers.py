"""kabi's cost as a ratio to a peer's in the same run."""

import sys
from math import inf
from pathlib import Path
from shlex import quote

from tests.benchmarks import inputs
from tests.benchmarks.measure import once, side_by_side, verdict
from tests.programs import library_with_one_large_function, library_with_sites
from tests.support import DATA

KABI = quote(str(Path(sys.executable).with_name("kabi")))
UNITS = {"wall": "s", "cpu": "s", "memory": "MiB"}
HEADING = f"{'job':<27}{'kabi':>12}{'peer':>12}{'ratio':>8}{'at most':>9}{'aim':>7}"


def quoted(path):
    return quote(str(path))


def cusparse_layouts():
    library = quoted(inputs.cusparse())
    return f"{KABI} inspect --json {library}", f"{quoted(inputs.cuobjdump())} -all -res-usage {library}"


def rocsparse_layouts(batch=";"):
    library = quoted(inputs.rocsparse())
    objdump = quoted(inputs.llvm_tool("llvm-objdump"))
    readelf = quoted(inputs.llvm_tool("llvm-readelf"))
    # llvm-objdump writes the images beside its input.
    notes = f"find . -name '*amdgcn*' -exec {readelf} --notes {{}} '{batch}'"
    return f"{KABI} inspect --json {library}", f"ln -s {library} lib.so && {objdump} --offloading lib.so && {notes}"


def rocsparse_batched():
    """One llvm-readelf for all 777 images, where the goal is set against one for each."""
    return rocsparse_layouts(batch="+")


def cupy_wheel():
    wheel = quoted(inputs.cupy())
    dump = quoted(inputs.cuobjdump())
    # cuobjdump fails on a library without device code.
    peer = f"unzip -q {wheel} && find . -name '*.so*' -exec {dump} -all -res-usage {{}} ';'"
    return f"{KABI} inspect --json {wheel}", peer


def cusparse_targets():
    library = quoted(inputs.cusparse())
    return f"{KABI} inspect --targets {library}", f"{quoted(inputs.cuobjdump())} -all -lelf -lptx {library}"


def small_library():
    peer = f"{quoted(sys.executable)} -c 'import click, rich.console, rich.table'"
    # In colour, as on a terminal: a pipe would spare kabi the import of rich.
    return f"FORCE_COLOR=1 {KABI} inspect {quoted(DATA / 'diff' / 'libcuda-v2.so')}", peer


def cusparse_check():
    library = quoted(inputs.cusparse())
    return f"{KABI} check --gpu H100 {library}", f"{KABI} inspect --json {library}"


def cusparse_diff():
    library = quoted(inputs.cusparse())
    return f"{KABI} diff {library} {library}", f"{KABI} inspect --json {library}"


def large_function(launches=2000):
    """One function of about 400 KB, against the same launches in a function each."""
    together = inputs.generated("one-function.so", library_with_one_large_function(launches))
    apart = inputs.generated("many-functions.so", library_with_sites(launches))
    return f"{KABI} inspect --json {quoted(together)}", f"{KABI} inspect --json {quoted(apart)}"


# Each job, its rounds, and for each cost the ratio that it may reach and the one that we aim at.
JOBS = [
    (cusparse_layouts, 5, {"wall": (0.7, 0.5), "cpu": (1.2, 1.0), "memory": (1 / 6, 1 / 10)}),
    (rocsparse_layouts, 1, {"cpu": (1 / 10, 1 / 25)}),
    (rocsparse_batched, 1, {"cpu": (inf, 1 / 10)}),
    (cupy_wheel, 3, {"wall": (1.0, 0.6)}),
    (cusparse_targets, 5, {"wall": (1 / 4, 1 / 15)}),
    (cusparse_check, 3, {"wall": (3.0, 1.5)}),
    (cusparse_diff, 3, {"wall": (2.5, 2.0)}),
    (large_function, 3, {"cpu": (2.0, 1.0)}),
    (small_library, 21, {"wall": (1.6, 1.2)}),
]


def _figure(value, unit):
    number = f"{value:.3g}" if value < 100 else f"{value:.0f}"
    return f"{number} {unit}".rjust(12)


def measure(job, rounds, goals):
    name = job.__name__.replace("_", " ")
    try:
        our_costs, their_costs = side_by_side(*job(), rounds)
    except inputs.Unavailable as reason:
        print(f"{name:<27}not measured: {reason}")
        return False
    outcomes = []
    for cost, (most, aim) in goals.items():
        ours = getattr(our_costs, cost)
        theirs = getattr(their_costs, cost)
        ratio = ours / theirs
        is_met = ratio <= most
        title = f"{name}, {cost}"
        figures = _figure(ours, UNITS[cost]) + _figure(theirs, UNITS[cost])
        print(f"{title:<27}{figures}{ratio:>8.3f}{most:>9.3f}{aim:>7.3f}{verdict(is_met)}", flush=True)
        outcomes.append(is_met)
    return all(outcomes)


def measure_memory(job, most_mebibytes):
    memory = once(job()[0]).memory
    is_met = memory < most_mebibytes
    print(f"{'  its memory':<27}{memory:>8.0f} MiB   under {most_mebibytes}{verdict(is_met)}")
    return is_met


def run():
    """Prints each job's costs, and returns whether all goals are met."""
    print(HEADING)
    outcomes = [measure(*job) for job in JOBS]
    return all(outcomes)
