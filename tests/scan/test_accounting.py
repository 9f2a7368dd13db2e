"""Every file is read, known to hold no device code, or a problem."""

import gzip
import os

import pytest

import kabi
from tests.scan.packages import tarred
from tests.writers import ptx, zipped

KERNEL = ptx("k(.param .u64 p)")
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
ASSEMBLY = b'\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n\t.text\n'


def kinds(path):
    return [problem.kind for problem in kabi.inspect(path).problems]


def with_images(path):
    return [os.path.relpath(file.path, path) for file in kabi.inspect(path).files if file.images]


@pytest.mark.parametrize("content", [b"", LFS_POINTER], ids=["empty", "lfs"])
@pytest.mark.parametrize("name", ["libx.so", "libx.so.1.2", "X.DLL", "k.o", "k.cubin", "fx.whl", "fx.tar.zst"])
def test_a_binary_with_no_content_is_a_placeholder(name, content, write):
    assert kinds(write(content, f"tree/{name}").parent) == ["placeholder"]
    assert kinds(write(tarred({name: content}))) == ["placeholder"]
    assert kinds(write(zipped({name: content}))) == ["placeholder"]
    with pytest.raises(kabi.KabiError) as raised:
        kabi.inspect(write(content))
    assert raised.value.problem.kind == "placeholder"


@pytest.mark.parametrize("content", [b"", LFS_POINTER], ids=["empty", "lfs"])
@pytest.mark.parametrize("name", ["__init__.py", "py.typed", "weights.bin", "ld.so.conf", ".a", "log.gz"])
def test_other_files_may_have_no_content(name, content, write):
    assert kinds(write(content, f"tree/{name}").parent) == []


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"7z\xbc\xaf\x27\x1c\0\4", "7z"),
        (b"hsqs" + bytes(100), "squashfs"),
        (bytes(32769) + b"CD001\1" + bytes(9000), "ISO"),
        (b"\x7fELF\2\1\1\0AI\2" + bytes(100), "AppImage"),
        (b"#!/bin/sh\nexit\n" + gzip.compress(KERNEL), "script"),
        (b"\xcf\xfa\xed\xfe" + bytes(60) + b"__nv_fatbin", "Mach-O"),
        (ASSEMBLY, "assembly"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_kabi_cannot_open_is_unsupported(content, words, write):
    (problem,) = kabi.inspect(write(content, "tree/x").parent).problems
    assert (problem.kind, words in problem.message) == ("unsupported", True)


@pytest.mark.parametrize(
    "content",
    [
        b"#!/bin/sh\necho ustar PK\n",
        b"\xca\xfe\xba\xbe a Java class",
        b"print('" + ASSEMBLY.strip().replace(b"\n", b" ") + b"')\n",
        b"@decorator = 1\n",
        b"\x89PNG\r\n\x1a\n",
        bytes(1024),
        bytes(1 << 17),
    ],
    ids=lambda value: repr(value[:8]),
)
def test_ordinary_files_are_quiet(content, write, tmp_path):
    write(content, "x")
    assert [(file.kind, file.problems) for file in kabi.inspect(tmp_path).files] == [("directory", [])]


def test_a_zipapp_is_read(write, tmp_path):
    write(b"#!/usr/bin/env python3\n" + zipped({"k": KERNEL}), "app")
    assert with_images(tmp_path) == ["app!k"]


def test_links_on_disk_are_followed_once(write, tmp_path):
    write(KERNEL, "store/k")
    tree = write(KERNEL, "tree/lib/own").parent.parent
    for name, target in {"a": "lib", "plugins": "../store", "same": "../store", "lib/up": "..", "doc": "gone"}.items():
        (tree / name).symlink_to(target)
    assert (with_images(tree), kinds(tree)) == (["lib/own", "plugins/k"], [])
    (tree / "libx.so").symlink_to("libx.so.1")
    (tree / "loop.so").symlink_to("loop.so")
    assert kinds(tree) == ["placeholder", "placeholder"]


def test_a_pipe_in_a_tree_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert kinds(tmp_path) == []
