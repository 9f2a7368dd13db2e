"""Types, values and instructions in LLVM's text form. Flags and attributes are skipped, whatever their names."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise

from kabi.formats.cursor import text
from kabi.formats.ir.module import UNKNOWN, Instruction, Parameter, Value
from kabi.formats.ir.types import OPAQUE, POINTER, VOID, Type
from kabi.model.errors import KabiError

NAME = r'(?:"[^"]*"|[-\w$.]+)'
_TOKEN = re.compile(rf'[%@]{NAME}|c?"[^"]*"|[!#]?[-+\w$.]+|;.*|\S')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_INTEGER = re.compile(r"-?\d{1,40}")
_OPENING, _CLOSING = "([{<", ")]}>"
_FLOATS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128}
_SIMPLE = {"void": VOID} | {name: Type("float", bits) for name, bits in _FLOATS.items()}
_SIMPLE |= dict.fromkeys(("label", "metadata", "token", "opaque", "x86_mmx", "x86_amx"), OPAQUE)
_CASTS = ("bitcast", "addrspacecast", "ptrtoint", "inttoptr")
_TERMINATORS = ("br", "switch", "indirectbr", "ret", "resume", "unreachable")
_UNSUPPORTED = ("catchswitch", "catchret", "cleanupret")
_MAX_DEPTH = 64

Tokens = list[str]


def tokens(line: str) -> Tokens:
    return [token for token in _TOKEN.findall(line) if token[0] != ";"]


def unescape(quoted: str) -> bytes:
    raw = quoted[quoted.index('"') + 1 : -1].encode()
    return _ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), raw)


def name_of(token: str) -> str:
    """A name without its sigil, quotes and escapes."""
    return text(unescape(token)) if token.endswith('"') else token.lstrip("%@")


def closing(words: Tokens, start: int) -> int:
    """The index of the bracket that closes the one at `start`."""
    depth = 0
    for index in range(start, len(words)):
        depth += (words[index] in _OPENING) - (words[index] in _CLOSING)
        if depth > _MAX_DEPTH:
            raise KabiError(f"brackets are nested more than {_MAX_DEPTH} deep")
        if depth == 0:
            return index
    raise KabiError("a bracket is not closed")


def outermost(words: Tokens) -> Iterator[int]:
    """The index of each token that no bracket encloses, opening brackets included."""
    index = 0
    while index < len(words):
        yield index
        index = closing(words, index) + 1 if words[index] in _OPENING else index + 1


def split(words: Tokens, separator: str = ",") -> list[Tokens]:
    cuts = [-1, *(index for index in outermost(words) if words[index] == separator), len(words)]
    return [words[start + 1 : end] for start, end in pairwise(cuts)] if words else []


def inside(words: Tokens, start: int) -> Tokens:
    return words[start + 1 : closing(words, start)]


@contextmanager
def well_formed(where: Callable[[], str]) -> Iterator[None]:
    """The parser indexes tokens freely, so the check that they exist is made here, once."""
    try:
        yield
    except KabiError as error:
        raise KabiError(error.problem.message, error.problem.where or where()) from None
    except (IndexError, KeyError, StopIteration, ValueError):
        raise KabiError("this is not valid LLVM IR", where()) from None


class Syntax:
    def __init__(self, definitions: dict[str, str]) -> None:
        self._definitions = definitions
        self._named: dict[str, Type] = {}
        self._resolving = 0

    def type(self, words: Tokens) -> tuple[Type, Tokens]:
        """The first type among the tokens, and the tokens after it."""
        start = next((index for index, word in enumerate(words) if self._starts_type(word)), len(words))
        word, end = words[start], start + 1
        if word in _OPENING:
            end = closing(words, start) + 1
        elif word == "target":
            end = closing(words, end) + 1
        pointer = self._pointer_suffix(words, end, word == "ptr")
        if pointer:
            return pointer[0], words[pointer[1] :]
        return self._plain_type(words[start:end]), words[end:]

    @staticmethod
    def _starts_type(word: str) -> bool:
        is_integer = word[0] in "ib" and word[1:].isdigit()
        return is_integer or word in _SIMPLE or word in ("ptr", "target", "[", "{", "<") or word[0] == "%"

    @staticmethod
    def _pointer_suffix(words: Tokens, end: int, opaque: bool) -> tuple[Type, int] | None:
        """The pointer that `ptr`, or the stars of LLVM 14, make of the type that ends here."""
        found, space = (POINTER, end) if opaque else None, 0
        while end < len(words):
            if words[end] == "addrspace":
                space, end = int(words[end + 2]), end + 4
                found = (Type("pointer", address_space=space), end) if opaque else found
            elif words[end] == "*":
                end += 1
                found, space = (Type("pointer", address_space=space), end), 0
            elif words[end] == "(":
                end = closing(words, end) + 1
            else:
                break
        return found

    def _plain_type(self, words: Tokens) -> Type:
        word = words[0]
        if words[:2] == ["<", "{"] or word == "{":
            fields = split(inside(words, int(word == "<")))
            return Type("struct", elements=tuple(self.type(f)[0] for f in fields), packed=word == "<")
        if word in "[<" and words[1] != "vscale":
            element = self.type(words[3:-1])[0]
            return Type("array" if word == "[" else "vector", count=int(words[1]), elements=(element,))
        if word[0] == "%":
            return self._named_type(name_of(word))
        return Type("int", int(word[1:])) if word[1:].isdigit() else _SIMPLE.get(word, OPAQUE)

    def _named_type(self, name: str) -> Type:
        if name not in self._named:
            if name not in self._definitions or self._resolving > _MAX_DEPTH:
                raise KabiError(f"the type %{name} is not defined, or holds itself")
            self._resolving += 1
            try:
                self._named[name] = self.type(tokens(self._definitions[name]))[0]
            finally:
                self._resolving -= 1
        return self._named[name]

    def operand(self, words: Tokens) -> Value:
        """A type, any attributes, and a value."""
        type, rest = self.type(words)
        return UNKNOWN if type is OPAQUE else self.value(type, rest)

    def value(self, type: Type, words: Tokens) -> Value:
        last = words[-1]
        if last in _CLOSING:
            return self._compound(type, words, list(outermost(words))[-1])
        if last[0] in "%@":
            return Value(type, "local" if last[0] == "%" else "global", name_of(last))
        if type.kind == "int" and (_INTEGER.fullmatch(last) or last in ("true", "false")):
            return Value(type, "int", int(last == "true") if last.isalpha() else int(last))
        if last.startswith('c"'):
            return Value(type, "bytes", unescape(last))
        return Value(type, "zero" if last in ("null", "zeroinitializer") else "unknown")

    def _compound(self, type: Type, words: Tokens, start: int) -> Value:
        if words[start] != "(":
            items = split(inside(words, start + (words[start : start + 2] == ["<", "{"])))
            return Value(type, "aggregate", tuple(map(self.operand, items)))
        heads, body = words[:start], inside(words, start)
        if "getelementptr" in heads:
            return Value(type, "expression", self._gep(split(body)))
        if heads and heads[-1] in _CASTS:
            return Value(type, "expression", self._cast(body))
        if heads[-1:] == ["splat"] and (element := self.operand(body)).kind == "int":
            return Value(type, "int", element.data)
        return Value(type, "unknown")

    def parameter(self, words: Tokens, index: int) -> Parameter:
        type, rest = self.type(words)
        name = name_of(rest[-1]) if rest and rest[-1][0] == "%" else str(index)
        by_value = [at for at, word in enumerate(rest) if word in ("byval", "byref")]
        if not by_value:
            return Parameter(name, type)
        alignment = int(rest[rest.index("align") + 1]) if "align" in rest else None
        return Parameter(name, type, self.type(inside(rest, by_value[0] + 1))[0], alignment)

    def _gep(self, parts: list[Tokens]) -> Instruction:
        operands = [self.operand(parts[1]), *map(self.operand, parts[2:])]
        if any(operand.type.kind == "vector" for operand in operands):
            return Instruction("other")
        return Instruction("gep", operands, self.type(parts[0])[0])

    def _cast(self, words: Tokens) -> Instruction:
        source, target = split(words, "to")
        return Instruction("cast", [self.operand(source)], self.type(target)[0])

    def instruction(self, words: Tokens, block_of: Callable[[str], int]) -> Instruction:
        opcode, *rest = words[1:] if words[0] in ("tail", "musttail", "notail") else words
        parts = [part for part in split(rest) if part and part[0][0] != "!"]
        labels = [block_of(rest[at + 1]) for at, word in enumerate(rest) if word == "label"]
        match opcode:
            case "alloca":
                return Instruction("alloca", type=self.type(parts[0])[0])
            case "load" if "atomic" not in rest:
                return Instruction("load", [self.operand(parts[1])], self.type(parts[0])[0])
            case "store" if "atomic" not in rest:
                return Instruction("store", [self.operand(parts[0]), self.operand(parts[1])])
            case "store" | "atomicrmw" | "cmpxchg":
                return Instruction("write", [UNKNOWN])
            case "getelementptr":
                return self._gep(parts)
            case "select":
                return Instruction("select", [self.operand(parts[index]) for index in range(3)])
            case "insertvalue":
                indices = [int(part[0]) for part in parts[2:]]
                return Instruction("insert", [self.operand(parts[0]), self.operand(parts[1])], indices=indices)
            case "insertelement" if (index := self.operand(parts[2])).kind == "int":
                return Instruction("insert", [*map(self.operand, parts[:2])], indices=[index.data])
            case "add":
                first = self.operand(parts[0])
                return Instruction("add", [first, self.value(first.type, parts[1])])
            case "phi":
                return self._phi(parts, block_of)
            case "call" | "invoke" | "callbr":
                return Instruction("call", self._call(parts[0]), blocks=labels)
        if opcode in _UNSUPPORTED:
            raise KabiError(f"kabi cannot read the instruction {opcode}")
        if opcode in _CASTS:
            return self._cast(parts[0])
        return Instruction("branch", blocks=labels) if opcode in _TERMINATORS else Instruction("other")

    def _phi(self, parts: list[Tokens], block_of: Callable[[str], int]) -> Instruction:
        type, first = self.type(parts[0])
        pairs = [split(inside(part, 0)) for part in (first, *parts[1:])]
        values = [self.value(type, value) for value, _ in pairs]
        return Instruction("phi", values, blocks=[block_of(label[0]) for _, label in pairs])

    def _call(self, words: Tokens) -> list[Value]:
        """The callee and the arguments."""
        groups = [index for index in outermost(words) if words[index] == "("]
        # The arguments follow the callee: a name, a cast of one, or inline assembly.
        arguments = [index for index in groups if words[index - 1][0] in '%@")'][-1]
        callee = self.value(POINTER, words[:arguments])
        return [callee, *map(self.operand, split(inside(words, arguments)))]
