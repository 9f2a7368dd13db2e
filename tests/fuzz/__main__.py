"""`make fuzz`: each family of readers for some seconds, one on each processor. Fails if any finds a fault."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.fuzz.families import FAMILIES
from tests.support import ROOT


def fuzz(name, seconds):
    work = ROOT / "build" / "fuzz" / name
    # The corpus is kept, so that each run starts where the last one ended.
    for folder in ("found", "scratch"):
        shutil.rmtree(work / folder, ignore_errors=True)
    for folder in ("found", "scratch", "corpus"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={work}/found/", "-timeout=120", "-print_final_stats=1"]
    options += ["-report_slow_units=120", f"-max_len={FAMILIES[name].longest or 65536}"]
    command = [sys.executable, "-m", "tests.fuzz.run", name, work, *options]
    with (work / "log").open("wb") as log:
        status = subprocess.run(command, cwd=ROOT, stdout=log, stderr=log).returncode
    runs = re.search(rb"number_of_executed_units: (\d+)", (work / "log").read_bytes())
    found = [str(path) for path in sorted((work / "found").iterdir()) if not path.suffix]
    faults = found or [f"the fuzzer failed; see {work / 'log'}"] * bool(status or not runs)
    print(
        f"{name:<14}{int(runs[1]) if runs else 0:>10,} inputs   {len(faults)} faults", *faults, sep="\n  ", flush=True
    )
    return not faults


def main(seconds, *names):
    if unknown := set(names) - FAMILIES.keys():
        return f"there is no family {min(unknown)}; choose from {', '.join(FAMILIES)}"
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count())) as pool:
        return int(not all(list(pool.map(lambda name: fuzz(name, seconds), names or FAMILIES))))


sys.exit(main(*sys.argv[1:]))
