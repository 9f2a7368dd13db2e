"""For each limit, an input just past it or far past it, and the words of its refusal.

The tests run these under a memory cap, and `make bench` times them.
"""

import json
import resource
import struct
import subprocess
import sys
import tarfile
import zipfile

from kabi.formats.compression import zstd
from tests.scan.packages import cpio_entry, deb, rpm, tarred
from tests.writers import FATBIN_CUBIN, FATBIN_ZSTD, archived, fatbin, offload_binary, ptx, zipped, zstd_of_zeros

MEMORY_CAP = 1 << 30
KERNEL = ptx("k(.param .u64 p)")
UNUSABLE = 2
INCOMPLETE = 3
# By name: the function that makes the input and returns the arguments, the words of the refusal, and the status.
CASES = {}


def run_capped(*words, **options):
    """Runs kabi in a process that can have at most `MEMORY_CAP` bytes."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    command = [sys.executable, "-m", "kabi", *words]
    return subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, timeout=120, **options)


def past(limit, status=UNUSABLE):
    """Adds a function to `CASES`.

    It is given a path, and either fills it or returns its content. To run something other than `inspect PATH`, it
    returns kabi's arguments as a list.
    """

    def add(make):
        def words(path):
            made = make(path)
            if isinstance(made, list):
                return made
            if made is not None:
                path.write_bytes(made.encode() if isinstance(made, str) else made)
            return ["inspect", path]

        CASES[make.__name__.replace("_", " ")] = (words, limit, status)

    return add


def _nested(wrap, depth):
    data = KERNEL
    for _ in range(depth):
        data = wrap(data)
    return data


@past("8 deep", INCOMPLETE)
def archives_nine_deep(path):
    return _nested(lambda data: archived({"x": data}), 9)


@past("8 deep", INCOMPLETE)
def zips_too_deep_on_every_branch(path):
    return _nested(lambda data: zipped(dict.fromkeys("abcdefgh", data), zipfile.ZIP_LZMA), 9)


@past("8 deep", INCOMPLETE)
def containers_nine_deep(path):
    return _nested(offload_binary, 9)


@past("8 deep", INCOMPLETE)
def frames_too_deep_on_every_branch(path):
    return offload_binary(_nested(lambda data: zstd().compress(data * 16), 10))


@past("4 GiB", INCOMPLETE)
def an_image_that_states_its_size(path):
    return fatbin((FATBIN_CUBIN, 90, b"12345678", FATBIN_ZSTD, (4 << 30) + 1))


@past("4 GiB", INCOMPLETE)
def a_bundle_that_states_its_size(path):
    version = 3
    zstd_method = 1
    total_size = 40
    return b"CCOB" + struct.pack("<HHQQ8x", version, zstd_method, total_size, (4 << 30) + 1) + bytes(8)


@past("4 GiB", INCOMPLETE)
def a_frame_that_states_no_size(path):
    return offload_binary(zstd_of_zeros(blocks=40_000))


def _huge_member(path, method, data):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("lib.so", data)
        archive.getinfo("lib.so").file_size = (16 << 30) + 1


@past("16 GiB", INCOMPLETE)
def a_zip_member(path):
    _huge_member(path, zipfile.ZIP_DEFLATED, b"\x7fELF" + bytes(1 << 20))


def _tar_header(size, type=tarfile.REGTYPE):
    header = tarfile.TarInfo("lib.so")
    header.size = size
    header.type = type
    return header.tobuf(tarfile.GNU_FORMAT)


def _before_endless_zeros(start):
    """A zstd file that holds a kernel, these bytes, and then 20 GiB of zeros."""
    return zstd().compress(tarred({"k": KERNEL})[:1024] + start) + zstd_of_zeros(blocks=160_000)


@past("16 GiB", INCOMPLETE)
def a_tar_member(path):
    return _before_endless_zeros(_tar_header((16 << 30) + 1))


@past("16 MiB", INCOMPLETE)
def a_name_in_a_tar(path):
    return _before_endless_zeros(_tar_header(4 << 30, tarfile.GNUTYPE_LONGNAME))


@past("256 digits", INCOMPLETE)
def digits_in_an_extended_header(path):
    size = 1 << 20
    return _before_endless_zeros(_tar_header(size, tarfile.XHDTYPE) + b"1" * size)


@past("16 GiB")
def an_rpm_header(path):
    return rpm(cpio_entry("k", KERNEL))[:104] + b"\xff" * 8


@past("8 deep", INCOMPLETE)
def compression_nine_deep(path):
    return _nested(zstd().compress, 9)


@past("8 deep", INCOMPLETE)
def tars_too_deep_on_every_branch(path):
    return _nested(lambda data: zstd().compress(tarred(dict.fromkeys("abcdefgh", data))), 9)


@past("8 deep", INCOMPLETE)
def debs_nine_deep(path):
    return _nested(lambda data: deb(zstd().compress(tarred({"x": data}))), 9)


def _sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


@past("512 MiB")
def json_a_byte_too_long(path):
    _sparse(path, b'{"version": 3, "args": []', (512 << 20) + 1)


@past("512 MiB")
def a_log_too_large_to_map(path):
    _sparse(path, b"omptarget device 0 info: Entering OpenMP kernel", 3 << 30)
    return ["upgrade", path]


@past("512 MiB")
def an_endless_stream(path):
    return ["upgrade", "/dev/zero"]


@past("1 MiB; use JSON")
def yaml_a_byte_too_long(path):
    return "version: 3\nargs: []\n".ljust((1 << 20) + 1, "#")


@past("1 MiB; use JSON")
def yaml_far_too_long(path):
    return "version: 3\nargs:\n" + "  - {map_type: 0x23, size: 8}\n" * 2_000_000


@past("32 deep")
def nested_json(path):
    return '{"version": 3, "args": ' + "[" * 34 + "]" * 34 + "}"


@past("32 deep")
def json_nested_past_the_stack(path):
    return '{"version": 3, "args": ' + "[" * 1_000_000


@past("32 deep")
def nested_yaml(path):
    return "version: 3\nargs: " + "[" * 500_000


@past("32 deep")
def yaml_nested_by_aliases(path):
    return "version: 3\nargs:\n- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(40))


@past("32 deep")
def a_nested_gdb_print(path):
    return "$1 = {Version = 3, Flags = " + "{" * 100_000


@past("65,536")
def entries_in_json(path):
    return json.dumps({"Version": 3, "ArgTypes": [35] * 65_537})


@past("65,536")
def millions_of_entries_in_json(path):
    return '{"version": 3, "args": [' + ",".join(['{"map_type":35}'] * 3_000_000) + "]}"


@past("65,536")
def entries_in_yaml(path):
    return "version: 3\nargs:\n" + "- map_type: 1\n" * 65_537


@past("65,536")
def entries_by_aliases(path):
    return "version: 3\nargs:\n- &a {map_type: 1}\n" + "- *a\n" * 65_536


@past("65,536")
def entries_by_gdbs_repeat_count(path):
    return "$1 = {Version = 3, NumArgs = 1}\n(gdb) p *a->ArgTypes@9\n$2 = {35 <repeats 999999999 times>}\n"


@past("1,048,576")
def launches_by_aliases(path):
    return "- &l {version: 3, args: [&a {map_type: 1}" + ", *a" * 1000 + "]}\n" + "- *l\n" * 1100


@past("33,554,432")
def aliases_of_aliases(path):
    return "version: 3\nargs:\n- &a0 [1]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@past("10,000,000")
def iterations(path):
    return ["grid", "--global", "64", "--local", "64", "--iterations", "10000001"]


@past("30,000,000")
def iterations_that_every_block_repeats(path):
    return ["grid", "--global", "1000000000", "--local", "1024", "--iterations", "1000", "--entry-point", "for"]


@past("30,000,000")
def threads_in_overlapping_blocks(path):
    return ["grid", "--global", "1000000000", "--local", "1024", "--iterations", "10000000", "--block-chunk", "1"]
