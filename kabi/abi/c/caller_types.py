"""Types as a caller spells them, in C or NumPy, and as an image spells them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["pointer", "signed", "unsigned", "integer", "float", "bytes"]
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
}
# No type of the language has a longer name.
_LONGEST = 80
_QUALIFIERS = re.compile(r"\b(?:const|volatile|restrict|struct|std|np|numpy|cp|cupy|ctypes|torch|global|constant|c)\b")


class Type(NamedTuple):
    kind: Kind
    size: int
    alignment: int


_NAMED = {word: Type(kind, size, size) for (kind, size), words in _WORDS.items() for word in words.split(", ")}
_NAMED |= {"complex64": Type("bytes", 8, 8), "complex128": Type("bytes", 16, 16)}


@lru_cache(maxsize=1 << 12)
def parse(spelling: str) -> Type | None:
    """None for a type, such as a struct, whose name does not give its size."""
    if re.search(r"[*&](?:\s|const|_*restrict_*)*(?:\w+\s*)?$|\(\*\)", spelling):
        return _NAMED["ptr"]
    text = " ".join(_QUALIFIERS.sub(" ", re.sub(r"[_.:]", " ", spelling.lower())).split())
    if len(text) > _LONGEST:
        return None
    if array := re.fullmatch(r"(.*?) ?\[(\d{1,6})\]", text):
        element = Type("bytes", 1, 1) if array[1] in ("bytes", "b8") else parse(array[1])
        return element and Type("bytes", element.size * int(array[2]), element.alignment)
    if sized := re.fullmatch(r"(u?int|float|[suif])(8|16|32|64|128)(?: t)?", text):
        kinds: dict[str, Kind] = {"uint": "unsigned", "u": "unsigned", "i": "integer", "float": "float", "f": "float"}
        return Type(kinds.get(sized[1], "signed"), int(sized[2]) // 8, int(sized[2]) // 8)
    if (vector := re.fullmatch(r"([a-z]+)([1-4])", text)) and vector[1] in _NAMED:
        size, count = _NAMED[vector[1]].size, int(vector[2])
        return Type("bytes", size * count, size if count == 3 else min(size * count, 16))
    text = re.sub(r"(?<=short|[ l]long) int$|(?<=^long) int$|^signed (?=int|short|long)", "", text)
    if text.startswith("unsigned ") and (signed := _NAMED.get(text.removeprefix("unsigned "))):
        return signed._replace(kind="unsigned")
    return _NAMED.get(text)


@lru_cache(maxsize=1 << 12)
def kind_in_image(spelling: str | None) -> Kind | None:
    """What a parameter's recorded type proves. PTX writes u64 for a pointer too, and b32 for anything."""
    if spelling is None or re.fullmatch(r"b\d+(\[.*)?|u64", spelling):
        return None
    if spelling.endswith("ptr"):
        return "pointer"
    found = parse(spelling)
    # A struct may be called Half or Ptr; the language's own names are in lower case.
    if found is None or found.kind == "bytes" or (found.kind != "pointer" and not spelling.islower()):
        return None
    return "integer" if re.fullmatch(r"[su]\d+", spelling) else found.kind


def conflict(first: Kind | None, second: Kind | None) -> bool:
    """Whether the same bits mean something else. An address is often passed as an unsigned integer."""
    kinds = {first, second}
    if None in kinds or "bytes" in kinds or len(kinds) == 1:
        return False
    return "float" in kinds or kinds == {"pointer", "signed"}
