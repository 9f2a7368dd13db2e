"""SARIF's messages, in which any text stays text, and its rules, which say what `explain` says."""

import re

from kabi.checks.codes import CODES
from kabi.model.results import Table
from kabi.model.wording import printable
from kabi.render.ci import markdown
from kabi.topics import findings

_LINK_SYNTAX = re.compile(r"[\\\[\]]")


def message(text: str) -> dict[str, str]:
    return {"text": _escaped(printable(text))}


def rules() -> list[dict[str, object]]:
    """A rule for each code, whether or not it was found."""
    return [_rule(code) for code in CODES]


def _rule(code: str) -> dict[str, object]:
    topic = findings.finding(code)
    fault, first_paragraph, *_ = topic.text.removeprefix(f"{code}: ").split("\n\n")
    fault = fault[0].upper() + fault[1:]
    return {
        "id": code,
        "shortDescription": message(fault),
        "fullDescription": message(f"{fault}. {first_paragraph}"),
        "help": {
            "text": _escaped(topic.text),
            "markdown": _without_placeholders("\n\n".join(map(_as_markdown, topic.blocks))),
        },
    }


def _as_markdown(block: str | Table) -> str:
    if isinstance(block, str):
        return markdown.prose(block)
    header = block.header or [""] * len(block.rows[0])
    return markdown.table(header, ([markdown.prose(cell) for cell in row] for row in block.rows))


def _escaped(text: str) -> str:
    """Even in plain text, SARIF reads [a](b) as a link."""
    return _without_placeholders(_LINK_SYNTAX.sub(r"\\\g<0>", text))


def _without_placeholders(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
