"""Finds the launches in an args file."""

import json
import re
from bisect import bisect
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kabi.argsfile import gdb, info_log
from kabi.argsfile.documents import documents
from kabi.argsfile.envelope import entry_count, records
from kabi.argsfile.schema import Fault, read_launch
from kabi.argsfile.tree import Node, Path, spelled_path
from kabi.model.errors import KabiError, Problem, nested
from kabi.model.launch import Launch
from kabi.model.limits import MAX_ALIASED_ENTRIES, MAX_YAML

_UNKNOWN = "this is no binary that kabi knows, and no args file"
_NO_LAUNCH_LOGGED = "the log has no kernel launch; LIBOMPTARGET_INFO=17 records them with their names"
_SEARCHED = 8 * MAX_YAML
_SIGN_OF_A_LAUNCH = re.compile(r"(?i)(?:version|args|launches|files|kernel|types)[\"']?\s*[:=]")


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
        return nested(f"line {bisect(self._line_ends, root.nearest(path).start - 1) + 1}", spelled_path(path))

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer("\n" if "\n" in self.text else "\r", self.text)]


def read(data: memoryview) -> ArgsFile:
    """Raises if no launch can be read. A bad launch beside good ones is one of the file's problems."""
    if not data:
        raise KabiError("the file is empty")
    try:
        encoding = json.detect_encoding(bytes(data[:4]))
        # A large binary of some other kind is not worth decoding.
        if (
            len(data) > MAX_YAML
            and "\0" in (head := str(data[:MAX_YAML], encoding, "ignore"))
            and info_log.MARK not in head
        ):
            raise KabiError(_UNKNOWN)
        # A log has the program's own output in it, which can be any bytes.
        text = str(data, encoding, "surrogateescape")
    except UnicodeDecodeError as error:
        raise KabiError(
            f"this is no binary that kabi knows, and no {error.encoding} text", f"byte {error.start}"
        ) from None
    # A print or a log that was copied from a web page has no-break spaces.
    is_log = info_log.is_log(spaced := text.replace("\xa0", " "))
    if is_log and (log := _log(spaced)).sites:
        return log
    if not _SIGN_OF_A_LAUNCH.search(spaced, 0, _SEARCHED):
        raise KabiError(_NO_LAUNCH_LOGGED if is_log else _UNKNOWN)
    return parse(text, encoding)


def _log(text: str) -> ArgsFile:
    sites = [Site(launch, Node(offset, offset, None), ()) for offset, launch in info_log.launches(text)]
    return ArgsFile(text, sites=sites, form="log")


def parse(text: str, encoding: str = "utf-8") -> ArgsFile:
    file = ArgsFile(text, encoding)
    if gdb.is_print(spaced := text.replace("\xa0", " ")):
        file.form, file.encoding = "gdb", "utf-8"
        roots = [Node(offset, offset, record) for offset, record in gdb.records(spaced)]
    else:
        roots = documents(text)
    found, entries = [], 0
    for root in roots:
        try:
            for path, record in records(root.value, ()):
                found.append((root, path, record))
                entries += 1 + entry_count(record)
                if entries - len(found) > max(MAX_ALIASED_ENTRIES, len(text)) or len(found) > len(text):
                    raise KabiError(f"it expands to more than {MAX_ALIASED_ENTRIES:,} entries, which is kabi's limit")
        except Fault as fault:
            raise KabiError(fault.message, file.place(root, fault.path)) from None
    for root, path, record in found:
        _add(file, root, path, record)
    if file.problems and not file.sites:
        raise KabiError(file.problems[0].message, file.problems[0].where)
    return file


def _add(file: ArgsFile, root: Node, path: Path, record: Any) -> None:
    try:
        file.sites.append(Site(read_launch(record), root, path))
    except Fault as fault:
        file.problems.append(Problem(None, file.place(root, path + fault.path), fault.message))
