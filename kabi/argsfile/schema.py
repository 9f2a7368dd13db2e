"""What an args file may say about one launch, in kabi's spelling or in the C struct's."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kabi.abi.openmp import bits, spelling
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS
from kabi.argsfile import values
from kabi.argsfile.tree import Path, spelled_path
from kabi.model.errors import Problem, ProblemKind
from kabi.model.launch import Arg, Launch
from kabi.model.wording import counted, offer

_SEPARATORS = re.compile(r"[-_\s]")
# In the array of names, a null pointer is an entry without one.
_NULL_NAMES = (0, "0", "0x0")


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

    def under(self, *path: str | int) -> "Fault":
        """Returns the same fault, as seen from a record that holds this one at `path`."""
        return Fault(self.message, *path, *self.path, kind=self.kind)

    def problem(self, where: str | None) -> Problem:
        return Problem(None, where, self.message, self.kind)


class ArgRecord(BaseModel):
    """The keys of one entry."""

    map_type: values.MapType = None
    map_bits: values.MapType = None
    member_of: values.EntryIndex = None
    size: values.Number = None
    name: values.Text = None
    base: values.Address = None
    ptr: values.Address = None
    mapper: values.Address = None
    kind: values.Text = None


class LaunchRecord(BaseModel):
    """The keys of one launch. Its entries are either `args` or the parallel arrays at the end."""

    kernel: values.Text = None
    version: values.Version = None
    num_args: values.Count = None
    args: values.Entries = None
    where: values.Text = None
    source: values.Text = None
    num_teams: values.Geometry = None
    thread_limit: values.Geometry = None
    tripcount: values.Number = None
    flags: values.Flags = None
    flag_bits: values.Flags = None
    dyn_cgroup_mem: values.Count = None
    bases: values.Array = None
    ptrs: values.Array = None
    sizes: values.Array = None
    map_types: values.Array = None
    names: values.Array = None
    mappers: values.Array = None


Record = TypeVar("Record", ArgRecord, LaunchRecord)
# For each field that a mapping fills, the key as the user wrote it.
Keys = dict[str, str]


def folded(key: object) -> str:
    """Returns a key without its case and separators, neither of which matters."""
    return _SEPARATORS.sub("", str(key)).lower()


@cache
def _spellings(record: type[BaseModel]) -> dict[str, str]:
    """Maps each key, as the docs spell it, to the field that it fills."""
    field_of = {name: name for name in record.model_fields}
    if record is LaunchRecord:
        for struct in STRUCTS.values():
            field_of |= {member.c_name: member.name for member in struct.members().values()}
    return field_of


@cache
def _folded_spellings(record: type[BaseModel]) -> dict[str, str]:
    return {folded(key): name for key, name in _spellings(record).items()}


def keys_of(mapping: Mapping[str, Any], record: type[BaseModel]) -> Keys:
    """Returns the key that fills each field. An unknown key is a fault, and so are two for one field."""
    spellings = _spellings(record)
    keys: Keys = {}
    for key in mapping:
        # Nearly every key of a large file is spelled exactly, and looking that up first saves folding it.
        name = spellings.get(key) or _folded_spellings(record).get(folded(key))
        if name is None:
            raise Fault(f"unknown key {spelling.describe(key)}{offer(str(key), spellings)}", key)
        if name in keys:
            raise Fault(f"{key!r} and {keys[name]!r} are the same key", key)
        keys[name] = key
    return keys


def read_launch(mapping: Any) -> Launch:
    """Returns the launch that a mapping describes, or raises a `Fault` at the first thing that is wrong."""
    record, keys = _validate(mapping, LaunchRecord, "a launch")
    args = _entries(record, keys)
    settings = {name: getattr(record, name) for name in SETTINGS}
    if record.flags is None:
        settings["flags"] = record.flag_bits
    launch = Launch(
        kernel=record.kernel,
        version=record.version,
        num_args=record.num_args,
        args=None if args is None else tuple(args),
        where=record.where,
        source=record.source,
        # A setting that is written as null is unknown. One that is left out does not apply.
        unknown=frozenset(name for name in SETTINGS if name in keys),
        **settings,
    )
    return bits.decode(launch)


def _validate(mapping: Any, record: type[Record], what: str) -> tuple[Record, Keys]:
    if not isinstance(mapping, Mapping):
        raise Fault(f"expected {what}, with keys and values, but found {spelling.describe(mapping)}")
    keys = keys_of(mapping, record)
    try:
        return record.model_validate({name: mapping[key] for name, key in keys.items()}), keys
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        refusal: values.Refusal = first["ctx"]["error"]
        raise Fault(str(refusal), keys[name], kind=refusal.problem.kind or "damaged") from None


def _entries(record: LaunchRecord, keys: Keys) -> list[Arg] | None:
    """Returns a launch's entries in whichever way it gives them, or None if it says that they are unknown."""
    columns = {name: getattr(record, name) for name in ARRAYS if getattr(record, name) is not None}
    if columns:
        holder = keys[next(iter(columns))]
        if "args" in keys:
            raise Fault(f"give either {keys['args']} or parallel arrays, not both", holder)
        args = _from_arrays(columns, keys)
    elif record.args is not None:
        holder = keys["args"]
        args = _from_list(record.args, holder)
    elif record.num_args == 0:
        return []
    elif "args" in keys:
        return None
    else:
        raise Fault("a launch needs args, or ArgTypes and the other arrays; write `args: []` for none")
    if record.num_args not in (None, len(args)):
        found = counted(len(args), "entry", "entries")
        raise Fault(f"it says {record.num_args}, but {holder} has {found}", keys["num_args"])
    return args


def _from_list(entries: list[Any], key: str) -> list[Arg]:
    args = []
    for index, entry in enumerate(entries):
        try:
            args.append(_entry(entry))
        except Fault as fault:
            raise fault.under(key, index) from None
    return args


def _from_arrays(columns: dict[str, list[Any]], keys: Keys) -> list[Arg]:
    args = []
    for index in range(_common_length(columns, keys)):
        entry = {"map_type": None} | {ARRAYS[name]: column[index] for name, column in columns.items()}
        if entry.get("name") in _NULL_NAMES:
            entry["name"] = None
        try:
            args.append(_entry(entry))
        except Fault as fault:
            array = next(name for name in columns if ARRAYS[name] == fault.path[0])
            raise Fault(fault.message, keys[array], index, kind=fault.kind) from None
    return args


def _common_length(columns: dict[str, list[Any]], keys: Keys) -> int:
    """Returns the length of the arrays. One that differs from the map types is a fault."""
    reference = "map_types" if "map_types" in columns else next(iter(columns))
    length = len(columns[reference])
    for name, column in columns.items():
        if len(column) != length:
            found = counted(len(column), "entry", "entries")
            raise Fault(f"it has {found}, but {keys[reference]} has {length}", keys[name])
    return length


def _entry(mapping: Any) -> Arg:
    record, keys = _validate(mapping, ArgRecord, "an entry")
    if "map_type" not in keys and "map_bits" not in keys:
        raise Fault("an entry needs a map_type; write null if it is not known")
    return Arg(
        map_type=_map_type(record, keys),
        size=record.size,
        name=record.name,
        base=record.ptr if record.base is None else record.base,
        ptr=record.ptr,
        mapper=record.mapper,
        kind=record.kind,
    )


def _map_type(record: ArgRecord, keys: Keys) -> int | None:
    """Returns an entry's map type. `member_of` adds to one that does not say whose member it is."""
    # This is how kabi writes an entry: the other two keys only repeat the number.
    if record.map_type is not None and "map_bits" in keys:
        return record.map_type
    map_type = record.map_bits if record.map_type is None else record.map_type
    if map_type is None or record.member_of is None or bits.member_of(map_type) is not None:
        return map_type
    member_field = (record.member_of + 1) % (1 << values.MEMBER_OF_BITS)
    return map_type | member_field << bits.MEMBER_OF_SHIFT
