"""The variables that OpenMP kernels capture, and an image's globals. A host's own copies of its regions read alike."""

from collections.abc import Collection, Iterator, Mapping
from itertools import zip_longest

from kabi.abi.openmp.kernel_names import DEBUG_BODY_SUFFIX
from kabi.formats import elf, ir
from kabi.formats.dwarf.declared import declared_in
from kabi.formats.dwarf.sections import has_dwarf, sections_of
from kabi.formats.dwarf.shapes import Declared, Shape
from kabi.formats.dwarf.split import SplitOpener, full_units
from kabi.formats.dwarf.units import Dwarf
from kabi.formats.elf import Elf
from kabi.formats.ir.module import Module
from kabi.model.binary import ImageFormat
from kabi.model.captures import Capture, Side
from kabi.model.errors import Problem, collected

_Functions = Mapping[str, list[Declared]]
_ONE_POINTER = ["__context"]
_SLOT_SIZE = 8


def side_of_image(data: memoryview, format: ImageFormat, symbols: Collection[str]) -> Side | None:
    """What an image says of the kernels with these symbols. None for a kind of image that says nothing."""
    if format == "llvm-ir":
        return side_of_module(ir.read(data), symbols)
    if format == "ptx":
        return _side_of_ptx(data, symbols)
    if format not in ("host-elf", "amdgpu-elf", "cubin"):
        return None
    defined = Elf(data).defined_symbols.values()
    variables = {symbol.name: symbol.size for symbol in defined if symbol.type != elf.STT_FUNC}
    return side_of_dwarf(data, symbols)._replace(variables=variables)


def side_of_module(module: Module, symbols: Collection[str]) -> Side:
    """The same for a module that is already parsed."""
    faults: list[Problem] = []
    functions: _Functions = {}
    variables = {}
    with collected(faults):
        defined = (variable for variable in module.variables.values() if variable.initializer)
        variables = {variable.name: module.layout.size(variable.type) for variable in defined}
        functions = module.declared(_with_bodies(symbols))
    return _side(functions, symbols, faults)._replace(variables=variables)


def side_of_dwarf(data: memoryview, symbols: Collection[str], open_split: SplitOpener | None = None) -> Side:
    """The captures that an ELF file's DWARF gives, if it has any."""
    faults: list[Problem] = []
    functions: _Functions = {}
    with collected(faults):
        if symbols and has_dwarf(data):
            functions = _functions(Dwarf(sections_of(data)), symbols, faults, open_split)
    return _side(functions, symbols, faults)


def _side_of_ptx(data: memoryview, symbols: Collection[str]) -> Side:
    from kabi.formats.ptx_dwarf import sections_of_ptx
    from kabi.images import ptx

    source = ptx.as_bytes(data)
    faults: list[Problem] = []
    functions: _Functions = {}
    with collected(faults):
        functions = _functions(Dwarf(sections_of_ptx(source)), symbols, faults)
    return _side(functions, symbols, faults)._replace(variables=ptx.variable_sizes(source))


def _functions(
    dwarf: Dwarf, symbols: Collection[str], faults: list[Problem], open_split: SplitOpener | None = None
) -> _Functions:
    """A fault costs only its own unit."""
    wanted = _with_bodies(symbols)
    functions = {}
    for unit in dwarf.units:
        with collected(faults):
            if unit.first_entry != unit.end:
                for each in full_units(unit, open_split):
                    functions.update(declared_in(each, wanted))
        unit.forget_outline()
    return functions


def _with_bodies(symbols: Collection[str]) -> set[str]:
    return {symbol + suffix for symbol in symbols for suffix in ("", DEBUG_BODY_SUFFIX)}


def _side(functions: _Functions, symbols: Collection[str], faults: list[Problem]) -> Side:
    captures = {}
    for symbol in symbols:
        outer = functions.get(symbol, [])
        body = functions.get(symbol + DEBUG_BODY_SUFFIX, [])
        if [each.name for each in outer] == _ONE_POINTER:
            outer = []
        if outer or body:
            captures[symbol] = tuple(_captures(outer or body, body))
    return Side(captures, {}, str(faults[0]) if faults else None)


def _captures(outer: list[Declared], body: list[Declared]) -> Iterator[Capture]:
    """clang's kernel widens each scalar to fill a slot, and on a GPU its body takes references as pointers."""
    for parameter, own in zip_longest(outer, body if len(body) == len(outer) else ()):
        if parameter.name == "dyn_ptr":
            continue
        shape = parameter.shape
        if shape.kind == "reference" and shape.inner:
            yield Capture(parameter.name, "reference", shape.inner.size, _element_size(shape.inner))
        elif shape.kind == "pointer":
            yield Capture(parameter.name, "pointer", shape.size, _element_size(shape))
        elif own:
            yield Capture(parameter.name, "value", own.shape.size)
        else:
            may_be_widened = shape.kind == "unsigned" and shape.size == _SLOT_SIZE
            size = None if may_be_widened else shape.size
            # Only flang describes a struct here, and not a reference to it.
            yield Capture(parameter.name, "value", size, _element_size(shape), may_lack_padding=shape.has_members)


def _element_size(shape: Shape) -> int | None:
    return shape.inner.size if shape.inner else None
