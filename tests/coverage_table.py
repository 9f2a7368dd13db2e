"""Holds `check --gpu` to a JSON list of {file, gpu, driver?, verdict}, whose files lie beside it."""

import json
import sys
from pathlib import Path

import kabi

table = Path(sys.argv[1])
rows = json.loads(table.read_text())
wrong = 0
for row in rows:
    (coverage,) = kabi.check(table.parent / row["file"], gpus=row["gpu"], driver=row.get("driver")).coverage
    if coverage.verdict != row["verdict"]:
        wrong += 1
        print(f"{row}: kabi says {coverage.verdict}")
print(f"{len(rows) - wrong} of {len(rows)} verdicts hold")
sys.exit(1 if wrong else 0)
