"""The YAML or JSON documents of a text."""

import re
from itertools import islice

from kabi.argsfile.tree import Node, json_tree, line_of
from kabi.model.errors import KabiError
from kabi.model.limits import MAX_ARGS, MAX_ARGS_FILE, MAX_YAML

# What comes along when a launch is pasted: code fences, comment lines, no-break spaces before a value.
_PASTED = re.compile(r"^[ \t]*(?:```|//)[^\r\n]*|(?:^ *|(?<=[:-]))\xa0[\xa0 ]*", re.M)
_UNDECODED = re.compile("[\udc80-\udcff]")
_ARGS_KEY, _TYPE_KEY = (re.compile(rf"{key}[\"']? *:", re.I) for key in ("args(?<![_m-]args)", "map_type"))


def documents(text: str) -> list[Node]:
    is_json = _cleaned(text[:MAX_YAML]).lstrip().startswith(("{", "["))
    if len(text) > MAX_YAML and not is_json:
        raise KabiError(f"the limit for YAML is {MAX_YAML >> 20} MiB; use JSON, which may have {MAX_ARGS_FILE >> 20}")
    if not text.isascii() and (byte := _UNDECODED.search(text)):
        raise KabiError("this is not UTF-8 text; save the file as UTF-8 or UTF-16", line_of(text, byte.start()))
    _check_lone_launch(text)
    text, json_error = _cleaned(text), None
    if is_json:
        try:
            return [json_tree(text)]
        except KabiError as error:
            if error.problem.where is None or len(text) > MAX_YAML:
                raise
            json_error = error
    from kabi.argsfile.yaml_tree import yaml_trees

    try:
        trees = yaml_trees(text)
    except KabiError as error:
        raise json_error or error from None
    if not trees:
        raise KabiError("the file holds only comments")
    return trees


def _cleaned(text: str) -> str:
    """Blanks of the same length keep every position valid for the writer."""
    return _PASTED.sub(lambda match: " " * len(match[0]), text)


def _check_lone_launch(text: str) -> None:
    """Parsing a list that is far too long would take seconds as YAML, and gigabytes as JSON."""
    surplus = next(islice(_TYPE_KEY.finditer(text), MAX_ARGS, None), None)
    if surplus and len(list(islice(_ARGS_KEY.finditer(text), 2))) == 1:
        raise KabiError(f"it has more entries than kabi's limit of {MAX_ARGS:,}", line_of(text, surplus.start()))
