"""Where the launches of a document are."""

from collections.abc import Iterator
from typing import Any

from kabi.abi.openmp.spelling import describe
from kabi.argsfile.schema import Fault, folded
from kabi.argsfile.tree import Path
from kabi.model.wording import offer

# What kabi's own JSON has beside the launches.
_ENVELOPE = ("schema", "launches", "files", "problems", "notes", "cases", "error")


def records(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """One launch, a list of them, `launches:`, or the `files:` of `inspect --json`."""
    if isinstance(value, list):
        yield from (((*path, index), item) for index, item in enumerate(value))
        return
    keys = {folded(key): key for key in value} if isinstance(value, dict) else {}
    if "launches" not in keys and "files" not in keys:
        if len(keys) == 1 and (hint := offer(next(iter(keys)), ["launches"])):
            raise Fault(f"unknown key {describe(*value)}{hint}", *value)
        yield path, value
        return
    if unknown := [keys[key] for key in keys if key not in _ENVELOPE]:
        raise Fault(f"unknown key {describe(unknown[0])} beside the launches{offer(unknown[0], _ENVELOPE)}", unknown[0])
    if "schema" in keys and str(value[keys["schema"]]) != "1":
        raise Fault(f"schema {describe(value[keys['schema']])} is unknown; this kabi reads schema 1", keys["schema"])
    if "launches" in keys:
        yield from records(_list_at(value, keys["launches"], ()), (keys["launches"],))
    for index, file in enumerate(_list_at(value, keys["files"], ()) if "files" in keys else ()):
        place = (keys["files"], index)
        yield from records(_list_at(file, "launches", place), (*place, "launches"))


def _list_at(mapping: Any, key: str, path: Path) -> list[Any]:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    if not isinstance(value, list):
        raise Fault(f"expected a list, but found {describe(value)}", *path, key)
    return value


def entry_count(record: Any) -> int:
    """The length of a launch's longest list, without reading the launch."""
    values = record.values() if isinstance(record, dict) else ()
    return max((len(value) for value in values if isinstance(value, list)), default=0)
