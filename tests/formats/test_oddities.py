"""Forms that the test binaries lack, and inputs that once broke a reader."""

import struct
from array import array

import pytest

import kabi
from kabi.formats import ar, ir, pe
from kabi.formats.elf import SHN_XINDEX
from kabi.formats.ptx_dwarf import sections_of_ptx
from tests.support import FIELD, GPU, OPENMP
from tests.writers import archived, elf, ptx

CUBIN = (FIELD / "by-hand-sm86.cubin").read_bytes()
FATBIN = (GPU / "layouts-zstd.fatbin").read_bytes()
DIGITS = "1" * 5000
AR_HEADER_SIZE = 60
COFF_HEADER = struct.Struct("<HHIIIHH")
COFF_SECTION = struct.Struct("<8s8xII12xI")
# Offsets in the header of a 64-bit ELF file, and in a section's.
E_SHOFF = 40
E_SHNUM = 60
SH_SIZE = 32


def kernels(path):
    return [image.kernels for file in kabi.inspect(path).files for image in file.images]


def test_long_member_names_in_gnu_and_bsd_archives(write):
    gnu = archived({"/": b"a long name.cubin/\n", "XX": CUBIN}).replace(b"XX/", b"/0 ", 1)
    bsd = archived({"XXXX": b"a long name\0" + CUBIN}).replace(b"XXXX/", b"#1/12", 1)
    found = [kabi.inspect(write(data, name)).files[0] for name, data in (("gnu", gnu), ("bsd", bsd))]
    assert [(file.path.partition("!")[2], len(file.images)) for file in found] == [
        ("a long name.cubin", 1),
        ("a long name", 1),
    ]


def test_a_thin_archive_is_not_an_empty_one(write):
    header = archived({"k.o": CUBIN}).removeprefix(ar.MAGIC)[:AR_HEADER_SIZE]
    (problem,) = kabi.inspect(write(ar.THIN_MAGIC + header)).problems
    assert "live elsewhere" in problem.message


def test_a_coff_object_with_a_long_section_name(write):
    start = COFF_HEADER.size + COFF_SECTION.size
    header = COFF_HEADER.pack(pe.IMAGE_FILE_MACHINE_AMD64, 1, 0, start + len(FATBIN), 0, 0, 0)
    section = COFF_SECTION.pack(b"/4", len(FATBIN), start, 0)
    (file,) = kabi.inspect(write(header + section + FATBIN + b"\x0f\0\0\0.nv_fatbin\0")).files
    assert (file.kind, file.deep, len(file.images)) == ("x86_64 Windows object", False, 3)


def test_a_section_count_that_is_kept_in_the_first_section(write):
    data = bytearray(elf(nv_fatbin=FATBIN))
    (table,) = struct.unpack_from("<Q", data, E_SHOFF)
    count, names = struct.unpack_from("<HH", data, E_SHNUM)
    struct.pack_into("<HH", data, E_SHNUM, 0, SHN_XINDEX)
    struct.pack_into("<QI", data, table + SH_SIZE, count, names)
    assert kernels(write(bytes(data))) == kernels(GPU / "layouts-zstd.fatbin")


def test_without_section_headers_images_are_found_and_launches_are_missed_aloud(write):
    data = bytearray((OPENMP / "basic-clang19-O2-gfx90a-sm80").read_bytes())
    struct.pack_into("<Q", data, E_SHOFF, 0)
    (file,) = kabi.inspect(write(bytes(data))).files
    assert sorted(image.arch for image in file.images) == ["gfx90a", "sm_80"]
    assert "no section headers" in file.problems[0].message


def test_spirv_in_the_other_byte_order(write):
    words = array("I", (GPU / "opencl-64.spv").read_bytes())
    words.byteswap()
    assert kernels(write(words.tobytes())) == kernels(GPU / "opencl-64.spv")


def test_wrapped_bitcode(write):
    path = OPENMP / "basic-clang23-O2-gfx90a-device.bc"
    bitcode = path.read_bytes()
    wrapper = struct.Struct("<4s4xII4x")
    wrapped = wrapper.pack(ir.WRAPPER_MAGIC, wrapper.size, len(bitcode)) + bitcode
    assert kernels(write(wrapped)) == kernels(path)


def test_a_region_number_of_thousands_of_digits(write):
    ((kernel,),) = kernels(write(ptx(f"__omp_offloading_1_1_f_l1_{DIGITS}()")))
    assert kernel.name == kernel.symbol


def test_a_ptx_version_of_thousands_of_digits(write, cli):
    path = write(ptx("k()").replace(b"8.0", f"8.{DIGITS}".encode()))
    assert "does not start with .version" in cli("check", path, "--gpu", "H100").refusal()


@pytest.mark.parametrize(("digits", "cause"), [(18, "larger than any address space"), (4000, "not a 64-bit number")])
def test_an_ir_type_larger_than_memory(digits, cause, write):
    type = f"[{DIGITS[:digits]} x [{DIGITS[:digits]} x i8]]"
    with pytest.raises(kabi.KabiError, match=cause):
        kabi.inspect(write(f'target triple = "nvptx64"\ndefine ptx_kernel void @k({type} %p) {{\nret void\n}}\n'))


def test_a_call_with_thousands_of_dimensions():
    with pytest.raises(kabi.KabiError, match="is unknown; write a struct as"):
        kabi.check(FIELD / "by-hand-sm86.cubin", kernel="short_tail", call="int" + "[1]" * 2000)


def test_a_comment_of_many_slashes_in_a_data_section(write):
    data = b"// BEGIN PREAMBLE" + b" //" * 60 + b"\0" + CUBIN
    assert kernels(write(elf(rodata=data))) == kernels(FIELD / "by-hand-sm86.cubin")


def test_a_bug_in_the_dwarf_walk_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("kabi.formats.dwarf.search.parameters_of", lambda entry: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        kabi.diff(FIELD / "moved-v1.cubin", FIELD / "moved-v2.cubin")


def test_a_gpu_name_longer_than_any_tool_prints():
    with pytest.raises(kabi.KabiError, match="is no GPU that kabi knows"):
        kabi.check(FIELD / "by-hand-sm86.cubin", gpus="v3" * 200_000)


@pytest.mark.parametrize("filler", [b" \n", b".section .debug_info {\n"])
def test_ptx_debug_sections_behind_many_lines(filler):
    source = b".section .debug_abbrev {.b8 7}\n" + filler * 100_000 + b"x\n.section .debug_info {\n.b8 1, 2\n}"
    plain = b".section .debug_abbrev {.b8 7}\n.section .debug_info {\n.b8 1, 2\n}"
    assert sections_of_ptx(source) == sections_of_ptx(plain)
