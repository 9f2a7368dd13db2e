"""Zebins from Intel's compiler, and writers for those that it would not make."""

import struct

from kabi.formats.elf import EM_INTELGT, SHT_NOTE, Elf
from tests.support import DATA
from tests.writers import Section, elf

ZEBIN = DATA / "zebin"
KINDS = ZEBIN / "kinds-acm.bin"
ARCHIVE = ZEBIN / "doubles.ar"
PVC = 12 << 22 | 60 << 14 | 7
_SMALL = """\
version: '1.73'
kernels:
  - name: k
    execution_env:
      grf_count: 128
      simd_size: 16
    payload_arguments:
      - arg_type: arg_byvalue
        offset: 32
        size: 4
        arg_index: 0
"""


def info_of(path):
    file = Elf(memoryview(path.read_bytes()))
    return bytes(file.contents(file.named(".ze_info")[0]))


def small_info(old="", new=""):
    """The text for one kernel `k`, with one change."""
    assert old in _SMALL
    return _SMALL.replace(old, new).encode()


def zebin(info, ip_version=PVC, machine=EM_INTELGT):
    note = struct.pack("<3I8sI", 8, 4, 6, b"IntelGT", ip_version)
    return elf(machine, ze_info=info, **{"note.intelgt.compat": Section(note, type=SHT_NOTE)})


def ocloc_archive(members):
    """Each member after a filler, with headers as ocloc writes them."""
    archive = b"!<arch>\n"
    for number, member in enumerate(members.items()):
        for name, data in ((f"pad_{number}", b" " * 8), member):
            header = f"{name + '/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
            archive += header.encode() + data + b"\0" * (len(data) % 2)
    return archive
