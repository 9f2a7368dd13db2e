"""Writes converted launches back into their file, in the file's own spelling."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter

from kabi.abi.openmp import bits, spelling
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, KernelArgsV3
from kabi.argsfile import json_edits, reader
from kabi.argsfile.edits import Edit, Editor, edited
from kabi.argsfile.forms import Fault, Form
from kabi.argsfile.json_tree import node_at
from kabi.argsfile.reader import ArgsFile, Site
from kabi.argsfile.schema import Schema
from kabi.argsfile.tree import Node
from kabi.model.codec import plain
from kabi.model.errors import KabiError, Unsupported
from kabi.model.launch import Arg, Launch

Pairs = dict[str, tuple[Node, Node]]

_SCHEMA = Schema()
_settings = attrgetter(*SETTINGS)
_UNSPELLABLE = (
    "the conversion changed more than the version and the entry for dyn_ptr, which is a fault in kabi; "
    "--verify shows what differs"
)
_SHARED = "launches that change differently share a value through a YAML alias; write it out in each"
_MISREAD = "kabi could not write the converted launches in this file's spelling; --json gives them in its own"
# The fields that a new entry spells out, where its neighbour does.
_SLOT_FIELDS = ("map_type", "map_bits", "size", "base", "ptr")
# The last number of a value, before any C suffix and closing quote.
_LAST_NUMBER = re.compile(
    r"(?i)(?:(0x)[0-9a-f_]{1,64}+|0b[01_]{1,128}+|[0-9_]{1,64}+)(?=(?:\.0+)?[ul]*\s*['\"]?$)",
)


def rewrite(file: ArgsFile, launches: Sequence[Launch]) -> str:
    """The file's text with each launch in place of the one that was read there."""
    changes = [(site, launch) for site, launch in zip(file.sites, launches, strict=True) if launch != site.launch]
    if not changes:
        return file.text
    for site, launch in changes:
        if not _is_spellable(site.launch, launch):
            raise KabiError(_UNSPELLABLE, file.place(site.root, site.path))
    if all(site.item for site in file.sites):
        items = ((site.item, launch) for site, launch in changes if site.item)
        work = partial(_item_edits, is_kabis_own=_is_kabis_own(file.sites[0]))
        return edited(file.text, json_edits.edits(items, work))
    editor = Editor(file.text)
    for site, launch in changes:
        _Rewriter(editor, site.node.written, is_kabis_own=_is_kabis_own(site)).change(site.launch, launch)
    text = edited(file.text, editor.edits())
    if not _reads_back(text, launches):
        roots = {site.root for site in file.sites}
        raise Unsupported(_SHARED if any(map(_has_alias, roots)) else _MISREAD)
    return text


def _item_edits(item: str, before: Launch, after: Launch, *, is_kabis_own: bool) -> list[Edit]:
    """The edits within the JSON of one launch."""
    editor = Editor(item)
    _Rewriter(editor, node_at(item, 0), is_kabis_own=is_kabis_own).change(before, after)
    edits = editor.edits()
    with suppress(Fault, ValueError):
        if _essence(_SCHEMA.launch(json.loads(edited(item, edits)))) == _essence(after):
            return edits
    raise Unsupported(_MISREAD)


def _is_kabis_own(site: Site) -> bool:
    return isinstance(site.root.value, dict) and "schema" in site.root.value


def _is_spellable(before: Launch, after: Launch) -> bool:
    """Whether only the version changes, and at most a last entry with nothing but a map type comes or goes."""
    old = before.args or ()
    new = after.args or ()
    kept = min(len(old), len(new))
    if abs(len(new) - len(old)) > 1 or _settings(after) != _settings(before):
        return False
    if len(new) > kept and any(_passed(new[-1])[1:]):
        return False
    return new[:kept] == old[:kept] or list(map(_passed, new[:kept])) == list(map(_passed, old[:kept]))


def _reads_back(text: str, launches: Sequence[Launch]) -> bool:
    return list(map(_essence, reader.parse(text).launches)) == list(map(_essence, launches))


def _has_alias(node: Node) -> bool:
    return bool(node.origins) or any(map(_has_alias, node.children))


def _essence(launch: Launch) -> object:
    """What the runtime would get from a launch, however it is spelled."""
    return launch.version, list(map(_passed, launch.args or ())), _settings(launch)


def _passed(arg: Arg) -> tuple[object, ...]:
    return arg.map_type, arg.size or 0, arg.name, arg.base or 0, arg.ptr or 0, arg.mapper or 0


def _pairs(mapping: Node, form: Form) -> Pairs:
    """The key and value nodes of each field, in the file's order."""
    fields = {key: name for name, key in form.keys(mapping.value).items()}
    found: Pairs = {}
    for key, value in mapping.pairs():
        if key.value in fields:
            found.setdefault(fields[key.value], (key, value))
    return found


class _Rewriter:
    """Edits the mapping that spells one launch."""

    def __init__(self, editor: Editor, mapping: Node, *, is_kabis_own: bool) -> None:
        self.editor = editor
        self.mapping = mapping
        self.is_kabis_own = is_kabis_own
        self.pairs = _pairs(mapping, _SCHEMA.launch_form)
        first_key = editor.spelled(mapping.children[0])
        self.quote = '"' if first_key.startswith('"') else ""
        self.as_struct = "args" not in self.pairs

    def change(self, before: Launch, after: Launch) -> None:
        if after.version != before.version:
            self._set("version", after.version or 0)
        old = before.args or ()
        new = after.args or ()
        if len(new) != len(old) and before.num_args is not None and "num_args" in self.pairs:
            self._set("num_args", len(new))
        if len(new) < len(old):
            self._remove_last_entry()
        elif len(new) > len(old) and self.as_struct:
            self._append_columns(new[-1], is_first=not old)
        elif len(new) > len(old):
            self._append_entry(new[-1])

    def _remove_last_entry(self) -> None:
        for name in ("args", *ARRAYS):
            if name not in self.pairs:
                continue
            key, items = self.pairs[name]
            if isinstance(items.value, list):
                self.editor.remove_last(items.written, key)

    def _key(self, name: str) -> str:
        key = KernelArgsV3.members()[name].c_name if self.as_struct else name
        return f"{self.quote}{key}{self.quote}"

    def _put(self, name: str, text: str) -> None:
        if name in self.pairs:
            self.editor.replace(self.pairs[name][1], text)
        else:
            self.editor.prepend_pair(self.mapping, self._key(name), text)

    def _set(self, name: str, number: int) -> None:
        node = self.pairs[name][1] if name in self.pairs else None
        if node is None or node.value is None or node.origins:
            self._put(name, str(number))
        else:
            self.editor.replace(node, _renumbered(self.editor.spelled(node), number))

    def _append_columns(self, slot: Arg, *, is_first: bool) -> None:
        for name, attribute in ARRAYS.items():
            items = self.pairs[name][1].written if name in self.pairs else None
            if items and isinstance(items.value, list):
                model = items.children[-1].written if items.children else None
                self.editor.append(items, self._value(attribute, slot, model))
            elif is_first and attribute not in ("name", "mapper"):
                self._put(name, f"[{self._value(attribute, slot, None)}]")

    def _append_entry(self, slot: Arg) -> None:
        items = self.pairs["args"][1].written
        if not items.children:
            self._add_first_entry(items, slot)
            return
        model = items.children[-1].written
        known = _pairs(model, _SCHEMA.entry_form)
        spelled = []
        for name, (key, value) in known.items():
            if name in _SLOT_FIELDS:
                spelled.append((self.editor.spelled(key), self._value(name, slot, value.written)))
        if "size" not in known:
            spelled.append((self._key("size"), "0"))
        self.editor.append(items, self.editor.mapping_like(model, spelled))

    def _add_first_entry(self, items: Node, slot: Arg) -> None:
        if self.is_kabis_own and self.quote:
            entry = json.dumps(plain(slot))
        else:
            pairs = (f"{self._key(name)}: {self._value(name, slot, None)}" for name in ("map_type", "size"))
            entry = "{" + ", ".join(pairs) + "}"
        if items.value is None:
            self.editor.replace(items, f"[{entry}]")
        else:
            self.editor.append(items, entry)

    def _value(self, attribute: str, slot: Arg, model: Node | None) -> str:
        """One field of the new entry, written as the same field of its neighbour is."""
        if attribute == "name":
            return "null"
        is_type = attribute in ("map_type", "map_bits")
        number = (slot.map_type or 0) if is_type else 0
        if model is None or model.value is None:
            return hex(number) if is_type and not self.quote else str(number)
        if isinstance(model.value, list):
            first = self.editor.spelled(model.children[0]) if model.children else self.quote
            return "[" + ", ".join(_like(first, name) for name in bits.map_bits(number)) + "]"
        example = self.editor.spelled(model)
        if is_type and not spelling.is_number(str(model.value)):
            bar = " | " if " | " in example else "|"
            return _like(example, bar.join(_cased(str(model.value), name) for name in bits.map_bits(number)))
        prefix = re.match(r"\s*(0x)", str(model.value), re.I)
        return _like(example, f"{prefix[1]}{number:x}" if prefix else str(number))


def _like(example: str, text: str) -> str:
    """The text, quoted as the example is."""
    quote = example[:1] if example[:1] in ("'", '"') else ""
    return f"{quote}{text}{quote}"


def _cased(example: str, name: str) -> str:
    """A bit's name, with the example's prefix and case."""
    prefix = re.search(r"(?i)omp_tgt_maptype_|omp_map_", example)
    return (prefix[0] if prefix else "") + (name.upper() if example.isupper() else name)


def _renumbered(text: str, number: int) -> str:
    """The text with another number in it. What surrounds the digits stays: quotes, a `v`, an anchor, `0x`."""

    def digits(match: re.Match[str]) -> str:
        return f"{match[1]}{number:x}" if match[1] else str(number)

    return _LAST_NUMBER.sub(digits, text, count=1)
