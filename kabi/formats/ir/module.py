"""As much of an LLVM module as it takes to follow pointers and constants."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from kabi.formats.ir import targets
from kabi.formats.ir.types import OPAQUE, DataLayout, Type

if TYPE_CHECKING:
    from kabi.formats.dwarf.shapes import Declared

Name = str | int
Opcode = Literal[
    "alloca", "load", "store", "gep", "cast", "phi", "select", "insert", "add", "call", "branch", "write", "other"
]


@dataclass(frozen=True, slots=True)
class Value:
    """An operand. `data` is a Name, an int, bytes, a tuple of Values or an Instruction, as `kind` says."""

    type: Type
    kind: Literal["local", "global", "int", "zero", "bytes", "aggregate", "expression", "unknown"]
    data: Any = None


UNKNOWN = Value(OPAQUE, "unknown")


@dataclass(slots=True)
class Instruction:
    """One instruction, or a constant expression. The operands of each opcode:

    load: address; store: value, address; gep: base, indices; cast: a value whose bits are kept;
    phi: one for each of `blocks`; select: condition, two values; insert: aggregate, element;
    add: two values; call: callee, arguments; write: an address that is written in some other way.
    `type` is what is allocated, loaded or indexed, or what a cast gives.
    `blocks` are the successors, or a phi's predecessors.
    """

    opcode: Opcode
    operands: Sequence[Value] = ()
    type: Type = OPAQUE
    blocks: Sequence[int] = ()
    indices: Sequence[int] = ()
    result: Name | None = None


Block = list[Instruction]


class Numbered(NamedTuple):
    """An integer in metadata, with its name where it is given as in !{!"fp64", i32 6}."""

    number: int
    name: str | None = None


Attachment = tuple[Numbered, ...]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: Name
    type: Type
    # With byval or byref, the type that is really passed, and its alignment if one is given.
    passed: Type | None = None
    alignment: int | None = None


@dataclass(slots=True)
class Function:
    name: str
    parameters: list[Parameter]
    # A kernel's calling convention, as text spells it. None for any other function.
    convention: str | None
    cpu: str | None
    # Parses the blocks when called; None for a declaration.
    body: Callable[[], list[Block]] | None
    # By kind, the integers in its own metadata. Only bitcode gives them.
    attachments: Callable[[], dict[str, Attachment]] = dict

    @property
    def is_kernel(self) -> bool:
        return self.convention is not None


@dataclass(slots=True)
class Variable:
    name: str
    type: Type
    constant: bool
    section: str | None
    # Parses the value when called; None for a declaration.
    initializer: Callable[[], Value] | None


@dataclass
class Module:
    triple: str = ""
    # Its `target datalayout`, if it has one.
    stated_layout: str = ""
    producers: list[str] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    # The kinds of metadata that its functions can have.
    attachment_kinds: frozenset[str] = frozenset()
    # Given some symbols, the parameters that its debug information gives those functions.
    declared: "Callable[[Container[str]], dict[str, list[Declared]]]" = field(default=lambda _: {})

    @cached_property
    def processor(self) -> str:
        """The first part of the triple, such as nvptx64. Without one, the processor that its kernels are for."""
        stated = self.triple.partition("-")[0]
        if stated not in ("", "unknown"):
            return stated
        for function in self.functions.values():
            if function.convention:
                return targets.PROCESSOR_BY_CONVENTION[function.convention]
        return stated

    @cached_property
    def layout(self) -> DataLayout:
        """The module's own data layout, or else its target's."""
        return DataLayout(self.stated_layout or targets.default_layout(self.processor))


def without_casts(value: Value) -> Value:
    """The value under any constant casts."""
    while value.kind == "expression" and value.data.opcode == "cast":
        value = value.data.operands[0]
    return value
