import struct

import pytest

import kabi
from kabi.formats import pe
from kabi.model.errors import Damaged, Unsupported
from tests.support import GPU

BIG = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")
LINK_TIME = bytes.fromhex("38feb30ca5d9ab4dac9bd6b6222653c2")


def big_object(name=b"/4", contents=b"data", class_id=BIG, padding=0):
    """One section and three symbols."""
    start = 56 + 40
    header = struct.pack("<HHHHI16s16xIII", 0, 0xFFFF, 2, 0x8664, 0, class_id, 1, start + len(contents), 3)
    section = struct.pack("<8s8xII12xI", name, len(contents), start, 0)
    return memoryview(header + section + contents + bytes(3 * 20 + 4 + padding) + b".nv_fatbin\0")


@pytest.mark.parametrize(("name", "padding"), [(b"/4", 0), (b"//AAAAAE", 0), (b"//AAAABC", 62)])
def test_a_big_object_with_a_long_section_name(name, padding):
    found = pe.read(big_object(name, padding=padding))
    assert found == ("x86_64 Windows object", [pe.Section(".nv_fatbin", 96, 4, False)])


def test_a_big_object_is_a_windows_binary_with_images(write):
    path = write(bytes(big_object(contents=(GPU / "layouts-zstd.fatbin").read_bytes())))
    (file,) = kabi.inspect(path, targets=True).files
    assert (file.is_windows, bool(file.images), file.problems) == (True, True, [])


@pytest.mark.parametrize("size", [28, 55, 95, 170])
def test_a_big_object_that_is_cut_short(size):
    data = big_object()[:size]
    assert pe.is_object(data)
    with pytest.raises(Damaged):
        pe.read(data)


def test_an_object_for_link_time_code_generation_is_not_passed_over():
    data = big_object(class_id=LINK_TIME)
    assert pe.is_object(data)
    with pytest.raises(Unsupported, match="/GL"):
        pe.read(data)


def test_a_member_of_an_import_library_is_no_object():
    header = struct.pack("<HHHHIIHH", 0, 0xFFFF, 0, 0x8664, 0, 48, 0, 0)
    assert not pe.is_object(memoryview(header + b"cuLaunchKernel\0nvcuda.dll\0".ljust(48, b"\0")))


@pytest.mark.parametrize(("triple", "is_windows"), [("x86_64-pc-windows-msvc19", True), ("x86_64-pc-linux-gnu", False)])
def test_a_hosts_ir_names_its_system(triple, is_windows, write):
    (file,) = kabi.inspect(write(f'target triple = "{triple}"\n')).files
    assert file.is_windows == is_windows
