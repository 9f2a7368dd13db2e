"""Finds the launches in an args file."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from kabi.argsfile import envelope, gdb, info_log
from kabi.argsfile.documents import documents
from kabi.argsfile.forms import Fault
from kabi.argsfile.json_tree import Digested
from kabi.argsfile.runs import RunReader, is_trace, unplaced
from kabi.argsfile.tree import Node, Path, spelled_path
from kabi.model.errors import PastLimit, Placeholder, Problem, Unsupported, error_of, nested
from kabi.model.launch import Launch
from kabi.model.limits import MAX_ALIASED_ENTRIES, MAX_YAML
from kabi.model.run import Run

_UNKNOWN = "this is no binary that kabi knows, and no args file"
_NO_LAUNCH_LOGGED = "the log has no kernel launch; LIBOMPTARGET_INFO=17 records them with their names"
_SIGN_OF_A_LAUNCH = re.compile(r"(?i)(?:version|args|launches|files|kernel|types)[\"']?\s*[:=]")
# How far into a text that sign is looked for.
_SEARCHED = 8 * MAX_YAML
# As many bytes as json.detect_encoding looks at.
_ENCODING_PREFIX = 4
_NO_REPLAY = "so the run cannot be replayed"


@dataclass(slots=True)
class Site:
    """A launch, and where its file spells it."""

    launch: Launch
    root: Node
    path: Path
    # Where it starts and ends, if it is an item of `launches` in JSON with nothing pasted around it.
    item: Digested | None = None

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
    is_trace: bool = False
    # Only of a trace that was read whole.
    run: Run | None = None
    # The last offset whose line was asked for, and that line.
    _last_place: tuple[int, int] = (0, 1)

    @property
    def launches(self) -> list[Launch]:
        return [site.launch for site in self.sites]

    def place(self, root: Node, path: Path) -> str | None:
        """Names a place for people, such as "line 4, args[1].size"."""
        offset = root.nearest(path).start
        # Places are asked for in order, so counting goes on from the last.
        start, line = self._last_place if self._last_place[0] <= offset else (0, 1)
        line += self.text.count(self._line_end, start, offset)
        self._last_place = offset, line
        return nested(f"line {line}", spelled_path(path))

    @cached_property
    def _line_end(self) -> str:
        return "\n" if "\n" in self.text else "\r"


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
    reader = RunReader()
    if gdb.is_print(spaced):
        file = ArgsFile(text, form="gdb")
        roots = [Node(offset, offset, record) for offset, record in gdb.records(spaced)]
    else:
        file = ArgsFile(text, encoding)
        roots = documents(text, reader.digest_for)
    for root, path, record in _find_records(file, roots):
        launch = reader.launch(record)
        if isinstance(launch, Fault):
            file.problems.append(launch.problem(file.place(root, path + launch.path)))
        else:
            is_as_written = isinstance(record, Digested) and record.text is text
            file.sites.append(Site(launch, root, path, record if is_as_written else None))
    if any(is_trace(root.value) for root in roots):
        _add_run(file, roots, reader)
    if file.problems and not file.sites:
        raise error_of(file.problems[0])
    return file


def _add_run(file: ArgsFile, roots: list[Node], reader: RunReader) -> None:
    """Reads the rest of a trace. With any call missing, a replay could find what is not so, and there is no run."""
    file.is_trace = True
    root, *others = roots
    if others:
        file.problems.append(Fault("a trace shares its file with another document").problem(file.place(others[0], ())))
    else:
        faults = unplaced((site.path, site.launch) for site in file.sites)
        run = reader.run(root.value, [] if faults else file.launches, faults)
        file.problems += [fault.problem(file.place(root, fault.path)) for fault in faults]
        file.run = None if file.problems else run
    if file.problems:
        first = file.problems[0]
        file.problems[0] = replace(first, message=f"{first.message} ({_NO_REPLAY})")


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
