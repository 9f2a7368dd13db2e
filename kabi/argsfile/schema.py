"""What an args file may say about one launch, in kabi's spelling or in the C struct's."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, PlainValidator, ValidationError

from kabi.abi.openmp import bits, spelling
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS
from kabi.argsfile.tree import Path, spelled_path
from kabi.model.errors import KabiError
from kabi.model.launch import Arg, Dimensions, Launch
from kabi.model.limits import MAX_ARGS
from kabi.model.wording import counted, offer


class Fault(Exception):
    """Something wrong at a path below the record that is being read."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.message: str = message
        self.path: Path = path

    @property
    def place(self) -> str:
        return spelled_path(self.path)

    def under(self, *path: str | int) -> "Fault":
        return Fault(self.message, *path, *self.path)


def _checked(parse: Callable[[Any], Any]) -> PlainValidator:
    def validate(value: Any) -> Any:
        try:
            return None if value is None else parse(value)
        except KabiError as error:
            raise ValueError(error.problem.message) from None

    return PlainValidator(validate)


def _text(value: Any) -> str:
    if not isinstance(value, str | int):
        raise KabiError(f"expected text, but found {spelling.describe(value)}")
    return str(value)


def _address(value: Any) -> int:
    return 0 if isinstance(value, str) and value.lower() in ("null", "nullptr", "(nil)") else spelling.number(value)


def _dimensions(value: Any) -> Dimensions:
    sizes = list(value) if isinstance(value, list | tuple) else [value]
    if not 1 <= len(sizes) <= 3:
        raise KabiError(f"expected one to three dimensions, but found {len(sizes)}")
    x, y, z = (None if size is None else spelling.number(size, 32) for size in [*sizes, 0, 0][:3])
    return x, y, z


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise KabiError(f"expected a list, but found {spelling.describe(value)}")
    if len(value) > MAX_ARGS:
        raise KabiError(f"it has {len(value):,} entries, and kabi's limit is {MAX_ARGS:,}")
    return list(value)


def _array(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return _list(value)
    if _address(value):
        raise KabiError("this is the array's address; give its elements as a list")
    return None


def _flags(value: Any) -> int:
    """Also takes the bit fields as a debugger shows them: {NoWait: 1, IsCUDA: 0}."""
    if not isinstance(value, dict):
        return spelling.flags(value)
    return spelling.flags([name for name, bit in value.items() if spelling.number(bit)])


Text = Annotated[str | None, _checked(_text)]
Count = Annotated[int | None, _checked(lambda value: spelling.number(value, 32))]
Number = Annotated[int | None, _checked(spelling.number)]
Address = Annotated[int | None, _checked(_address)]
MapType = Annotated[int | None, _checked(spelling.map_type)]
Geometry = Annotated[Dimensions | None, _checked(_dimensions)]
Flags = Annotated[int | None, _checked(_flags)]
Array = Annotated[list[Any] | None, _checked(_array)]


class ArgRecord(BaseModel):
    map_type: MapType = None
    map_bits: MapType = None
    member_of: Annotated[int | None, _checked(lambda value: spelling.number(value, 16))] = None
    size: Number = None
    name: Text = None
    base: Address = None
    ptr: Address = None
    mapper: Address = None
    kind: Text = None


class LaunchRecord(BaseModel):
    kernel: Text = None
    version: Annotated[int | None, _checked(spelling.version)] = None
    num_args: Count = None
    args: Annotated[list[Any] | None, _checked(_list)] = None
    where: Text = None
    source: Text = None
    num_teams: Geometry = None
    thread_limit: Geometry = None
    tripcount: Number = None
    flags: Flags = None
    flag_bits: Flags = None
    dyn_cgroup_mem: Count = None
    bases: Array = None
    ptrs: Array = None
    sizes: Array = None
    map_types: Array = None
    names: Array = None
    mappers: Array = None


Record = TypeVar("Record", ArgRecord, LaunchRecord)


def folded(key: object) -> str:
    """Keys match whatever their case, and with or without separators."""
    return re.sub(r"[-_\s]", "", str(key)).lower()


@cache
def _spellings(record: type[BaseModel]) -> dict[str, str]:
    """Each key as the docs spell it, and the field that it fills."""
    own = {name: name for name in record.model_fields}
    members = (member for struct in STRUCTS.values() for member in struct.members().values())
    return own | {member.c_name: member.name for member in members} if record is LaunchRecord else own


@cache
def _fields(record: type[BaseModel]) -> dict[str, str]:
    return {folded(key): name for key, name in _spellings(record).items()}


def keys_of(mapping: Mapping[str, Any], record: type[BaseModel]) -> dict[str, str]:
    """For each field that the mapping fills, the key as the user wrote it."""
    keys: dict[str, str] = {}
    for key in mapping:
        name = key if key in record.model_fields else _fields(record).get(folded(key))
        if name is None:
            raise Fault(f"unknown key {spelling.describe(key)}{offer(str(key), _spellings(record))}", key)
        if name in keys:
            raise Fault(f"{key!r} and {keys[name]!r} are the same key", key)
        keys[name] = key
    return keys


def _validate(mapping: Any, record: type[Record], what: str) -> tuple[Record, dict[str, str]]:
    if not isinstance(mapping, Mapping):
        raise Fault(f"expected {what}, with keys and values, but found {spelling.describe(mapping)}")
    keys = keys_of(mapping, record)
    try:
        return record.model_validate({name: mapping[key] for name, key in keys.items()}), keys
    except ValidationError as error:
        first = error.errors()[0]
        raise Fault(str(first["ctx"]["error"]), keys[str(first["loc"][0])]) from None


def read_launch(mapping: Any) -> Launch:
    record, keys = _validate(mapping, LaunchRecord, "a launch")
    arrays = {name: keys[name] for name in ARRAYS if getattr(record, name) is not None}
    if arrays and "args" in keys:
        raise Fault(f"give either {keys['args']} or parallel arrays, not both", next(iter(arrays.values())))
    if arrays:
        args: list[Arg] | None = _from_arrays(record, arrays)
    elif record.args is not None:
        args = [_entry(entry, keys["args"], index) for index, entry in enumerate(record.args)]
    elif record.num_args == 0 or "args" in keys:
        args = [] if record.num_args == 0 else None
    else:
        raise Fault("a launch needs args, or ArgTypes and the other arrays; write `args: []` for none")
    if args is not None and record.num_args not in (None, len(args)):
        holder = keys.get("args") or next(iter(arrays.values()))
        message = f"it says {record.num_args}, but {holder} has {counted(len(args), 'entry', 'entries')}"
        raise Fault(message, keys["num_args"])
    settings = {name: getattr(record, name) for name in SETTINGS}
    settings["flags"] = record.flag_bits if record.flags is None else record.flags
    launch = Launch(
        **record.model_dump(include={"kernel", "version", "num_args", "where", "source"}),
        args=None if args is None else tuple(args),
        unknown=frozenset(name for name in SETTINGS if name in keys),
        **settings,
    )
    return bits.decode(launch)


def _entry(mapping: Any, *path: str | int) -> Arg:
    try:
        record, keys = _validate(mapping, ArgRecord, "an entry")
        if "map_type" not in keys and "map_bits" not in keys:
            raise Fault("an entry needs a map_type; write null if it is not known")
    except Fault as fault:
        raise fault.under(*path) from None
    map_type = record.map_bits if record.map_type is None else record.map_type
    # A map type that says whose member it is wins; member_of adds to one that does not.
    if map_type is not None and record.member_of is not None and bits.member_of(map_type) is None:
        is_repeat = "map_bits" in keys and record.map_type is not None
        map_type |= 0 if is_repeat else (record.member_of + 1) % (1 << 16) << bits.MEMBER_OF_SHIFT
    base = record.ptr if record.base is None else record.base
    return Arg(
        map_type=map_type,
        size=record.size,
        name=record.name,
        base=base,
        ptr=record.ptr,
        mapper=record.mapper,
        kind=record.kind,
    )


def _from_arrays(record: LaunchRecord, keys: dict[str, str]) -> list[Arg]:
    columns = {name: getattr(record, name) for name in keys}
    reference = "map_types" if "map_types" in columns else next(iter(columns))
    for name, column in columns.items():
        if len(column) != len(columns[reference]):
            found = counted(len(column), "entry", "entries")
            raise Fault(f"it has {found}, but {keys[reference]} has {len(columns[reference])}", keys[name])
    args = []
    for index in range(len(columns[reference])):
        row = {"map_type": None} | {ARRAYS[name]: column[index] for name, column in columns.items()}
        if row.get("name") in (0, "0", "0x0"):
            row["name"] = None
        try:
            args.append(_entry(row))
        except Fault as fault:
            array = next(name for name in columns if ARRAYS[name] == fault.path[0])
            raise Fault(fault.message, keys[array], index) from None
    return args
