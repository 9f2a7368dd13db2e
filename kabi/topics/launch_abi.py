"""Versions of the OpenMP launch ABI, dyn_ptr, map types and flags."""

from collections.abc import Sequence

from kabi.abi.openmp import bits, delivery, passes
from kabi.abi.openmp.bits import FLAGS, MAP_TYPES, BitSet
from kabi.abi.openmp.kernel_args import STRUCTS
from kabi.abi.openmp.versions import HOST_FORMS, VERSIONS, Version
from kabi.model.launch import Arg, Launch
from kabi.model.results import Table, Topic
from kabi.model.wording import listed
from kabi.topics import topic

_EXAMPLE = Launch(version=0, args=tuple(Arg(map_type=bits.TARGET_PARAM, name=name) for name in "abc"))


def _example(version: Version) -> Launch:
    return passes.convert(_EXAMPLE, version.label) if version.has_slot else _EXAMPLE


def _arrival(version: Version) -> str:
    args = _EXAMPLE.args or ()
    orders = (delivery.delivered(_example(version), place) or () for place in version.dyn_ptr)
    spelled = (
        " ".join(value if isinstance(value, str) else args[value].name or "" for value in order) for order in orders
    )
    return listed(spelled, "or")


def _facts(version: Version) -> dict[str, str]:
    return {
        "emitted by": version.emitted_by,
        "struct": f"{STRUCTS[version.label].size()} bytes" if version.label else "none",
        "dyn_ptr": listed(version.dyn_ptr, "or"),
        "the arrays hold": " ".join(arg.name or "(0x120, 0)" for arg in _example(version).args or ()),
        "the kernel gets": _arrival(version),
        "a host kernel takes": HOST_FORMS[version.host_form],
    }


def versions(labels: Sequence[int]) -> Topic:
    """One version, or several side by side."""
    chosen = [VERSIONS[label] for label in labels]
    names = [f"v{label}" for label in labels]
    facts = [_facts(version) for version in chosen]
    comparison = Table(("for arguments a b c", *names), tuple((key, *(f[key] for f in facts)) for key in facts[0]))
    steps = range(min(labels) + (len(labels) > 1), max(labels) + 1)
    changes = [f"Version {label}: {VERSIONS[label].change}" for label in steps]
    title = f"{listed(names)}: the launch ABI of LLVM's OpenMP offloading (KernelArgsTy)"
    return topic(" ".join(names), title, comparison, *changes, _fields(labels))


def _fields(labels: Sequence[int]) -> Table:
    structs = [STRUCTS[label].members() for label in labels]
    rows = []
    for name, member in max(structs, key=len).items():
        places = [
            "-" if name not in members else str(members[name].offset) if label else "argument"
            for label, members in zip(labels, structs, strict=True)
        ]
        spellings = dict.fromkeys(members[name].c_name for members in structs if name in members)
        rows.append((*places, member.ctype.spelling, " / ".join(spellings), member.meaning))
    offsets = [f"v{label}" for label in labels] if len(labels) > 1 else ["offset"]
    return Table((*offsets, "type", "field", "holds"), tuple(rows))


def overview() -> Topic:
    rows = tuple((f"v{v.label}", v.emitted_by, _arrival(v)) for v in VERSIONS.values())
    table = Table(("version", "emitted by", "a kernel with arguments a b c gets"), rows)
    return topic("versions", "versions: every launch ABI of LLVM's OpenMP offloading", table)


def dyn_ptr() -> Topic:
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


def _bit_table(bitset: BitSet, mask: int = -1) -> Table:
    rows = [(hex(bit.value), bit.name, bit.meaning) for bit in bitset.bits if bit.value & mask]
    return Table(("bit", "name", "meaning"), tuple(rows))


def map_types() -> Topic:
    members = "Bits 48 to 63 are member_of: the index of the entry that this one is a part of, plus 1."
    return topic("map-types", "map-types: the bits of an entry's map type", _bit_table(MAP_TYPES), members)


def flags() -> Topic:
    return topic("flags", "flags: the bits of a launch's Flags field, from version 2", _bit_table(FLAGS))


def map_type(name: str, value: int) -> Topic:
    names, parent = bits.map_bits(value), bits.member_of(value)
    table = _bit_table(MAP_TYPES, value)
    notes = [f"No release that kabi knows gives a meaning to {bit}." for bit in names if bit.startswith("0x")]
    notes += [] if parent is None else [f"It is a member of entry {parent}."]
    if not value & bits.TARGET_PARAM:
        notes.append("The entry is no kernel parameter: it only tells the runtime what to map.")
    elif value & bits.LITERAL:
        notes.append("The kernel receives the value itself, in an 8-byte parameter.")
    else:
        notes.append("The kernel receives the device address of the entry's base.")
    if value == bits.DYN_PTR_SLOT:
        notes.append("With size 0, as the last entry of version 4 or 5, it is the place for dyn_ptr.")
    spelled = "|".join([*names, *([] if parent is None else [f"member_of({parent})"])]) or "no bits (alloc)"
    return topic(name, f"map type {value:#x}: {spelled}", *([table] if table.rows else []), " ".join(notes))
