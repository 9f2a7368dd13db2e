"""python -m tests.platforms [MACHINE...]"""

import sys
import tempfile
from pathlib import Path

from tests.platforms import own
from tests.platforms.jobs import JOBS, write_inputs
from tests.platforms.machines import HERE, OTHERS
from tests.platforms.running import differences, run


def main(names):
    if unknown := set(names) - set(OTHERS):
        sys.exit(f"there is no machine {unknown.pop()}; choose from {', '.join(OTHERS)}")
    with tempfile.TemporaryDirectory() as scratch:
        # Each machine works at the same path, since some results name it.
        folder = Path(scratch)
        write_inputs(folder)
        wanted = [run(job, HERE, folder) for job in JOBS]
        failures = 0
        for job, outcome in zip(JOBS, wanted, strict=True):
            if outcome.status != job.status or b"Traceback" in outcome.stderr:
                failures += _failed(HERE, job.line, [f"status {outcome.status}", outcome.stderr.decode()])
        for name in names or OTHERS:
            failures += _failures_on(OTHERS[name], wanted, folder)
    return 1 if failures else 0


def _failures_on(machine, wanted, folder):
    with machine.started():
        who = own.identity(machine, folder)
        if who[:-1] != [machine.system, machine.processor]:
            return _failed(machine, "starting Python", [" ".join(who)])
        failures = 0
        for job, outcome in zip(JOBS, wanted, strict=True):
            failures += _failed(machine, job.line, differences(outcome, run(job, machine, folder)))
        checks = list(own.checks(machine))
        for title, check in checks:
            failures += _failed(machine, title, list(check(machine, folder)))
    total = len(JOBS) + len(checks)
    print(f"{machine.name} ({' '.join(who)}): {total - failures} of {total} passed", flush=True)
    return failures


def _failed(machine, title, complaints):
    if complaints:
        print(f"FAILED on {machine.name}: {title}", *complaints, sep="\n    ", flush=True)
    return bool(complaints)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
