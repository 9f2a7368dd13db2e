"""The commands that every machine runs, and the files that they read."""

import gzip
import json
import shlex
import shutil
import tarfile
import zipfile
from contextlib import chdir
from dataclasses import dataclass

import kabi
from tests.support import ARGS, AXPY_V3, DATA, FIELD, GPU, OPENMP

# One of each reader, and so of each library that kabi depends on.
_MIXED = (
    "gpu/layouts-lz4.fatbin",
    "gpu/layouts-zstd.fatbin",
    "gpu/libhip-mixed.so",
    "gpu/hidden-v2.co",
    "gpu/opencl-64.spv",
    "gpu/grammar.ptx",
    "field/windows-cuda.zip",
    "field/libtwo-sides-cuda.so",
    "sycl/libcaptures-acm.so",
    "openmp/members-clang22-O2-g",
    "openmp/members-clang19-O2-aarch64.o",
    "openmp/objects-clang22-Oz-host.bc",
    "openmp/libvec-clang22-O2.a",
)
_LAUNCH = "# Größe\r\nkernel: axpy\r\nversion: 3\r\nargs:\r\n  - {map_type: 0x320, size: 4}\r\n"
_PROJECT = "[tool.kabi]\r\ngpus = ['V100']\r\nignore = [{ pattern = 'fx\\lib\\*', reason = 'Größe' }]\r\n"


@dataclass(frozen=True)
class Job:
    line: str
    # The status on this machine, so that a job cannot pass by failing everywhere.
    status: int = 0
    stdin: str | None = None
    # What is typed on Windows, where that differs. No shell has expanded it.
    on_windows: str | None = None
    # Whether the reader of its output is gone before the first byte.
    closes_pipe: bool = False
    folder: str = "."

    def words(self, machine):
        is_windows = machine.system == "win32"
        return shlex.split(self.on_windows if is_windows and self.on_windows else self.line)


JOBS = (
    Job("--version"),
    Job("inspect mixed --json"),
    Job("inspect mixed --all"),
    Job("inspect mixed/gpu --targets", on_windows=r"inspect 'mixed\gpu' --targets"),
    Job("inspect packed --targets"),
    Job("inspect dist/fx-1.0.whl dist/fx-2.0.whl --targets", on_windows=r"inspect 'dist\*.whl' --targets"),
    # The working folder has a file that this pattern matches.
    Job("inspect axpy -k 'a*'"),
    Job("inspect 'données [1]/核.fatbin' --targets", on_windows=r"inspect 'données [1]\*.fatbin' --targets"),
    Job("inspect - --json", stdin="dist/fx-1.0.whl"),
    Job("inspect mixed/gpu/libhip-mixed.so --emit c"),
    Job("inspect cut.fatbin", status=3),
    Job("inspect absent.so --json", status=2),
    Job("inspect mixed --all", status=141, closes_pipe=True),
    Job("inspect mixed --json", status=141, closes_pipe=True),
    Job("check mixed --gpu H100,MI300X --runtime 22 --json", status=1),
    Job("check dist --gpu V100", status=1),
    Job("check dist --gpu V100 --ignore 'dist/*'", on_windows=r"check 'dist' --gpu V100 --ignore 'dist\*'"),
    Job("check axpy --runtime 23", status=1),
    Job("check split/caller --runtime 22 --json", status=1),
    Job("check dist --gpu V100 --format sarif", status=1),
    Job("check 'données [1]' --gpu V100 --format github", status=1),
    Job("check ../../dist --json", folder="project/src", on_windows=r"check '..\..\dist' --json"),
    Job("check dist --gpu V100 --baseline before/check.json", on_windows=r"check dist --gpu V100 --baseline 'bef*\*'"),
    Job("diff dist/fx-1.0.whl dist/fx-2.0.whl", status=1, on_windows=r"diff 'dist\fx-1*' 'dist\fx-2.?.whl'"),
    Job("diff tree/old tree/new --json", status=1, on_windows=r"diff 'tree\old' 'tree\new' --json"),
    Job("extract packed -o out/images --json", on_windows=r"extract packed -o 'out\images' --json"),
    Job("extract axpy -o out/images", on_windows=r"extract axpy -o 'out\images'"),
    Job("size mixed/gpu --keep H100", on_windows=r"size 'mixed\gpu' --keep H100"),
    Job("size dist/fx-1.0.whl --by kernel --json", on_windows=r"size 'dist\*1.0.whl' --by kernel --json"),
    Job("upgrade launch.yaml"),
    Job("upgrade - --json", stdin="gdb.txt"),
    Job("upgrade axpy -o out/axpy.yaml", on_windows=r"upgrade axpy -o 'out\axpy.yaml'"),
    Job("upgrade out/launch.yaml --in-place --verify", on_windows=r"upgrade 'out\launch.yaml' --in-place --verify"),
    Job("upgrade out/launch.yaml --to 5 -o out/launch.yaml"),
    Job("upgrade launch.yaml --json -o /dev/null", on_windows="upgrade launch.yaml --json -o NUL"),
    Job("explain v3 v4 H100"),
    Job("explain no-image --json"),
    Job("grid --global 100 --local 64 --iterations 130", status=1),
    Job("grid --global 100,7 --local 64,2 --json"),
    Job("selftest"),
)


def write_inputs(folder):
    """Fills a new folder with what the jobs read. They write only below `out`."""
    copies = {f"mixed/{name}": DATA / name for name in _MIXED} | {
        "axpy": AXPY_V3,
        "gdb.txt": ARGS / "gdb-v3.txt",
        "données [1]/核.fatbin": GPU / "layouts-lz4.fatbin",
        "tree/old/lib/libfx.so.1": DATA / "diff/libcuda-v1.so",
        "tree/new/lib/libfx.so.2": DATA / "diff/libcuda-v2.so",
        "tree/old/lib/hip/libmixed.so": GPU / "libhip-mixed.so",
        "tree/new/lib/hip/libmixed.so": GPU / "libhip-mixed.so",
        "split/libshift.so": DATA / "captures/libshift.so",
        "split/caller": DATA / "captures/caller",
        "packed/tinyops.whl": FIELD / "tinyops-1.0-py3-none-linux_x86_64.whl",
    }
    for name, source in copies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)
    for name in ("dist", "before", "project/src"):
        (folder / name).mkdir(parents=True)
    (folder / "launch.yaml").write_bytes(_LAUNCH.encode())
    (folder / "project/pyproject.toml").write_bytes(_PROJECT.encode())
    (folder / "cut.fatbin").write_bytes((GPU / "layouts-zstd.fatbin").read_bytes()[:-100])
    _write_packages(folder)
    with chdir(folder):
        before = kabi.to_json(kabi.check("dist", gpus=["V100"]))
    # As Windows PowerShell redirects it.
    (folder / "before/check.json").write_bytes(json.dumps(before).encode("utf-16"))


def _write_packages(folder):
    for number in (1, 2):
        with zipfile.ZipFile(folder / f"dist/fx-{number}.0.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
            wheel.write(DATA / f"diff/libcuda-v{number}.so", "fx/lib/libfx.so")
    with tarfile.open(folder / "packed/names.tar.xz", "w:xz") as tar:
        # Names that Windows forbids or takes for the same.
        for name in ('lib/a:b*c?"<>|.co', "lib/Same.co", "lib/same.co", "lib/dot."):
            tar.add(GPU / "hidden-v5.co", name)
    (folder / "packed/one.o.gz").write_bytes(gzip.compress((OPENMP / "basic-clang18-O2-gfx90a.o").read_bytes()))
