"""Fails below 90% of branches. coverage's own total mixes in lines, which are easier to cover."""

import json
import sys
from pathlib import Path

LEAST = 90

totals = json.loads(Path(sys.argv[1]).read_text())["totals"]
branches = 100 * totals["covered_branches"] / totals["num_branches"]
lines = 100 * totals["covered_lines"] / totals["num_statements"]
print(f"{branches:.1f}% of {totals['num_branches']:,} branches (at least {LEAST}), and {lines:.1f}% of lines")
sys.exit(branches < LEAST)
