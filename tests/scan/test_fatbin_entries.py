"""The rarer entries of a fatbin, on the output of NVIDIA's tools and on changed copies of it."""

import struct
from pathlib import Path
from unittest.mock import patch

import pytest

import kabi
from kabi.formats import compression, fatbin
from tests import writers
from tests.support import DATA

NVIDIA = DATA / "nvidia"
JOINED = (NVIDIA / "joined.fatbin").read_bytes()
TILE_IR = (NVIDIA / "fill.tilebc").read_bytes()
PTX = writers.ptx("k(.param .u64 p)")
ZSTD = 0x8000
# In the first entry of joined.fatbin: the count of its two members, and the header of the first.
COUNT = 0x50
MEMBER = 0x58


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        path = tmp_path / "input"
        path.write_bytes(data)
        (file,) = kabi.inspect(path, **options).files
        return file

    return read


def changed(data, offset, number):
    return data[:offset] + struct.pack("<I", number) + data[offset + 4 :]


def targets(file):
    return [f"{image.format} {image.arch}" for image in file.images]


def kinds(file):
    return [problem.kind for problem in file.problems]


def test_concatenated_images_are_one_unit_and_each_stream_is_decompressed_once(read):
    with patch.object(compression, "stream", wraps=compression.stream) as stream:
        file = read(JOINED)
    cubins = [f"cubin sm_{sm}" for sm in ("80", "86", "90a", "100", "120")]
    assert targets(file) == ["ptx sm_120", "ptx sm_121", *cubins]
    assert {(image.unit, image.kernels[0].symbol, image.kernels[0].buffer_size) for image in file.images} == {
        (0, "scale", 24)
    }
    assert (file.problems, stream.call_count) == ([], 3)


def test_concatenated_targets_are_listed_without_decompressing(read):
    with patch.object(compression, "stream", side_effect=AssertionError):
        assert len(read(JOINED, targets=True).images) == 7


@pytest.mark.parametrize(
    ("offset", "number", "kind"),
    [
        pytest.param(COUNT, 3, "damaged", id="too many members"),
        pytest.param(COUNT, 1, "damaged", id="too few members"),
        pytest.param(MEMBER, 512, "unsupported", id="a member of unknown kind"),
        pytest.param(MEMBER, fatbin.CONCATENATED, "unsupported", id="a concatenated member"),
        pytest.param(MEMBER + 4, 1 << 20, "damaged", id="a member outside the payload"),
        pytest.param(MEMBER + 8, 1 << 20, "damaged", id="a member larger than the payload"),
    ],
)
def test_a_bad_member_is_a_problem_that_costs_no_other_entry(read, offset, number, kind):
    file = read(changed(JOINED, offset, number))
    assert kinds(file) == [kind]
    assert sum(image.format == "cubin" and bool(image.kernels) for image in file.images) == 5


def test_relocatable_ptx_is_read(read):
    file = read((NVIDIA / "with-ptx.fatbin").read_bytes())
    facts = [(image.format, image.relocatable, image.is_spare, image.kernels[0].symbol) for image in file.images]
    assert facts == [("cubin", False, False, "scale"), ("ptx", True, True, "scale")]


@pytest.mark.parametrize("only_targets", [False, True])
def test_a_tile_cubin_has_the_suffix_that_its_entry_leaves_out(read, only_targets):
    assert targets(read((NVIDIA / "tile.fatbin").read_bytes(), targets=only_targets)) == ["cubin sm_100a"]


def test_the_cubin_itself_gives_that_suffix(read):
    (entry,) = fatbin.entries(memoryview((NVIDIA / "tile.fatbin").read_bytes()))
    assert targets(read(writers.fatbin((fatbin.CUBIN, 100, bytes(entry.payload()), 0, 0)))) == ["cubin sm_100a"]


def test_a_texture_reference_has_no_offset(read):
    (image,) = read((NVIDIA / "sample.cubin").read_bytes()).images
    assert [param.offset for param in image.kernels[0].params] == [0, None, None, None, 8]


@pytest.mark.parametrize(("name", "arch"), [("fill.tilebc", None), ("both.fatbin", "sm_80")])
def test_tile_ir_names_its_kernels(read, name, arch):
    image = read((NVIDIA / name).read_bytes()).images[-1]
    assert (image.format, image.arch, image.isa_version) == ("tile-ir", arch, "13.5")
    assert [(kernel.symbol, kernel.params) for kernel in image.kernels] == [("fill", None)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(b"IR\0\x0d\x05", b"IR\0\x0e\x00", id="a later version"),
        pytest.param(b"\x01\x0b\x00\x06", b"\x01\x7f\x00\x06", id="a new attribute"),
    ],
)
def test_the_kernels_of_newer_tile_ir_are_unknown(read, old, new):
    file = read(TILE_IR.replace(old, new))
    assert (file.images[0].kernels, file.problems) == (None, [])


def test_padded_tile_ir_is_extracted_as_it_was(tmp_path):
    (tmp_path / "k").write_bytes(writers.fatbin((fatbin.TILE_IR, 80, TILE_IR + b"\0\0", 0, 0)))
    (written,) = kabi.extract(tmp_path / "k", tmp_path / "out").files
    assert Path(written.path).read_bytes() == TILE_IR


def holding(payload, kind=fatbin.PTX, flags=0, plain_size=0):
    return writers.fatbin((kind, 80, payload, flags, plain_size))


# A zstd frame's header that names dictionary 7, and an empty last block.
NEEDS_DICTIONARY = compression.ZSTD_MAGIC + b"\x21\x07\x08" + b"\x01\0\0"
KEY = 0x40
INPUTS = {
    "sound": (holding(PTX), None),
    "an unknown kind": (holding(PTX, kind=512), "unsupported"),
    "a later version": (changed(holding(PTX), 4, 0x100002), "unsupported"),
    "version 0": (changed(holding(PTX), 4, 0x100000), "damaged"),
    "an unknown codec": (holding(b"packed", flags=0x1000, plain_size=99), "unsupported"),
    "obfuscated": (changed(holding(b"scrambled"), KEY, 1234), "unsupported"),
    "a dictionary": (holding(NEEDS_DICTIONARY, flags=ZSTD, plain_size=8), "unsupported"),
    "no zstd": (holding(b"not a frame", flags=ZSTD, plain_size=8), "damaged"),
    "too large": (holding(b"any", flags=ZSTD, plain_size=1 << 40), "limit"),
    "a new form of parameter": (holding(writers.ptx("k(.param .v2 .f32 p)")), "unsupported"),
    "a garbled parameter": (holding(writers.ptx("k(.pa#am .f32 p)")), "damaged"),
    "truncated Tile IR": (holding(TILE_IR[:-9], kind=fatbin.TILE_IR), "damaged"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_only_bytes_that_contradict_their_format_are_damaged(read, name):
    data, kind = INPUTS[name]
    assert kinds(read(data)) == ([kind] if kind else [])


def test_tile_ir_is_found_in_data_and_its_magic_alone_is_not(read):
    library = writers.elf(writers.EM_X86_64, rodata=b"pad" + TILE_IR + TILE_IR[:8] + bytes(64))
    assert [image.format for image in read(library).images] == ["tile-ir"]
