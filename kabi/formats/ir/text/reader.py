"""A module from LLVM's text form. Bodies and initializers are parsed when someone asks for them."""

import re
from collections.abc import Container
from functools import partial
from typing import TYPE_CHECKING

from kabi.formats.ir.module import Block, Function, Module, Parameter, Value, Variable
from kabi.formats.ir.places import placed
from kabi.formats.ir.targets import PROCESSOR_BY_CONVENTION
from kabi.formats.ir.text.instructions import read_body
from kabi.formats.ir.text.tokens import NAME, Tokens, inside, name_of, nth, number, outermost, split, tokens
from kabi.formats.ir.text.types import Types
from kabi.formats.ir.text.values import Values
from kabi.formats.ir.types import Type
from kabi.model.errors import Damaged, Unsupported

if TYPE_CHECKING:
    from kabi.formats.dwarf.shapes import Declared

_TYPE = re.compile(rf"^(%{NAME}) *= *type (.*)", re.M)
_GLOBAL = re.compile(rf"^(?:(?P<variable>@{NAME}) *=|(?P<keyword>define|declare)\b)(?P<rest>.*)", re.M)
_END_OF_BODY = re.compile(r"^(?:\}|define )", re.M)
_ATTRIBUTES_DEFINED = re.compile(r"^attributes (#\d+) =", re.M)
# The first #N after a function's parameters. The search stops at the next ") ", or a line of many would take minutes.
_ATTRIBUTES_USED = re.compile(r"^(?:define|declare) .*\) (?:(?!\) )[^\n\"])*?(#\d+)", re.M)
_TARGET_CPU = re.compile(r'^attributes (#\d+) = .*?"target-cpu"="([^"]*)"', re.M)
_METADATA_NODE = re.compile(r"^(?P<id>!\d+) = (?:distinct )?!\{(?P<operands>.*)", re.M)
# The line after this one, unless it starts another global.
_NEXT_LINE = re.compile(r"\n(?!define\b|declare\b|@)(.*)")


def read(data: memoryview) -> Module:
    """The module that the text spells."""
    return _Reader(str(data, "utf-8-sig", "backslashreplace")).read()


class _Reader:
    """Fills in a Module from the lines that declare its globals."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.types = Types({name_of(name): body for name, body in _TYPE.findall(source)})
        self.values = Values(self.types)
        self.cpu_by_attributes = dict(_TARGET_CPU.findall(source))
        self.module = Module(self._target("triple"), self._target("datalayout"))

    def read(self) -> Module:
        for match in _GLOBAL.finditer(self.source):
            with placed(partial(self._line, match.start())):
                words, end = self._declaration(match)
                if match["variable"]:
                    self._add_variable(name_of(match["variable"]), words, match.start())
                else:
                    body_start = end if match["keyword"] == "define" else None
                    self._add_function(words, body_start)
        self._check_whole()
        for node in self._named_metadata("llvm.ident"):
            self.module.producers += map(name_of, re.findall(r'"[^"]*"', node))
        for node in self._named_metadata("nvvm.annotations"):
            self._mark_kernel(node)
        self.module.declared = self._declared
        return self.module

    def _declared(self, symbols: Container[str]) -> "dict[str, list[Declared]]":
        from kabi.formats.ir.text.declared import read_declared

        return read_declared(self.source, symbols)

    def _declaration(self, match: re.Match[str]) -> tuple[Tokens, int]:
        """The tokens of a global, and where they end. Written by hand, a list in brackets may take several lines."""
        # A function's brace opens its body, which is read apart.
        brackets = ["()", "[]", "{}"] if match["variable"] else ["()"]

        def left_open(line: Tokens) -> int:
            return sum(line.count(pair[0]) - line.count(pair[1]) for pair in brackets)

        words = tokens(match["rest"])
        end = match.end()
        depth = left_open(words)
        while depth > 0 and (following := _NEXT_LINE.match(self.source, end)):
            more = tokens(following[1])
            words += more
            depth += left_open(more)
            end = following.end()
        return words, end

    def _target(self, key: str) -> str:
        match = re.search(rf'^target {key} *= *"([^"]*)"', self.source, re.M)
        return match[1] if match else ""

    def _line(self, offset: int, lines_later: int = 0) -> str:
        """The place of an offset, for an error."""
        lines_before = self.source.count("\n", 0, offset)
        return f"line {lines_before + 1 + lines_later}"

    def _check_whole(self) -> None:
        """Refuses a file that was cut short. Attribute groups come after every function, so it lacks them."""
        used = set(_ATTRIBUTES_USED.findall(self.source))
        missing = used - set(_ATTRIBUTES_DEFINED.findall(self.source))
        if missing:
            message = f"truncated: the attributes {min(missing)} are used but not defined"
            raise Damaged(message, self._line(len(self.source)))

    def _named_metadata(self, name: str) -> list[str]:
        """The text of each node that is listed under a name."""
        listing = re.search(rf"^!{re.escape(name)} = !\{{(.*)\}}", self.source, re.M)
        if listing is None:
            return []
        wanted = set(re.findall(r"!\d+", listing[1]))
        return [node["operands"] for node in _METADATA_NODE.finditer(self.source) if node["id"] in wanted]

    def _mark_kernel(self, annotation: str) -> None:
        target = re.search(f"@{NAME}", annotation)
        if target is None or '!"kernel"' not in annotation:
            return
        if function := self.module.functions.get(name_of(target[0])):
            function.convention = "ptx_kernel"

    def _add_variable(self, name: str, words: Tokens, offset: int) -> None:
        parts = split(words)
        declaration = nth(parts, 0, "the type of a variable")
        keyword = next(
            (index for index in outermost(declaration) if declaration[index] in ("global", "constant")), None
        )
        if keyword is None:
            # An alias or an ifunc.
            return
        type, value = self.types.parse(declaration[keyword + 1 :])
        self.module.variables[name] = Variable(
            name,
            type,
            constant=declaration[keyword] == "constant",
            section=_section(parts[1:]),
            initializer=partial(self._initializer, type, value, offset) if value else None,
        )

    def _initializer(self, type: Type, words: Tokens, offset: int) -> Value:
        with placed(partial(self._line, offset)):
            return self.values.value(type, words)

    def _add_function(self, words: Tokens, body_start: int | None) -> None:
        names = [index for index, word in enumerate(words) if word[0] == "@"]
        name_index = nth(names, 0, "the name of a function")
        conventions = [word for word in words[:name_index] if word in PROCESSOR_BY_CONVENTION]
        parameters = [part for part in split(inside(words, name_index + 1)) if part != ["..."]]
        cpus = [self.cpu_by_attributes[word] for word in words if word in self.cpu_by_attributes]
        function = Function(
            name_of(words[name_index]),
            [self._parameter(part, index) for index, part in enumerate(parameters)],
            convention=conventions[0] if conventions else None,
            cpu=cpus[0] if cpus else None,
            body=None,
        )
        if body_start is not None and words[-1] == "}":
            function.body = partial(self._body_on_one_line, body_start)
        elif body_start is not None:
            end = _END_OF_BODY.search(self.source, body_start)
            if end is None:
                raise Damaged(f"truncated: the body of {function.name} has no closing brace")
            function.body = partial(self._body, body_start, end.start())
        self.module.functions[function.name] = function

    def _parameter(self, words: Tokens, index: int) -> Parameter:
        type, rest = self.types.parse(words)
        is_named = rest and rest[-1][0] == "%"
        name = name_of(rest[-1]) if is_named else str(index)
        for position, word in enumerate(rest):
            if word in ("byval", "byref"):
                # Before LLVM 9 no type follows.
                has_type = rest[position + 1 : position + 2] == ["("]
                passed = self.types.first(inside(rest, position + 1)) if has_type else self.types.pointee(words)
                return Parameter(name, type, passed, _alignment(rest))
        return Parameter(name, type)

    def _body(self, start: int, end: int) -> list[Block]:
        return read_body(self.source[start:end], self.values, where=partial(self._line, start))

    def _body_on_one_line(self, offset: int) -> list[Block]:
        raise Unsupported("kabi reads a function's body only with each instruction on its own line", self._line(offset))


def _alignment(attributes: Tokens) -> int | None:
    """The number in `align 8` or `align(8)`."""
    words = [word for word in attributes if word != "("]
    if "align" not in words:
        return None
    return number(words, words.index("align") + 1, "an alignment")


def _section(options: list[Tokens]) -> str | None:
    """The section that a variable's options name."""
    for option in options:
        if option[:1] == ["section"]:
            return name_of(nth(option, 1, "the name of a section"))
    return None
