"""How long the refusal at each limit takes, under the memory cap."""

import tempfile
import time
from pathlib import Path

from tests.benchmarks.measure import verdict
from tests.past_limits import CASES, run_capped

MOST_SECONDS = 5


def run():
    print(f"\n{'refusal of':<44}{'wall':>8}   at most {MOST_SECONDS} s")
    outcomes = [_measure(name, words, limit) for name, (words, limit, _) in CASES.items()]
    return all(outcomes)


def _measure(name, make_words, limit):
    with tempfile.TemporaryDirectory() as folder:
        words = make_words(Path(folder, "input"))
        start = time.perf_counter()
        done = run_capped(*words)
        seconds = time.perf_counter() - start
    is_met = seconds <= MOST_SECONDS and limit in done.stderr
    print(f"{name:<44}{seconds:>7.2f}s{verdict(is_met)}", flush=True)
    return is_met
