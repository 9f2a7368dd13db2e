"""`size`, held to the files' own headers and to libraries that were really built again."""

import gzip
import tarfile
from functools import cache

import pytest

import kabi
from kabi.formats import compression
from kabi.formats.elf import Elf
from kabi.model.sizes import GROUPINGS, apportioned
from tests.scan import packages
from tests.support import AXPY_V3, DATA, FIELD, GPU, OPENMP, binaries_with_truth
from tests.writers import archived, elf, fatbin, ptx, zipped

PTX = 1
LIBRARY = DATA / "diff/libcuda-v1.so"


@cache
def rebuilt():
    with tarfile.open(DATA / "rebuilt/samples.tar.xz") as archive:
        return {each.name: archive.extractfile(each).read() for each in archive}


def stored_by_name(result):
    return {row.name: row.stored for row in result.rows}


def section_size(data, *names):
    return sum(section.size for section in Elf(memoryview(data)).named(*names))


def ptx_fatbin(*sms):
    return fatbin(*((PTX, sm, ptx("k()", target=f"sm_{sm}"), 0, 0) for sm in sms))


@pytest.mark.parametrize("binary", binaries_with_truth(), ids=lambda path: path.name)
def test_every_grouping_sorts_the_same_bytes(binary):
    results = [kabi.size(binary, by=by, keep="H100,gfx90a,pvc") for by in GROUPINGS] + [kabi.size(binary)]
    assert len({(result.total, result.stored) for result in results}) == 1
    assert len({result.saved for result in results[:-1]}) == 1
    assert results[0].saved <= results[0].stored <= results[0].total
    assert (results[0].packed or results[0].total) == binary.stat().st_size


@pytest.mark.parametrize(
    ("binary", "sections"),
    [
        (LIBRARY, [".nv_fatbin"]),
        (GPU / "libcuda-rdc.so", [".nv_fatbin", "__nv_relfatbin"]),
        (GPU / "libhip-mixed.so", [".hip_fatbin"]),
        (AXPY_V3, [".llvm.offloading"]),
    ],
)
def test_stored_is_the_size_of_the_sections(binary, sections):
    assert kabi.size(binary).stored == section_size(binary.read_bytes(), *sections)


@pytest.mark.parametrize("name", ["layouts-lz4.fatbin", "libhip-mixed.so", "../nvidia/joined.fatbin"])
def test_unpacked_is_what_extract_writes(name, tmp_path):
    written = {}
    for file in kabi.extract(GPU / name, tmp_path).files:
        if file.format != "ptx":
            written[file.arch] = written.get(file.arch, 0) + (tmp_path / file.path).stat().st_size
    assert written.items() <= {row.name: row.unpacked for row in kabi.size(GPU / name).rows}.items()


def test_a_kernel_has_its_own_sections():
    # From readelf: .text, .nv.info, .nv.constant0, .nv.capmerc.text and .nv.merc.nv.info.
    rows = {row.symbol: row for row in kabi.size(GPU / "large-sm100.cubin", by="kernel").rows}
    assert rows["_Z9over_4096Pi4BlobILi5000EEs"].stored == 0x180 + 0x68 + 0x1712 + 0xB2 + 0x88
    assert not any(row.apportioned for row in rows.values())
    # .text and .rel.text.
    assert stored_by_name(kabi.size(DATA / "zebin/kinds-acm.bin", by="kernel"))["scalars"] == 0x580 + 0x20


def test_a_kernel_of_a_code_object_has_its_code_and_its_descriptor():
    path = FIELD / "by-hand-gfx1100.co"
    code = Elf(memoryview(path.read_bytes())).defined_symbols["short_tail"].size
    assert stored_by_name(kabi.size(path, by="kernel"))["short_tail"] == code + 64


@pytest.mark.parametrize(
    "kernel",
    [
        ".entry k() { ret; }",
        ".entry k()\n{\nret; }",
        ".entry k()\n{\n{\nret;\n}\nmov.b64 {%r1, %r2}, %d;\n}",
        ".entry k() // {\n{\n// }\nret;\n}",
        '.entry k() .pragma "nounroll";\n{\nret;\n}',
    ],
)
@pytest.mark.parametrize("after", ["", "\n.func f()\n{\nret;\n}\n", "\n.global .b8 t[2] = {1, 2};\n"])
def test_a_ptx_kernel_ends_with_its_body(kernel, after, write):
    path = write(f".version 8.0\n.target sm_80\n.entry k();\n{kernel}{after}")
    assert stored_by_name(kabi.size(path, by="kernel"))["k"] == len(kernel)


def test_a_spirv_kernel_has_only_the_functions_that_no_other_calls(write):
    def instruction(opcode, *operands):
        return [(len(operands) + 1) << 16 | opcode, *operands]

    def function(id, *callees):
        calls = [word for callee in callees for word in instruction(57, 1, 50 + id, callee)]
        return instruction(54, 1, id, 0, 2) + calls + instruction(56)

    head = [0x07230203, 0x10000, 0, 99, 0, *instruction(17, 6), *instruction(14, 2, 2)]
    head += instruction(15, 6, 10, ord("a")) + instruction(15, 6, 11, ord("b"))
    head += instruction(19, 1) + instruction(33, 2, 1)
    a, b, own, shared = function(10, 12, 13), function(11, 13), function(12, 12), function(13, 14)
    words = head + a + b + own + shared + function(14)
    sizes = stored_by_name(kabi.size(write(b"".join(word.to_bytes(4, "little") for word in words)), by="kernel"))
    assert (sizes["a"], sizes["b"]) == (4 * len(a + own), 4 * len(b))


def test_a_template_gathers_its_instances(write):
    path = write(ptx("_Z1kIiEvv()", "_Z1kIfEvv()", "_ZN1n1kIfEEvv()"))
    rows = kabi.size(path, by="template").rows
    assert [(row.name, row.kernels) for row in rows] == [("k", 2), ("n::k", 1), ("(no kernel)", 0)]


def test_a_share_of_a_stream_says_so():
    def marks(name, by):
        return {row.apportioned for row in kabi.size(GPU / name, by=by).rows if not row.rest}

    assert marks("layouts-ccob1.hipfb", "target") == {True}
    assert marks("layouts-ccob1.hipfb", "file") == {False}
    assert marks("layouts-zstd.fatbin", "target") == {False}
    assert marks("layouts-zstd.fatbin", "kernel") == {True}


def test_an_entry_is_compressed_only_if_its_header_says_so(write):
    (kernel, _) = kabi.size(write(ptx_fatbin(80)), by="kernel").rows
    assert (kernel.stored, kernel.unpacked, kernel.apportioned) == (19, 19, False)


def test_what_is_not_known_is_null():
    assert {row.kernels for row in kabi.size(LIBRARY).rows if not row.rest} == {None}
    rows = kabi.size(OPENMP / "basic-clang23-O2-gfx90a-device.bc", by="kernel").rows
    assert [row.name for row in rows] == ["(kernels of unknown size)"]


def test_shares_add_up():
    assert apportioned(10, [1, 1, 0, 1]) == [3, 3, 0, 4]


@pytest.mark.parametrize("kind", ["zip", *packages.PACKAGES])
def test_a_package_counts_as_its_files(kind, write):
    files = {"lib/a.so": LIBRARY.read_bytes(), "notes": b"text" * 100}
    path = write(packages.PACKAGES.get(kind, zipped)(files))
    result = kabi.size(path)
    assert result.rows == kabi.size(LIBRARY).rows
    assert result.packed == path.stat().st_size
    # Some packages have small files of their own.
    assert 0 <= result.total - sum(map(len, files.values())) < (1 if kind in ("zip", "tar") else 1000)


def test_a_compressed_binary_counts_unpacked_and_a_static_library_whole(write):
    assert kabi.size(write(gzip.compress(LIBRARY.read_bytes()))).total == LIBRARY.stat().st_size
    library = write(archived({"a.o": elf(nv_fatbin=ptx_fatbin(80)), "b.o": elf()}), "a")
    result = kabi.size(library)
    assert (result.total, result.packed) == (library.stat().st_size, None)


def test_a_file_that_a_layer_deletes_does_not_count(write):
    lower = packages.tarred({"a.so": LIBRARY.read_bytes(), "big": b"x" * 50_000})
    image = packages.tarred(packages.docker_files(lower, packages.tarred({".wh.big": b""})))
    assert kabi.size(write(image)).total - LIBRARY.stat().st_size < 1000


def test_images_in_data_count_when_they_are_found(write):
    frame = compression.zstd().compress((FIELD / "by-hand-sm86.cubin").read_bytes())
    path = write(elf(nv_fatbin=ptx_fatbin(80), rodata=b"x" * 99 + frame + b"y" * 99))
    assert kabi.size(path).stored == len(ptx_fatbin(80))
    assert stored_by_name(kabi.size(path, deep=True))["sm_86"] == len(frame)


def test_what_was_not_read_has_a_row_and_a_problem(cli, write):
    sound = ptx_fatbin(80)
    outcome = cli("size", write(elf(nv_fatbin=sound + b"\x07" * 64)), "--json")
    assert outcome.status == 3
    assert outcome.json["stored"] == len(sound) + 64
    assert [(row["name"], row["unpacked"]) for row in outcome.json["rows"]][-1] == ("(not read)", None)
    assert cli("size", write(elf(nv_fatbin=sound), "sound")).status == 0


@pytest.mark.parametrize(
    ("whole", "shorter", "gpus", "options"),
    [
        ("hip-all.so", "hip-keep.so", "MI300X,gfx1100", "--offload-arch=gfx942 --offload-arch=gfx1100"),
        ("hipz-all.so", "hipz-keep.so", "MI300X,gfx1100", "--offload-arch=gfx942 --offload-arch=gfx1100"),
        ("cuda-all.so", "cuda-keep.so", "A100", "-gencode arch=compute_80,code=sm_80"),
        (
            "cudaz-all.so",
            "cudaz-keep.so",
            "A10,B200",
            "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90",
        ),
        ("intel-all", "intel-two", "pvc,bmg-g21", "ocloc -device bmg-g21,pvc"),
        ("intel-all", "intel-one.bin", "pvc", "ocloc -device pvc"),
    ],
)
def test_saved_is_what_a_rebuild_saves(whole, shorter, gpus, options, write):
    def device_bytes(name):
        data = rebuilt()[name]
        return section_size(data, ".nv_fatbin", ".hip_fatbin") if name.endswith(".so") else len(data)

    result = kabi.size(write(rebuilt()[whole]), keep=gpus)
    assert result.saved == pytest.approx(device_bytes(whole) - device_bytes(shorter), rel=0.02)
    assert (result.build_with, result.warnings) == ([options], [])
    assert kabi.size(write(rebuilt()[shorter], "shorter"), keep=gpus).saved == 0


def test_each_unit_keeps_its_own_best_image(write):
    result = kabi.size(write(ptx_fatbin(70, 80, 90) + ptx_fatbin(70, 90)), keep="A100")
    saved = {row.name: row.saved / row.stored for row in result.rows if not row.rest}
    assert saved == {"compute_70": 0.5, "compute_80": 0, "compute_90": 1}


def test_an_open_mode_keeps_the_code_for_both():
    def dropped(gpu):
        return {row.name for row in kabi.size(GPU / "libhip-mixed.so", keep=gpu).rows if row.saved}

    assert {"gfx90a:xnack+", "gfx90a:xnack-"} & dropped("gfx90a") == set()
    assert {"gfx90a:xnack+", "gfx90a:xnack-"} & dropped("gfx90a:xnack-") == {"gfx90a:xnack+"}


@pytest.mark.parametrize(
    ("binary", "gpus", "options"),
    [
        (AXPY_V3, "A100,MI210", ["--offload-arch=sm_80", "--offload-arch=gfx90a"]),
        (
            DATA / "sycl/captures-pvc-bmg-jit",
            "pvc",
            ["-fsycl-targets=spir64_gen -Xsycl-target-backend=spir64_gen '-device pvc'"],
        ),
        (DATA / "sycl/libplain-four-targets.so", "A100,pvc", ["-fsycl-targets=nvidia_gpu_sm_80,spir64"]),
        (DATA / "sycl/captures-jit", "pvc", ["-fsycl-targets=spir64"]),
    ],
)
def test_the_options_are_those_of_the_codes_own_compiler(binary, gpus, options):
    assert kabi.size(binary, keep=gpus).build_with == options


def test_code_that_no_driver_picks_among_stays():
    assert kabi.size(OPENMP / "basic-clang22-O2-stripped", keep="H100").saved == 0


def test_a_gpu_that_is_not_served_is_warned_of(cli, write):
    outcome = cli("size", write(ptx_fatbin(80)), "--keep", "T4,H100")
    assert outcome.status == 0
    assert outcome.err == (
        "kabi: warning: nothing serves T4 (sm_75); to serve it, build with -gencode arch=compute_75,code=sm_75\n"
    )
    with_hole = write(ptx_fatbin(70) + fatbin((PTX, 80, ptx("other()"), 0, 0), (PTX, 90, ptx("other()"), 0, 0)), "hole")
    assert "T4 (sm_75) has no code for kernels of hole" in cli("size", with_hole, "--keep", "T4").err


def test_a_library_that_would_lose_all_of_its_code_is_named(write):
    wheel = write(zipped({"new.so": elf(nv_fatbin=ptx_fatbin(90)), "old.so": elf(nv_fatbin=ptx_fatbin(70))}))
    assert any("all the GPU code of new.so" in caveat for caveat in kabi.size(wheel, keep="T4").caveats)
    assert kabi.size(wheel, keep="H100").caveats == []


def test_bad_usage_names_its_cause(cli, write):
    assert "did you mean 'H100'" in cli("size", LIBRARY, "--keep", "H1000").refusal()
    assert "no binary" in cli("size", write("text")).refusal()
    with pytest.raises(kabi.KabiError, match="not by 'arch'"):
        kabi.size(LIBRARY, by="arch")


def test_one_unreadable_input_leaves_the_others(cli, tmp_path):
    outcome = cli("size", LIBRARY, tmp_path / "absent", "--json")
    assert (outcome.status, outcome.json["total"]) == (2, LIBRARY.stat().st_size)


@pytest.mark.parametrize("by", GROUPINGS)
def test_many_rows_fold_to_a_screen(by, cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    names = [f"kernel_{number}_{'x' * 90}()" for number in range(300)]
    path = write(zipped({f"{name}.ptx": ptx(name) for name in names}))
    lines = cli("size", path, "--by", by, "--keep", "T4").out.splitlines()
    assert len(lines) < 28
    assert max(map(len, lines)) <= 80
    monkeypatch.delenv("COLUMNS")
    assert by == "target" or cli("size", path, "--by", by, "--all").out.count("x" * 90) == len(names)


@pytest.mark.parametrize("by", ["kernel", "template"])
def test_names_that_are_nearly_alike_stay_apart_on_one_line_each(by, cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    ends = [f"{step}_{type}_with_profile" for step in ("sum", "avg") for type in ("f16", "f32")]
    path = write(ptx(*(f"{'collective_' * 6}{end}()" for end in ends)))
    lines = cli("size", path, "--by", by, "--keep", "T4").out.splitlines()
    assert len({line.split()[0] for line in lines[-5:-1] if "%" in line}) == len(ends)


def test_bars_show_the_shares_in_any_terminal(cli, write, monkeypatch):
    path = write(ptx_fatbin(80, 80, 90))

    def bars(mark):
        return [line.count(mark) for line in cli("size", path).out.splitlines() if "compute_" in line]

    assert bars("█") == [24, 12]
    monkeypatch.setattr("kabi.render.sizes._can_show", lambda _: False)
    assert bars("#") == [24, 12]
    assert cli("size", path).out.isascii()
