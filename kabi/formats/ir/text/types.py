"""Types in LLVM's text form."""

import re

from kabi.formats.ir.text.tokens import (
    OPENING,
    Tokens,
    closing,
    invalid,
    is_packed,
    items,
    name_of,
    nth,
    number,
    tokens,
)
from kabi.formats.ir.types import MAX_DEPTH, OPAQUE, POINTER, VOID, Type, target_type
from kabi.model.errors import Damaged, PastLimit

_KEYWORD_TYPES = {
    "void": VOID,
    "half": Type("float", bits=16),
    "bfloat": Type("float", bits=16),
    "float": Type("float", bits=32),
    "double": Type("float", bits=64),
    "x86_fp80": Type("float", bits=80),
    "fp128": Type("float", bits=128),
    "ppc_fp128": Type("float", bits=128),
    "label": OPAQUE,
    "metadata": OPAQUE,
    "token": OPAQUE,
    "opaque": OPAQUE,
    "x86_mmx": OPAQUE,
    "x86_amx": OPAQUE,
}
_FIRST_WORDS = {*_KEYWORD_TYPES, "ptr", "target", "[", "{", "<"}
_ADDRESS_SPACE_LENGTH = len(tokens("addrspace(1)"))
_INTEGER_TYPE = re.compile(r"[ib][0-9]{1,8}")
# Each level of a type may be reached through a name.
_MAX_STEPS = 2 * MAX_DEPTH


class Types:
    """Parses types. Each of the module's named types is parsed from its definition on first use."""

    def __init__(self, definitions: dict[str, str]) -> None:
        self._definitions = definitions
        self._named: dict[str, Type] = {}
        self._unfinished: set[str] = set()
        self._steps = 0

    def first(self, words: Tokens) -> Type:
        """The first type among the tokens."""
        type, _ = self.parse(words)
        return type

    def parse(self, words: Tokens) -> tuple[Type, Tokens]:
        """The first type among the tokens, and the tokens after it."""
        if self._steps > _MAX_STEPS:
            raise PastLimit(f"a type is nested more than {MAX_DEPTH} deep")
        self._steps += 1
        try:
            return self._parse(words)
        finally:
            self._steps -= 1

    def pointee(self, words: Tokens) -> Type:
        """What the first type among the tokens points to. From LLVM 15 on, pointers do not say."""
        _, rest = self.parse(words)
        *pointee, last = words[: len(words) - len(rest)]
        if last != "*":
            raise invalid("the type of a byval parameter is missing")
        return self.first(pointee)

    def _parse(self, words: Tokens) -> tuple[Type, Tokens]:
        start = _start_of_type(words)
        word = nth(words, start, "a type")
        if word in OPENING:
            end = closing(words, start) + 1
        elif word == "target":
            end = closing(words, start + 1) + 1
        else:
            end = start + 1
        pointer, end_of_pointer = _pointer(words, end, is_ptr=word == "ptr")
        if pointer is not None:
            return pointer, words[end_of_pointer:]
        return self._plain_type(words[start:end]), words[end:]

    def _plain_type(self, words: Tokens) -> Type:
        """The type that the tokens spell, which is no pointer."""
        word = words[0]
        packed = is_packed(words, 0)
        if packed or word == "{":
            parsed = map(self.parse, items(words, 0))
            return Type("struct", elements=tuple([field for field, _ in parsed]), packed=packed)
        if word in ("[", "<") and words[1] != "vscale":
            # As in [4 x i32].
            element, _ = self.parse(words[3:-1])
            return Type("array" if word == "[" else "vector", count=number(words, 1, "a length"), elements=(element,))
        if word == "target":
            return target_type(name_of(nth(words, 2, "the name of a target type")))
        if word[0] == "%":
            return self._named_type(name_of(word))
        if _is_integer(word):
            return Type("int", bits=int(word[1:]))
        return _KEYWORD_TYPES.get(word, OPAQUE)

    def _named_type(self, name: str) -> Type:
        if name not in self._named:
            if name not in self._definitions or name in self._unfinished:
                raise Damaged(f"the type %{name} is not defined, or holds itself")
            self._unfinished.add(name)
            try:
                self._named[name] = self.first(tokens(self._definitions[name]))
            finally:
                self._unfinished.remove(name)
        return self._named[name]


def _is_integer(word: str) -> bool:
    """Whether the word is an integer type such as i32, or a byte type such as b8."""
    return bool(_INTEGER_TYPE.fullmatch(word))


def _start_of_type(words: Tokens) -> int:
    """The index of the first token that can start a type, or the number of tokens."""
    for index, word in enumerate(words):
        if word in _FIRST_WORDS or word[0] == "%" or _is_integer(word):
            return index
    return len(words)


def _pointer(words: Tokens, index: int, *, is_ptr: bool) -> tuple[Type | None, int]:
    """The pointer, if any, that `ptr` or the stars of LLVM 14 make of the type before `index`, and where it ends."""
    pointer = POINTER if is_ptr else None
    end = index
    space = 0
    while index < len(words):
        if words[index] == "addrspace":
            space = number(words, index + 2, "an address space")
            index += _ADDRESS_SPACE_LENGTH
            if is_ptr:
                pointer = Type("pointer", address_space=space)
                end = index
        elif words[index] == "*":
            index += 1
            pointer = Type("pointer", address_space=space)
            end = index
            space = 0
        elif words[index] == "(":
            # The parameters of a function's type, which a star may follow.
            index = closing(words, index) + 1
        else:
            break
    return pointer, end
