"""For each code of `check`: of several kernels one is at fault, and the finding names that one alone."""

from dataclasses import replace
from typing import NamedTuple

import pytest

from kabi.checks.registry import CHECKS
from kabi.model.binary import (
    CodeFacts,
    Entry,
    Hidden,
    HostSymbol,
    HostType,
    HostTypes,
    Linkage,
    Registration,
    Resources,
)
from kabi.model.findings import Check
from kabi.model.shape import shape_of
from tests.checks.loading.records import request_for
from tests.checks.records import LITERAL, binary, image, kernel, launch, region
from tests.support import ROOT

NAMES = ("alpha", "culprit", "omega")
# Each is enable_if<true, void>::type NAME<float>(float*).
SYMBOLS = [f"_Z{len(name)}{name}IfENSt9enable_ifILb1EvE4typeEPT_" for name in NAMES]
REGIONS = [f"__omp_offloading_fe00_51_{name}_l7" for name in NAMES]
ALPHA, CULPRIT, OMEGA = SYMBOLS
LIGHT = Resources(registers=8, shared=0, stack=0)
EXPORTED = HostSymbol(1, is_global=True, is_weak=True, is_exported=True, is_preemptible=True)


def sound(symbol):
    return replace(kernel(symbol, 8, resources=LIGHT), buffer_size=8, hidden=())


def kernels(**fault):
    return [sound(ALPHA), replace(sound(CULPRIT), **fault), sound(OMEGA)]


def units(arch="sm_80", **fault):
    """A library with a unit for each kernel. The arguments describe the culprit's image."""
    return binary(
        image("sm_80", sound(ALPHA), unit=0, toolkit="12.0"),
        image(arch, sound(CULPRIT), unit=1, **fault),
        image("sm_80", sound(OMEGA), unit=2, toolkit="12.0"),
    )


def on_gpu(file, gpu="sm_80", driver=None, **shape):
    request = request_for(file, gpus=gpu, driver=driver)
    return replace(request, shape=shape_of(shape.get("block"), None, shape.get("shared")))


def plainly(*files, **fields):
    return replace(request_for(*files, gpus=""), launches=[(file, file.launches) for file in files], **fields)


def exporting(path, content):
    return binary(image("sm_80", *content), path=path, linkage=Linkage(dict.fromkeys(SYMBOLS, EXPORTED), False))


def program(count=2, dyn_ptr="first", *, is_present=True, section="llvm_offload_entries"):
    """An OpenMP program that launches each region with one value. The arguments describe the culprit."""
    first, culprit, last = REGIONS
    present = [region(count, dyn_ptr, culprit)] if is_present else []
    sections = ["llvm_offload_entries", section, "llvm_offload_entries"]
    file = binary(
        image("gfx90a", region(2, "first", first), *present, region(2, "first", last)),
        launches=[launch(3, LITERAL, kernel=symbol) for symbol in REGIONS],
        entries=[Entry(symbol, "kernel", 0, each) for symbol, each in zip(REGIONS, sections, strict=True)],
        registration=Registration(frozenset(sections[:1]), points_at_container=False),
    )
    return plainly(file)


def described(size):
    """A host whose DWARF gives the culprit's one parameter `size` bytes, and the others' 8."""
    sizes = {ALPHA: 8, CULPRIT: size, OMEGA: 8}
    signatures = {symbol: {(HostType("Options", each),): "main.cpp"} for symbol, each in sizes.items()}
    return plainly(binary(image("sm_80", *kernels()), debug=HostTypes(signatures, {})))


HOSTCALL = (Hidden("hidden_hostcall_buffer", 8, 8),)
NARROW = kernel(CULPRIT, 4).params
REQUESTS = {
    "no-image": on_gpu(units("sm_75")),
    "driver-too-old": on_gpu(units(toolkit="13.0"), driver="12.4"),
    "unresolved-symbol": on_gpu(units(loads_as_is=True, code=CodeFacts(undefined=("weigh",)))),
    "needs-feature": on_gpu(binary(image("gfx1100", *kernels(hidden=HOSTCALL))), "gfx1100"),
    "stub-kernel": on_gpu(binary(image("sm_80", *kernels(), code=CodeFacts(stubs=frozenset([CULPRIT]))))),
    "launch-refused": on_gpu(binary(image("sm_80", *kernels(max_threads=128))), block=256),
    "needs-opt-in": on_gpu(binary(image("sm_80", *kernels(resources=replace(LIGHT, shared=20_000)))), shared="40K"),
    "call-mismatch": plainly(binary(image("sm_80", *kernels(params=NARROW))), call=["ptr"]),
    "duplicate-kernel": plainly(exporting("a.so", kernels()), exporting("b.so", kernels(params=NARROW))),
    "host-device-size": described(24),
    "argument-count": program(count=3),
    "dyn-ptr-position": program(dyn_ptr="last"),
    "missing-kernel": program(is_present=False),
    "unregistered-entry": program(section="omp_offloading_entries"),
}


class Elsewhere(NamedTuple):
    """The test that holds a code to its subject."""

    path: str
    test: str


ELSEWHERE = {
    "argument-order": Elsewhere("sides/test_captures.py", "test_each_fault_is_found_in_its_own_region"),
    # These two are about a program and a module, and name no kernel.
    "runtime-mismatch": Elsewhere("loading/test_runtime.py", "test_clang_18_on_runtime_19"),
    "device-runtime-signature": Elsewhere("sides/test_loop_signatures.py", "test_a_caller_on_another_generation"),
    # These come from a run.
    "ran-on-host": Elsewhere("running/test_rules.py", "test_launches_on_the_host_are_one_finding"),
    "mapping-conflict": Elsewhere("running/test_rules.py", "test_a_mapping_that_grows"),
    "unmapped-pointer": Elsewhere("running/test_rules.py", "test_an_unmapped_pointer_is_told_once"),
    "stale-copy": Elsewhere("running/test_rules.py", "test_a_change_that_the_kernel_misses"),
    "leaked-mapping": Elsewhere("running/test_rules.py", "test_a_leak"),
    "repeated-transfer": Elsewhere("running/test_rules.py", "test_repeated_transfers_need_ten_repeats_and_a_mebibyte"),
}


def findings_of(request):
    result = Check()
    for check in CHECKS:
        check.judge(request, result)
    return result.findings


@pytest.mark.parametrize("code", REQUESTS)
def test_the_kernel_at_fault_is_named(code):
    (finding,) = findings_of(REQUESTS[code])
    assert finding.code == code
    assert finding.kernel in (CULPRIT, REGIONS[1])
    # A missing kernel's message also offers the nearest name that is there.
    subject = finding.message.partition("the nearest")[0]
    assert [name for name in NAMES if name in subject] == ["culprit"]
    assert "enable_if" not in subject


def test_two_causes_in_one_library_each_name_their_own_kernel():
    file = units("sm_75")
    file.images[2].toolkit = "13.0"
    findings = findings_of(on_gpu(file, driver="12.4"))
    named = {each.code: (each.kernel, [name for name in NAMES if name in each.message]) for each in findings}
    assert named == {"no-image": (CULPRIT, ["culprit"]), "driver-too-old": (OMEGA, ["omega"])}


def test_every_code_has_a_row():
    assert {code for check in CHECKS for code in check.CODES} == REQUESTS.keys() | ELSEWHERE.keys()


@pytest.mark.parametrize("code", ELSEWHERE)
def test_a_row_that_points_elsewhere_finds_its_test(code):
    source = (ROOT / "tests/checks" / ELSEWHERE[code].path).read_text()
    assert f"def {ELSEWHERE[code].test}(" in source
    assert code in source
