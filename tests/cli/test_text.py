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
BLOCK_NAME = re.compile(r"\b[A-Za-z]\w*_params")


def renamed(name):
    """Returns the cubin with one of its kernels under another name."""
    old = b"vector_after_pointer"
    new = name.encode().ljust(len(old), b"_")[: len(old)]
    return patched(CUBIN, old, new)


def is_printable(text):
    return text.replace("\n", "").isprintable()


def on_a_terminal(*words):
    """Runs kabi on a terminal, and returns what it wrote there without its own colours."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen([sys.executable, "-m", "kabi", *words], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        # Reading fails once the other end is closed.
        with suppress(OSError):
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    return STYLE.sub("", shown.decode()).replace("\r\n", "\n")


@pytest.mark.parametrize(
    "words", [["inspect"], ["inspect", "-k", "none"], ["check", "--gpu", "H100"], ["diff", CUBIN]], ids=str
)
def test_a_name_does_not_drive_the_terminal(words, write):
    archive = zipped({"\x1b[2J[bold]": renamed(NAMES[0])})
    shown = on_a_terminal(*words, write(archive, "\x1b[H"))
    assert is_printable(shown)
    assert r"\x1b" in shown
    # The refusal of a pattern names only the archive.
    if "-k" not in words:
        assert "[bold]" in shown or "[red]x[/]" in shown


def test_nor_does_an_args_file_that_is_shown_again(write, cli):
    text = "// \x1b[2J\n" + json.dumps({"kernel": "\x9b2J", "version": 3, "args": []}, ensure_ascii=False)
    path = write(text)
    shown = on_a_terminal("upgrade", path)
    assert is_printable(shown)
    assert r"// \x1b[2J" in shown
    assert cli("upgrade", path).out.startswith("// \x1b[2J\n")


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_name_cannot_leave_emitted_code(name, write, cli):
    def c_without_names(path):
        source = cli("inspect", path, "--emit", "c").out
        # As a C compiler does: first join continued lines, then drop the comments.
        joined = source.replace("\\\n", "")
        code = re.sub(r"/\*.*?\*/", "", joined, flags=re.DOTALL)
        return BLOCK_NAME.sub("NAME", code)

    def python_without_names(path):
        source = cli("inspect", path, "--emit", "ctypes").out
        return BLOCK_NAME.sub("NAME", ast.dump(ast.parse(source)))

    path = write(renamed(name))
    assert c_without_names(path) == c_without_names(CUBIN)
    assert python_without_names(path) == python_without_names(CUBIN)
