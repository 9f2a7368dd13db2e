"""Runs the real command line on one input, and asserts what must hold whatever the input is."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout

from kabi.cli import run

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def run_checked(*words):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = run([str(word) for word in words])
    shown, told = (stream.buffer.getvalue().decode(errors="replace") for stream in (out, err))
    assert status in (0, 1, 2, 3), "an exit status that is not documented"
    assert status < 2 or told.startswith("kabi: ") or "\nkabi: " in told, "a failure without its cause"
    assert status != 2 or len(told.splitlines()) == 1, f"a refusal of several lines: {told}"
    assert "cannot write the result" not in told, "a fault of the input blamed on the output"
    assert not _CONTROL.search(told), "a control character in a message"
    if "--json" in words:
        assert json.loads(shown)["schema"] == 1
    elif words[0] != "upgrade":
        # Into a pipe, upgrade gives the user's own file back.
        assert not _CONTROL.search(shown), "a control character on the screen"
    if "ctypes" in words and status != 2:
        compile(shown, "emitted", "exec")
    return status
