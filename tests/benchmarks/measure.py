"""Runs kabi and a peer in turn, and keeps the median of each."""

import os
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float


def once(command, statuses=(0,)):
    """The cost of one run, in an empty folder since the peers write files. Memory is the largest process's, in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, shell=True, cwd=folder, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise RuntimeError(f"exit status {process.returncode}: {command}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def side_by_side(ours, theirs, rounds):
    """The median costs of two commands that take turns."""
    # The first run fills the page cache.
    once(ours)
    our_costs = []
    their_costs = []
    for _ in range(rounds):
        our_costs.append(once(ours))
        their_costs.append(once(theirs))
    return _median(our_costs), _median(their_costs)


def _median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def verdict(is_met):
    """What ends the row of a goal."""
    return "" if is_met else "  MISSED"
