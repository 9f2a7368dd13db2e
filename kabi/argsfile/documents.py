"""The YAML or JSON documents of a text."""

import re
from itertools import islice

from kabi.argsfile.json_tree import Digests, json_tree
from kabi.argsfile.tree import TOO_MANY_ENTRIES, Node, line_of
from kabi.model.errors import KabiError, PastLimit, Problem, Unsupported, error_of
from kabi.model.limits import MAX_ARGS, MAX_ARGS_FILE, MAX_YAML

_MIB = 1 << 20
# What comes along when a launch is pasted: code fences, comment lines, no-break spaces before a value.
_PASTED = re.compile(r"^[ \t]*(?:```|//)[^\r\n]*|(?:^ *|(?<=[:-]))\xa0[\xa0 ]*", re.MULTILINE)
# What decoding with surrogateescape makes of a byte that is not text.
_UNDECODED = re.compile("[\udc80-\udcff]")
# Not the end of num_args or NumArgs. Looking behind only after the word lets the search skip to it.
_ARGS_KEY = re.compile(r"args(?<![_m-]args)[\"']? *:", re.IGNORECASE)
_MAP_TYPE_KEY = re.compile(r"map_type[\"']? *:", re.IGNORECASE)


def documents(text: str, digests: Digests) -> list[Node]:
    """Returns a tree for each document. Raises if the text is neither JSON nor YAML, or is past a limit."""
    looks_like_json = _cleaned(text[:MAX_YAML]).lstrip().startswith(("{", "["))
    if len(text) > MAX_YAML and not looks_like_json:
        raise PastLimit(
            f"the limit for YAML is {MAX_YAML // _MIB} MiB; use JSON, which may have {MAX_ARGS_FILE // _MIB}"
        )
    _check_decoded(text)
    _check_lone_launch(text)
    trees = _json_or_yaml(text, digests) if looks_like_json else _yaml(_cleaned(text))
    if not trees:
        raise error_of(Problem(None, None, "the file holds only comments", "nothing"))
    return trees


def _json_or_yaml(text: str, digests: Digests) -> list[Node]:
    """Reads a text that starts with a bracket, as YAML's flow style does too. If both fail, JSON's error is raised."""
    try:
        return [json_tree(text, digests)]
    except KabiError as json_error:
        # Only an error of syntax has a place. YAML would cure no other.
        if json_error.problem.where is None:
            raise
        # Cleaning takes longer than parsing, so sound JSON is spared it.
        if (cleaned := _cleaned(text)) != text:
            return _json_or_yaml(cleaned, digests)
        if len(text) > MAX_YAML:
            raise
        try:
            return _yaml(text)
        except KabiError:
            raise json_error from None


def _yaml(text: str) -> list[Node]:
    # JSON does not pay for importing ruamel.
    from kabi.argsfile.yaml_tree import yaml_trees

    return yaml_trees(text)


def _cleaned(text: str) -> str:
    """Blanks out what pasting added. The length stays, so that every position is still valid for the writer."""
    return _PASTED.sub(lambda match: " " * len(match[0]), text)


def _check_decoded(text: str) -> None:
    # This test takes no time, and saves a search through most files.
    if text.isascii():
        return
    if byte := _UNDECODED.search(text):
        raise Unsupported("this is not UTF-8 text; save the file as UTF-8 or UTF-16", line_of(text, byte.start()))


def _check_lone_launch(text: str) -> None:
    """Refuses a single launch with too many entries. Parsing it would take seconds as YAML, and gigabytes as JSON."""
    entries_past_limit = islice(_MAP_TYPE_KEY.finditer(text), MAX_ARGS, None)
    surplus = next(entries_past_limit, None)
    if surplus is None:
        return
    first_two_lists = list(islice(_ARGS_KEY.finditer(text), 2))
    # What a mapper adds has no limit.
    if len(first_two_lists) == 1 and text.find('"added', 0, surplus.start()) < 0:
        raise PastLimit(TOO_MANY_ENTRIES, line_of(text, surplus.start()))
