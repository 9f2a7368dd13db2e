"""What a kernel is given with no mapping of its own, as the real tracer records it from a runtime that does nothing."""

import sys

import pytest

import kabi
from kabi.checks.running.verdicts import verdicts_of
from kabi.jit.shared_object import link
from tests.checks.running.runs import SIZE, A, B, arg, begin, codes, end, launch, pointer

RUNTIME = """
define void @__tgt_register_lib(ptr %descriptor) { ret void }
define void @__tgt_target_data_begin_mapper() { ret void }
define void @__tgt_target_data_update_mapper() { ret void }
define i32 @__tgt_target_kernel() { ret i32 0 }
define i32 @omp_get_num_devices() { ret i32 1 }
"""
CALLS = """
import ctypes, os, sys
from ctypes import addressof as at, c_int64, c_uint64

ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
hooked = ctypes.CDLL(None)
MEMBER = 1 << 48
def words(*values): return (c_uint64 * len(values))(*values)
def columns(rows): return [words(*column) for column in zip(*rows)]
def data(call, *rows):
    hooked[f"__tgt_target_data_{call}_mapper"](None, c_int64(0), len(rows), *columns(rows), None, None)
def launch(*rows):
    lists = columns(rows)
    hooked.__tgt_target_kernel(None, c_int64(0), 1, 1, None, words(3 | len(rows) << 32, *map(at, lists), *[0] * 8))

name = ctypes.create_string_buffer(b"f")
function = at(name)
entry = words(function, at(name), 8, 0x8)
descriptor = words(0, 0, at(entry), at(entry) + 32)
hooked.__tgt_register_lib(descriptor)
array = words(*range(1 << 14))
ARRAY = (at(array), at(array), 8 << 14)
holder = words(at(array), 0)
this = at(holder)
"""
ENTER = "data('begin', (this, this, 16, 0x1), (*ARRAY, 0x1), (this, at(array), 8, 0x4000))"
THROUGH_MEMBER = "launch((this, this, 8, 0x20), (this, this, 8, MEMBER | 0x203))"
THROUGH_LAMBDA = "launch((this, this, 16, 0x2A1), (this, at(array), 0, MEMBER | 0x310))"


def traced_codes(folder, *lines):
    (folder / "runtime.so").write_bytes(link(RUNTIME))
    result = kabi.trace([sys.executable, "-c", "\n".join([CALLS, *lines]), folder / "runtime.so"])
    assert result.status == 0
    assert result.launches
    return [finding.code for finding in verdicts_of(result, "t.json").findings if finding.code != "leaked-mapping"]


@pytest.mark.parametrize("use", [THROUGH_MEMBER, THROUGH_LAMBDA])
def test_a_change_behind_a_pointer(use, tmp_path):
    assert traced_codes(tmp_path, ENTER, "array[77] = 0", use) == ["stale-copy"]
    assert traced_codes(tmp_path, ENTER, "array[77] = 0", "data('update', (*ARRAY, 0x1))", use) == []


def test_a_kernel_that_names_another_member(tmp_path):
    other = "launch((this, this + 8, 8, 0x20), (this, this + 8, 8, MEMBER | 0x203))"
    assert traced_codes(tmp_path, ENTER, "array[77] = 0", other) == []


def test_a_large_firstprivate_array_is_sent_at_every_launch(tmp_path):
    loop = "for step in range(20): launch((*ARRAY, 0xA1))"
    assert traced_codes(tmp_path, loop) == ["repeated-transfer"]
    assert traced_codes(tmp_path, f"{loop}; array[0] += 1") == []


def test_only_an_indirect_function_may_be_called_by_its_address(tmp_path):
    assert traced_codes(tmp_path, "launch((function, function, 0, 0x220))") == []
    assert traced_codes(tmp_path, "launch((this, this, 0, 0x220))") == ["unmapped-pointer"]


def test_a_result_that_a_lambda_uses_later():
    def captures(address):
        return launch(arg("to private target_param", B, 8), arg(ptr=address, size=0, map_type=1 << 48 | 0x310))

    written = [begin(arg()), captures(A + SIZE), launch(arg("from"))]
    assert codes(*written, captures(A), end(arg())) == []
    assert codes(*written, captures(A + SIZE), end(arg())) == ["stale-copy"]


def test_the_compilers_own_pointer():
    assert codes(launch(pointer(name=".task_red."))) == []
