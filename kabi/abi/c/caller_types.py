"""Types as a caller spells them, in C or NumPy, and as an image spells them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["pointer", "signed", "unsigned", "integer", "float", "bytes"]
# As `_normalised` spells them: size_t is "size t", and ctypes.c_void_p is "void p".
_WORDS: dict[tuple[Kind, int], str] = {
    ("pointer", 8): "ptr, pointer, void p, char p, cudeviceptr, hipdeviceptr t",
    ("signed", 1): "char, signed char, byte",
    ("signed", 2): "short",
    ("signed", 4): "int, signed, intc",
    ("signed", 8): "long, long long, longlong, ssize t, ptrdiff t, intp, intptr t",
    ("signed", 16): "int128",
    ("unsigned", 1): "bool, uchar, ubyte",
    ("unsigned", 2): "ushort",
    ("unsigned", 4): "unsigned, uint, uintc",
    ("unsigned", 8): "ulong, ulonglong, size t, uintp, uintptr t",
    ("float", 2): "half, bfloat16, nv bfloat16",
    ("float", 4): "float, single",
    ("float", 8): "double",
    ("float", 16): "long double, longdouble",
}
# No type of the language has a longer name.
_LONGEST = 80
_WIDEST_ALIGNMENT = 16
_QUALIFIERS = re.compile(
    r"\b(?:const|volatile|restrict|struct|std|np|numpy|cp|cupy|ctypes|torch|global|constant|sycl|c)\b"
)
# A pointer or a reference, perhaps qualified or named, or a pointer to a function.
_POINTER = re.compile(r"[*&](?:\s|const|_*restrict_*)*(?:\w+\s*)?$|\(\*\)")
_ARRAY = re.compile(r"(?P<element>.*?) ?\[(?P<count>\d{1,6})\]")
_SIZED = re.compile(r"(?P<prefix>u?int|float|[suif])(?P<bits>8|16|32|64|128)(?: t)?")
_VECTOR = re.compile(r"(?P<element>[a-z]+)(?P<count>[1-4])")
_OPENCL_VECTOR = re.compile(
    r"(?:sycl::|cl_)?(?P<element>u?(?:char|short|int|long)|half|float|double)(?P<count>[2348]|16)"
)
# The "int" of "short int" and "long int", and the "signed" of "signed long".
_REDUNDANT_WORD = re.compile(r"(?<=short|[ l]long) int$|(?<=^long) int$|^signed (?=int|short|long)")
_KINDS_BY_PREFIX: dict[str, Kind] = {
    "int": "signed",
    "s": "signed",
    "uint": "unsigned",
    "u": "unsigned",
    "i": "integer",
    "float": "float",
    "f": "float",
}
# PTX writes u64 for a pointer too, and b32 for anything.
_PTX_UNTYPED = re.compile(r"b\d+(\[.*)?|u64")
# PTX's letter does not tell the sign that the source had.
_PTX_INTEGER = re.compile(r"[su]\d+")


class Type(NamedTuple):
    kind: Kind
    size: int
    alignment: int


_BYTE = Type("bytes", 1, 1)
_NAMED = {word: Type(kind, size, size) for (kind, size), words in _WORDS.items() for word in words.split(", ")}
_NAMED |= {"complex64": Type("bytes", 8, 8), "complex128": Type("bytes", 16, 16)}
_NAMED_ON_WINDOWS = _NAMED | {
    "long": _NAMED["int"],
    "ulong": _NAMED["uint"],
    "long double": _NAMED["double"],
    "longdouble": _NAMED["double"],
}
# PyTorch's long is no C type, and has 64 bits everywhere.
_TORCH_LONG = re.compile(r"\btorch\.long\b")


@lru_cache(maxsize=1 << 12)
def parse(spelling: str, on_windows: bool = False) -> Type | None:
    """The type that a spelling names. None for one, such as a struct, whose name does not give its size.

    The sizes are those of a 64-bit host: Linux, or Windows.
    """
    named = _NAMED_ON_WINDOWS if on_windows else _NAMED
    if _POINTER.search(spelling):
        return _NAMED["ptr"]
    text = _normalised(spelling)
    if len(text) > _LONGEST:
        return None
    if array := _ARRAY.fullmatch(text):
        return _array(array["element"], int(array["count"]), on_windows)
    if sized := _SIZED.fullmatch(text):
        size = int(sized["bits"]) // 8
        return Type(_KINDS_BY_PREFIX[sized["prefix"]], size, size)
    vector = _VECTOR.fullmatch(text)
    if vector and vector["element"] in named:
        return _vector(named[vector["element"]], int(vector["count"]))
    return _scalar(text, named)


def _normalised(spelling: str) -> str:
    """The spelling as lower-case words, without qualifiers and namespaces."""
    text = _TORCH_LONG.sub("int64", spelling.lower())
    words = re.sub(r"[_.:]", " ", text)
    return " ".join(_QUALIFIERS.sub(" ", words).split())


def _array(element_name: str, count: int, on_windows: bool) -> Type | None:
    element = _BYTE if element_name in ("bytes", "b8") else parse(element_name, on_windows)
    if element is None:
        return None
    return Type("bytes", element.size * count, element.alignment)


def _vector(element: Type, count: int) -> Type:
    """A CUDA vector such as float4. One of three elements is aligned only as they are."""
    size = element.size * count
    alignment = element.size if count == 3 else min(size, _WIDEST_ALIGNMENT)
    return Type("bytes", size, alignment)


def opencl_vector(spelling: str) -> Type | None:
    """A vector as OpenCL and SYCL lay it out, where a float3 has room for four and a float16 is 16 floats."""
    vector = _OPENCL_VECTOR.fullmatch(spelling)
    if vector is None:
        return None
    count = int(vector["count"])
    size = _NAMED[vector["element"]].size * (4 if count == 3 else count)
    return Type("bytes", size, size)


def _scalar(text: str, named: dict[str, Type]) -> Type | None:
    name = _REDUNDANT_WORD.sub("", text)
    if not name.startswith("unsigned "):
        return named.get(name)
    signed = named.get(name.removeprefix("unsigned "))
    return signed._replace(kind="unsigned") if signed else None


@lru_cache(maxsize=1 << 12)
def kind_in_image(spelling: str | None) -> Kind | None:
    """The kind of value that a parameter's recorded type proves, if it proves one."""
    if spelling is None or _PTX_UNTYPED.fullmatch(spelling):
        return None
    if spelling.endswith("ptr"):
        return "pointer"
    # A template's instance is a struct, whatever its arguments, and its name can have kilobytes.
    if spelling.endswith(">"):
        return None
    found = parse(spelling)
    if found is None or found.kind == "bytes":
        return None
    # A struct may be called Half or Float; the language's own names are in lower case.
    if found.kind != "pointer" and not spelling.islower():
        return None
    return "integer" if _PTX_INTEGER.fullmatch(spelling) else found.kind


def conflict(first: Kind | None, second: Kind | None) -> bool:
    """Whether the same bits mean something else to the two sides."""
    kinds = {first, second}
    if first == second or None in kinds or "bytes" in kinds:
        return False
    # An address is often passed as an unsigned integer, so only a signed one conflicts with a pointer.
    return "float" in kinds or kinds == {"pointer", "signed"}
