"""LLVM's demangler, kept from killing the process.

A symbol of 400 bytes can stand for a name of terabytes, and a long one can overflow the stack. Those that cannot be
shown to be harmless are demangled by a child process.
"""

import marshal
import os
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

_LONGEST_NAME = 1 << 18
_LONGEST_HARMLESS_SYMBOL = 4096
_LONGEST_HARMLESS_NAME = 1 << 26
# S_, S0_ and so on refer back to a substitution; T_, T0_ and so on to a template parameter.
_REFERENCE = re.compile(r"[ST][0-9A-Z]*_")
# Dp expands a pack in a type, and sp in an expression. No expression starts with "ar", so "sparse" expands nothing.
_EXPANSION = re.compile(r"Dp|sp(?!ar)")

_CHILD_SECONDS = 2
_CHILD_MEMORY = 256 << 20
# Past this, the child is not asked for a while, so that a file full of such symbols is still read quickly.
_MOST_DEATHS_A_MINUTE = 4
_MINUTE = 60
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


def demangled(symbol: str) -> str | None:
    """The name that a C++ symbol stands for. None if the symbol is not valid, or the name too long to be of use."""
    # Asked for first, since a child that died of its absence would look like an invalid symbol.
    _demangler()
    return _directly(symbol) if _is_harmless(symbol) else _child.ask(symbol)


@cache
def _demangler() -> Callable[[str], str | None]:
    import pycxxfilt

    return pycxxfilt.demangle


def _directly(symbol: str) -> str | None:
    try:
        name = _demangler()(symbol)
    except ValueError:
        return None
    return name if name and len(name) <= _LONGEST_NAME else None


def _is_harmless(symbol: str) -> bool:
    """Whether an upper bound on the length of the symbol's name shows that it can be demangled in this process.

    Each use of a back reference adds at most all that came before it, and each pack repeats what it expands.
    """
    if len(symbol) > _LONGEST_HARMLESS_SYMBOL or not symbol.startswith("_Z"):
        return False
    # J opens a pack.
    expansions = len(_EXPANSION.findall(symbol)) if "J" in symbol else 0
    allowed_growth: int = _LONGEST_HARMLESS_NAME // len(symbol) ** (1 + expansions)
    # Each reference ends in an underscore, and most symbols have so few that the references need not be found.
    if 1 << symbol.count("_") <= allowed_growth:
        return True
    references = _REFERENCE.findall(symbol)
    # Nearly every symbol passes even if each reference doubles it, which spares counting them one by one.
    if 1 << len(references) <= allowed_growth:
        return True
    return _most_growth(symbol, references) <= allowed_growth


def _most_growth(symbol: str, references: list[str]) -> int:
    """The largest factor by which these back references can lengthen the symbol's name."""
    # In a local name (Z) or a lambda (Ul), one spelling of a template parameter can mean several things.
    has_scopes = "Z" in symbol.removeprefix("_Z") or "Ul" in symbol
    growth = 1
    for reference in set(references):
        uses = references.count(reference)
        if has_scopes and "T" in reference:
            growth <<= uses
        else:
            growth *= 1 + uses
    return growth


class _Child:
    """The process that demangles risky symbols. It is started when first needed, and ends when its input does."""

    def __init__(self) -> None:
        self._process: Any = None
        self._lock = threading.Lock()
        self._latest_deaths: deque[float] = deque(maxlen=_MOST_DEATHS_A_MINUTE)

    def forget(self) -> None:
        """Starts afresh after a fork, leaving the running process to the parent."""
        # Kept from the collector, which would close its pipes.
        self._parents_process = self._process
        self._process = None
        self._lock = threading.Lock()

    def ask(self, symbol: str) -> str | None:
        """The symbol's name, or None if the child finds none or dies of it."""
        with self._lock:
            if self._dies_too_often():
                return None
            try:
                self._process = self._process or self._start()
                self._process.stdin.write(marshal.dumps(symbol))
                self._process.stdin.flush()
                name: str | None = marshal.load(self._process.stdout)
            except (EOFError, OSError):
                self._latest_deaths.append(time.monotonic())
                self._stop()
                return None
            except BaseException:
                # Its answer would be taken for that to the next question.
                self._stop()
                raise
            return name

    def _dies_too_often(self) -> bool:
        deaths = self._latest_deaths
        return len(deaths) == _MOST_DEATHS_A_MINUTE and time.monotonic() < deaths[0] + _MINUTE

    def _start(self) -> Any:
        import atexit
        from subprocess import DEVNULL, PIPE, Popen

        atexit.register(self._stop)
        command = [sys.executable, "-c", _CHILD, *sys.path]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def _serve() -> None:
    """Runs in the child: answers each symbol with its name, under limits on time and memory."""
    import faulthandler

    # Windows has no such limits, and macOS refuses the second.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_CHILD_MEMORY, _CHILD_MEMORY))
    while True:
        symbol = marshal.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(_CHILD_SECONDS, exit=True)
        sys.stdout.buffer.write(marshal.dumps(_directly(symbol)))
        sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


_child = _Child()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_child.forget)
