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
from contextlib import suppress
from math import inf, prod
from typing import Any

import pycxxfilt

_LONGEST_NAME = 1 << 18
_LONGEST_HARMLESS, _HARMLESS_GROWTH = 4096, 1 << 26
_REFERENCE = re.compile(r"[ST][0-9A-Z]*_")
_SECONDS, _MEMORY = 2, 256 << 20
# Past this, the child is not asked for a while, so that a file full of such symbols is still read quickly.
_MOST_DEATHS_A_MINUTE = 4
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


def demangled(symbol: str) -> str | None:
    """None if the symbol is not valid, or its name is too long to be of use."""
    return _directly(symbol) if _is_harmless(symbol) else _child.ask(symbol)


def _directly(symbol: str) -> str | None:
    try:
        name = pycxxfilt.demangle(symbol)
    except ValueError:
        return None
    return name if name and len(name) <= _LONGEST_NAME else None


def _is_harmless(symbol: str) -> bool:
    """Each use of a back reference adds at most all that came before it, and each pack repeats what it expands."""
    if len(symbol) > _LONGEST_HARMLESS or not symbol.startswith("_Z"):
        return False
    expansions = symbol.count("Dp") + symbol.count("sp") if "J" in symbol else 0
    room, references = _HARMLESS_GROWTH // len(symbol) ** (1 + expansions), _REFERENCE.findall(symbol)
    if room >> len(references):
        return True
    # In a local name or a lambda, one spelling of a template parameter can mean several things.
    has_scopes = "Z" in symbol[2:] or "Ul" in symbol
    uses = ((word, references.count(word)) for word in set(references))
    return bool(prod(1 << count if has_scopes and "T" in word else 1 + count for word, count in uses) <= room)


class _Child:
    """Started when it is first needed. It ends when its input does."""

    def __init__(self) -> None:
        self._process: Any = None
        self._lock, self._deaths = threading.Lock(), [-inf] * _MOST_DEATHS_A_MINUTE

    def forget(self) -> None:
        """After a fork. The parent's process is kept from the collector, which would close its pipes."""
        self._parents, self._process, self._lock = self._process, None, threading.Lock()

    def ask(self, symbol: str) -> str | None:
        with self._lock:
            if time.monotonic() < self._deaths[0] + 60:
                return None
            try:
                self._process = self._process or self._start()
                self._process.stdin.write(marshal.dumps(symbol))
                self._process.stdin.flush()
                name: str | None = marshal.load(self._process.stdout)
            except (EOFError, OSError):
                self._deaths = [*self._deaths[1:], time.monotonic()]
                self._stop()
                return None
            except BaseException:
                # Its answer would be taken for that to the next question.
                self._stop()
                raise
            return name

    def _start(self) -> Any:
        import atexit
        from subprocess import DEVNULL, PIPE, Popen

        atexit.register(self._stop)
        command = [sys.executable, "-c", _CHILD, *sys.path]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    import faulthandler

    # Windows has no such limits, and macOS refuses the second.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    while True:
        symbol = marshal.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(_SECONDS, exit=True)
        sys.stdout.buffer.write(marshal.dumps(_directly(symbol)))
        sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


_child = _Child()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_child.forget)
