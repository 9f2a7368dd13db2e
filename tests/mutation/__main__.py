"""`make mutate`: changes the code in small ways, and counts the changes that the unit tests notice."""

import contextlib
import json
import os
import resource
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from mutmut.mutation.diff_apply import get_diff_for_mutant
from mutmut.stats import status_by_exit_code

from tests.mutation.stage import SUBJECTS, stage
from tests.support import ROOT

FOLDER = ROOT / "build" / "mutate"
SURVIVORS = ROOT / "build" / "survivors.diff"
LOG = ROOT / "build" / "mutate.log"
FLOOR = 0.85
DEAD = {"killed", "timeout", "segfault"}
# A mutant can ask for any amount.
MEMORY_LIMIT = 3 << 30


def sources_in(names):
    """Returns the Python files that `names` are or hold, relative to the root."""
    sources = set()
    for name in names:
        path = (ROOT / name).resolve()
        if not path.exists() or not path.is_relative_to(ROOT / "kabi"):
            sys.exit(f"{name}: not a file or folder in kabi/")
        sources.update(path.rglob("*.py") if path.is_dir() else [path])
    return sorted(source.relative_to(ROOT) for source in sources)


def run_mutmut():
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "KABI_JUDGES": os.devnull}
    environment.pop("KABI_REQUIRE_JUDGES", None)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    cores = len(os.sched_getaffinity(0))
    command = [sys.executable, "-P", "tests/mutation/runner.py", "run", "--max-children", str(cores)]
    print(f"Progress is in {LOG.relative_to(ROOT)}", flush=True)
    with LOG.open("w") as log:
        status = subprocess.run(command, env=environment, stdout=log, stderr=log).returncode
    if status:
        last_lines = LOG.read_text().splitlines()[-30:]
        sys.exit("\n".join([*last_lines, "mutmut failed"]))


def fates_in(source):
    """Returns what became of each mutant of one file, by the mutant's name."""
    results = json.loads(Path("mutants", f"{source}.meta").read_text())
    return {name: status_by_exit_code[code] for name, code in results["exit_code_by_key"].items()}


def share_killed(fates):
    return sum(fates[fate] for fate in DEAD) / fates.total()


def print_row(title, fates):
    killed = sum(fates[fate] for fate in DEAD)
    others = ", ".join(f"{fate}: {count}" for fate, count in sorted(fates.items()) if fate != "killed")
    print(f"{title:24}{killed:6}/{fates.total():<6}{share_killed(fates):7.1%}  {others}")


def report(sources):
    """Prints the score of each folder, writes the survivors, and returns the score of all."""
    by_folder = defaultdict(Counter)
    with SURVIVORS.open("w") as survivors:
        for source in sources:
            for name, fate in fates_in(source).items():
                by_folder[str(source.parent)][fate] += 1
                if fate not in DEAD:
                    print(f"# {name}: {fate}", get_diff_for_mutant(name, path=source), "", sep="\n", file=survivors)
    if not by_folder:
        sys.exit("no function to mutate")
    for folder, fates in by_folder.items():
        print_row(folder, fates)
    everything = sum(by_folder.values(), Counter())
    print_row("all", everything)
    print(f"The survivors are in {SURVIVORS.relative_to(ROOT)}")
    return share_killed(everything)


def main(names):
    sources = sources_in(names or SUBJECTS)
    stage(FOLDER, sources)
    with contextlib.chdir(FOLDER):
        run_mutmut()
        score = report(sources)
    if score < FLOOR:
        sys.exit(f"fewer than {FLOOR:.0%} of the mutants died")


if __name__ == "__main__":
    main(sys.argv[1:])
