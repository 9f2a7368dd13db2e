"""How many of an image's bytes belong to each kernel alone. Shared functions, symbols and names belong to none."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import pairwise

from kabi.formats import elf, spirv
from kabi.formats.cursor import text
from kabi.formats.elf import Elf
from kabi.images import ptx
from kabi.images.ptx_comments import ENTRY, find_in_code, without_comments
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import Damaged

# What comes before a kernel's symbol in the names of its sections: code, records, constants and relocations.
_OWN_SECTION = re.compile(
    rb"(?:\.nv\.(?:cap)?merc)?(?:\.rela?)?\.(?:text|nv\.info|nv\.constant\d+|visaasm|gtpin_info)\."
)
_DESCRIPTOR_SUFFIX = ".kd"
_ENTRY_NAME = re.compile(rb"(?:\s++|//[^\n]*+|/\*.*?\*/)*+([\w$%]++)", re.S)
_BRACE = re.compile(rb'//[^\n]*+|/\*.*?(?:\*/|\Z)|"[^"\n]*+"|[{}]', re.S)
_OP_FUNCTION_CALL = 57
_WORD_SIZE = 4


def kernel_sizes(data: memoryview, image: Image) -> dict[str, int] | None:
    """The bytes of each kernel by its symbol, or None if the format does not keep kernels apart."""
    if image.kernels is None:
        return None
    symbols = dict.fromkeys(kernel.symbol for kernel in image.kernels)
    if not symbols:
        return {}
    if image.is_sycl and len(symbols) == 1:
        # The image is there for this kernel, and would go with it.
        return dict.fromkeys(symbols, len(data))
    measure = _MEASURES.get(image.format)
    if measure is None:
        return None
    found = measure(data, symbols)
    sizes = {symbol: found[symbol] for symbol in symbols}
    if sum(sizes.values()) > len(data):
        raise Damaged("its kernels claim more bytes than it has")
    # A kernel has at least one instruction, so 0 shows that its code was not found.
    return sizes if all(sizes.values()) else None


def _by_sections(data: memoryview, _: Collection[str]) -> Counter[str]:
    file = Elf(data)
    names = bytes(file.name_table)
    sizes: dict[bytes, int] = {}
    for section in file.sections:
        if section.type != elf.SHT_NOBITS and (prefix := _OWN_SECTION.match(names, section.name_offset)):
            start = prefix.end()
            symbol = names[start : names.find(b"\0", start)]
            sizes[symbol] = sizes.get(symbol, 0) + section.size
    return Counter({text(symbol): size for symbol, size in sizes.items()})


def _by_symbols(data: memoryview, symbols: Collection[str]) -> Counter[str]:
    file = Elf(data)
    sizes: Counter[str] = Counter()
    # A kernel is always exported. An alias of it, or a copy that was folded into it, has no bytes of its own.
    places = set()
    for table in file.linking_tables():
        for symbol in file.symbols(table):
            kernel = symbol.name.removesuffix(_DESCRIPTOR_SUFFIX)
            place = (symbol.section, symbol.value)
            if kernel in symbols and symbol.section != elf.SHN_UNDEF and place not in places:
                places.add(place)
                sizes[kernel] += symbol.size
    return sizes


def _of_ptx(data: memoryview, _: Collection[str]) -> Counter[str]:
    source = ptx.as_bytes(data)
    sizes: Counter[str] = Counter()
    for start, limit in pairwise([*find_in_code(source, ENTRY), len(source)]):
        name = _ENTRY_NAME.match(source, start + len(ENTRY), limit)
        body = source.find(b"{", start, limit)
        is_declaration = body < 0 or b";" in _without_pragmas(source[start:body])
        if name and not is_declaration:
            sizes[text(name[1])] += _end_of_body(source, body, limit) - start
    return sizes


def _without_pragmas(head: bytes) -> bytes:
    return re.sub(rb"\.pragma[\s,]*;", b"", without_comments(head)) if b";" in head else head


def _end_of_body(source: bytes, start: int, limit: int) -> int:
    """The offset after the brace that closes the one at `start`."""
    # Compilers put both braces on lines of their own, which spares lexing hundreds of megabytes.
    if not source.startswith(b"{\n", start):
        return _end_by_lexing(source, start, limit)
    end = source.find(b"\n}", start, limit) + 2
    is_last_brace = end > start and source.find(b"}", end, limit) < 0
    if is_last_brace and source.find(b".func", start, end) < 0:
        return end
    depth = 0
    position = start
    while not is_last_brace and (end := source.find(b"\n}", position, limit) + 2) > position + 1:
        depth += source.count(b"{", position, end) - source.count(b"}", position, end)
        if depth == 0 and source.find(b".func", start, end) < 0:
            return end
        if depth <= 0:
            break
        position = end
    return _end_by_lexing(source, start, limit)


def _end_by_lexing(source: bytes, start: int, limit: int) -> int:
    depth = 0
    for token in _BRACE.finditer(source, start, limit):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth == 0:
            return token.end()
    return limit


def _of_spirv(data: memoryview, _: Collection[str]) -> Counter[str]:
    """A kernel has each function that it calls, however indirectly, unless another kernel calls it too."""
    module = spirv.Module(data)
    lengths, callees = _spirv_functions(module)
    owners: dict[int, str | None] = {}
    for position in module.positions[spirv.OP_ENTRY_POINT]:
        symbol = module.string(position, 2)
        waiting: list[tuple[int, str | None]] = [(module.operand(position, 1), symbol)]
        while waiting:
            function, owner = waiting.pop()
            if function in owners:
                if owners[function] in (owner, None):
                    continue
                owner = None
            owners[function] = owner
            waiting += ((callee, owner) for callee in callees.get(function, ()))
    sizes: Counter[str] = Counter()
    for function, owner in owners.items():
        if owner is not None:
            sizes[owner] += lengths.get(function, 0)
    return sizes


def _spirv_functions(module: spirv.Module) -> tuple[dict[int, int], dict[int, set[int]]]:
    """By id, the bytes of each function and the functions that it calls."""
    lengths = {}
    callees: dict[int, set[int]] = {}
    function = 0
    start = 0
    for position in module.find_all((spirv.OP_FUNCTION, spirv.OP_FUNCTION_END, _OP_FUNCTION_CALL)):
        opcode = module.opcodes[position]
        if opcode == spirv.OP_FUNCTION:
            function = module.operand(position, 1)
            start = position
        elif opcode == _OP_FUNCTION_CALL:
            callees.setdefault(function, set()).add(module.operand(position, 2))
        else:
            lengths[function] = _WORD_SIZE * (position + 1 - start)
    return lengths, callees


_MEASURES: dict[ImageFormat, Callable[[memoryview, Collection[str]], Counter[str]]] = {
    "cubin": _by_sections,
    "intel-elf": _by_sections,
    "amdgpu-elf": _by_symbols,
    "host-elf": _by_symbols,
    "ptx": _of_ptx,
    "spirv": _of_spirv,
}
