"""The dpnp wheel, whose 17,717 small images make the cost of one image count."""

from tests.benchmarks import inputs
from tests.benchmarks.peers import HEADING, KABI, measure, measure_memory, quoted

MOST_MEBIBYTES = 300


def _against_unzip(command):
    wheel = quoted(inputs.dpnp())
    return f"{KABI} {command} {wheel}", f"{quoted(inputs.system_tool('unzip'))} -tq {wheel}"


def dpnp_wheel():
    return _against_unzip("inspect --json")


def dpnp_targets():
    return _against_unzip("inspect --targets")


def dpnp_check():
    wheel = quoted(inputs.dpnp())
    return f"{KABI} check --gpu 'Arc A770' {wheel}", f"{KABI} inspect --json {wheel}"


def dpnp_diff():
    wheel = quoted(inputs.dpnp())
    return f"{KABI} diff {wheel} {wheel}", f"{KABI} inspect --json {wheel}"


# For each job, the ratio of wall times that it may reach and the one that we aim at.
GOALS = {dpnp_wheel: (3.0, 1.5), dpnp_targets: (1.5, 1.0), dpnp_check: (2.0, 1.2), dpnp_diff: (3.0, 2.0)}


def run():
    print(f"\n{HEADING}")
    outcomes = [measure(job, 3, {"wall": goal}) and measure_memory(job, MOST_MEBIBYTES) for job, goal in GOALS.items()]
    return all(outcomes)
