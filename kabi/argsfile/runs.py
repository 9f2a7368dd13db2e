"""What a trace has beside its launches."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, get_args, get_origin, get_type_hints

from kabi.argsfile.forms import Fault, Parser, fault_at, folded
from kabi.argsfile.json_tree import Digested, check_nesting
from kabi.argsfile.schema import Schema
from kabi.argsfile.tree import Path
from kabi.argsfile.values import any_list
from kabi.model.codec import keys_of
from kabi.model.errors import KabiError
from kabi.model.launch import Launch
from kabi.model.run import Run

_HINTS = get_type_hints(Run)
# By its folded key, each field of a run.
_FIELDS = {folded(key.name): key.name for key in keys_of(Run)}
RUN_KEYS = tuple(name for name in _FIELDS.values() if name != "launches")
# Without one of these, a replay would take what is missing for what never happened.
_NEEDED = ("launches", "data_calls")
_PLACING = ("sequence", "pid")
_CALLS = ("launches", "data_calls", "memory_calls")
_ITEM_DEPTH = 2


class RunReader:
    """Reads the launches of a file, and the rest of a trace. A fault is returned, so that the others are still read."""

    def __init__(self) -> None:
        self._schema = Schema()

    def digest_for(self, key: str) -> Callable[[Any], Any] | None:
        """Returns what reads an item of the list at a key of the document, if that list can be long."""
        name = _FIELDS.get(folded(key))
        if name not in _CALLS:
            return None
        parse = self._item_parser(name)

        def digest(item: Any) -> Any:
            result = _attempt(parse, item)
            if isinstance(result, Fault):
                check_nesting(item, _ITEM_DEPTH)
            return result

        return digest

    def launch(self, item: Any) -> Launch | Fault:
        result: Launch | Fault = _attempt(self._schema.launch, item)
        return result

    def run(self, document: dict[str, Any], launches: list[Launch], faults: list[Fault]) -> Run:
        """Returns the run of a trace. It is whole only if nothing was added to `faults`."""
        keys = {_FIELDS[folded(key)]: key for key in document if folded(key) in _FIELDS}
        found: dict[str, Any] = {"launches": launches}
        for name in _NEEDED:
            if name not in keys or document[keys[name]] is None:
                faults.append(Fault(f"{name} is missing"))
        for name, key in keys.items():
            if name == "launches" or document[key] is None:
                continue
            try:
                found[name] = self._field(name, document[key], key, faults)
            except (Fault, KabiError) as error:
                faults.append(fault_at(error, key))
        for name in _CALLS:
            found[name] = sorted(found.get(name, ()), key=attrgetter("sequence"))
        return Run(**found)

    def _field(self, name: str, value: Any, key: str, faults: list[Fault]) -> Any:
        if get_origin(_HINTS[name]) is not list:
            return self._schema.records.parser(_HINTS[name])(value)
        parse = self._item_parser(name)
        items = []
        for index, item in enumerate(any_list(value)):
            result = _attempt(parse, item)
            if isinstance(result, Fault):
                faults.append(fault_at(result, key, index))
            else:
                items.append(result)
        return items

    def _item_parser(self, name: str) -> Parser:
        if name == "launches":
            return self._schema.launch
        return self._schema.records.parser(get_args(_HINTS[name])[0])


def is_trace(document: Any) -> bool:
    """Whether a document has more of a run than launches."""
    return isinstance(document, dict) and any(_FIELDS.get(folded(key)) in RUN_KEYS for key in document)


def unplaced(launches: Iterable[tuple[Path, Launch]]) -> list[Fault]:
    """Returns a fault for each launch of a trace that has no place among the other calls."""
    return [
        Fault(f"the key {name!r} is missing", *path)
        for path, launch in launches
        if launch.sequence is None or launch.pid is None
        for name in _PLACING
        if getattr(launch, name) is None
    ]


def _attempt(parse: Parser, item: Any) -> Any:
    if type(item) is Digested:
        return item.result
    try:
        return parse(item)
    except (Fault, KabiError) as error:
        return fault_at(error)
