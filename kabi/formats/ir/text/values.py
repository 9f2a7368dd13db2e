"""Values and constant expressions in LLVM's text form. Flags and attributes are skipped, whatever their names."""

import re

from kabi.formats.ir.module import UNKNOWN, Instruction, Value
from kabi.formats.ir.text.tokens import CLOSING, Tokens, inside, items, name_of, nth, outermost, split, unescape
from kabi.formats.ir.text.types import Types
from kabi.formats.ir.types import OPAQUE, Type

BIT_KEEPING_CASTS = ("bitcast", "addrspacecast", "ptrtoint", "inttoptr")
_INTEGER = re.compile(r"-?\d{1,40}")
_BOOLEANS = {"false": 0, "true": 1}


class Values:
    """Parses values, and the two instructions that can also be constants."""

    def __init__(self, types: Types) -> None:
        self.types = types

    def operand(self, words: Tokens) -> Value:
        """The value in tokens that hold a type, any attributes, and a value."""
        type, rest = self.types.parse(words)
        return UNKNOWN if type is OPAQUE else self.value(type, rest)

    def value(self, type: Type, words: Tokens) -> Value:
        """The value, of a known type, that ends the tokens."""
        last = nth(words, -1, "a value")
        if last in CLOSING:
            return self._compound(type, words)
        if last[0] == "%":
            return Value(type, "local", name_of(last))
        if last[0] == "@":
            return Value(type, "global", name_of(last))
        if type.kind == "int" and _INTEGER.fullmatch(last):
            return Value(type, "int", int(last))
        if type.kind == "int" and last in _BOOLEANS:
            return Value(type, "int", _BOOLEANS[last])
        if last.startswith('c"'):
            return Value(type, "bytes", unescape(last))
        if last in ("null", "zeroinitializer"):
            return Value(type, "zero")
        return Value(type, "unknown")

    def _compound(self, type: Type, words: Tokens) -> Value:
        """A value that ends with a bracket: an aggregate or an expression."""
        *_, bracket = outermost(words)
        if words[bracket] != "(":
            return Value(type, "aggregate", tuple(map(self.operand, items(words, bracket))))
        keywords = words[:bracket]
        operator = keywords[-1] if keywords else None
        body = inside(words, bracket)
        if "getelementptr" in keywords:
            return Value(type, "expression", self.gep(split(body)))
        if operator in BIT_KEEPING_CASTS:
            return Value(type, "expression", self.cast(body))
        if operator == "splat":
            element = self.operand(body)
            if element.kind == "int":
                return Value(type, "int", element.data)
        return Value(type, "unknown")

    def gep(self, parts: list[Tokens]) -> Instruction:
        """A getelementptr, from its pointee, base and indices."""
        base = nth(parts, 1, "the base of a getelementptr")
        pointee, _, *indices = parts
        operands = [self.operand(base), *map(self.operand, indices)]
        if any(operand.type.kind == "vector" for operand in operands):
            return Instruction("other")
        return Instruction("gep", operands, self.types.first(pointee))

    def cast(self, words: Tokens) -> Instruction:
        """A cast, from tokens such as `ptr %p to i64`."""
        parts = split(words, "to")
        target = nth(parts, 1, "the type that a cast gives")
        return Instruction("cast", [self.operand(parts[0])], self.types.first(target))
