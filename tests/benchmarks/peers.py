"""kabi's cost as a ratio to a peer's in the same run."""

import subprocess
import sys
import tempfile
from math import inf
from pathlib import Path
from shlex import quote
from statistics import median

from tests.benchmarks import inputs
from tests.benchmarks.measure import side_by_side
from tests.programs import python_with_program
from tests.support import DATA

KABI = quote(str(Path(sys.executable).with_name("kabi")))
UNITS = {"wall": "s", "cpu": "s", "memory": "MiB"}


def q(path):
    return quote(str(path))


def cusparse_layouts():
    library = q(inputs.cusparse())
    return f"{KABI} inspect --json {library}", f"{q(inputs.cuobjdump())} -all -res-usage {library}"


def rocsparse_layouts(batch=";"):
    library = q(inputs.rocsparse())
    objdump, readelf = (q(inputs.llvm_tool(name)) for name in ("llvm-objdump", "llvm-readelf"))
    # llvm-objdump writes the images beside its input.
    notes = f"find . -name '*amdgcn*' -exec {readelf} --notes {{}} '{batch}'"
    return f"{KABI} inspect --json {library}", f"ln -s {library} lib.so && {objdump} --offloading lib.so && {notes}"


def rocsparse_batched():
    """One llvm-readelf for all 777 images, where the goal is set against one for each."""
    return rocsparse_layouts(batch="+")


def cupy_wheel():
    wheel, dump = q(inputs.cupy()), q(inputs.cuobjdump())
    # cuobjdump fails on a library without device code.
    peer = f"unzip -q {wheel} && find . -name '*.so*' -exec {dump} -all -res-usage {{}} ';'"
    return f"{KABI} inspect --json {wheel}", peer


def cusparse_targets():
    library = q(inputs.cusparse())
    return f"{KABI} inspect --targets {library}", f"{q(inputs.cuobjdump())} -all -lelf -lptx {library}"


def small_library():
    peer = f"{q(sys.executable)} -c 'import click, rich.console, rich.table'"
    # In colour, as on a terminal: a pipe would spare kabi the import of rich.
    return f"FORCE_COLOR=1 {KABI} inspect {q(DATA / 'diff' / 'libcuda-v2.so')}", peer


def cusparse_check():
    library = q(inputs.cusparse())
    return f"{KABI} check --gpu H100 {library}", f"{KABI} inspect --json {library}"


def cusparse_diff():
    library = q(inputs.cusparse())
    return f"{KABI} diff {library} {library}", f"{KABI} inspect --json {library}"


# Each job, its rounds, and for each cost the ratio that it may reach and the one that we aim at.
JOBS = [
    (cusparse_layouts, 5, {"wall": (1.0, 0.5), "cpu": (1.5, 1.0), "memory": (1 / 6, 1 / 10)}),
    (rocsparse_layouts, 1, {"cpu": (1 / 10, 1 / 25)}),
    (rocsparse_batched, 1, {"cpu": (inf, 1 / 10)}),
    (cupy_wheel, 3, {"wall": (1.0, 0.6)}),
    (cusparse_targets, 5, {"wall": (1 / 4, 1 / 15)}),
    (cusparse_check, 3, {"wall": (1.5, 1.0)}),
    (cusparse_diff, 3, {"wall": (2.5, 2.0)}),
    (small_library, 21, {"wall": (1.6, 1.2)}),
]


def trace_overhead(launches=100_000):
    """Microseconds, timed inside a program whose runtime does nothing. Every launch has 4 entries and is kept."""
    with tempfile.TemporaryDirectory() as folder:
        script = f"s = time.perf_counter(); program.launch({launches}); print(time.perf_counter() - s)"
        command = python_with_program(Path(folder), script)

        def seconds(*prefix):
            return median(
                float(subprocess.check_output([*prefix, *command], stderr=subprocess.DEVNULL)) for _ in range(5)
            )

        return 1e6 * (seconds(sys.executable, "-m", "kabi", "trace", "--") - seconds()) / launches


def run():
    print(f"{'job':<27}{'kabi':>12}{'peer':>12}{'ratio':>8}{'at most':>9}{'aim':>7}")
    is_met = True
    for job, rounds, goals in JOBS:
        name = job.__name__.replace("_", " ")
        try:
            ours, theirs = side_by_side(*job(), rounds)
        except inputs.Unavailable as reason:
            print(f"{name:<27}not measured: {reason}")
            is_met = False
            continue
        for cost, (most, aim) in goals.items():
            mine, peers = getattr(ours, cost), getattr(theirs, cost)
            figures = "".join(
                f"{f'{value:.3g} {UNITS[cost]}' if value < 100 else f'{value:.0f} {UNITS[cost]}':>12}"
                for value in (mine, peers)
            )
            verdict = "" if mine / peers <= most else "  MISSED"
            print(f"{f'{name}, {cost}':<27}{figures}{mine / peers:>8.3f}{most:>9.3f}{aim:>7.3f}{verdict}", flush=True)
            is_met &= not verdict
    added = trace_overhead()
    print(f"trace adds {added:.2f} µs to a launch; at most 5, aim 1{'  MISSED' * (added > 5)}")
    return is_met and added <= 5
