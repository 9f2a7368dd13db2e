"""Fuzzes one family. A fault is saved, once for each place that raises, and the run goes on."""

import pkgutil
import signal
import sys
import tempfile
import time
import traceback
import zlib
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["kabi"]):
    import kabi

    # kabi would import its readers as they are needed, outside this block.
    for module in pkgutil.walk_packages(kabi.__path__, "kabi."):
        import_module(module.name)

    from tests.fuzz.families import FAMILIES
    from tests.fuzz.mutation import amplified, in_place, stretched

# Instrumented code is several times slower.
_SECONDS_FOR_AN_INPUT = 20
_SHARE_STRETCHED = 0.25


class TooSlow(BaseException):
    pass


def _give_up(*_):
    raise TooSlow


def main(name, work, *options):
    family, work, stretching = FAMILIES[name], Path(work), 0
    folder = Path(tempfile.mkdtemp(dir=work / "scratch"))
    for seed in family.seeds():
        (work / "corpus" / f"seed-{zlib.crc32(seed):08x}").write_bytes(seed)

    def attempt(data):
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_FOR_AN_INPUT)
        try:
            family.exercise(data, folder, [family.commands[zlib.crc32(data) % len(family.commands)]])
        except (Exception, TooSlow) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = next((frame for frame in reversed(frames) if "/kabi/" in frame.filename), frames[-1])
            found = work / "found" / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if not found.exists() or len(data) < found.stat().st_size:
                found.write_bytes(data)
                found.with_suffix(".txt").write_text(traceback.format_exc(-12), errors="backslashreplace")
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def is_stream(data):
        """Whether bytes can be inserted without moving what an offset points at."""
        return b"\0" not in data[:64] or family.wrap is not bytes

    def test(data):
        nonlocal stretching
        attempt(data)
        # Done here, since a mutation of this size would enter the corpus and slow every later one.
        is_due = stretching < _SHARE_STRETCHED * (start := time.process_time())
        if is_due and data and is_stream(data) and not family.longest:
            attempt(stretched(data, zlib.crc32(data)))
            stretching += time.process_time() - start

    def mutate(data, most, seed):
        if data and is_stream(data) and seed % 61 == 0:
            return amplified(data, seed)[:most]
        if is_stream(data) or seed % 8 == 0:
            return atheris.Mutate(data, min(most, len(data) + 256))
        return in_place(data, seed, atheris.Mutate)[:most]

    signal.signal(signal.SIGVTALRM, _give_up)
    atheris.Setup([name, str(work / "corpus"), *options], test, custom_mutator=mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
