"""How long the refusal at each limit takes, under the memory cap."""

import tempfile
import time
from pathlib import Path

from tests.past_limits import CASES, run_capped

MOST_SECONDS = 5


def run():
    print(f"\n{'refusal of':<44}{'wall':>8}   at most {MOST_SECONDS} s")
    is_met = True
    for name, (make, limit, _) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            words, start = make(Path(folder, "input")), time.perf_counter()
            told, seconds = run_capped(*words).stderr, time.perf_counter() - start
        verdict = "  MISSED" * (seconds > MOST_SECONDS or limit not in told)
        print(f"{name:<44}{seconds:>7.2f}s{verdict}", flush=True)
        is_met &= not verdict
    return is_met
