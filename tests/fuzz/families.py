"""Each family of readers: its seeds, all from `tests/data`, and the commands that reach it."""

import gzip
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import kabi
from kabi.formats import compression, offload_binary
from kabi.formats.dwarf.sections import USED, sections_of
from kabi.formats.elf import EM_INTELGT, Elf
from kabi.render.trace_file import trace_file
from tests import traced, zebin_samples
from tests.argsfile.samples import REWRITES, SPELLINGS
from tests.argsfile.traces import as_text, whole_run
from tests.checks.sides import linkage_samples
from tests.formats import dwarf_samples
from tests.formats.test_pe import big_object
from tests.fuzz.oracle import run_checked
from tests.images import spirv_samples
from tests.scan import packages, size_samples, sycl_samples
from tests.settings import samples as settings_samples
from tests.support import ARGS, DATA, FIELD, GPU, MISMATCH, OPENMP, binaries_with_truth
from tests.writers import EM_AARCH64, EM_X86_64, archived, elf, launching, ptx, zipped

# In a command, these stand for the input's path, its bytes as one word, and a folder to write to.
FILE = object()
WORD = object()
FOLDER = object()
CUBIN = FIELD / "by-hand-sm86.cubin"
TINYOPS = FIELD / "tinyops-1.0-py3-none-linux_x86_64.whl"
_BASELINE_GPUS = "sm_70,sm_110"


class Family(NamedTuple):
    seeds: Callable[[], Iterable[bytes]]
    commands: list[tuple]
    # Makes the file that kabi is given from the fuzzer's bytes.
    wrap: Callable[[bytes], bytes] = bytes
    # Whether the bytes stand in for a traced program's memory.
    is_traced: bool = False
    # Set where a budget of steps bounds the time already, and a longer input would only spend it.
    longest: int | None = None

    def exercise(self, data, folder, commands=None):
        """Runs the commands, or else all of the family's, on the data. Returns their statuses."""
        path = folder / "input"
        # A new file each time, since the last one may still be mapped.
        path.unlink(missing_ok=True)
        path.write_bytes(self.wrap(data))
        values = {FILE: path, FOLDER: folder / "out", WORD: data.decode(errors="surrogateescape").replace("\0", "")}
        statuses = []
        with traced.program_that_writes(data) if self.is_traced else nullcontext():
            for command in commands or self.commands:
                words = [values.get(word, word) for word in command]
                statuses.append(run_checked(*words))
        return statuses


def _files(*patterns):
    paths = (path for pattern in patterns for path in sorted(DATA.glob(pattern)))
    return [path.read_bytes() for path in paths if path.is_file() and not path.name.endswith(".expected.json")]


def _extracted(*suffixes):
    """The small images of these kinds, out of their containers, since compression would absorb every mutation."""
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(file.path) for file in kabi.extract(DATA, folder).files)
        return [path.read_bytes() for path in paths if path.suffix in suffixes and path.stat().st_size < 24_000]


def _section(path, name):
    file = Elf(memoryview(path.read_bytes()))
    return bytes(file.contents(file.named(name)[0]))


def _containers():
    small = ptx("k(.param .u64 p)")
    fatbin = (GPU / "layouts-zstd.fatbin").read_bytes()
    yield from _files("gpu/*.fatbin", "gpu/*.hipfb", "gpu/*.o", "field/*.zip", "field/*.whl", "field/*.dll")
    yield from _files("field/libsplit.so", "field/*.debug", "gpu/libcuda-rdc.so")
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        yield zipped({"a/k.ptx": small, "k.a": archived({"k": small})}, method)
    yield archived({"/": b"a long name.o/\n", "#1/4": b"name" + small}) + b"/0" + archived({"": small})[10:]
    for name in ("windows-cuda.zip", "windows-hip.zip"):
        with zipfile.ZipFile(FIELD / name) as archive:
            yield from map(archive.read, archive.namelist())
    yield bytes(big_object(contents=fatbin))
    offload = _section(OPENMP / "bare-clang23-O2-gfx90a.o", ".llvm.offloading")
    assert offload.startswith(offload_binary.MAGIC)
    yield offload
    wrapper = elf(EM_INTELGT, _openmp_offload_spirv_0=(GPU / "opencl-32.spv").read_bytes())
    yield wrapper.replace(b"._openmp", b"__openmp")
    yield elf(rodata=fatbin + compression.zstd().compress(CUBIN.read_bytes()) + small + b"\0" + offload)
    yield elf(rodata=(GPU / "opencl-32.spv").read_bytes() + (GPU / "hidden-v3.co").read_bytes())


_PACKED = {"lib/k.so.1": ptx("k(.param .u64 p)"), "lib/k.so": packages.Link("k.so.1"), "x" * 120: b"text"}


def _packages():
    """Each kind of package, and also without compression, which would absorb every mutation."""
    yield from (pack(_PACKED) for pack in packages.PACKAGES.values())
    tar = packages.tarred(_PACKED | {"lib": None, "hard": packages.Link("lib/k.so.1", is_hard=True)})
    yield from (tar, packages.deb(tar), packages.conda(tar), packages.conda(tar)[:-30])
    yield packages.cpio_entry("a", inode=1, links=2) + packages.cpio_entry("b", b"x", inode=1, links=2)
    yield b"#!/bin/sh\n" + zipped({"k": gzip.compress(_PACKED["lib/k.so.1"])})


_IMAGE_PARTS = b"\n--\n"


def _image_documents():
    """The files of an image other than its layers, and the names in its upper layer."""
    for files_of in (packages.docker_files, packages.oci_files):
        files = files_of(packages.tarred(_PACKED))
        documents = [name.encode() + b"\n" + data for name, data in files.items() if data[:1] in b"[{"]
        yield _IMAGE_PARTS.join([b"lib/.wh.k.so.1 lib/.wh..wh..opq a.so>../lib/k.so lib>a", *documents])
    yield _IMAGE_PARTS.join([b".wh.lib b.so>b.so", b'manifest.json\n[{"Layers": ["lower", "upper"]}]'])


def _image_with(data):
    """A saved image. A tar's checksums would stop a mutation before it reached these."""
    names, *documents = data.split(_IMAGE_PARTS)
    upper = {}
    for word in names.decode("ascii", "ignore").split():
        name, _, target = word.partition(">")
        upper[name] = packages.Link(target, is_hard=target.endswith("1")) if target else b""
    lower = packages.tarred(_PACKED)
    files = packages.oci_files(lower) | {"0/layer.tar": lower, "lower": lower, "upper": packages.tarred(upper)}
    for document in documents:
        name, _, contents = document.partition(b"\n")
        files[name.decode("ascii", "ignore")] = contents
    return packages.tarred(files)


def _programs():
    paths = [path for path in binaries_with_truth() if path.parent in (OPENMP, MISMATCH)]
    return [data for data in map(Path.read_bytes, paths) if data.startswith(b"\x7fELF")]


_OBJECTS_BY_MACHINE = {
    EM_X86_64: ("wide-clang19-avx2.o", "basic-clang14-O0.o"),
    EM_AARCH64: ("members-clang19-O2-aarch64.o", "control-clang22-Oz-aarch64.o"),
}
_CODE_SEED_SIZE = 96


def _code():
    """Pieces of real code, each after a byte that chooses its instruction set."""
    for mark, names in enumerate(_OBJECTS_BY_MACHINE.values()):
        for name in names:
            text = _section(OPENMP / name, ".text")
            for start in range(0, len(text), _CODE_SEED_SIZE):
                yield bytes([mark]) + text[start : start + _CODE_SEED_SIZE]


def _object_with(data):
    """An object that runs the code before a launch. The first byte chooses the instruction set."""
    machines = list(_OBJECTS_BY_MACHINE)
    mark = data[0] if data else 0
    return launching(machines[mark % len(machines)], data[1:])


_NEXT_SECTION = b"<next>"


def _dwarf_entries():
    """The sections of each flavour of DWARF, joined, so that every mutation falls in one of them."""
    for name in dwarf_samples.FLAVOURS:
        sections = sections_of(memoryview(dwarf_samples.sample(name)))
        yield _NEXT_SECTION.join(b"".join(sections.contents[each]) for each in USED)


def _host_with_dwarf(data):
    """An object with those sections, and with kernels that have the names of the samples' functions."""
    sections = {f"debug_{name}": part for name, part in zip(USED, data.split(_NEXT_SECTION), strict=False)}
    return elf(nv_fatbin=dwarf_samples.FATBIN, **sections)


def _args():
    texts = (*SPELLINGS.values(), *(text for pair in REWRITES.values() for text in pair))
    yield from (text if isinstance(text, bytes) else text.encode() for text in texts)
    yield from _files(f"{ARGS.name}/*", "../../docs/examples/*")


def _trace_files():
    run = whole_run()
    yield from (trace_file(run, as_yaml=as_yaml, keeps_last=False)[0] for as_yaml in (False, True))
    yield as_text(run, indent=1, sort_keys=True).encode()


def _traced_memory():
    yield traced.memory_after("program.launch(2)")
    yield traced.memory_after("program.launch(9)")


def _configs():
    yield settings_samples.PROJECT.encode()
    yield b'gpus = "A10, sm_110"\ndriver = [12.4, "rocm-6.2"]\nignore = ["./lib/*", { code = "kernel-*" }]\n'
    yield b'[tool.kabi]\nbaseline = "a.json"\n[[tool.kabi.ignore]]\npattern = "to_*"\ngpus = "gfx90a:xnack-"\n'


def _baselines():
    """Today's JSON, and the same without the keys that the first release lacked."""
    result = kabi.to_json(kabi.check(TINYOPS, gpus=_BASELINE_GPUS))
    yield json.dumps(result).encode()
    del result["kernel_digests"]
    for finding in result["findings"]:
        del finding["covers"]
    yield json.dumps(result).encode()


def _words():
    words = "v3;0x320;to|from|member_of(1);sm_100f;RTX 5090;gfx90a:xnack-;12.8;575.57;19.1.7;*tail[0-9]?;4x4,0x10"
    yield from words.encode().split(b";")
    yield from (b"const float *x, unsigned long long n, np.float32, int4, double[3], bytes[24]", b"distribute_for")


def _symbols():
    images = [image for file in kabi.inspect(DATA).files for image in file.images]
    yield from {kernel.symbol.encode() for image in images for kernel in image.kernels or ()}
    yield from (b"__nv_static_4_abcd__Z1kPf", b"?k@@YAXPEAM@Z", b"_QMmFfPk", b"_Z1kIJifEEvDp1AIT_ES1_")
    yield from (b"_ZTSZZ1fPfENKUliE_clEiE1k", b"_ZTSN4sycl3_V16detail19__pf_kernel_wrapperIZ1fvEUlvE_EE")


def _module_with(symbol):
    """An IR module with one kernel of this name. IR can spell any bytes."""
    escaped = "".join(f"\\{byte:02x}" for byte in symbol)
    return f'target triple = "nvptx64"\ndefine ptx_kernel void @"{escaped}"(ptr %p) {{\nret void\n}}\n'.encode()


INSPECT = [("inspect", FILE), ("inspect", FILE, "--json"), ("inspect", FILE, "--all")]
CHECK = ("check", FILE, "--gpu", "H100", "--gpu", "gfx90a", "--driver", "12.4")
_CHECK_ZEBIN = ("check", FILE, "--gpu", "pvc,acm-g10", "--block", "64")

FAMILIES = {
    "containers": Family(
        _containers,
        [*INSPECT, ("inspect", FILE, "--targets"), ("inspect", FILE, "--deep"), ("extract", FILE, "-o", FOLDER), CHECK],
    ),
    "packages": Family(_packages, [*INSPECT[:2], ("extract", FILE, "-o", FOLDER), CHECK, ("diff", FILE, FILE)]),
    "layers": Family(_image_documents, [*INSPECT[:2], CHECK], _image_with),
    "images": Family(
        lambda: _extracted(".cubin", ".ptx", ".co", ".spv", ".so", ".o"),
        [
            *INSPECT,
            CHECK,
            ("inspect", FILE, "--emit", "ctypes"),
            ("diff", CUBIN, FILE),
            ("check", FILE, "-k", "*", "--call", "ptr, int"),
        ],
    ),
    "spirv": Family(
        lambda: [*spirv_samples.seeds(), *_extracted(".spv")],
        [*INSPECT, ("check", FILE, "--gpu", "gfx90a"), ("diff", GPU / "opencl-64.spv", FILE)],
    ),
    "zebin": Family(
        lambda: _files("zebin/doubles*", "zebin/esimd.bin"),
        [*INSPECT, _CHECK_ZEBIN, ("extract", FILE, "-o", FOLDER), ("diff", zebin_samples.ARCHIVE, FILE)],
    ),
    "ze-info": Family(
        lambda: [zebin_samples.small_info(), *map(zebin_samples.info_of, sorted(zebin_samples.ZEBIN.glob("*.bin")))],
        [*INSPECT, _CHECK_ZEBIN, ("check", FILE, "-k", "*", "--call", "ptr, int"), ("diff", FILE, FILE)],
        zebin_samples.zebin,
    ),
    "sycl": Family(
        sycl_samples.seeds,
        [
            *INSPECT[:2],
            ("inspect", FILE, "--deep"),
            ("extract", FILE, "-o", FOLDER),
            ("check", FILE, "--gpu", "acm-g10"),
        ],
    ),
    "code": Family(
        lambda: [*_files("code/*.cubin", "code/*.co"), *_extracted(".ptx")],
        [("check", FILE, "--gpu", "sm_61,sm_80,sm_120,gfx803,gfx90a,gfx942,gfx1100,gfx1250")],
    ),
    "nvidia": Family(
        lambda: _files("nvidia/*.fatbin", "nvidia/*.tilebc"),
        [*INSPECT, CHECK, ("extract", FILE, "-o", FOLDER), ("diff", FILE, FILE)],
    ),
    "size": Family(
        lambda: [
            *_containers(),
            *_packages(),
            *_files("nvidia/*.fatbin", "zebin/doubles*", "sycl/*zstd.so", "field/with-spirv.hipfb"),
            *_extracted(".cubin", ".ptx", ".co", ".spv", ".so"),
        ],
        [
            ("size", FILE),
            ("size", FILE, "--by", "kernel"),
            ("size", FILE, "--by", "file", "--deep", "--all"),
            ("size", FILE, "--by", "template", "--keep", "H100,gfx90a,pvc", "--json"),
            ("size", FILE, "--keep", "sm_86,gfx1100"),
        ],
    ),
    "ir": Family(
        lambda: [*_files("*/*.ll", "*/*.bc", "openmp/*-lto.o"), *_extracted(".bc")],
        [*INSPECT, CHECK, ("upgrade", FILE), ("check", DATA / "device/generation-b.ll", "--device-lib", FILE)],
    ),
    "host": Family(_programs, [*INSPECT, ("check", FILE, "--runtime", "22"), ("upgrade", FILE)]),
    "registered": Family(lambda: _files("registered/*"), [("check", FILE)]),
    "instructions": Family(_code, INSPECT[:1], _object_with, longest=2048),
    "dwarf": Family(
        lambda: [
            *_files("field/moved-*", "field/*.dll", "field/libtwo-sides-cuda.so"),
            *(data for data in _extracted(".so", ".o", ".co") if b".debug_info" in data),
        ],
        [("check", FILE), ("diff", FIELD / "moved-v1.cubin", FILE)],
    ),
    "captures": Family(
        lambda: [*_files("captures/*.so", "captures/*.o"), *map(gzip.decompress, _files("captures/*.gz"))],
        [("check", FILE)],
    ),
    "linkage": Family(
        lambda: map(linkage_samples.sample, ["nvcc-hidden/libboth.so", "clang-cuda/new.o", "others/librdc-bare.so"]),
        [CHECK, ("check", FILE, GPU / "libcuda-rdc.so")],
    ),
    "stubs": Family(
        lambda: [data for name, data in size_samples.samples().items() if name.endswith((".o", ".so"))],
        [("check", FILE)],
    ),
    "dwarf-entries": Family(_dwarf_entries, [("check", FILE)], _host_with_dwarf),
    "names": Family(
        _symbols,
        [*INSPECT, ("inspect", FILE, "--emit", "ctypes"), ("inspect", FILE, "-k", "z*"), ("diff", FILE, FILE)],
        _module_with,
    ),
    "args": Family(
        _args,
        [
            *INSPECT[:2],
            ("upgrade", FILE),
            ("upgrade", FILE, "--to", "3"),
            ("upgrade", FILE, "--to", "5", "--from", "3"),
            ("upgrade", FILE, "--json"),
        ],
    ),
    "trace-files": Family(
        _trace_files,
        [
            *INSPECT,
            ("upgrade", FILE, "--to", "5"),
            ("upgrade", FILE, "--json"),
            ("check", DATA / "openmp/basic-clang22-O2-stripped", "--args", FILE, "--runtime", "22"),
        ],
    ),
    "trace": Family(
        _traced_memory,
        [("trace", "--max", "4", "--keep", keep, "-o", FILE, "--", "program") for keep in ("first", "last")],
        is_traced=True,
    ),
    "config": Family(
        _configs,
        [
            ("check", TINYOPS, "--config", FILE),
            ("check", CUBIN, "--config", FILE, "--gpu", "T4", "--json"),
            ("diff", CUBIN, FIELD / "moved-v1.cubin", "--config", FILE),
        ],
    ),
    "baseline": Family(_baselines, [("check", TINYOPS, "--gpu", _BASELINE_GPUS, "--baseline", FILE)]),
    "words": Family(
        _words,
        [
            ("explain", "--", WORD),
            ("inspect", CUBIN, "-k", WORD),
            ("inspect", CUBIN, "--arch", WORD),
            ("check", CUBIN, "--gpu", WORD),
            ("size", CUBIN, "--keep", WORD),
            ("check", CUBIN, "--gpu", "A10", "--driver", WORD),
            ("check", CUBIN, "-k", "short_tail", "--call", WORD),
            ("check", CUBIN, "--gpu", "H100", "--ignore", WORD),
            ("grid", "--global", WORD, "--local", "4"),
            ("grid", "--global", "8", "--local", "4", "--iterations", "9", "--entry-point", WORD),
            ("upgrade", DATA.parent.parent / "docs/examples/struct.json", "--to", WORD),
        ],
    ),
}
