import ctypes
import shutil
import subprocess

import pytest

import kabi
from tests.judges import lacking
from tests.support import DATA, FIELD, GPU, patched, truth_of

CUBIN, CUDA = FIELD / "by-hand-sm86.cubin", DATA / "diff" / "libcuda-v1.so"


@pytest.mark.parametrize(
    ("path", "kernel", "call", "words"),
    [
        (CUBIN, "single_precision", "float*, float, int", None),
        (CUBIN, "single_precision", "uint64,np.float32,c_int", None),
        (CUBIN, "single_precision", "(const float *__restrict__ out, float factor, unsigned int n)", None),
        (CUBIN, "single_precision", "ptr, float64, int32", "argument 1 (float64) has 8 bytes"),
        (CUBIN, "single_precision", "ptr, float", "argument 2 is missing"),
        (CUBIN, "vector_after_pointer", "int*, int4", None),
        (CUBIN, "vector_after_pointer", "int*, bytes[16]", None),
        (CUBIN, "vector_after_pointer", "int*, int[4]", "packed at offset 8, but the kernel reads it at 16"),
        (FIELD / "by-hand-gfx1100.co", "wide_integer", "long long*, __int128", "the kernel reads it at 8"),
        (CUDA, "swapped", "float, int, float*", "argument 0 (float) has the right size, but the kernel takes int"),
        (CUDA, "swapped_c", "float, int, float*", "on compute_90: argument 0"),
        (CUDA, "grown", "Options, float*", None),
        (CUDA, "swapped_pointer_c", "unsigned long, float*", None),
    ],
)
def test_a_call(path, kernel, call, words):
    result = kabi.check(path, kernel=kernel, call=call)
    assert result.judged["call"] == 1
    assert [words in finding.message for finding in result.findings] == ([True] if words else [])


def test_a_call_that_cannot_be_understood(cli):
    assert "bytes[N]" in cli("check", CUBIN, "-k", "short_tail", "--call", "ptr, Thing").refusal()
    assert "needs -k" in cli("check", CUBIN, "--call", "ptr").refusal()


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("libtwo-sides-cuda.so", ["24 bytes on the host and 8", "32 bytes on the host and 24"]),
        ("empty-bases.dll", ["12 bytes on the host and 8"]),
    ],
)
def test_host_against_device(name, sizes):
    findings = kabi.check(FIELD / name).findings
    assert [finding.code for finding in findings] == ["host-device-size"] * len(sizes)
    assert all(any(size in finding.message for finding in findings) for size in sizes)


def test_the_ctypes_classes_have_the_true_offsets(cli):
    path, classes = GPU / "layouts-abi7-sm90a.cubin", {}
    exec(cli("inspect", path, "--emit", "ctypes").out, classes)
    emitted = [
        ([(getattr(c, name).offset, getattr(c, name).size) for name, _ in c._fields_ if name.startswith("arg")], c.SIZE)
        for c in classes.values()
        if isinstance(c, type) and issubclass(c, ctypes.Structure)
    ]
    true = [[(p["offset"], p["size"]) for p in kernel["params"]] for kernel in truth_of(path)["images"][0]["kernels"]]
    assert sorted(emitted) == sorted((params, sum(params[-1]) if params else 0) for params in true)


def test_the_c_compiles_whatever_the_names(cli, write):
    compiler = shutil.which("gcc") or lacking("no gcc")
    odd = write(patched(CUBIN, b"short_tail", b'1*/ "\\\n??/').replace(b"wide_field", b"1/*;;;;;;;"))
    source = cli("inspect", GPU, FIELD, odd, "--emit", "c").out
    assert source.count("static_assert(") > 300
    command = [compiler, "-std=c11", "-Wall", "-Werror", "-fsyntax-only", "-xc", "-"]
    assert subprocess.run(command, input=source, text=True, capture_output=True).stderr == ""
