"""Ten times the kernels, files or launches should take about ten times as long."""

import json
import sys
import tempfile
from pathlib import Path
from shlex import join
from statistics import median

from tests.benchmarks.measure import once, verdict
from tests.programs import library_with_sites, python_with_program
from tests.support import ARGS, FIELD
from tests.writers import FATBIN_PTX, archived, fatbin, ptx, zipped

# A quadratic job would give 100.
MOST = 15
CUBIN = (FIELD / "by-hand-sm86.cubin").read_bytes()


def kernels(count):
    """Instances of one template, as in a real library."""
    module = ptx(*(f"_Z4gemmILi{n}EEvPfi(.param .u64 p, .param .u32 n)" for n in range(count)))
    return fatbin(*[(FATBIN_PTX, sm, module, 0, 0) for sm in (80, 90)])


def units(count):
    return b"".join(fatbin((FATBIN_PTX, 80, ptx(f"k{n}(.param .u64 p)"), 0, 0)) for n in range(count))


def wheel(count):
    return zipped({f"fx/k{n}.cubin": CUBIN for n in range(count)})


def archive(count):
    return archived({f"k{n}.o": CUBIN for n in range(count)})


def directory(count):
    return {f"{n % 100}/k{n}.cubin": CUBIN for n in range(count)}


def _launches(count):
    args = [{"map_type": 0x23, "size": 8}] * 3
    return [{"kernel": f"k{n}", "version": 3, "args": args} for n in range(count)]


def json_line(count):
    return json.dumps({"launches": _launches(count)}).encode()


def yaml(count):
    return "".join(f"- {json.dumps(launch)}\n" for launch in _launches(count)).encode()


def log(count):
    text = (ARGS / "info-llvm19.log").read_bytes()
    return text * (count // text.count(b"Entering OpenMP kernel") + 1)


def gdb(count):
    return (ARGS / "gdb-v3.txt").read_bytes() * count


def sites(count):
    return library_with_sites(count)


# What makes the input, the smaller count, and the command. Both counts lie on one side of the size at which the
# caches overflow or workers start, since each of those is a step in the cost and no change in its growth.
JOBS = [
    (kernels, 20_000, "inspect {} --json"),
    (kernels, 20_000, "inspect {} --all"),
    (kernels, 20_000, "inspect {} --emit c"),
    (kernels, 20_000, "check {} --gpu T4"),
    (kernels, 20_000, "diff {} {}"),
    (units, 4000, "check {} --gpu H100"),
    (wheel, 3000, "inspect {}"),
    (wheel, 3000, "check {} --gpu H100 --gpu A10"),
    (wheel, 1000, "diff {} {}"),
    (wheel, 3000, "extract {} -o out"),
    (archive, 2000, "inspect {} --json"),
    (directory, 2000, "inspect {} --json"),
    (json_line, 4000, "inspect {}"),
    (json_line, 1000, "upgrade {}"),
    (yaml, 200, "upgrade {}"),
    (log, 5000, "inspect {}"),
    (gdb, 500, "upgrade {} --json"),
    (sites, 100, "inspect {} --all"),
    (None, 50_000, "trace --max 500000 -o out"),
]


def _write(path, made):
    """Writes bytes as a file, and a dictionary as a directory of files."""
    if isinstance(made, bytes):
        path.write_bytes(made)
        return
    for name, data in made.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)


def _seconds(make, count, command, runs):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        words = [str(path) if word == "{}" else word for word in command.split()]
        if make is None:
            words += ["--", *python_with_program(Path(folder), f"program.launch({count})")]
        else:
            _write(path, make(count))
        line = join([sys.executable, "-m", "kabi", *words])
        return median(once(line, statuses=(0, 1)).cpu for _ in range(runs))


def _measure(make, count, command):
    # A short run's time is a difference of two noisy ones, so those get more runs.
    start_up = _seconds(make, 1, command, runs=5)
    small = _seconds(make, count, command, runs=5) - start_up
    large = _seconds(make, 10 * count, command, runs=2) - start_up
    subject = make.__name__.replace("_", " ") if make else "launches"
    name = f"{subject}: {command.replace(' {}', '')}"
    is_met = large <= MOST * small
    print(f"{name:<44}{count:>8,}{small:>7.2f}s{large:>8.2f}s{large / small:>7.1f}{verdict(is_met)}", flush=True)
    return is_met


def run():
    """Prints each job's CPU time, less that of start-up, and returns whether all grew slowly enough."""
    print(f"\n{'ten times the':<44}{'count':>8}{'once':>8}{'tenfold':>9}{'ratio':>7}   at most {MOST}")
    outcomes = [_measure(*job) for job in JOBS]
    return all(outcomes)
