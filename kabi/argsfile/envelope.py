"""Where the launches of a document are."""

from collections.abc import Iterator
from typing import Any

from kabi.abi.openmp.spelling import describe
from kabi.argsfile.forms import Fault, folded
from kabi.argsfile.runs import RUN_KEYS
from kabi.argsfile.tree import Path
from kabi.model.wording import offer

# The keys of kabi's own JSON.
_ENVELOPE = ("schema", "launches", "files", "problems", "notes", "cases", "error", *RUN_KEYS)
_FOLDED_ENVELOPE = frozenset(map(folded, _ENVELOPE))


def records(document: Any) -> Iterator[tuple[Path, Any]]:
    """Yields each launch with its path, still unread.

    A document is one launch, a list of them, `launches:` alone or in a trace, or the `files:` of `inspect --json`.
    """
    if isinstance(document, list):
        yield from _items(document, ())
        return
    written = {folded(key): key for key in document} if isinstance(document, dict) else {}
    if written.keys().isdisjoint(("launches", "files", "datacalls")):
        _check_lone_key(written)
        yield (), document
        return
    _check_envelope(document, written)
    if "launches" in written:
        key = written["launches"]
        yield from _items(_list_at(document, key, ()), (key,))
    if "files" in written:
        key = written["files"]
        for path, file in _items(_list_at(document, key, ()), (key,)):
            yield from _items(_list_at(file, "launches", path), (*path, "launches"))


def entry_count(record: Any) -> int:
    """Returns the length of a launch's longest list, without reading the launch."""
    if not isinstance(record, dict):
        return 0
    lengths = (len(value) for value in record.values() if isinstance(value, list))
    return max(lengths, default=0)


def _check_lone_key(written: dict[str, str]) -> None:
    """Refuses a document whose only key looks like a misspelled `launches`."""
    if len(written) != 1:
        return
    for name, key in written.items():
        if hint := offer(name, ["launches"]):
            raise Fault(f"unknown key {describe(key)}{hint}", key)


def _check_envelope(document: dict[str, Any], written: dict[str, str]) -> None:
    for name, key in written.items():
        if name not in _FOLDED_ENVELOPE:
            raise Fault(f"unknown key {describe(key)} beside the launches{offer(key, _ENVELOPE)}", key)
    if "schema" in written:
        schema = document[written["schema"]]
        if str(schema) not in ("1", "1.0"):
            message = f"schema {describe(schema)} is unknown; this kabi reads schema 1"
            raise Fault(message, written["schema"], kind="unsupported")


def _items(items: list[Any], path: Path) -> Iterator[tuple[Path, Any]]:
    for index, item in enumerate(items):
        yield (*path, index), item


def _list_at(mapping: Any, key: str, path: Path) -> list[Any]:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    if not isinstance(value, list):
        raise Fault(f"expected a list, but found {describe(value)}", *path, key)
    return value
