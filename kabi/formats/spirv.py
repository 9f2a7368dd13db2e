"""The instructions of a SPIR-V module."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from kabi.formats.cursor import at, starts_with, take, text
from kabi.model.errors import Damaged, KabiError, Unsupported
from kabi.model.wording import counted

MAGIC = b"\x03\x02\x23\x07"
SWAPPED_MAGIC = b"\x07\x23\x02\x03"

OP_NAME = 5
OP_LINE = 8
OP_EXTENSION = 10
OP_EXT_INST_IMPORT = 11
OP_MEMORY_MODEL = 14
OP_ENTRY_POINT = 15
OP_CAPABILITY = 17
OP_TYPE_FUNCTION = 33
OP_CONSTANT = 43
OP_FUNCTION = 54
OP_FUNCTION_PARAMETER = 55
OP_FUNCTION_END = 56
OP_DECORATE = 71
_OP_GROUP_DECORATE = 74
OP_NO_LINE = 317
OP_TYPE_UNTYPED_POINTER = 4417
# From OpTypeVoid to OpTypeForwardPointer.
_TYPE_OPCODES = frozenset([*range(19, 40), OP_TYPE_UNTYPED_POINTER])
# What a module starts with, up to its last entry point.
PREAMBLE_OPCODES = (OP_CAPABILITY, OP_EXTENSION, OP_EXT_INST_IMPORT, OP_MEMORY_MODEL, OP_ENTRY_POINT)
_MAY_FOLLOW_A_FUNCTION = (OP_FUNCTION, OP_LINE, OP_NO_LINE)

# The execution model of an entry point.
MODEL_COMPUTE_SHADER = 5
MODEL_KERNEL = 6

_MAGIC_WORD = int.from_bytes(MAGIC, "little")
_WORD_SIZE = 4
_HEADER_WORDS = 5
_HEADER_SIZE = _HEADER_WORDS * _WORD_SIZE
_VERSION_WORD = 1
# An instruction's first word holds its count of words above its opcode.
_COUNT_SHIFT = 16
_OPCODE_MASK = 0xFFFF
_FUNCTION_WORDS = 5
_FUNCTION_START = (_FUNCTION_WORDS << _COUNT_SHIFT | OP_FUNCTION).to_bytes(_WORD_SIZE, "little")
_FUNCTION_END = (1 << _COUNT_SHIFT | OP_FUNCTION_END).to_bytes(_WORD_SIZE, "little")
_TOO_FEW_OPERANDS = "a SPIR-V instruction has too few operands"
_ENDS_EARLY = "truncated: the SPIR-V module ends early"
# A module starts with a run of OpCapability, and a library's modules with the same few runs.
_CAPABILITIES = re.compile(rb"(?:\x11\0\x02\0....)*+", re.S)
_EMPTY_SIGNATURE_WORDS = 3
_PARAMETER_WORDS = 3
_PARAMETER_START = _PARAMETER_WORDS << _COUNT_SHIFT | OP_FUNCTION_PARAMETER


def is_spirv(data: memoryview) -> bool:
    """Whether the data starts as a module does, in either byte order."""
    return data[:_WORD_SIZE] in (MAGIC, SWAPPED_MAGIC)


def words(data: memoryview) -> "memoryview | array[int]":
    """A module's words, whichever byte order it was written in."""
    take(data, 0, _HEADER_SIZE, "the SPIR-V header")
    whole_words = len(data) // _WORD_SIZE
    native = data[: whole_words * _WORD_SIZE].cast("I")
    if not starts_with(data, SWAPPED_MAGIC):
        return native
    swapped = array("I", native)
    swapped.byteswap()
    return swapped


def instructions(module: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each opcode and its operands. Zeros at the end are a container's padding."""
    index = _HEADER_WORDS
    while index < len(module):
        first_word = module[index]
        count = first_word >> _COUNT_SHIFT
        if count == 0 or first_word == _MAGIC_WORD:
            after_padding = next(filter(None, module[index:]), None)
            if after_padding is None:
                return
            if after_padding == _MAGIC_WORD:
                raise Unsupported("kabi does not read SPIR-V modules that lie end to end", at(_WORD_SIZE * index))
        if count == 0 or index + count > len(module):
            raise Damaged(
                f"truncated or damaged: a SPIR-V instruction claims {counted(count, 'word')}", at(_WORD_SIZE * index)
            )
        yield first_word & _OPCODE_MASK, module[index + 1 : index + count]
        index += count


def embedded_size(data: memoryview) -> int:
    """The length of the module that starts the data, or 0 if it has no function.

    A module does not record its length, but it ends with its last function.
    """
    offset = _HEADER_SIZE
    last_function_end = 0
    try:
        for opcode, operands in instructions(words(data)):
            if offset == last_function_end and opcode not in _MAY_FOLLOW_A_FUNCTION:
                break
            offset += _WORD_SIZE * (1 + len(operands))
            if opcode == OP_FUNCTION_END:
                last_function_end = offset
    except KabiError:
        # Straight after a function, what is no instruction is the data that follows the module.
        if offset != last_function_end:
            raise
    return last_function_end


@lru_cache(maxsize=256)
def _capabilities(run: bytes) -> frozenset[int]:
    return frozenset(memoryview(run).cast("I")[1::2])


class Module:
    """Where a module declares what. A position is the index of an instruction's first word.

    A library has thousands of modules and few of their instructions matter, so none is decoded until it is asked
    for, and the bodies of functions are not walked.
    """

    def __init__(self, data: memoryview) -> None:
        self.words = words(data)
        self._bytes = self.words.tobytes()
        # By position, the two halves of an instruction's first word.
        halves = memoryview(self._bytes).cast("H")
        self.opcodes = halves[0::2]
        self._counts = halves[1::2]
        # The positions of these three are by id.
        self.types: dict[int, int] = {}
        self.constants: dict[int, int] = {}
        self.names: dict[int, int] = {}
        # Those of decorations are by kind.
        self._decorations: defaultdict[int, list[int]] = defaultdict(list)
        # Those of all others before the first function are by opcode.
        self.positions: defaultdict[int, list[int]] = defaultdict(list)
        first_run = _CAPABILITIES.match(self._bytes, _HEADER_SIZE)
        assert first_run, "the run may be empty"
        self._first_function = self._index_declarations(first_run.end() // _WORD_SIZE)
        self.capabilities = _capabilities(first_run[0])
        if out_of_place := self.positions.get(OP_CAPABILITY):
            self.capabilities |= {self.operand(position, 0) for position in out_of_place}
        if not self._is_plainly_whole():
            self._walk_to_the_end()
        if OP_MEMORY_MODEL not in self.positions:
            raise Damaged(_ENDS_EARLY)

    @property
    def version(self) -> str:
        """The version of SPIR-V that the header gives, such as "1.4"."""
        _, major, minor, _ = self.words[_VERSION_WORD].to_bytes(_WORD_SIZE, "big")
        return f"{major}.{minor}"

    def operand(self, position: int, index: int) -> int:
        if self._counts[position] <= 1 + index:
            raise Damaged(_TOO_FEW_OPERANDS, at(_WORD_SIZE * position))
        return self.words[position + 1 + index]

    def operands(self, position: int, least: int) -> Sequence[int]:
        """The operands of an instruction that must have at least so many."""
        count = self._counts[position]
        if count <= least:
            raise Damaged(_TOO_FEW_OPERANDS, at(_WORD_SIZE * position))
        return self.words[position + 1 : position + count]

    def string(self, position: int, operand: int) -> str:
        """The string that starts at this operand of an instruction."""
        end = position + self._counts[position]
        packed = self._bytes[_WORD_SIZE * (position + 1 + operand) : _WORD_SIZE * end]
        return text(packed.partition(b"\0")[0])

    def name(self, id: int) -> str | None:
        position = self.names.get(id)
        return None if position is None else self.string(position, 1) or None

    def constant(self, id: int) -> int | None:
        """An integer constant's value. That of a specialization constant is not known until the module is built."""
        if id not in self.constants:
            return None
        _, _, low, *high = self.operands(self.constants[id], 3)
        return (high[0] << 32) + low if high else low

    def decorated(self, kind: int, operand: int | None = None) -> set[int]:
        """The ids that have this decoration, with this operand if one is given, themselves or through a group."""
        ids = set()
        for position in self._decorations[kind]:
            if operand is None or self.operand(position, 2) == operand:
                ids.add(self.words[position + 1])
        for position in self.positions[_OP_GROUP_DECORATE]:
            group, *targets = self.operands(position, 1)
            if group in ids:
                ids.update(targets)
        return ids

    def functions(self, ids: Collection[int]) -> dict[int, int]:
        """The positions of functions by id, with all of these that the module has.

        They are searched for. An operand can look like an OpFunction's first word, but is not followed by the
        function's id between a result type and a function type that agree.
        """
        found: dict[int, int] = {}
        offset = _WORD_SIZE * self._first_function
        end = len(self._bytes) - _WORD_SIZE * (_FUNCTION_WORDS - 1)
        while len(found) < len(ids) and (offset := self._bytes.find(_FUNCTION_START, offset, end)) >= 0:
            position, misalignment = divmod(offset, _WORD_SIZE)
            if not misalignment and self.words[position + 2] in ids and self._signature(position) is not None:
                found.setdefault(self.words[position + 2], position)
            offset += 1
        return found if len(found) == len(ids) else self._walk_to_the_end()

    def find_all(self, opcodes: Collection[int]) -> Iterator[int]:
        """The positions of the instructions with these opcodes, from the first function on."""
        counts = self._counts
        position = self._first_function
        while position < len(counts) and counts[position]:
            if self.opcodes[position] in opcodes:
                yield position
            position += counts[position]

    def parameters(self, function: int) -> list[tuple[int, int]]:
        """The type and the id of each parameter of the function at a position that `functions` gave."""
        module = self.words
        last = len(module) - _PARAMETER_WORDS
        parameters = []
        position = function + _FUNCTION_WORDS
        while position <= last:
            first_word = module[position]
            if first_word == _PARAMETER_START:
                parameters.append((module[position + 1], module[position + 2]))
            elif first_word & _OPCODE_MASK not in (OP_LINE, OP_NO_LINE) or first_word <= _OPCODE_MASK:
                break
            position += first_word >> _COUNT_SHIFT
        signature = self._signature(function)
        if signature is not None and len(parameters) != self._counts[signature] - _EMPTY_SIGNATURE_WORDS:
            raise Damaged("damaged: a SPIR-V function lacks the parameters of its type", at(_WORD_SIZE * function))
        return parameters

    def _signature(self, function: int) -> int | None:
        """The position of a function's type; None if the words at this position name none that fits."""
        position = self.types.get(self.words[function + 4])
        if position is None or self.opcodes[position] != OP_TYPE_FUNCTION:
            return None
        return position if self.operand(position, 1) == self.words[function + 1] else None

    def _index_declarations(self, position: int) -> int:
        """Notes each instruction's position, and returns that of the first function or the first fault."""
        module = self.words
        types, constants, names = self.types, self.constants, self.names
        decorations, positions = self._decorations, self.positions
        opcodes, counts = self.opcodes, self._counts
        # The last two words can hold nothing that matters, and leaving them out keeps each id below within bounds.
        last = len(module) - 2
        while position < last and (count := counts[position]):
            opcode = opcodes[position]
            if opcode in _TYPE_OPCODES:
                types[module[position + 1]] = position
            elif opcode == OP_DECORATE:
                decorations[module[position + 2]].append(position)
            elif opcode == OP_CONSTANT:
                constants[module[position + 2]] = position
            elif opcode == OP_NAME:
                names[module[position + 1]] = position
            elif opcode == OP_FUNCTION:
                break
            else:
                positions[opcode].append(position)
            position += count
        return position

    def _is_plainly_whole(self) -> bool:
        """Whether functions follow the declarations, the last of them ends the data, and no other module starts."""
        return (
            self._bytes.startswith(_FUNCTION_START, _WORD_SIZE * self._first_function)
            and self._bytes.endswith(_FUNCTION_END)
            and self._bytes.find(MAGIC, _HEADER_SIZE) < 0
        )

    def _walk_to_the_end(self) -> dict[int, int]:
        """The position of every function, by id. Raises what is wrong with the instructions, if anything is."""
        functions = {}
        is_in_function = False
        position = _HEADER_WORDS
        for opcode, operands in instructions(self.words):
            if opcode == OP_FUNCTION:
                id = self.operands(position, _FUNCTION_WORDS - 1)[1]
                functions[id] = position
                is_in_function = True
            elif opcode == OP_FUNCTION_END:
                is_in_function = False
            position += 1 + len(operands)
        if is_in_function:
            raise Damaged(_ENDS_EARLY)
        return functions
