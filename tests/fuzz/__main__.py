"""`make fuzz`: each family of readers for some seconds, one on each processor. Fails if any finds a fault."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.fuzz.families import FAMILIES
from tests.support import ROOT

DEFAULT_LONGEST = 65536


def prepared_folder(name):
    work = ROOT / "build" / "fuzz" / name
    # The corpus is kept, so that each run starts where the last one ended.
    for folder in ("found", "scratch"):
        shutil.rmtree(work / folder, ignore_errors=True)
    for folder in ("found", "scratch", "corpus"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    return work


def fuzz(name, seconds):
    """Fuzzes one family, prints its faults, and returns whether there were none."""
    work = prepared_folder(name)
    options = [
        f"-max_total_time={seconds}",
        f"-max_len={FAMILIES[name].longest or DEFAULT_LONGEST}",
        f"-artifact_prefix={work}/found/",
        "-timeout=120",
        "-report_slow_units=120",
        "-print_final_stats=1",
    ]
    command = [sys.executable, "-m", "tests.fuzz.run", name, work, *options]
    with (work / "log").open("wb") as log:
        status = subprocess.run(command, cwd=ROOT, stdout=log, stderr=log).returncode
    executed = re.search(rb"number_of_executed_units: (\d+)", (work / "log").read_bytes())
    faults = [str(path) for path in sorted((work / "found").iterdir()) if not path.suffix]
    if not faults and (status or not executed):
        faults = [f"the fuzzer failed; see {work / 'log'}"]
    inputs = int(executed[1]) if executed else 0
    print(f"{name:<14}{inputs:>10,} inputs   {len(faults)} faults", *faults, sep="\n  ", flush=True)
    return not faults


def main(seconds, *names):
    if unknown := set(names) - FAMILIES.keys():
        return f"there is no family {min(unknown)}; choose from {', '.join(FAMILIES)}"
    jobs = int(os.environ.get("JOBS") or os.cpu_count())
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(lambda name: fuzz(name, seconds), names or FAMILIES))
    return 0 if all(outcomes) else 1


sys.exit(main(*sys.argv[1:]))
