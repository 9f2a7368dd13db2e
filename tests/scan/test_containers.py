import json
import multiprocessing

import pytest

import kabi
from kabi.formats import compression
from kabi.scan import workers
from tests.support import FIELD, GPU
from tests.writers import archived, elf, fatbin, ptx, zipped

CUBIN = (FIELD / "by-hand-sm86.cubin").read_bytes()
FATBIN = (GPU / "layouts-zstd.fatbin").read_bytes()
ZSTD = 0x8000


def found(result):
    return [(image.format, image.arch) for file in result.files for image in file.images]


def test_containers_nest(write):
    path = write(zipped({"README": b"MZ is no binary", "a/inner.zip": zipped({"libx.a": archived({"k.o": CUBIN})})}))
    assert [file.path for file in kabi.inspect(path).files] == [f"{path}!a/inner.zip!libx.a!k.o"]


def test_nesting_has_a_limit(write):
    data = CUBIN
    for _ in range(8):
        data = zipped({"x": data})
    assert found(kabi.inspect(write(data))) == [("cubin", "sm_86")]
    (problem,) = kabi.inspect(write(zipped({"x": data}), "deeper")).problems
    assert "more than 8 deep" in problem.message


def test_a_tree_gives_each_binary_once(write, tmp_path):
    write(CUBIN, "lib/libk.so.1")
    write("@decorator = 1\n", "module.py")
    write("version: 3\nargs: []\n", "launch.yaml")
    write(b"", "empty")
    (tmp_path / "lib/libk.so").symlink_to("libk.so.1")
    (tmp_path / "lib/loop").symlink_to(tmp_path)
    (tmp_path / "dangling").symlink_to("nowhere")
    result = kabi.inspect(tmp_path)
    assert ([file.path for file in result.files], result.problems) == ([f"{tmp_path}/lib/libk.so.1"], [])


@pytest.mark.parametrize(
    ("name", "words"), [("libsplit.so", "../.kpack/ops_@GFXARCH@.kpack"), ("libtwo-sides-hip.so.debug", "debug file")]
)
def test_code_that_lives_elsewhere_is_not_absent(name, words, cli):
    outcome = cli("inspect", FIELD / name)
    (line,) = outcome.err.splitlines()
    assert (outcome.status, "elsewhere" in line, words in line) == (3, True, True)
    assert "no device code" not in outcome.out


def test_data_is_searched_when_asked_or_when_nothing_else_is_found(write):
    decoys = b"\x7fELF\2\1 CCOB .version 1.0\n.target sm_%d\0" + FATBIN[:40]
    gcc = b"// BEGIN PREAMBLE\n" + ptx("main$_omp_fn$0(.param .u64 a)", target="sm_30") + b"\0"
    frame = compression.zstd().compress(CUBIN)
    hidden = decoys + CUBIN + gcc + frame + (GPU / "opencl-64.spv").read_bytes() + b"trailing text"
    expected = [("cubin", "sm_86"), ("ptx", "sm_30"), ("cubin", "sm_86"), ("spirv", None)]
    alone = kabi.inspect(write(elf(rodata=hidden)))
    assert (found(alone), alone.files[0].deep, alone.problems) == (expected, True, [])
    both = write(elf(nv_fatbin=FATBIN, rodata=hidden), "both")
    assert (len(found(kabi.inspect(both))), kabi.inspect(both).files[0].deep) == (3, False)
    assert found(kabi.inspect(both, deep=True))[3:] == expected


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ((2, 90, b"not zstd", ZSTD, 100), "the zstd data is damaged"),
        ((2, 90, compression.zstd().compress(CUBIN)[:-8], ZSTD, len(CUBIN)), "the zstd data is truncated"),
        ((2, 90, compression.zstd().compress(CUBIN), ZSTD, 10), "should hold 10 bytes"),
        ((2, 90, b"12345678", ZSTD, 1 << 40), "limit is 4 GiB"),
        ((2, 90, b"12345678", 0x2000, 1 << 30), "cannot hold"),
        ((2, 90, CUBIN[:4000], 0, 0), "the section table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_image_is_one_problem(entry, words, write, cli):
    path = write(zipped({"lib.so": elf(nv_fatbin=fatbin(entry, (2, 86, CUBIN, 0, 0)))}))
    outcome = cli("inspect", "--json", path)
    (file,) = outcome.json["files"]
    (problem,) = file["problems"]
    assert (outcome.status, problem["path"], words in problem["message"]) == (3, f"{path}!lib.so", True)
    assert problem["where"].startswith(".nv_fatbin, offset 0x10")
    assert [image["kernels"] and len(image["kernels"]) for image in file["images"]] == [None, 5]


def test_the_walk_goes_on_after_a_damaged_container(write):
    result = kabi.inspect(write(elf(nv_fatbin=FATBIN[:4] + bytes(4) + FATBIN[8:] + FATBIN)))
    assert (len(result.problems), [image.unit for image in result.files[0].images]) == (1, [1, 1, 1])


def test_a_damaged_member_does_not_hide_the_others(write):
    data = bytearray(zipped({"bad": CUBIN, "good": CUBIN}))
    data[200] ^= 0xFF
    result = kabi.inspect(write(bytes(data)))
    assert (found(result), [problem.path[-4:] for problem in result.problems]) == ([("cubin", "sm_86")], ["!bad"])


def test_targets_and_arch_decompress_nothing_that_they_need_not(write):
    path = write(fatbin((2, 90, b"not zstd", ZSTD, 100), (2, 86, CUBIN, 0, 0)))
    listed = kabi.inspect(path, targets=True)
    assert (found(listed), listed.problems) == ([("cubin", "sm_90"), ("cubin", "sm_86")], [])
    assert [image.kernels for image in listed.files[0].images] == [None, None]
    assert kabi.inspect(path, arch="sm_86").problems == []


def test_suffixes_units_and_lto():
    assert {"sm_90a", "sm_100f"} <= {arch for _, arch in found(kabi.inspect(GPU / "suffixes.fatbin", targets=True))}
    assert ("lto-ir", "sm_80") in found(kabi.inspect(GPU / "cuda-lto.o"))
    images = kabi.inspect(GPU / "libcuda-rdc.so").files[0].images
    assert {(image.where.split(",")[0], image.relocatable) for image in images} == {
        (".nv_fatbin", False),
        ("__nv_relfatbin", True),
    }


def test_the_streamed_json_is_the_apis(cli):
    assert json.loads(cli("inspect", "--json", GPU.parent).out) == kabi.to_json(kabi.inspect(GPU.parent))


@pytest.mark.parametrize("path", [GPU, GPU / "libhip-mixed.so"])
def test_workers_give_the_same_result_and_leave(path, monkeypatch):
    alone, used = kabi.inspect(path), []
    in_workers = workers._in_workers
    monkeypatch.setattr(workers, "_in_workers", lambda *work: used.append(True) or in_workers(*work))
    assert (kabi.inspect(path), used) == (alone, [])
    for name in ("_WORTH_SHARING", "_BATCH"):
        monkeypatch.setattr(workers, name, 1)
    monkeypatch.setattr(workers, "_processors", lambda: 2)
    assert kabi.inspect(path) == alone
    assert (bool(used), multiprocessing.active_children()) == (True, [])
