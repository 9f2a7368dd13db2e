from pathlib import Path

import pytest

import kabi
from tests.support import FIELD, GPU, OPENMP
from tests.writers import zipped


def kernels(path):
    images = (image for file in kabi.inspect(path).files for image in file.images if image.kernels is not None)
    return sorted((image.format, kernel.symbol, str(kernel.params)) for image in images for kernel in image.kernels)


@pytest.mark.parametrize(
    "path",
    [GPU / "layouts-lz4.fatbin", GPU / "libhip-mixed.so", FIELD / "with-spirv.hipfb", OPENMP / "libvec-clang22-O2.a"],
)
def test_the_files_hold_what_the_binary_held(path, tmp_path, cli):
    files = cli("extract", path, "-o", tmp_path / "new", "--json").json["files"]
    assert sorted(Path(file["path"]) for file in files) == sorted((tmp_path / "new").iterdir())
    assert kernels(tmp_path / "new") == kernels(path) != []
    assert not any(b"\0" in Path(file["path"]).read_bytes() for file in files if file["format"] == "ptx")


def test_names_are_distinct_and_stay_inside(write, tmp_path):
    cubin = (FIELD / "by-hand-sm86.cubin").read_bytes()
    path = write(zipped(dict.fromkeys(["../x", "/x", "a/x", "..\\x", "-rf \x1b", ".."], cubin)))
    victim = write("keep", "victim")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/x.1.sm_86.cubin").symlink_to(victim)
    names = [Path(file.path).relative_to(tmp_path / "out").name for file in kabi.extract(path, tmp_path / "out").files]
    assert [name.removesuffix(".sm_86.cubin") for name in names] == ["x.1", "x.2", "x.3", "x.4", "rf__.5", "_..6"]
    assert victim.read_text() == "keep"


def test_narrowing_and_lto(tmp_path, cli):
    assert [f.arch for f in kabi.extract(GPU / "layouts-lz4.fatbin", tmp_path, arch="sm_80").files] == ["sm_80"]
    assert "no kernel matches" in cli("extract", GPU / "layouts-lz4.fatbin", "-o", tmp_path, "-k", "zzz").refusal()
    assert "1 LTO-IR image not written" in cli("extract", GPU / "cuda-lto.o", "-o", tmp_path).err
