import gzip
import json
import random
import sys
import tarfile
import tracemalloc
import zipfile

import pytest

import kabi
from kabi.formats.compression import zstd
from tests.scan.packages import COMPRESSORS, PACKAGES, Link, cpio_entry, deb, docker_files, oci_files, rpm, tarred
from tests.writers import archived, ptx, zipped

A = ptx("a(.param .u64 p)")
B = ptx("b(.param .u64 p)")
NOISE = random.Random(1).randbytes(1 << 20)
EVERY_PACKAGE = pytest.mark.parametrize("pack", PACKAGES.values(), ids=PACKAGES)


@pytest.fixture
def read(write):
    """The kernel of each file and the kind of each problem, by their paths inside the input."""

    def read(data):
        path = write(data) if isinstance(data, bytes) else data
        result = kabi.inspect(path)

        def inner(full):
            return full.removeprefix(str(path)).lstrip("!/")

        found = [(file, kernel) for file in result.files for image in file.images for kernel in image.kernels]
        kernels = {inner(file.path): kernel.name for file, kernel in found}
        assert len(kernels) == len(found)
        return kernels, {inner(problem.path): problem.kind for problem in result.problems}

    return read


@EVERY_PACKAGE
def test_a_package_gives_its_files_by_their_own_paths(pack, read):
    files = {"lib/a.ptx": A, "README": b"text", "fx/__init__.py": b"", "x" * 200 + "/b": B}
    assert read(pack(files)) == ({"lib/a.ptx": "a", "x" * 200 + "/b": "b"}, {})


@EVERY_PACKAGE
def test_packages_nest(pack, read):
    data = zipped({"outer": pack({"w.whl": zipped({"inner": pack({"k": A})})})})
    assert read(data) == ({"outer!w.whl!inner!k": "a"}, {})


@EVERY_PACKAGE
def test_a_link_is_no_second_library_and_may_not_dangle(pack, read):
    files = {"lib/liba.so": Link("liba.so.1"), "lib/liba.so.1": Link("/lib64/a"), "lib64": Link("lib"), "lib/a": A}
    assert read(pack(files)) == ({"lib/a": "a"}, {})
    broken = {"lib/libb.so": Link("libb.so.1"), "loop.so": Link("loop.so"), "doc": Link("nowhere")}
    assert read(pack(files | broken)) == ({"lib/a": "a"}, {"lib/libb.so": "placeholder", "loop.so": "placeholder"})


@pytest.mark.parametrize("name", [name for name in PACKAGES if name not in ("docker", "oci")])
def test_a_cut_loses_only_what_follows_it(name, read):
    data = PACKAGES[name]({"a": A, "noise": NOISE + NOISE[::-1] + NOISE[1::2] + NOISE[::2], "b": B})
    kernels, problems = read(data[: len(data) // 2])
    assert (kernels, problems[""], set(problems.values())) == ({"a": "a"}, "damaged", {"damaged"})


@pytest.mark.parametrize("name", ["tar", "tar in gzip", "tar in zstd", "rpm", "plain rpm", "deb", "conda", "docker"])
def test_no_cut_passes_with_a_kernel_lost(name, write):
    data = PACKAGES[name]({"a": A, "b": B})
    # Below these lengths, too little is left to tell a package from any other data.
    shortest = 512 if name in ("tar", "docker") else 8
    for size in range(shortest, len(data), max(1, len(data) // 150)):
        result = kabi.inspect(write(data[:size], "tree/x").parent)
        has_both = sum(len(file.images) for file in result.files) == 2
        assert result.problems or has_both or (name, size) == ("deb", 8), size


def test_a_tar_that_ends_between_members_is_cut(read):
    assert read(tarred({"a": A, "b": B})[:1024]) == ({"a": "a"}, {"": "damaged"})


def test_a_bad_header_is_not_the_end(read):
    data = bytearray(tarred({"a": A, "b": B}))
    data[1024] ^= 1
    assert read(bytes(data)) == ({"a": "a"}, {"": "damaged"})


def test_the_checksum_after_the_tar_is_verified(read):
    data = bytearray(gzip.compress(tarred({"a": A})))
    data[-6] ^= 1
    assert read(bytes(data)) == ({"a": "a"}, {"": "damaged"})


def test_a_second_tar_behind_the_first_is_not_passed_over(read):
    assert read(tarred({"a": A}) + tarred({"b": B})) == ({"a": "a"}, {"": "unsupported"})


def test_a_tar_without_a_magic(read):
    header = bytearray(tarred({"a": A}, tarfile.USTAR_FORMAT))
    header[257:265] = bytes(8)
    header[148:156] = b"%06o\0 " % (sum(header[:148]) + 256 + sum(header[156:512]))
    assert read(bytes(header)) == ({"a": "a"}, {})


@pytest.mark.parametrize("pack", COMPRESSORS.values(), ids=COMPRESSORS)
def test_one_compressed_file_and_several_streams(pack, read):
    data = tarred({"a": A, "b": B})
    assert read(pack(A)) == ({"": "a"}, {})
    assert read(pack(data[:700]) + pack(data[700:])) == ({"a": "a", "b": "b"}, {})
    assert read(zipped({"NEWS": pack(b"text"), "cut": pack(A)[:30]})) == ({}, {"cut": "damaged"})


def test_zstd_with_a_skippable_frame_and_a_long_window(read):
    codec = zstd()
    encoder = codec.ZstdCompressor(options={codec.CompressionParameter.window_log: 30})
    data = b"\x50\x2a\x4d\x18\4\0\0\0size" + encoder.compress(tarred({"a": A})) + encoder.flush()
    assert read(data) == ({"a": "a"}, {})


def test_hard_links(read):
    assert read(tarred({"a.so": A, "b.so": Link("a.so", True)})) == ({"a.so": "a"}, {})
    assert read(tarred({"a.so": A, "b.so": Link("c.so", True)})) == ({"a.so": "a"}, {"b.so": "placeholder"})
    links = cpio_entry("b.so", inode=7, links=2) + cpio_entry("a.so", A, inode=7, links=2)
    empty = cpio_entry("c.so", inode=8, links=2)
    assert read(rpm(links + empty + cpio_entry("TRAILER!!!"))) == ({"a.so": "a"}, {"c.so": "placeholder"})


def test_links_in_a_zip(read):
    link = zipfile.ZipInfo("liba.so")
    link.external_attr = 0o120777 << 16
    assert read(zipped({link: b"a", "a": A})) == ({"a": "a"}, {})
    assert read(zipped({link: b"b", "a": A})) == ({"a": "a"}, {"liba.so": "placeholder"})


@pytest.mark.parametrize("wrap", [rpm, deb])
def test_a_payload_of_an_unknown_form_is_a_problem(wrap, read):
    assert read(wrap(b"something new")) == ({}, {"": "unsupported"})
    assert read(wrap(gzip.compress(b"something new"))) == ({}, {"": "unsupported"})


def test_a_deb_without_its_files_is_cut(read):
    assert read(zipped({"x": archived({"debian-binary": b"2.0\n"})})) == ({}, {"x": "damaged"})


def test_a_compressed_tar_is_never_held_whole(write):
    path = write(zstd().compress(tarred({"weights": bytes(96 << 20), "a": A})))
    tracemalloc.start()
    files = kabi.inspect(path).files
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ([file.path for file in files], peak < 16 << 20) == ([f"{path}!a"], True)


@pytest.mark.parametrize(("module", "method"), [("lzma", "xz"), ("bz2", "bzip2")])
def test_a_python_without_a_codec_loses_only_that_format(module, method, write, monkeypatch):
    path = write(zipped({"lost": COMPRESSORS[method](A), "kept": gzip.compress(B)}))
    monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, f"_{module}", None)
    result = kabi.inspect(path)
    (problem,) = result.problems
    assert (problem.kind, f"_{module}" in problem.message, method in problem.message) == ("unsupported", True, True)
    assert [len(file.images) for file in result.files] == [0, 1]


def test_extract_stays_in_its_folder(write, tmp_path):
    names = ["../../up", "/absolute", "a/../../b", "..", "-rf"]
    result = kabi.extract(write(tarred(dict.fromkeys(names, A))), tmp_path / "out")
    assert len(result.files) == len(list((tmp_path / "out").iterdir())) == len(names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["input", "out"]


@pytest.fixture(params=["docker", "oci", "docker folder", "oci folder"])
def image(request, read, write, tmp_path):
    """Reads an image of the given layers. One in a folder lies inside another."""

    def image(*layers):
        tars = [layer if isinstance(layer, bytes) else tarred(layer) for layer in layers]
        files = (oci_files if "oci" in request.param else docker_files)(*tars)
        if "folder" not in request.param:
            return read(tarred(files))
        for name, data in files.items():
            write(data, f"tree/image/{name}")
        return tuple(
            {path.removeprefix("image!"): each for path, each in part.items()} for part in read(tmp_path / "tree")
        )

    return image


@pytest.mark.parametrize(
    ("upper", "left"),
    [
        ({"other": b"text"}, {"lib/k": "a"}),
        ({"./lib/k": B}, {"lib/k": "b"}),
        ({"lib/k": b"text"}, {}),
        ({"lib/.wh.k": b""}, {}),
        ({".wh.lib": b""}, {}),
        ({"lib": b"a file"}, {}),
        ({"lib": None}, {"lib/k": "a"}),
        ({"lib/new": B, "lib/.wh..wh..opq": b""}, {"lib/new": "b"}),
        ({"lib/libk.so": Link("k")}, {"lib/k": "a"}),
        ({}, {"lib/k": "a"}),
    ],
    ids=str,
)
def test_only_an_images_final_files_count(upper, left, image):
    assert image({"lib/k": A}, upper) == (left, {})


def test_a_deleted_file_lives_on_in_its_hard_link(image):
    assert image({"k": A, "other": Link("k", True)}, {".wh.k": b""}) == ({"other": "a"}, {})


def test_a_layers_problems_go_with_their_files(image):
    lower = {"k": A, "gone.so": b"", "kept.so": b"", "libk.so": Link("k")}
    assert image(lower, {".wh.gone.so": b"", ".wh.k": b""}) == (
        {},
        {"kept.so": "placeholder", "libk.so": "placeholder"},
    )


def test_a_layer_may_end_without_padding(image):
    assert image(tarred({"k": A})[: 512 + len(A)]) == ({"k": "a"}, {})


def test_a_layer_that_is_cut_or_no_tar_is_a_problem(image):
    kernels, problems = image(tarred({"k": A, "cut": NOISE})[:4096], b"encrypted")
    assert (kernels, set(problems.values())) == ({"k": "a"}, {"damaged", "unsupported"})


def test_an_image_without_a_layer_or_its_index(read):
    files = docker_files(tarred({"a": A}), tarred({"b": B}))
    del files["1/layer.tar"]
    assert read(tarred(files)) == ({"a": "a"}, {"": "elsewhere"})
    files = oci_files(tarred({"a": A}))
    del files["index.json"]
    assert read(tarred(files))[1] == {"": "elsewhere"}


def test_two_images_are_each_judged_by_their_own_files(read):
    files = docker_files(tarred({"k": A}), tarred({"k": B}))
    files["manifest.json"] = json.dumps([{"Layers": ["0/layer.tar", "1/layer.tar"]}, {"Layers": ["link"]}]).encode()
    found = read(tarred(files | {"link": Link("0/layer.tar")}))
    assert found == ({"0/layer.tar!k": "a", "1/layer.tar!k": "b"}, {})


def test_any_other_manifest_makes_no_image(read):
    files = {"manifest.json": b'[{"name": "x"}]', "a.tar": tarred({"k": A}), "b.tar": tarred({".wh.k": b""})}
    assert read(tarred(files)) == ({"a.tar!k": "a"}, {})
