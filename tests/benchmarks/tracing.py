"""What `trace` costs a program, and what its file costs the commands that read it."""

import sys
from shlex import quote

from tests.benchmarks import inputs
from tests.benchmarks.measure import once
from tests.benchmarks.peers import HEADING, KABI, measure, measure_memory, quoted

LAUNCHES = 150_000
# About a quarter of a minute.
BANDWIDTH_ROUNDS = 150


def _launcher():
    return f"{quoted(inputs.openmp_program('launches'))} {LAUNCHES}"


def trace_launches():
    return f"{KABI} trace -o trace.json -- {_launcher()}", _launcher()


def trace_bandwidth():
    program = f"{quoted(inputs.openmp_program('bandwidth'))} {BANDWIDTH_ROUNDS}"
    return f"{KABI} trace -- {program}", program


def _trace_and_its_loading():
    path = quoted(inputs.CACHE / "launches.json")
    once(f"{KABI} trace -o {path} -- {_launcher()}")
    return path, f"{quoted(sys.executable)} -c {quote('import json, sys; json.load(open(sys.argv[1]))')} {path}"


def upgrade_trace():
    path, loading = _trace_and_its_loading()
    return f"{KABI} upgrade {path} -o upgraded.json", loading


def check_trace():
    path, loading = _trace_and_its_loading()
    # The trace is cut, which may be status 3.
    return f"{KABI} check {quoted(inputs.openmp_program('launches'))} --args {path} || test $? = 3", loading


def run():
    print(f"\n{HEADING}")
    outcomes = [measure(trace_launches, 5, {"wall": (8, 5)}), measure(trace_bandwidth, 3, {"wall": (1.05, 1.02)})]
    for job in (upgrade_trace, check_trace):
        outcomes.append(measure(job, 3, {"wall": (8, 4)}) and measure_memory(job, 1024))
    return all(outcomes)
