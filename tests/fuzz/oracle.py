"""Runs the real command line on one input, and asserts what must hold whatever the input is."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout

from kabi.cli import run

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_STATUSES = range(4)
_UNUSABLE = 2
_INCOMPLETE = 3


def _stream():
    return io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True)


def _text_of(stream):
    return stream.buffer.getvalue().decode(errors="replace")


def _check_sums(size):
    assert sum(row["stored"] for row in size["rows"]) == size["stored"], "rows that do not add up"
    assert sum(row.get("saved", 0) for row in size["rows"]) == size.get("saved", 0), "savings that do not add up"
    figures = (row.get(key) or 0 for row in size["rows"] for key in ("stored", "unpacked", "saved"))
    assert min(figures, default=0) >= 0, "a negative size"


def run_checked(*words):
    """Runs kabi with these arguments, asserts the rules, and returns the exit status."""
    with redirect_stdout(_stream()) as out, redirect_stderr(_stream()) as err:
        status = run([str(word) for word in words])
    shown = _text_of(out)
    told = _text_of(err)
    assert status in _STATUSES, "an exit status that is not documented"
    if status in (_UNUSABLE, _INCOMPLETE):
        assert told.startswith("kabi: ") or "\nkabi: " in told, "a failure without its cause"
    if status == _UNUSABLE:
        assert len(told.splitlines()) == 1, f"a refusal of several lines: {told}"
    assert "cannot write the result" not in told, "a fault of the input blamed on the output"
    assert not _CONTROL.search(told), "a control character in a message"
    if "--json" in words:
        result = json.loads(shown)
        assert result["schema"] == 1
        problems = [problem for file in result.get("files", ()) for problem in file.get("problems", ())]
        assert all(problem["kind"] for problem in problems), "a problem of a file without its kind"
        if "rows" in result:
            _check_sums(result)
    elif words[0] != "upgrade":
        # Into a pipe, upgrade gives the user's own file back.
        assert not _CONTROL.search(shown), "a control character on the screen"
    if "ctypes" in words and status != _UNUSABLE:
        compile(shown, "emitted", "exec")
    return status
