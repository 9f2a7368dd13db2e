"""Which sections of a host file hold device code, or say that it lives elsewhere."""

import io
from typing import NamedTuple

from kabi.formats import bundle
from kabi.formats.cursor import skip_zeros, take
from kabi.model.errors import KabiError, collected
from kabi.scan.containers import SECTIONS, laid_end_to_end, payload
from kabi.scan.parts import Opened, Place

_BUNDLE_PREFIX = bundle.MAGIC.decode()
_KPACK_SECTIONS = (".rocm_kpack_ref", ".kpackrf")
_GCC_TABLE = ".gnu.offload_funcs"


class Section(NamedTuple):
    name: str
    offset: int
    # None where the file keeps only the section's header.
    size: int | None
    is_data: bool


def add_sections(data: memoryview, sections: list[Section], opened: Opened, search_data: bool) -> None:
    binary, names = opened.binary, {section.name for section in sections}
    usual = {s for s in sections if s.name in SECTIONS or s.name.startswith(_BUNDLE_PREFIX)}
    bundled = next(opened.units) if any(s.name.startswith(_BUNDLE_PREFIX) for s in usual) else 0
    for section in sections:
        with collected(binary.problems, section.name, binary.path):
            if section.name in _KPACK_SECTIONS and section.size:
                raise KabiError(_kpack_message(take(data, section.offset, section.size, "the section")))
            if section.name == _GCC_TABLE and any(name.startswith(".gnu.offload_lto_") for name in names):
                raise KabiError("GCC makes device code when it links; inspect the linked program")
            if section.size is None and (section in usual or section.name == _GCC_TABLE):
                _note_absence(names, "the device code lives elsewhere: this is a debug file, which keeps only headers")
            elif section.size and section in usual:
                _add_section(
                    section.name, take(data, section.offset, section.size, "the section"), opened, bundled, names
                )
    if search_data or _GCC_TABLE in names or not (opened.parts or binary.problems):
        from kabi.scan import deep

        binary.deep = True
        for section in (section for section in sections if section.is_data and section not in usual):
            with collected(binary.problems, section.name, binary.path):
                contents = take(data, section.offset, section.size or 0, "the section")
                opened.parts += deep.search(contents, Place(section.name), opened.units)


def _add_section(name: str, contents: memoryview, opened: Opened, bundled: int, names: set[str]) -> None:
    if name.startswith(_BUNDLE_PREFIX):
        if not name.startswith(_BUNDLE_PREFIX + "host"):
            opened.parts.append(payload(contents, Place(name, unit=bundled), bundle.arch_of(name)))
    elif skip_zeros(contents, 0) == len(contents):
        _note_absence(names, "the device code lives elsewhere: the section has been emptied")
    else:
        opened.parts += laid_end_to_end(contents, Place(name, relocatable=SECTIONS[name]), opened.units)


def _note_absence(names: set[str], message: str) -> None:
    """A kpack reference already says where the code is."""
    if names.isdisjoint(_KPACK_SECTIONS):
        raise KabiError(message)


def _kpack_message(reference: memoryview) -> str:
    import msgpack

    try:
        paths = ", ".join(msgpack.Unpacker(io.BytesIO(reference)).unpack()["kpack_search_paths"])
    except (ValueError, TypeError, KeyError, msgpack.UnpackException):
        paths = "a kpack archive"
    return f"the device code lives elsewhere, in {paths}"
