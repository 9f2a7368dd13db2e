import io

import pytest
from elftools.elf.elffile import ELFFile

from kabi.formats import compression
from kabi.formats.dwarf import codes
from kabi.formats.dwarf.forms import Meaning
from kabi.formats.dwarf.host_types import host_types
from kabi.formats.dwarf.search import search
from kabi.formats.dwarf.sections import sections_of
from kabi.formats.dwarf.units import Dwarf
from kabi.model.binary import DebugInfo, DebugType, HostType
from tests.formats.dwarf_samples import FLAVOURS, sample
from tests.support import FIELD, OPENMP
from tests.writers import Section, elf

BOX = DebugType("outer::Box<long>", 32, {"tag": (0, 2), "inner.a": (8, 1), "inner.b": (16, 8), "pointer": (24, None)})
SHAPE = DebugType("Shape", 16, {"rows": (0, 4), "scale": (8, 8)})
OTHERS = ["zlib", "zstd", "zlib-gnu", "aarch64", "ppc64le", "riscv64", "s390x"]


def searched(data, symbols=("boxed", "shaped")):
    return search(memoryview(data), symbols)


@pytest.mark.parametrize("name", FLAVOURS + OTHERS)
def test_every_flavour_says_what_the_source_does(name):
    assert searched(sample(name)) == DebugInfo({"boxed": (BOX, None), "shaped": (None, SHAPE)})
    host = host_types(memoryview(sample(name)), ["shaped"], [BOX.name, "Shape", "Box<long>", "Absent"])
    shape = HostType("Shape", 16, "struct", (("rows", 0), ("scale", 8)), alignment=8)
    assert {name: [type.size for type in types] for name, types in host.named.items()} == {
        BOX.name: [32],
        "Shape": [16],
    }
    assert list(host.signatures["shaped"]) == [(HostType("pointer", 8, "pointer"), shape)]


def test_only_what_is_asked_for_is_read():
    assert searched(sample("v5"), ["shaped"]) == DebugInfo({"shaped": (None, SHAPE)})


def assert_alike(ours, theirs):
    assert ours.offset == theirs.offset
    for name, attribute in zip(ours.abbreviation.attributes, theirs.attributes.values(), strict=True):
        meaning, _ = ours.value(name)
        if isinstance(attribute.value, bytes):
            assert ours.string(name) == attribute.value.decode()
        elif meaning in (Meaning.UNIT_REFERENCE, Meaning.SECTION_REFERENCE):
            assert ours.target(name).offset == theirs.get_DIE_from_attribute(attribute.name).offset
        elif "data" in attribute.form or attribute.form == "DW_FORM_implicit_const":
            assert ours.number(name) == attribute.value
    for pair in zip(ours.children(), theirs.iter_children(), strict=True):
        assert_alike(*pair)


REAL = [FIELD / "moved-v1.cubin", FIELD / "libtwo-sides-cuda.so", OPENMP / "templates-clang16-O0-g.o"]


@pytest.mark.parametrize("source", ["v2", "v3", "v4", "v5", "v5-64bit", "zlib", "aarch64", "s390x", *REAL], ids=str)
def test_every_entry_is_as_pyelftools_reads_it(source):
    data = sample(source) if isinstance(source, str) else source.read_bytes()
    file = ELFFile(io.BytesIO(data))
    their_units = list(file.get_dwarf_info(relocate_dwarf_sections=file["e_type"] == "ET_REL").iter_CUs())
    assert their_units
    for ours, theirs in zip(Dwarf(sections_of(memoryview(data))).units, their_units, strict=True):
        assert_alike(ours.entry(ours.first_entry), theirs.get_top_DIE())
        functions = [entry for entry in theirs.iter_DIEs() if entry.tag == "DW_TAG_subprogram"]
        assert ours.outline[codes.TAG_SUBPROGRAM] == {entry.offset: entry.get_parent().offset for entry in functions}


# 1 is a unit with children; 2 is a function whose name has the form that follows.
def abbreviations(form):
    return bytes([1, 0x11, 1, 0, 0, 2, codes.TAG_SUBPROGRAM, 0, codes.AT_NAME, *form, 0, 0, 0])


def unit(entries, version=4):
    body = bytes([version, 0, 0, 0, 0, 0, 8, 1]) + entries + b"\0"
    return len(body).to_bytes(4, "little") + body


STRING = [0x08]
INDIRECT = [0x16]
SOUND = unit(b"\2boxed\0")


def test_a_form_that_the_entry_names():
    data = elf(debug_info=unit(b"\2\x08boxed\0"), debug_abbrev=abbreviations(INDIRECT))
    assert searched(data) == DebugInfo({"boxed": ()})


@pytest.mark.parametrize(
    ("info", "form", "words"),
    [
        (SOUND[:-1], STRING, "a unit needs 16 bytes"),
        (unit(b"", version=6), STRING, "version 6"),
        (unit(b"\7"), STRING, "abbreviation 7"),
        (SOUND, [0x7F], "form 0x7f"),
        (unit(b"\2\x16"), INDIRECT, "an indirect attribute"),
        (unit(b"\2\x40"), [0x0A], "past the end of its unit"),
        (unit(b"\2\1\0\0\0"), [0x0E], "a string at 0x1"),
        (unit(b"\2\1"), [0x25], "string 1 is not in the table"),
        (unit(b"\2\0\0\0\0"), [0xA1, 0x3E], "dwz"),
    ],
)
def test_what_cannot_be_read_says_why(info, form, words):
    assert words in searched(elf(debug_info=info, debug_abbrev=abbreviations(form))).unread


def test_split_dwarf_is_elsewhere():
    assert ".dwo" in searched(sample("split")).unread


def test_a_damaged_unit_costs_no_other():
    found = searched(elf(debug_info=unit(b"\7") + SOUND, debug_abbrev=abbreviations(STRING)))
    assert found.unread
    assert found.functions == {"boxed": ()}


@pytest.mark.parametrize(("size", "is_sound"), [(len(SOUND), True), (len(SOUND) + 1, False)])
def test_a_section_of_several_zstd_frames(size, is_sound):
    header = (2).to_bytes(8, "little") + size.to_bytes(8, "little") + bytes(8)
    frames = compression.zstd().compress(SOUND[:9]) + compression.zstd().compress(SOUND[9:])
    found = searched(elf(debug_info=Section(header + frames, flags=0x800), debug_abbrev=abbreviations(STRING)))
    assert (found.unread is None) == is_sound
    assert ("boxed" in found.functions) == is_sound
