"""Files that may hold device code, in a form that kabi knows of and cannot read."""

import re
from typing import NoReturn

from kabi.model.errors import Unsupported
from kabi.scan.containers.intel import PATCH_TOKENS, has_patch_tokens
from kabi.scan.content import HEAD_SIZE
from kabi.scan.kinds import Context
from kabi.scan.node import Node

_UNPACK = "unpack it, and name the folder"
# The offset of its magic, the magic, and what it is.
_ARCHIVES = (
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (0, b"hsqs", "a squashfs image"),
    (0, b"Rar!\x1a\x07", "a RAR archive"),
    (0, b"MSCF\0\0\0\0", "a Windows cabinet"),
    (0, b"xar!\0", "a xar archive"),
    (0, b"\x04\x22\x4d\x18", "an LZ4 file"),
    (0, b"\x02\x21\x4c\x18", "an LZ4 file"),
    (0, b"LZIP\x01", "an lzip file"),
    (0, b"\x89LZO\0", "an lzop file"),
    (0, b"\x1f\x9d\x90", "a file packed by compress"),
    (0, b"0707070", "a cpio archive of the old form"),
    (0, b"KPAK", "a kpack archive"),
    (0, b"QFI\xfb", "a qcow disk image"),
    (0, b"\x0d\0\0\0\0\0\0\0nix-archive-1", "a Nix archive"),
    (8, b"AI\x02", "an AppImage"),
    (32, b"SIF_MAGIC", "an Apptainer image"),
    (1024, b"\xe2\xe1\xf5\xe0", "an EROFS image"),
    (32769, b"CD001\x01", "an ISO disc image"),
)
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_AMDGPU_DIRECTIVE = b".amdgcn_target"
# A program that writes such a line has it inside a string.
_AMDGPU_ASSEMBLY = rb'(?m)^[ \t]*\.amdgcn_target[ \t]+"amd[\w.:+-]+"[ \t\r]*$'


def cause(head: memoryview) -> str | None:
    """Why the file cannot be read, if it is of one of these kinds."""
    # A wheel has thousands of members, and this is far quicker than a slice for each row.
    start = bytes(head[:HEAD_SIZE])
    for offset, magic, name in _ARCHIVES:
        if start.startswith(magic, offset):
            return f"this is {name}, which kabi does not open; {_UNPACK}"
    return None


def code_cause(head: memoryview) -> str | None:
    """The same for code, which is looked for only once every kind that kabi reads has been ruled out."""
    start = bytes(head[:HEAD_SIZE])
    if start.startswith(_MACH_O) and b"__nv_fatbin" in start:
        return "this is a Mach-O file with CUDA code, which kabi does not read"
    if has_patch_tokens(head):
        return PATCH_TOKENS
    if _AMDGPU_DIRECTIVE in start and re.search(_AMDGPU_ASSEMBLY, start):
        return "this is AMDGPU assembly, which kabi does not read; assemble it with clang -c"
    return None


def refuse(node: Node, _: Context) -> NoReturn:
    head = node.content.head()
    raise Unsupported(cause(head) or code_cause(head) or "the package's files are in a form that kabi does not know")
