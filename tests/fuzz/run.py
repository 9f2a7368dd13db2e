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
_AMPLIFY_ONE_IN = 61
_RESIZE_ONE_IN = 8
_MOST_GROWTH = 256


class TooSlow(BaseException):
    pass


def _give_up(*_):
    raise TooSlow


def _save_fault(folder, data, error):
    """Keeps the shortest input for each kind of exception and line of kabi that raises it."""
    frames = traceback.extract_tb(error.__traceback__)
    own_frames = [frame for frame in frames if "/kabi/" in frame.filename]
    last = (own_frames or frames)[-1]
    found = folder / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
    if not found.exists() or len(data) < found.stat().st_size:
        found.write_bytes(data)
        found.with_suffix(".txt").write_text(traceback.format_exc(-12), errors="backslashreplace")


def main(name, work, *options):
    family = FAMILIES[name]
    work = Path(work)
    seconds_stretching = 0
    folder = Path(tempfile.mkdtemp(dir=work / "scratch"))
    for seed in family.seeds():
        (work / "corpus" / f"seed-{zlib.crc32(seed):08x}").write_bytes(seed)

    def attempt(data):
        command = family.commands[zlib.crc32(data) % len(family.commands)]
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_FOR_AN_INPUT)
        try:
            family.exercise(data, folder, [command])
        except (Exception, TooSlow) as error:
            _save_fault(work / "found", data, error)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def is_stream(data):
        """Whether bytes can be inserted without moving what an offset points at."""
        return b"\0" not in data[:64] or family.wrap is not bytes

    def test(data):
        nonlocal seconds_stretching
        attempt(data)
        # Done here, since a mutation of this size would enter the corpus and slow every later one.
        start = time.process_time()
        is_due = seconds_stretching < _SHARE_STRETCHED * start
        if is_due and data and is_stream(data) and not family.longest:
            attempt(stretched(data, zlib.crc32(data)))
            seconds_stretching += time.process_time() - start

    def mutate(data, most, seed):
        if data and is_stream(data) and seed % _AMPLIFY_ONE_IN == 0:
            return amplified(data, seed)[:most]
        if is_stream(data) or seed % _RESIZE_ONE_IN == 0:
            return atheris.Mutate(data, min(most, len(data) + _MOST_GROWTH))
        return in_place(data, seed, atheris.Mutate)[:most]

    signal.signal(signal.SIGVTALRM, _give_up)
    atheris.Setup([name, str(work / "corpus"), *options], test, custom_mutator=mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
