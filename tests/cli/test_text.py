"""Text from an input stays text: on a terminal, and in emitted code."""

import ast
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import FIELD, patched
from tests.writers import zipped

CUBIN = FIELD / "by-hand-sm86.cubin"
# Each is as long as the name that it replaces.
NAMES = ["\x1b]0;title\x07[red]x[/]", "*/ int x; /*\\\n#if 1\n", '"\nimport os #\r??/\x9b2']
STYLE = re.compile(r"\x1b\[[\d;]*m")


def renamed(name):
    old = b"vector_after_pointer"
    return patched(CUBIN, old, name.encode().ljust(len(old), b"_")[: len(old)])


def on_a_terminal(*words):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen([sys.executable, "-m", "kabi", *words], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    return STYLE.sub("", shown.decode()).replace("\r\n", "\n")


@pytest.mark.parametrize(
    "words", [["inspect"], ["inspect", "-k", "none"], ["check", "--gpu", "H100"], ["diff", CUBIN]], ids=str
)
def test_a_name_does_not_drive_the_terminal(words, write):
    shown = on_a_terminal(*words, write(zipped({"\x1b[2J[bold]": renamed(NAMES[0])}), "\x1b[H"))
    assert (shown.replace("\n", "").isprintable(), r"\x1b" in shown) == (True, True)
    assert "[bold]" in shown or "[red]x[/]" in shown or "-k" in words


def test_nor_does_an_args_file_that_is_shown_again(write, cli):
    text = "// \x1b[2J\n" + json.dumps({"kernel": "\x9b2J", "version": 3, "args": []}, ensure_ascii=False)
    shown = on_a_terminal("upgrade", path := write(text))
    assert (shown.replace("\n", "").isprintable(), r"// \x1b[2J" in shown) == (True, True)
    assert cli("upgrade", path).out.startswith("// \x1b[2J\n")


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_name_cannot_leave_emitted_code(name, write, cli):
    def c_without_names(path):
        code = re.sub(r"/\*.*?\*/", "", cli("inspect", path, "--emit", "c").out.replace("\\\n", ""), flags=re.S)
        return re.sub(r"\b[A-Za-z]\w*_params", "NAME", code)

    def python_without_names(path):
        return re.sub(
            r"\b[A-Za-z]\w*_params", "NAME", ast.dump(ast.parse(cli("inspect", path, "--emit", "ctypes").out))
        )

    path = write(renamed(name))
    assert c_without_names(path) == c_without_names(CUBIN)
    assert python_without_names(path) == python_without_names(CUBIN)
