"""Reads a mapping by the fields of one of the model's records, so that a new field needs no new reader."""

import marshal
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import lru_cache, partial
from types import NoneType, UnionType
from typing import Any, Generic, Literal, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from kabi.abi.openmp import spelling
from kabi.argsfile import values
from kabi.argsfile.tree import Path, spelled_path
from kabi.model import codec
from kabi.model.drafts import made
from kabi.model.errors import KabiError, Problem, ProblemKind
from kabi.model.wording import offer

Parser = Callable[[Any], Any]
# For each field that a mapping fills, the key as the user wrote it.
Keys = dict[str, str]
Item = TypeVar("Item")

_SEPARATORS = re.compile(r"[-_\s]")
_MOST_REMEMBERED = 1 << 13
_RECENT_VALUES = 1 << 10
# The last format of marshal in which equal values give equal bytes.
_WITHOUT_REFERENCES = 2
_SCALARS: dict[Any, Parser] = {int: values.natural, str: values.text, bool: values.truth}
# The numbers that can be below 0.
_SIGNED = ("device", "status")


class Fault(Exception):
    """Something wrong at a path below the record that is being read."""

    def __init__(self, message: str, *path: str | int, kind: ProblemKind = "damaged") -> None:
        super().__init__(message)
        self.message: str = message
        self.path: Path = path
        self.kind: ProblemKind = kind

    @property
    def place(self) -> str:
        return spelled_path(self.path)

    def problem(self, where: str | None) -> Problem:
        return Problem(None, where, self.message, self.kind)


def fault_at(error: Fault | KabiError, *path: str | int) -> Fault:
    """Returns what a parser raised, as seen from a record that holds its value at `path`."""
    if isinstance(error, Fault):
        return Fault(error.message, *path, *error.path, kind=error.kind)
    return Fault(error.problem.message, *path, kind=error.problem.kind or "damaged")


def folded(key: object) -> str:
    """Returns a key without its case and separators, neither of which matters."""
    return _SEPARATORS.sub("", str(key)).lower()


class _Plan(NamedTuple):
    keys: Keys
    # Each key's field, its parser, and the same with a memory.
    steps: list[tuple[str, Parser, Parser]]


class Form:
    """The keys that a mapping may have, each with its parser. `what` is what a message calls the mapping."""

    def __init__(self, what: str, parsers: dict[str, Parser], other_spellings: Mapping[str, str] | None = None) -> None:
        self.what = what
        self._parsers = parsers
        # Most numbers and texts come again. Remembering them saves time, and equal ones are held once.
        self._recalls = {parse: lru_cache(maxsize=_RECENT_VALUES)(parse) for parse in parsers.values()}
        self._spellings = {name: name for name in parsers} | dict(other_spellings or {})
        self._folded_spellings = {folded(key): name for key, name in self._spellings.items()}
        # A large file has the same few sets of keys again and again.
        self._plans: dict[tuple[str, ...], _Plan] = {}

    def keys(self, mapping: Mapping[str, Any]) -> Keys:
        """Returns the key that fills each field. An unknown key is a fault, and so are two for one field."""
        return self._plan(tuple(mapping)).keys

    def read(self, mapping: Any) -> dict[str, Any]:
        """Returns the value of each field that the mapping fills. Null is None."""
        if type(mapping) is not dict and not isinstance(mapping, Mapping):
            raise Fault(f"expected {self.what}, with keys and values, but found {spelling.describe(mapping)}")
        written = tuple(mapping)
        keys, steps = self._plans.get(written) or self._plan(written)
        found = {}
        try:
            for (name, parse, recall), value in zip(steps, mapping.values()):  # noqa: B905  (a keyword slows it)
                if type(value) is int or type(value) is str:
                    found[name] = recall(value)
                else:
                    found[name] = None if value is None else parse(value)
        except (Fault, KabiError) as error:
            raise fault_at(error, keys[name]) from None
        return found

    def _plan(self, written: tuple[str, ...]) -> _Plan:
        keys: Keys = {}
        for key in written:
            name = self._spellings.get(key) or self._folded_spellings.get(folded(key))
            if name is None:
                raise Fault(f"unknown key {spelling.describe(key)}{offer(str(key), self._spellings)}", key)
            if name in keys:
                raise Fault(f"{key!r} and {keys[name]!r} are the same key", key)
            keys[name] = key
        plan = _Plan(keys, [(name, self._parsers[name], self._recalls[self._parsers[name]]) for name in keys])
        if len(self._plans) < _MOST_REMEMBERED:
            self._plans[written] = plan
        return plan


class SharedTuples(Generic[Item]):
    """Reads lists of records. Equal lists come out as one tuple, so that later work can go by identity."""

    def __init__(self, parse: Callable[[Any], Item]) -> None:
        self._parse = parse
        self._recent: dict[bytes, Item] = {}
        self._tuples: dict[tuple[Item, ...], tuple[Item, ...]] = {}

    def read(self, value: Any) -> tuple[Item, ...]:
        recent = self._recent
        if len(recent) > _MOST_REMEMBERED:
            recent.clear()
        found: list[Item] = []
        for item in values.any_list(value):
            try:
                # Unlike a comparison, this tells true from 1.
                key = marshal.dumps(item, _WITHOUT_REFERENCES)
            except ValueError:
                # A caller's own kind of mapping.
                key = b""
            record = recent.get(key)
            if record is None or not key:
                try:
                    record = recent[key] = self._parse(item)
                except (Fault, KabiError) as error:
                    raise fault_at(error, len(found)) from None
            found.append(record)
        items = tuple(found)
        return self._tuples.setdefault(items, items)


class Records:
    """Derives parsers from annotations. `known` has those of the types that need more than that."""

    def __init__(self, known: dict[Any, Parser]) -> None:
        self._known = _SCALARS | known

    def parsers(self, record: type, own: dict[str, Parser], without: Collection[str] = ()) -> dict[str, Parser]:
        """Returns a parser for each key of a record: the one in `own`, or else the one for its type."""
        hints = get_type_hints(record)
        parsers = {}
        for key in codec.keys_of(record):
            if key.name in without:
                continue
            if key.name in own:
                parsers[key.name] = own[key.name]
            elif key.address:
                parsers[key.name] = values.address
            elif key.name in _SIGNED:
                parsers[key.name] = values.signed
            else:
                parsers[key.name] = self.parser(hints[key.attribute])
        return parsers | own

    def parser(self, annotation: Any) -> Parser:
        """Returns the parser for a type's values other than null."""
        if annotation not in self._known:
            self._known[annotation] = self._derived(annotation)
        return self._known[annotation]

    def _derived(self, annotation: Any) -> Parser:
        origin = get_origin(annotation)
        arguments = get_args(annotation)
        if origin in (Union, UnionType):
            return self.parser(arguments[0])
        if origin is Literal:
            return partial(values.one_of, arguments)
        if origin is tuple:
            return SharedTuples(self.parser(arguments[0])).read
        if origin is list:
            return partial(_list_of, self.parser(arguments[0]))
        assert isinstance(annotation, type)
        assert is_dataclass(annotation)
        return self._record_parser(annotation)

    def _record_parser(self, record: type) -> Parser:
        form = Form("a mapping", self.parsers(record, {}))
        never_null = [name for name, hint in get_type_hints(record).items() if NoneType not in get_args(hint)]
        needed = {each.name for each in fields(record) if each.default is MISSING and each.default_factory is MISSING}

        def parse(mapping: Any) -> Any:
            found = form.read(mapping)
            for name in never_null:
                if found.get(name) is None:
                    if name in found:
                        raise Fault("expected a value, but found nothing", form.keys(mapping)[name])
                    if name in needed:
                        raise Fault(f"the key {name!r} is missing")
            return made(record, found)

        return parse


def _list_of(parse: Parser, value: Any) -> list[Any]:
    return list(_each(parse, values.any_list(value)))


def _each(parse: Parser, items: Iterable[Any]) -> Iterable[Any]:
    for index, item in enumerate(items):
        try:
            yield parse(item)
        except (Fault, KabiError) as error:
            raise fault_at(error, index) from None
