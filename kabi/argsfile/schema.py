"""What an args file may say about one launch, in kabi's spelling or in the C struct's."""

from decimal import Decimal
from functools import cache
from typing import Any

from kabi.abi.openmp import bits, spelling
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS
from kabi.argsfile import values
from kabi.argsfile.forms import Fault, Form, Keys, Parser, Records, SharedTuples, fault_at
from kabi.model.codec import keys_of
from kabi.model.drafts import made
from kabi.model.launch import Arg, Launch
from kabi.model.wording import counted

# In the array of names, a null pointer is an entry without one.
_NULL_NAMES = (0, "0", "0x0")
_ENTRY_PARSERS: dict[str, Parser] = {
    "map_type": values.map_type,
    "map_bits": values.map_type,
    "member_of": values.entry_index,
    "size": values.number,
}
# The runtime runs no mapper for an entry that a mapper added.
_FROM_A_MAPPER = ("added", "added_at_end")
_LAUNCH_PARSERS: dict[str, Parser] = {
    "version": spelling.version,
    "num_args": values.count,
    "num_teams": values.dimensions,
    "thread_limit": values.dimensions,
    "tripcount": values.number,
    "flags": values.flags,
    "flag_bits": values.flags,
    "dyn_cgroup_mem": values.count,
} | dict.fromkeys(ARRAYS, values.array)
_C_NAMES = {member.c_name: member.name for struct in STRUCTS.values() for member in struct.members().values()}
_MAY_BE_UNKNOWN = frozenset(key.name for key in keys_of(Launch) if key.may_be_unknown)
_TRACED_MAY_BE_UNKNOWN = _MAY_BE_UNKNOWN.difference(SETTINGS)
# From here up, a tool that holds numbers as floats rounds them.
_INEXACT_FLOAT = 1 << 53


class Schema:
    """Reads the records of one file, and shares the parts that they have in common."""

    def __init__(self) -> None:
        added_form = Form("an entry", Records({}).parsers(Arg, _ENTRY_PARSERS, without=_FROM_A_MAPPER))
        added = SharedTuples(lambda mapping: _entry(added_form.read(mapping)))
        self.entry_form = Form("an entry", Records({tuple[Arg, ...]: added.read}).parsers(Arg, _ENTRY_PARSERS))
        args = SharedTuples(self._entry)
        self.records = Records({tuple[Arg, ...]: lambda value: args.read(values.entries(value))})
        self.launch_form = Form("a launch", self.records.parsers(Launch, _LAUNCH_PARSERS), _C_NAMES)

    def launch(self, mapping: Any) -> Launch:
        """Returns the launch that a mapping describes, or raises a `Fault` at the first thing that is wrong."""
        found = self.launch_form.read(mapping)
        # A setting that is written as null is unknown. One that is left out does not apply.
        unknown = _MAY_BE_UNKNOWN.intersection(found)
        found["unknown"] = _shared(unknown - {name for name in _TRACED_MAY_BE_UNKNOWN if found.get(name) is not None})
        args = found.get("args")
        is_plain_list = args is not None and found.keys().isdisjoint(ARRAYS)
        if not is_plain_list or found.get("num_args") not in (None, len(args or ())):
            args = found["args"] = self._entries(found, self.launch_form.keys(mapping))
        if args is not None:
            found["num_args"] = len(args)
        flags = found.get("flags")
        if flags is None:
            flags = found["flags"] = found.get("flag_bits")
        found["flag_bits"] = None if flags is None else bits.flag_bits(flags)
        return made(Launch, found)

    def _entry(self, mapping: Any) -> Arg:
        return _entry(self.entry_form.read(mapping))

    def _entries(self, found: dict[str, Any], keys: Keys) -> tuple[Arg, ...] | None:
        """Returns a launch's entries in whichever way it gives them, or None if it says that they are unknown."""
        columns = {name: column for name in ARRAYS if (column := found.pop(name, None)) is not None}
        args: tuple[Arg, ...] | None = found.get("args")
        stated = found.get("num_args")
        if columns:
            holder = keys[next(iter(columns))]
            if "args" in keys:
                raise Fault(f"give either {keys['args']} or parallel arrays, not both", holder)
            args = self._from_arrays(columns, keys)
        elif args is not None:
            holder = keys["args"]
        elif stated == 0:
            return ()
        elif "args" in keys:
            return None
        else:
            raise Fault("a launch needs args, or ArgTypes and the other arrays; write `args: []` for none")
        if stated not in (None, len(args)):
            length = counted(len(args), "entry", "entries")
            raise Fault(f"it says {stated}, but {holder} has {length}", keys["num_args"])
        return args

    def _from_arrays(self, columns: dict[str, list[Any]], keys: Keys) -> tuple[Arg, ...]:
        args = []
        for index in range(_common_length(columns, keys)):
            entry = {"map_type": None} | {ARRAYS[name]: column[index] for name, column in columns.items()}
            if entry.get("name") in _NULL_NAMES:
                entry["name"] = None
            try:
                args.append(self._entry(entry))
            except Fault as fault:
                array = next(name for name in columns if ARRAYS[name] == fault.path[0])
                raise fault_at(Fault(fault.message, kind=fault.kind), keys[array], index) from None
        return tuple(args)


@cache
def _shared(names: frozenset[str]) -> frozenset[str]:
    """The first of equal sets. One for each launch would be larger than the launch."""
    return names


def _common_length(columns: dict[str, list[Any]], keys: Keys) -> int:
    """Returns the length of the arrays. One that differs from the map types is a fault."""
    reference = "map_types" if "map_types" in columns else next(iter(columns))
    length = len(columns[reference])
    for name, column in columns.items():
        if len(column) != length:
            found = counted(len(column), "entry", "entries")
            raise Fault(f"it has {found}, but {keys[reference]} has {length}", keys[name])
    return length


def _entry(found: dict[str, Any]) -> Arg:
    if "map_type" not in found and "map_bits" not in found:
        raise Fault("an entry needs a map_type; write null if it is not known")
    map_type = found["map_type"] = _map_type(found)
    found["map_bits"] = None if map_type is None else bits.map_bits(map_type)
    found["member_of"] = None if map_type is None else bits.member_of(map_type)
    if found.get("base") is None:
        found["base"] = found.get("ptr")
    return made(Arg, found)


def _map_type(found: dict[str, Any]) -> int | None:
    """Returns an entry's map type. `member_of` adds to one that does not say whose member it is."""
    number: int | None = found.get("map_type")
    if number is None:
        return _as_member(found.get("map_bits"), found.get("member_of"))
    if "map_bits" not in found:
        return _as_member(number, found.get("member_of"))
    # This is how kabi writes an entry: the other two keys only repeat the number, unless jq has rounded that.
    if number >= _INEXACT_FLOAT:
        repeated = _as_member(found["map_bits"], found.get("member_of"))
        if repeated is not None and number in _roundings(repeated):
            return repeated
    return number


def _as_member(map_type: int | None, parent: int | None) -> int | None:
    if map_type is None or parent is None or bits.member_of(map_type) is not None:
        return map_type
    member_field = (parent + 1) % (1 << bits.MEMBER_OF_BITS)
    return map_type | member_field << bits.MEMBER_OF_SHIFT


def _roundings(number: int) -> tuple[int, int]:
    """What a number becomes as a float, printed in full and with the fewest digits."""
    return int(float(number)), int(Decimal(repr(float(number))))
