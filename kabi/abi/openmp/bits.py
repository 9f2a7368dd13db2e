"""The names of the bits in a map type and in a launch's flags."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kabi.model.drafts import changed
from kabi.model.errors import KabiError
from kabi.model.launch import Arg, Launch
from kabi.model.wording import offer

# A pattern for what the runtime's and the compiler's enums put before a map type's name.
LLVM_PREFIX = "(?:omp_tgt_maptype_|omp_map_)"
_MOST_REMEMBERED = 1 << 12


@dataclass(frozen=True)
class Bit:
    """One named bit, and what it asks of the runtime."""

    name: str
    value: int
    meaning: str


@dataclass(frozen=True)
class BitSet:
    """The bits of one field. `noun` is what a message calls one of them."""

    noun: str
    bits: tuple[Bit, ...]
    # Other spellings, in lower case and without underscores.
    aliases: dict[str, int]

    def names(self, value: int) -> tuple[str, ...]:
        """The names of the set bits. Bits without a name come last, as one hex number."""
        names = [bit.name for bit in self.bits if value & bit.value]
        named_mask = sum(bit.value for bit in self.bits)
        if unnamed := value & ~named_mask:
            names.append(hex(unnamed))
        return tuple(names)

    def value_of(self, name: str) -> int:
        """The bits that a name stands for. Letter case, separators and LLVM's prefixes do not matter."""
        known = {bit.name.replace("_", ""): bit.value for bit in self.bits} | self.aliases
        unprefixed = re.sub(f"^{LLVM_PREFIX}", "", name.lower())
        word = re.sub(r"[_\s-]", "", unprefixed)
        if word not in known:
            spellings = [*(bit.name for bit in self.bits), *self.aliases]
            raise KabiError(f"{name!r} is no {self.noun}{offer(word, spellings)}")
        return known[word]


# Of a map type.
TO = 0x1
FROM = 0x2
ALWAYS = 0x4
DELETE = 0x8
PTR_AND_OBJ = 0x10
TARGET_PARAM = 0x20
RETURN_PARAM = 0x40
PRIVATE = 0x80
LITERAL = 0x100
IMPLICIT = 0x200
CLOSE = 0x400
PRESENT = 0x1000
OMPX_HOLD = 0x2000
ATTACH = 0x4000
FB_NULLIFY = 0x8000
NON_CONTIG = 1 << 44
# The bits from here up are no flags, but the MEMBER_OF field.
MEMBER_OF_SHIFT = 48
MEMBER_OF_BITS = 16
# The map type of the entry that stands for dyn_ptr, from version 4.
DYN_PTR_SLOT = TARGET_PARAM | LITERAL

# Of a launch's flags.
IS_CUDA = 0x2
# Those that came with LLVM 23.
FLAGS_FROM_23 = 0xF0

MAP_TYPES = BitSet(
    "map type bit",
    (
        Bit("to", TO, "copied to the device before the kernel runs"),
        Bit("from", FROM, "copied back afterwards"),
        Bit("always", ALWAYS, "copied even if it is already on the device"),
        Bit("delete", DELETE, "removed from the device, whatever its reference count"),
        Bit("ptr_and_obj", PTR_AND_OBJ, "a pointer is mapped together with what it points at"),
        Bit("target_param", TARGET_PARAM, "becomes a kernel parameter, always 8 bytes wide"),
        Bit("return_param", RETURN_PARAM, "the device address is written back to the base pointer"),
        Bit("private", PRIVATE, "the kernel gets a pointer to a copy of its own"),
        Bit("literal", LITERAL, "the pointer word is the value; bytes above its size may be garbage"),
        Bit("implicit", IMPLICIT, "no clause names it; the compiler added it"),
        Bit("close", CLOSE, "allocated close to the device"),
        Bit("present", PRESENT, "an error unless it is already on the device"),
        Bit("ompx_hold", OMPX_HOLD, "stays mapped until the region ends"),
        Bit("attach", ATTACH, "points the device's copy of a pointer at the mapped data"),
        Bit("fb_nullify", FB_NULLIFY, "a pointer that is not found on the device becomes null"),
        Bit("non_contig", NON_CONTIG, "an array section with strides"),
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


@lru_cache(maxsize=_MOST_REMEMBERED)
def map_bits(map_type: int) -> tuple[str, ...]:
    """The names of a map type's bits, without its MEMBER_OF field."""
    flag_mask = (1 << MEMBER_OF_SHIFT) - 1
    return MAP_TYPES.names(map_type & flag_mask)


@lru_cache(maxsize=_MOST_REMEMBERED)
def flag_bits(flags: int) -> tuple[str, ...]:
    """The names of a launch's flags."""
    return FLAGS.names(flags)


@lru_cache(maxsize=_MOST_REMEMBERED)
def _repeats(map_type: int) -> tuple[tuple[str, ...], int | None]:
    return map_bits(map_type), member_of(map_type)


def decode_arg(arg: Arg) -> Arg:
    """Fills in the fields that repeat the map type. An entry that has them is returned itself."""
    if arg.map_type is None:
        return arg
    names, parent = _repeats(arg.map_type)
    if arg.map_bits == names and arg.member_of == parent:
        return arg
    return changed(arg, map_bits=names, member_of=parent)


def decode(launch: Launch) -> Launch:
    """Fills in the fields that repeat others: the count, and the bits by name."""
    names = None if launch.flags is None else flag_bits(launch.flags)
    if launch.args is None:
        return changed(launch, flag_bits=names)
    args = tuple(map(decode_arg, launch.args))
    if args == launch.args and launch.num_args == len(args) and launch.flag_bits == names:
        return launch
    return changed(launch, args=args, num_args=len(args), flag_bits=names)
