"""The names of the bits in a map type and in a launch's flags."""

import re
from dataclasses import dataclass, replace

from kabi.model.errors import KabiError
from kabi.model.launch import Arg, Launch
from kabi.model.wording import offer


@dataclass(frozen=True)
class Bit:
    name: str
    value: int
    meaning: str


@dataclass(frozen=True)
class BitSet:
    noun: str
    bits: tuple[Bit, ...]
    # Other spellings, in lower case and without underscores.
    aliases: dict[str, int]

    def names(self, value: int) -> tuple[str, ...]:
        """The names of the set bits. Bits without a name come last, as one hex number."""
        unnamed = value & ~sum(bit.value for bit in self.bits)
        return (*(bit.name for bit in self.bits if value & bit.value), *([hex(unnamed)] if unnamed else []))

    def value_of(self, name: str) -> int:
        known = {bit.name.replace("_", ""): bit.value for bit in self.bits} | self.aliases
        word = re.sub(r"^(omp_tgt_maptype_|omp_map_)|[_\s-]", "", name.lower())
        if word not in known:
            spellings = [*(bit.name for bit in self.bits), *self.aliases]
            raise KabiError(f"{name!r} is no {self.noun}{offer(word, spellings)}")
        return known[word]


TO, FROM, TARGET_PARAM, PRIVATE, LITERAL, ATTACH = 0x1, 0x2, 0x20, 0x80, 0x100, 0x4000
MEMBER_OF_SHIFT = 48
DYN_PTR_SLOT = TARGET_PARAM | LITERAL
IS_CUDA = 0x2
FLAGS_FROM_23 = 0xF0

MAP_TYPES = BitSet(
    "map type bit",
    (
        Bit("to", TO, "copied to the device before the kernel runs"),
        Bit("from", FROM, "copied back afterwards"),
        Bit("always", 0x4, "copied even if it is already on the device"),
        Bit("delete", 0x8, "removed from the device, whatever its reference count"),
        Bit("ptr_and_obj", 0x10, "a pointer is mapped together with what it points at"),
        Bit("target_param", TARGET_PARAM, "becomes a kernel parameter, always 8 bytes wide"),
        Bit("return_param", 0x40, "the device address is written back to the base pointer"),
        Bit("private", PRIVATE, "the kernel gets a pointer to a copy of its own"),
        Bit("literal", LITERAL, "the pointer word is the value; bytes above its size may be garbage"),
        Bit("implicit", 0x200, "no clause names it; the compiler added it"),
        Bit("close", 0x400, "allocated close to the device"),
        Bit("present", 0x1000, "an error unless it is already on the device"),
        Bit("ompx_hold", 0x2000, "stays mapped until the region ends"),
        Bit("attach", ATTACH, "points the device's copy of a pointer at the mapped data"),
        Bit("fb_nullify", 0x8000, "a pointer that is not found on the device becomes null"),
        Bit("non_contig", 1 << 44, "an array section with strides"),
    ),
    {"tofrom": TO | FROM, "alloc": 0, "none": 0},
)

FLAGS = BitSet(
    "launch flag",
    (
        Bit("nowait", 0x1, "the host does not wait for the kernel"),
        Bit("is_cuda", IS_CUDA, "ArgPtrs points at a ready-made parameter record"),
        Bit("fallback_null", 0x4, "dyn_groupprivate memory that does not fit becomes null"),
        Bit("fallback_default_mem", 0x8, "dyn_groupprivate memory that does not fit is ordinary memory"),
        Bit("cooperative", 0x10, "a cooperative launch"),
        Bit("is_ptr_args", 0x20, "the arguments are pointers to the values"),
        Bit("strict", 0x40, "exactly this many blocks and threads, as ompx_bare needs"),
    ),
    {"none": 0},
)


def member_of(map_type: int) -> int | None:
    """The index of the entry that this one is a member of. The field holds that index plus 1."""
    field = map_type >> MEMBER_OF_SHIFT
    return field - 1 if field else None


def map_bits(map_type: int) -> tuple[str, ...]:
    return MAP_TYPES.names(map_type % (1 << MEMBER_OF_SHIFT))


def decode_arg(arg: Arg) -> Arg:
    if arg.map_type is None:
        return arg
    return replace(arg, map_bits=map_bits(arg.map_type), member_of=member_of(arg.map_type))


def decode(launch: Launch) -> Launch:
    """Fills in the fields that repeat others: the count, and the bits by name."""
    args = None if launch.args is None else tuple(map(decode_arg, launch.args))
    return replace(
        launch,
        args=args,
        num_args=launch.num_args if args is None else len(args),
        flag_bits=None if launch.flags is None else FLAGS.names(launch.flags),
    )
