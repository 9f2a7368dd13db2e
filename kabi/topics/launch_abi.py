"""Versions of the OpenMP launch ABI, dyn_ptr, map types and flags."""

from collections.abc import Iterable, Sequence

from kabi.abi.openmp import bits, delivery, passes
from kabi.abi.openmp.bits import FLAGS, MAP_TYPES, Bit
from kabi.abi.openmp.kernel_args import STRUCTS
from kabi.abi.openmp.versions import HOST_FORMS, VERSIONS, Version
from kabi.model.launch import Arg, Launch
from kabi.model.results import Table, Topic
from kabi.model.wording import listed
from kabi.topics import topic

_EXAMPLE = Launch(version=0, args=tuple(Arg(map_type=bits.TARGET_PARAM, name=name) for name in "abc"))
# The map type and size of the entry that holds a place for dyn_ptr.
_SLOT_WORDS = f"({bits.DYN_PTR_SLOT:#x}, 0)"
# Under this label there is no struct: the fields are the call's own arguments.
_WITHOUT_STRUCT = 0


def versions(labels: Sequence[int]) -> Topic:
    """Explains one version, or several side by side."""
    names = [f"v{label}" for label in labels]
    title = f"{listed(names)}: the launch ABI of LLVM's OpenMP offloading (KernelArgsTy)"
    columns = [_facts(VERSIONS[label]) for label in labels]
    rows = []
    for fact in columns[0]:
        rows.append((fact, *(column[fact] for column in columns)))
    comparison = Table(("for arguments a b c", *names), tuple(rows))
    # One version is told with what it brought, and several with the steps between them.
    first_step = min(labels) if len(labels) == 1 else min(labels) + 1
    changes = [f"Version {label}: {VERSIONS[label].change}" for label in range(first_step, max(labels) + 1)]
    return topic(" ".join(names), title, comparison, *changes, _fields(labels))


def _facts(version: Version) -> dict[str, str]:
    entries = [arg.name or _SLOT_WORDS for arg in _example(version).args or ()]
    return {
        "emitted by": version.emitted_by,
        "struct": "none" if version.label == _WITHOUT_STRUCT else f"{STRUCTS[version.label].size()} bytes",
        "dyn_ptr": listed(version.dyn_ptr, "or"),
        "the arrays hold": " ".join(entries),
        "the kernel gets": _arrival(version),
        "a host kernel takes": HOST_FORMS[version.host_form],
    }


def _example(version: Version) -> Launch:
    """Returns a launch with the arguments a, b and c, with the entries that it has under a version."""
    return passes.convert(_EXAMPLE, version.label) if version.has_slot else _EXAMPLE


def _arrival(version: Version) -> str:
    """Gives the order in which the example's values arrive, for each place that dyn_ptr can have."""
    launch = _example(version)
    orders = []
    for place in version.dyn_ptr:
        values = delivery.delivered(launch, place) or ()
        orders.append(" ".join(delivery.value_name(launch, value) for value in values))
    return listed(orders, "or")


def _fields(labels: Sequence[int]) -> Table:
    """Lists the fields of the largest of the versions' structs, with their offset in each version."""
    structs = [STRUCTS[label].members() for label in labels]
    rows = []
    for name, member in max(structs, key=len).items():
        places = [_place(name, label) for label in labels]
        spellings = dict.fromkeys(members[name].c_name for members in structs if name in members)
        rows.append((*places, member.ctype.spelling, " / ".join(spellings), member.meaning))
    offset_titles = [f"v{label}" for label in labels] if len(labels) > 1 else ["offset"]
    return Table((*offset_titles, "type", "field", "holds"), tuple(rows))


def _place(field: str, label: int) -> str:
    members = STRUCTS[label].members()
    if field not in members:
        return "-"
    if label == _WITHOUT_STRUCT:
        return "argument"
    return str(members[field].offset)


def overview() -> Topic:
    """Lists every version."""
    rows = tuple((f"v{version.label}", version.emitted_by, _arrival(version)) for version in VERSIONS.values())
    table = Table(("version", "emitted by", "a kernel with arguments a b c gets"), rows)
    return topic("versions", "versions: every launch ABI of LLVM's OpenMP offloading", table)


def dyn_ptr() -> Topic:
    """Explains the implicit parameter, and how kabi finds its place."""
    evidence = (
        ("K_kernel_environment has 48 bytes", "first"),
        ("K_kernel_environment has 40 bytes", "last"),
        ("K_exec_mode, and no environment", "none"),
        ("the parameter that IR passes to __kmpc_target_init, or DWARF names", "its place"),
        ("the image was built by clang up to 17; 18 to 22; 23", "none; first; last"),
    )
    return topic(
        "dyn_ptr",
        "dyn_ptr: the implicit parameter of an OpenMP kernel",
        "The source never mentions it. It points at the launch environment, which holds the buffers for "
        "cross-team reductions; a kernel that needs none gets all-ones.",
        *overview().blocks,
        "If a launch and its kernel disagree about its place, every other parameter is shifted by one, and "
        "nothing reports it. kabi takes the launch's side from its version, and the kernel's from its image:",
        Table(("in the image of kernel K", "dyn_ptr is"), evidence),
    )


def map_types() -> Topic:
    """Lists the bits of a map type."""
    members = "Bits 48 to 63 are member_of: the index of the entry that this one is a part of, plus 1."
    return topic("map-types", "map-types: the bits of an entry's map type", _bit_table(MAP_TYPES.bits), members)


def flags() -> Topic:
    """Lists the bits of a launch's flags."""
    return topic("flags", "flags: the bits of a launch's Flags field, from version 2", _bit_table(FLAGS.bits))


def map_type(name: str, value: int) -> Topic:
    """Explains one map type, which was asked for as `name`."""
    words = list(bits.map_bits(value))
    parent = bits.member_of(value)
    if parent is not None:
        words.append(f"member_of({parent})")
    spelled = "|".join(words) or "no bits (alloc)"
    known_bits = [bit for bit in MAP_TYPES.bits if bit.value & value]
    tables = [_bit_table(known_bits)] if known_bits else []
    return topic(name, f"map type {value:#x}: {spelled}", *tables, " ".join(_map_type_notes(value)))


def _map_type_notes(value: int) -> list[str]:
    known_names = {bit.name for bit in MAP_TYPES.bits}
    unknown_bits = [name for name in bits.map_bits(value) if name not in known_names]
    notes = [f"No release that kabi knows gives a meaning to {bit}." for bit in unknown_bits]
    parent = bits.member_of(value)
    if parent is not None:
        notes.append(f"It is a member of entry {parent}.")
    if not value & bits.TARGET_PARAM:
        notes.append("The entry is no kernel parameter: it only tells the runtime what to map.")
    elif value & bits.LITERAL:
        notes.append("The kernel receives the value itself, in an 8-byte parameter.")
    else:
        notes.append("The kernel receives the device address of the entry's base.")
    if value == bits.DYN_PTR_SLOT:
        notes.append("With size 0, as the last entry of version 4 or 5, it is the place for dyn_ptr.")
    return notes


def _bit_table(shown: Iterable[Bit]) -> Table:
    rows = [(hex(bit.value), bit.name, bit.meaning) for bit in shown]
    return Table(("bit", "name", "meaning"), tuple(rows))
