"""`size` against `inspect`, which reads the same headers or kernels."""

from tests.benchmarks import inputs
from tests.benchmarks.peers import HEADING, KABI, measure, quoted

# The ratio of wall times that each job may reach, and the one that we aim at.
GOAL = {"wall": (1.5, 1.0)}
PEERS = {"target": "--targets", "kernel": "--json"}


def _job(library, by):
    def job():
        path = quoted(library())
        return f"{KABI} size --by {by} {path}", f"{KABI} inspect {PEERS[by]} {path}"

    job.__name__ = f"{library.__name__} by {by}"
    return job


def run():
    print(f"\n{HEADING}")
    libraries = (inputs.cusparse, inputs.rocsparse, inputs.dpnp)
    outcomes = [measure(_job(library, by), 3, GOAL) for library in libraries for by in PEERS]
    return all(outcomes)
