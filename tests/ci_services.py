"""Reads kabi's output as GitHub's runner, a Markdown renderer and a SARIF viewer do."""

import json
import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.writers import fatbin, ptx, zipped

# Each would be a command, a link, markup, a placeholder or the end of a field somewhere.
HOSTILE_NAMES = [
    "a\n::error::b",
    "a\r::stop-commands::b",
    "##[add-mask]a",
    "a,line=7::b%0A",
    "[a](https://example.org) {0}",
    "\\[a\\](1)",
    "<img src=a> &amp; **b** _c_ ~~d~~",
    "a|b\\|c\\\\|d",
    "`a` ``b``` <b>",
    "www.example.org @a #1 :smile: a@example.org $b$",
    "a\x1b[2J\u2028\u202eb",
]


def library(arch, *kernels):
    return fatbin((1, arch, ptx(*(f"{name}()" for name in kernels), target=f"sm_{arch}"), 0, 0))


def wheel(folder, members, version="1.0"):
    path = folder / f"fx-{version}-py3-none-any.whl"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(zipped(members))
    return path


class Annotation(NamedTuple):
    level: str
    properties: dict
    text: str


def annotations(outcome):
    """Every command that the runner would obey, on either stream."""
    assert "##[" not in outcome.out + outcome.err
    found = []
    for line in (outcome.out + outcome.err).splitlines():
        if line.lstrip().startswith("::"):
            head, _, text = line.lstrip()[2:].partition("::")
            level, _, pairs = head.partition(" ")
            properties = dict(pair.split("=", 1) for pair in pairs.split(","))
            properties = {key: _unescaped(value, "0D|0A|3A|2C|25") for key, value in properties.items()}
            found.append(Annotation(level, properties, _unescaped(text, "0D|0A|25")))
    return found


def _unescaped(text, codes):
    return re.sub(f"%({codes})", lambda match: chr(int(match[1], 16)), text)


def tables(markdown):
    """The text of each table's cells. Nothing in the document may be other than text and code."""
    found = []
    in_table = False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        assert re.fullmatch(r"inline|(heading|paragraph|table|thead|tbody|tr|th|td)_(open|close)", token.type)
        if token.tag == "table":
            in_table = token.nesting > 0
            found += [[]] * in_table
        elif token.type == "tr_open":
            found[-1].append([])
        elif token.type == "inline":
            assert {child.type for child in token.children} <= {"text", "code_inline"}
            # GitHub makes more of plain text than CommonMark does.
            plain = " ".join(child.content for child in token.children if child.type == "text")
            assert not re.search(r"[@#$]|:\S|www\.", plain)
            if in_table:
                found[-1][-1].append("".join(child.content for child in token.children))
    return found


def run_of(outcome):
    (run,) = json.loads(outcome.out)["runs"]
    return run


def shown(message):
    """A SARIF message as a viewer shows it. It may have no link and no placeholder."""
    pieces = re.findall(r"\\[\\\[\]]|\{\{|\}\}|.", message["text"], re.DOTALL)
    assert not set(pieces) & set("[]{}\\")
    return "".join(piece[-1] for piece in pieces)
