"""Finds the launches in an args file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from kabi.abi.spelling import describe
from kabi.argsfile import gdb, info_log
from kabi.argsfile.schema import Fault, folded, read_launch
from kabi.argsfile.tree import Node, Path, json_tree, line_of, spelled_path
from kabi.formats.cursor import contains
from kabi.model.errors import KabiError, Problem, nested
from kabi.model.launch import Launch
from kabi.model.limits import MAX_ARGS
from kabi.model.wording import offer

JSON_LIMIT, YAML_LIMIT = 512 << 20, 1 << 20
# Aliases can make a small file hold any number of entries.
_YAML_ENTRIES = 16 * MAX_ARGS
# What kabi's own JSON has beside the launches.
_ENVELOPE = ("schema", "launches", "files", "problems", "notes", "cases", "error")
# What comes along when a launch is pasted: code fences, comment lines, no-break spaces before a value.
_PASTED = re.compile(r"^[ \t]*(?:```|//)[^\r\n]*|(?:^ *|(?<=[:-]))\xa0[\xa0 ]*", re.M)
_SIGN_OF_A_LAUNCH = re.compile(rb"(?i)(?:version|args|launches|files|kernel|types)[\"']?\s*[:=]")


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
        return nested(line_of(self.text, root.nearest(path).start), spelled_path(path))


def read(data: memoryview) -> ArgsFile:
    """Raises if no launch can be read. A bad launch beside good ones is one of the file's problems."""
    if not data:
        raise KabiError("the file is empty")
    encoding = json.detect_encoding(bytes(data[:4]))
    # A log has the program's own output in it, which can be any bytes.
    is_log = contains(data[:JSON_LIMIT], info_log.MARK.encode("utf-16-le" if "16" in encoding else "utf-8")[:-1])
    if not is_log and not _SIGN_OF_A_LAUNCH.search(bytes(data[:YAML_LIMIT]).replace(b"\0", b"")):
        raise KabiError("this is no binary that kabi knows, and no args file")
    if len(data) > JSON_LIMIT:
        raise KabiError(f"an args file may have {JSON_LIMIT >> 20} MiB at most")
    if is_log and (log := _log(str(data, encoding, "replace"))).sites:
        return log
    if is_log and not _SIGN_OF_A_LAUNCH.search(data):
        raise KabiError("the log has no kernel launch; LIBOMPTARGET_INFO=17 records them with their names")
    try:
        return parse(str(data, encoding), encoding)
    except UnicodeDecodeError as error:
        raise KabiError(f"this is no binary that kabi knows, and no {encoding} text", f"byte {error.start}") from None


def _log(text: str) -> ArgsFile:
    sites = [Site(launch, Node(offset, offset, None), ()) for offset, launch in info_log.launches(text)]
    return ArgsFile(text, sites=sites, form="log")


def parse(text: str, encoding: str = "utf-8") -> ArgsFile:
    file, entries = ArgsFile(text, encoding), 0
    if gdb.MARK.search(text):
        file.form, file.encoding = "gdb", "utf-8"
        roots = [Node(offset, offset, record) for offset, record in gdb.records(text)]
    else:
        roots = _documents(text)
    for root in roots:
        try:
            for path, record in _records(root.value, ()):
                _add(file, root, path, record)
                entries += len(file.sites[-1].launch.args or ()) if file.sites else 0
                if entries > max(_YAML_ENTRIES, len(text)):
                    raise KabiError(f"its aliases expand to more than {_YAML_ENTRIES:,} entries, which is kabi's limit")
        except Fault as fault:
            raise KabiError(fault.message, file.place(root, fault.path)) from None
    if file.problems and not file.sites:
        raise KabiError(file.problems[0].message, file.problems[0].where)
    return file


def _add(file: ArgsFile, root: Node, path: Path, record: Any) -> None:
    try:
        file.sites.append(Site(read_launch(record), root, path))
    except Fault as fault:
        file.problems.append(Problem(None, file.place(root, path + fault.path), fault.message))


def _documents(text: str) -> list[Node]:
    # Blanks of the same length keep every position valid for the writer.
    text = _PASTED.sub(lambda match: " " * len(match[0]), text)
    json_error = None
    if text.lstrip().startswith(("{", "[")):
        try:
            return [json_tree(text)]
        except KabiError as error:
            if error.problem.where is None or len(text) > YAML_LIMIT:
                raise
            json_error = error
    if len(text) > YAML_LIMIT:
        raise KabiError(f"YAML may have {YAML_LIMIT >> 20} MiB at most; use JSON, which may have {JSON_LIMIT >> 20}")
    from kabi.argsfile.yaml_tree import yaml_trees

    try:
        trees = yaml_trees(text)
    except KabiError as error:
        raise json_error or error from None
    if not trees:
        raise KabiError("the file holds only comments")
    return trees


def _records(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """One launch, a list of them, `launches:`, or the `files:` of `inspect --json`."""
    if isinstance(value, list):
        yield from (((*path, index), item) for index, item in enumerate(value))
        return
    keys = {folded(key): key for key in value} if isinstance(value, dict) else {}
    if "launches" not in keys and "files" not in keys:
        if len(keys) == 1 and (hint := offer(next(iter(keys)), ["launches"])):
            raise Fault(f"unknown key {describe(*value)}{hint}", *value)
        yield path, value
        return
    if unknown := [keys[key] for key in keys if key not in _ENVELOPE]:
        raise Fault(f"unknown key {describe(unknown[0])} beside the launches{offer(unknown[0], _ENVELOPE)}", unknown[0])
    if "schema" in keys and str(value[keys["schema"]]) != "1":
        raise Fault(f"schema {describe(value[keys['schema']])} is unknown; this kabi reads schema 1", keys["schema"])
    if "launches" in keys:
        yield from _records(_list_at(value, keys["launches"], ()), (keys["launches"],))
    for index, file in enumerate(_list_at(value, keys["files"], ()) if "files" in keys else ()):
        place = (keys["files"], index)
        yield from _records(_list_at(file, "launches", place), (*place, "launches"))


def _list_at(mapping: Any, key: str, path: Path) -> list[Any]:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    if not isinstance(value, list):
        raise Fault(f"expected a list, but found {describe(value)}", *path, key)
    return value
