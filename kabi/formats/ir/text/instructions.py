"""The instructions of one function in LLVM's text form."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from kabi.formats.ir.module import UNKNOWN, Block, Instruction, Value
from kabi.formats.ir.places import placed
from kabi.formats.ir.text.tokens import NAME, Tokens, inside, name_of, nth, number, outermost, split, tokens
from kabi.formats.ir.text.values import BIT_KEEPING_CASTS, Values
from kabi.formats.ir.types import POINTER
from kabi.model.errors import Unsupported

_LABEL = re.compile(rf"\s*({NAME}):")
_CONTINUATION = re.compile(r"\s*(?:to label|catch |filter |cleanup\b|\]|i\d+ [-\w]+, label )")
_NOT_INSTRUCTIONS = ("#dbg", "uselistorder")
_CALL_PREFIXES = ("tail", "musttail", "notail")
_TERMINATORS = ("br", "switch", "indirectbr", "ret", "resume", "unreachable")
_UNSUPPORTED = ("catchswitch", "catchret", "cleanupret")
_ENTRY_BLOCK = 0


class _Statement(NamedTuple):
    line: int
    words: Tokens


def read_body(body: str, values: Values, where: Callable[[int], str]) -> list[Block]:
    """A function's basic blocks. `where` gives the place of one of the body's lines, counted from 0."""
    # Every label is collected first, since a branch may go forwards.
    labels: dict[str, int] = {}
    unparsed: list[list[_Statement]] = []
    for line_number, line in _logical_lines(body):
        if label := _LABEL.match(line):
            labels[name_of(label[1])] = len(unparsed)
            unparsed.append([])
            continue
        words = tokens(line)
        if words and not words[0].startswith(_NOT_INSTRUCTIONS):
            if not unparsed:
                unparsed.append([])
            unparsed[-1].append(_Statement(line_number, words))

    parser = _Parser(values, labels)
    blocks = []
    for statements in unparsed:
        block = []
        for statement in statements:
            with placed(partial(where, statement.line)):
                block.append(parser.statement(statement.words))
        blocks.append(block)
    return blocks


def _logical_lines(body: str) -> Iterator[tuple[int, str]]:
    """Each line with its number. The lines of a switch, an invoke or a landing pad are joined into one."""
    first_number = 0
    pending = [""]
    for line_number, line in enumerate(body.split("\n")):
        if _CONTINUATION.match(line) and not _LABEL.match(line):
            pending.append(line)
        else:
            yield first_number, " ".join(pending)
            first_number = line_number
            pending = [line]
    yield first_number, " ".join(pending)


class _Parser:
    """Parses the statements of one function."""

    def __init__(self, values: Values, labels: dict[str, int]) -> None:
        self._values = values
        self._types = values.types
        self._labels = labels

    def statement(self, words: Tokens) -> Instruction:
        """An instruction, with the name that the statement gives to its result."""
        if words[1:2] != ["="]:
            return self._instruction(words)
        instruction = self._instruction(words[2:])
        instruction.result = name_of(words[0])
        return instruction

    def _instruction(self, words: Tokens) -> Instruction:
        if words and words[0] in _CALL_PREFIXES:
            words = words[1:]
        opcode = nth(words, 0, "an instruction")
        rest = words[1:]
        # Metadata, such as `!dbg !7`, is no operand.
        parts = [run for run in split(rest) if run and run[0][0] != "!"]
        successors = [
            self._block(nth(rest, index + 1, "a label")) for index, word in enumerate(rest) if word == "label"
        ]
        operand = self._values.operand

        def part(index: int) -> Tokens:
            return nth(parts, index, f"an operand of {opcode}")

        match opcode:
            case "alloca":
                return Instruction("alloca", type=self._types.first(part(0)))
            case "load" if "atomic" not in rest:
                address = operand(part(1))
                return Instruction("load", [address], self._types.first(part(0)))
            case "store" if "atomic" not in rest:
                return Instruction("store", [operand(part(0)), operand(part(1))])
            case "store" | "atomicrmw" | "cmpxchg":
                return Instruction("write", [UNKNOWN])
            case "getelementptr":
                return self._values.gep(parts)
            case "select":
                return Instruction("select", [operand(part(0)), operand(part(1)), operand(part(2))])
            case "insertvalue":
                indices = [number(index, 0, "an index") for index in parts[2:]]
                return Instruction("insert", [operand(part(0)), operand(part(1))], indices=indices)
            case "insertelement":
                index = operand(part(2))
                if index.kind != "int":
                    return Instruction("other")
                return Instruction("insert", [operand(part(0)), operand(part(1))], indices=[index.data])
            case "add":
                left = operand(part(0))
                right = self._values.value(left.type, part(1))
                return Instruction("add", [left, right])
            case "phi":
                return self._phi(parts)
            case "call" | "invoke" | "callbr":
                return Instruction("call", self._callee_and_arguments(part(0)), blocks=successors)
        if opcode in _UNSUPPORTED:
            raise Unsupported(f"kabi cannot read the instruction {opcode}")
        if opcode in BIT_KEEPING_CASTS:
            return self._values.cast(part(0))
        if opcode in _TERMINATORS:
            return Instruction("branch", blocks=successors)
        return Instruction("other")

    def _block(self, label: str) -> int:
        # Only the entry block can lack a label.
        return self._labels.get(name_of(label), _ENTRY_BLOCK)

    def _phi(self, parts: list[Tokens]) -> Instruction:
        """A phi, from parts such as `i32 [ 0, %entry ]` and `[ %next, %loop ]`."""
        type, first_pair = self._types.parse(nth(parts, 0, "the type of a phi"))
        pairs = [split(inside(pair, 0)) for pair in (first_pair, *parts[1:])]
        operands = [self._values.value(type, nth(pair, 0, "a value")) for pair in pairs]
        predecessors = [self._block(nth(pair[-1], 0, "a label")) for pair in pairs]
        return Instruction("phi", operands, blocks=predecessors)

    def _callee_and_arguments(self, words: Tokens) -> list[Value]:
        parentheses = [index for index in outermost(words) if words[index] == "("]
        # The arguments follow the callee: a name, a cast of one, or inline assembly.
        after_a_callee = [index for index in parentheses if words[index - 1].startswith(("%", "@", ")", '"'))]
        start = nth(after_a_callee, -1, "the argument list of a call")
        callee = self._values.value(POINTER, words[:start])
        arguments = split(inside(words, start))
        return [callee, *map(self._values.operand, arguments)]
