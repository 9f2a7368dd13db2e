"""A module from LLVM's text form. Bodies and initializers are parsed when someone asks for them."""

import re
from collections.abc import Iterator
from functools import partial

from kabi.formats.ir.module import Block, Function, Module, Value, Variable
from kabi.formats.ir.text_syntax import NAME, Syntax, inside, name_of, outermost, split, tokens, well_formed
from kabi.formats.ir.types import DataLayout
from kabi.model.errors import KabiError

_TYPE = re.compile(rf"^(%{NAME}) *= *type (.*)", re.M)
_STATEMENT = re.compile(rf"^(?:(@{NAME}) *=|(define|declare)\b)(.*)", re.M)
_END_OF_BODY = re.compile(r"^(?:\}|define )", re.M)
_LABEL = re.compile(rf"\s*({NAME}):")
_CONTINUATION = re.compile(r"\s*(?:to label|catch |filter |cleanup\b|\]|i\d+ [-\w]+, label )")
_KERNEL_CONVENTIONS = {"ptx_kernel", "spir_kernel", "amdgpu_kernel"}


def read(data: memoryview) -> Module:
    return _Reader(str(data, "utf-8-sig", "backslashreplace")).read()


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.syntax = Syntax({name_of(name): body for name, body in _TYPE.findall(source)})
        self.cpus = dict(re.findall(r'^attributes (#\d+) = .*?"target-cpu"="([^"]*)"', source, re.M))
        self.module = Module(self._target("triple"), DataLayout(self._target("datalayout")))

    def _target(self, key: str) -> str:
        match = re.search(rf'^target {key} *= *"([^"]*)"', self.source, re.M)
        return match[1] if match else ""

    def _line(self, offset: int, later: int = 0) -> str:
        return f"line {self.source.count(chr(10), 0, offset) + 1 + later}"

    def read(self) -> Module:
        for match in _STATEMENT.finditer(self.source):
            with well_formed(partial(self._line, match.start())):
                if match[1]:
                    self._add_variable(name_of(match[1]), tokens(match[3]), match.start())
                else:
                    self._add_function(tokens(match[3]), match.end() if match[2] == "define" else None)
        self._check_whole()
        for node in self._named_metadata("llvm.ident"):
            self.module.producers += map(name_of, re.findall(r'"[^"]*"', node))
        for node in self._named_metadata("nvvm.annotations"):
            target = re.search(f"@{NAME}", node)
            if target and '!"kernel"' in node and name_of(target[0]) in self.module.functions:
                self.module.functions[name_of(target[0])].is_kernel = True
        return self.module

    def _check_whole(self) -> None:
        """Attribute groups come after every function, so a file that was cut short lacks them."""
        used = set(re.findall(r"^(?:define|declare) .*\) (?:(?!\) )[^\n\"])*?(#\d+)", self.source, re.M))
        missing = used - set(re.findall(r"^attributes (#\d+) =", self.source, re.M))
        if missing:
            message = f"truncated: the attributes {min(missing)} are used but not defined"
            raise KabiError(message, self._line(len(self.source)))

    def _named_metadata(self, name: str) -> list[str]:
        listing = re.search(rf"^!{re.escape(name)} = !\{{(.*)\}}", self.source, re.M)
        wanted = set(re.findall(r"!\d+", listing[1])) if listing else set()
        nodes = re.finditer(r"^(!\d+) = (?:distinct )?!\{(.*)", self.source, re.M) if wanted else ()
        return [node[2] for node in nodes if node[1] in wanted]

    def _add_variable(self, name: str, words: list[str], offset: int) -> None:
        first, *options = split(words)
        keywords = [index for index in outermost(first) if first[index] in ("global", "constant")]
        if not keywords:
            return
        type, value = self.syntax.type(first[keywords[0] + 1 :])

        def initializer() -> Value:
            with well_formed(partial(self._line, offset)):
                return self.syntax.value(type, value)

        section = next((name_of(option[1]) for option in options if option[0] == "section"), None)
        constant = first[keywords[0]] == "constant"
        self.module.variables[name] = Variable(name, type, constant, section, initializer if value else None)

    def _add_function(self, words: list[str], body_start: int | None) -> None:
        at = next(index for index, word in enumerate(words) if word[0] == "@")
        parts = [part for part in split(inside(words, at + 1)) if part != ["..."]]
        function = Function(
            name_of(words[at]),
            [self.syntax.parameter(part, index) for index, part in enumerate(parts)],
            is_kernel=not _KERNEL_CONVENTIONS.isdisjoint(words[:at]),
            cpu=next((self.cpus[word] for word in words if word in self.cpus), None),
            body=None,
        )
        if body_start is not None:
            end = _END_OF_BODY.search(self.source, body_start)
            if end is None:
                raise KabiError(f"truncated: the body of {function.name} has no closing brace")
            function.body = partial(self._body, body_start, end.start())
        self.module.functions[function.name] = function

    def _body(self, start: int, end: int) -> list[Block]:
        labels: dict[str, int] = {}
        statements: list[list[tuple[int, list[str]]]] = []
        for number, line in _logical_lines(self.source[start:end]):
            if label := _LABEL.match(line):
                labels[name_of(label[1])] = len(statements)
                statements.append([])
            elif (words := tokens(line)) and not words[0].startswith(("#dbg", "uselistorder")):
                statements = statements or [[]]
                statements[-1].append((number, words))
        blocks: list[Block] = []
        for block in statements:
            blocks.append([])
            for number, words in block:
                with well_formed(partial(self._line, start, number)):
                    named = words[1:2] == ["="]
                    # Only the entry block can lack a label.
                    instruction = self.syntax.instruction(words[2 * named :], lambda w: labels.get(name_of(w), 0))
                instruction.result = name_of(words[0]) if named else None
                blocks[-1].append(instruction)
        return blocks


def _logical_lines(body: str) -> Iterator[tuple[int, str]]:
    """Joins the lines of a switch, an invoke or a landing pad."""
    first, pending = 0, [""]
    for number, line in enumerate(body.split("\n")):
        if _CONTINUATION.match(line) and not _LABEL.match(line):
            pending.append(line)
        else:
            yield first, " ".join(pending)
            first, pending = number, [line]
    yield first, " ".join(pending)
