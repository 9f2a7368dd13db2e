"""Real builds of tests/data/captures/src/crossed.cpp, whose passes saw different macros, and their sound twin."""

import gzip
import json
from dataclasses import replace

import pytest

import kabi
from kabi.checks.sides import captures, offload_entries
from kabi.checks.sides.capture_order import misorder, variable_of
from kabi.images import identify
from kabi.images.captures import side_of_image
from kabi.model.binary import Entry
from kabi.model.captures import Capture, Side
from kabi.model.findings import Check
from kabi.model.launch import Arg
from tests.checks.loading.records import request_for
from tests.checks.records import binary, image, launch, region
from tests.support import DATA, OPENMP, patched

CAPTURES = DATA / "captures"
CROSSED = CAPTURES / "crossed-plugin.so"
SOUND = CAPTURES / "sound-plugin.so"
IMAGES = ["device.co.gz", "device.cubin.gz", "device.ll.gz", "device.ptx.gz"]
# What a launch's own names and sizes show.
IN_LAUNCHES = {
    "order": ("argument-order", "error", "gain arrives as bias and bias arrives as gain"),
    "scalar": ("host-device-size", "error", "step has 4 bytes on the host and 8 on the device"),
    "whole": ("host-device-size", "error", "probe has 24 bytes on the host and 16 on the device"),
    "fixed_elements": ("host-device-size", "error", "what row points at has 4 bytes on the host and 8 on the device"),
}
IN_SYMBOLS = {"The declare": ("host-device-size", "error", "weights has 64 bytes on the host and 128 on")}
IN_HOST_DWARF = {
    "other_variable": ("argument-order", "warning", "near arrives as far"),
    "elements": ("host-device-size", "error", "what row points at has 4 bytes on the host and 8 on the device"),
    "resident": ("host-device-size", "warning", "passes only the pointer"),
    "Probe::span": ("host-device-size", "warning", "what this points at has 24 bytes on the host and 16"),
}


def assert_findings(result, expected):
    assert len(result.findings) == len(expected)
    for start, (code, severity, words) in expected.items():
        (finding,) = [each for each in result.findings if each.message.startswith(start)]
        assert (finding.code, finding.severity) == (code, severity)
        assert words in finding.message


def launches_of(program, cli, write):
    return write(json.dumps(cli("inspect", program, "--json").json).encode())


@pytest.mark.parametrize("name", ["crossed-plugin.so", "crossed-bitcode.o"])
def test_each_fault_is_found_in_its_own_region(name):
    assert_findings(kabi.check(CAPTURES / name), IN_LAUNCHES | IN_SYMBOLS | IN_HOST_DWARF)


def test_a_stripped_host_still_has_names_and_sizes():
    result = kabi.check(CAPTURES / "crossed-stripped.so")
    assert_findings(result, IN_LAUNCHES | IN_SYMBOLS)
    assert any(caveat.startswith("one side states no size") for caveat in result.caveats)


def test_the_sound_twin_has_no_finding():
    result = kabi.check(SOUND)
    assert (result.findings, result.problems, result.judged["global variable"]) == ([], [], 1)


@pytest.mark.parametrize("name", IMAGES)
def test_every_kind_of_image_states_its_captures(name, cli, write):
    assert_findings(kabi.check(CAPTURES / name, args=launches_of(CROSSED, cli, write)), IN_LAUNCHES)
    assert kabi.check(CAPTURES / name, args=launches_of(SOUND, cli, write)).findings == []


@pytest.mark.parametrize("name", IMAGES)
def test_every_kind_of_image_states_its_globals(name):
    data = memoryview(gzip.decompress((CAPTURES / name).read_bytes()))
    assert side_of_image(data, identify(data), []).variables["weights"] == 128


def test_both_orders_are_given():
    (finding,) = kabi.check(CROSSED, kernel="order").findings
    assert (finding.sent, finding.expected) == (("dyn_ptr", "out", "gain", "bias"), ("dyn_ptr", "out", "bias", "gain"))


def test_what_needs_debug_information_is_said_once_for_all_files():
    result = kabi.check(OPENMP)
    assert not [each for each in result.findings if each.code in ("argument-order", "host-device-size")]
    assert sum("records no parameter" in caveat for caveat in result.caveats) == 1


def test_damaged_debug_information_is_a_caveat(write):
    text = gzip.decompress((CAPTURES / "device.ptx.gz").read_bytes())
    damaged = write(patched(write(text), b".b32 .debug_abbrev", b".b32 99999999"), "damaged")
    args = write(b"version: 3\nargs: []\n")
    assert any("could not be read" in each for each in kabi.check(damaged, args=args, kernel="order").caveats)


@pytest.mark.parametrize(
    ("expression", "variable"),
    [
        ("row[2:3]", "row"),
        ("part.high", "part"),
        ("part%high", "part"),
        ("this->cells[0:n]", "this"),
        ("(*grid)[0:4]", "grid"),
        ("solver::weights", "weights"),
        ("*(offset + row)", None),
        (".capture_expr.", None),
    ],
)
def test_the_variable_of_an_expression(expression, variable):
    assert variable_of(Arg(map_type=0x23, name=expression)) == variable


def test_a_list_with_gaps_is_compared_by_the_names_that_it_has():
    assert misorder(["a", "b", None, "c"], ["a", "c"]) is None
    assert misorder(["a", "b", None, "c"], ["c", "a"]).severity == "error"


def judged(checker, file):
    result = Check()
    checker.judge(replace(request_for(file, gpus=""), launches=[(file, file.launches)]), result)
    return result


def one_capture(version, entry, *taken):
    kernel = region(None, "first")
    found = image("gfx90a", kernel, side=Side({kernel.symbol: taken}, {}))
    extents = [Arg(map_type=0x320, size=8)] * (len(taken) - 1)
    return judged(captures, binary(found, launches=[replace(launch(version), args=(*extents, entry))])).findings


def test_an_array_of_variable_length_is_any_multiple_of_its_element():
    taken = (Capture("vla", "value", 8), Capture("row", "reference", 8))
    assert not one_capture(3, Arg(map_type=0x223, size=80, name="row"), *taken)
    assert one_capture(3, Arg(map_type=0x223, size=12, name="row"), *taken)


def test_clang_16_maps_the_address_of_has_device_addr():
    entry = Arg(map_type=0x21, size=8, name="row")
    assert not one_capture(2, entry, Capture("row", "reference", 40))
    assert one_capture(3, entry, Capture("row", "reference", 40))


def test_a_firstprivate_entry_needs_no_name():
    assert one_capture(3, Arg(map_type=0xA1, size=16), Capture("body", "reference", 8))
    assert not one_capture(3, Arg(map_type=0x23, size=16), Capture("row", "reference", 80))


def test_flang_leaves_out_the_padding_of_a_derived_type():
    entry = Arg(map_type=0x23, size=16, name="point")
    assert not one_capture(3, entry, Capture("point", "value", 9, may_lack_padding=True))
    assert one_capture(3, entry, Capture("point", "value", 8))


@pytest.mark.parametrize(("name", "count"), [("__omp_offloading_1_2__ZTV1S_l34addr", 0), ("table", 1)])
def test_the_entry_of_a_vtable_is_no_variable_of_its_size(name, count):
    found = image("x86_64", side=Side({}, {name: 8}))
    file = binary(found, entries=[Entry(name, "variable", 24, "llvm_offload_entries")])
    assert len(judged(offload_entries, file).findings) == count


def regions(on_host, on_device):
    entries = [Entry(f"__omp_offloading_{name}", "kernel", 0, "llvm_offload_entries") for name in on_host]
    kernels = [region(1, "first", f"__omp_offloading_{name}") for name in on_device]
    findings = judged(offload_entries, binary(image("gfx90a", *kernels), entries=entries)).findings
    return [(each.severity, each.kernel.removeprefix("__omp_offloading_")) for each in findings]


def test_a_region_that_one_side_lacks():
    assert regions(["1_2_f_l3"], ["1_2_f_l3"]) == []
    assert regions(["1_2_f_l3", "1_2_g_l9"], ["1_2_f_l3"]) == [("error", "1_2_g_l9")]
    assert regions(["1_2_f_l3"], ["1_2_f_l3", "1_2_g_l9"]) == [("warning", "1_2_g_l9")]


def test_a_region_that_moved_is_one_finding():
    assert regions(["1_2_f_l3"], ["1_2_f_l4"]) == [("error", "1_2_f_l3")]


def test_a_kernel_of_a_file_that_the_host_did_not_link_is_no_finding():
    assert regions(["1_2_f_l3"], ["1_2_f_l3", "1_7_g_l9"]) == []
