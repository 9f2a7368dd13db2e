"""Finds the launches in an args file."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kabi.argsfile import envelope, gdb, info_log
from kabi.argsfile.documents import documents
from kabi.argsfile.schema import Fault, read_launch
from kabi.argsfile.tree import Node, Path, spelled_path
from kabi.model.errors import PastLimit, Placeholder, Problem, Unsupported, error_of, nested
from kabi.model.launch import Launch
from kabi.model.limits import MAX_ALIASED_ENTRIES, MAX_YAML

_UNKNOWN = "this is no binary that kabi knows, and no args file"
_NO_LAUNCH_LOGGED = "the log has no kernel launch; LIBOMPTARGET_INFO=17 records them with their names"
_SIGN_OF_A_LAUNCH = re.compile(r"(?i)(?:version|args|launches|files|kernel|types)[\"']?\s*[:=]")
# How far into a text that sign is looked for.
_SEARCHED = 8 * MAX_YAML
# As many bytes as json.detect_encoding looks at.
_ENCODING_PREFIX = 4


@dataclass
class Site:
    """A launch, and where its file spells it."""

    launch: Launch
    root: Node
    path: Path

    @property
    def node(self) -> Node:
        return self.root.nearest(self.path)


@dataclass
class ArgsFile:
    """A file's text, the launches in it, and a problem for each launch that could not be read."""

    text: str
    encoding: str = "utf-8"
    sites: list[Site] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # A log or a debugger's print cannot be written back.
    form: Literal["document", "gdb", "log"] = "document"

    @property
    def launches(self) -> list[Launch]:
        return [site.launch for site in self.sites]

    def place(self, root: Node, path: Path) -> str | None:
        """Names a place for people, such as "line 4, args[1].size"."""
        lines_before = bisect_left(self._line_ends, root.nearest(path).start)
        return nested(f"line {lines_before + 1}", spelled_path(path))

    @cached_property
    def _line_ends(self) -> list[int]:
        line_end = "\n" if "\n" in self.text else "\r"
        return [match.start() for match in re.finditer(line_end, self.text)]


def read(data: memoryview) -> ArgsFile:
    """Reads an args file of any form.

    Raises if no launch can be read. A bad launch beside good ones is one of the file's problems.
    """
    if not data:
        raise Placeholder("the file is empty")
    encoding = json.detect_encoding(bytes(data[:_ENCODING_PREFIX]))
    text = _decoded(data, encoding)
    spaced = _with_plain_spaces(text)
    is_log = info_log.is_log(spaced)
    if is_log:
        log = _read_log(spaced)
        if log.sites:
            return log
    if not _SIGN_OF_A_LAUNCH.search(spaced, 0, _SEARCHED):
        if is_log:
            raise error_of(Problem(None, None, _NO_LAUNCH_LOGGED, "nothing"))
        raise Unsupported(_UNKNOWN)
    return parse(text, encoding)


def parse(text: str, encoding: str = "utf-8") -> ArgsFile:
    """Reads YAML, JSON or a print of gdb. `encoding` is what a document is to be written back in."""
    spaced = _with_plain_spaces(text)
    if gdb.is_print(spaced):
        file = ArgsFile(text, form="gdb")
        roots = [Node(offset, offset, record) for offset, record in gdb.records(spaced)]
    else:
        file = ArgsFile(text, encoding)
        roots = documents(text)
    for root, path, record in _find_records(file, roots):
        try:
            file.sites.append(Site(read_launch(record), root, path))
        except Fault as fault:
            file.problems.append(fault.problem(file.place(root, path + fault.path)))
    if file.problems and not file.sites:
        raise error_of(file.problems[0])
    return file


def _decoded(data: memoryview, encoding: str) -> str:
    try:
        if _is_large_binary(data, encoding):
            raise Unsupported(_UNKNOWN)
        # A log has the program's own output in it, which can be any bytes.
        return str(data, encoding, "surrogateescape")
    except UnicodeDecodeError as error:
        message = f"this is no binary that kabi knows, and no {error.encoding} text"
        raise Unsupported(message, f"byte {error.start}") from None


def _is_large_binary(data: memoryview, encoding: str) -> bool:
    """Tells from its start whether a large file is not worth decoding."""
    if len(data) <= MAX_YAML:
        return False
    head = str(data[:MAX_YAML], encoding, "ignore")
    return "\0" in head and info_log.MARK not in head


def _with_plain_spaces(text: str) -> str:
    """Replaces no-break spaces, which a print or a log has when it was copied from a web page."""
    return text.replace("\xa0", " ")


def _read_log(text: str) -> ArgsFile:
    sites = [Site(launch, Node(offset, offset, None), ()) for offset, launch in info_log.launches(text)]
    return ArgsFile(text, sites=sites, form="log")


def _find_records(file: ArgsFile, roots: list[Node]) -> list[tuple[Node, Path, Any]]:
    """Returns every launch with its root and path, still unread, so that too many are refused before the slow part."""
    # Only through aliases and repeat counts can a text hold more things than it has characters.
    most_launches = len(file.text)
    most_entries = max(MAX_ALIASED_ENTRIES, len(file.text))
    found = []
    entries = 0
    for root in roots:
        try:
            for path, record in envelope.records(root.value):
                found.append((root, path, record))
                entries += envelope.entry_count(record)
                if entries > most_entries or len(found) > most_launches:
                    raise PastLimit(f"it expands to more than {MAX_ALIASED_ENTRIES:,} entries, which is kabi's limit")
        except Fault as fault:
            raise error_of(fault.problem(file.place(root, fault.path))) from None
    return found
