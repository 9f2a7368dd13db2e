import pytest

import kabi
from kabi.checks.sides import registered
from kabi.model.registered import Position, Registered, RegisteredFatbin
from tests.checks.records import binary, image, judged, kernel
from tests.support import DATA

BUILT = DATA / "registered"
SCALE = "_ZN7crossed5scaleILi64EEEvPf"


def found(result):
    return [(finding.code, finding.severity, finding.kernel) for finding in result.findings]


@pytest.mark.parametrize(("name", "count"), [("libstripped-aarch64.so", 6), ("unoptimised.o", 3), ("libtable.so", 3)])
def test_only_the_kernel_that_the_image_lacks_is_named(name, count):
    result = kabi.check(BUILT / name)
    assert found(result) == [("missing-kernel", "error", SCALE)]
    assert "The nearest is crossed::scale<128>(float*). A template argument" in result.findings[0].message
    assert (result.judged["registered kernel"], result.caveats) == (count, [])


def test_a_host_function_that_nvcc_does_not_register():
    assert found(kabi.check(BUILT / "nvcc.o")) == [("missing-kernel", "warning", "_ZN7crossedL5scaleILi64EEEvPf")]


def test_a_kernel_that_nvlink_dropped_is_no_fault():
    result = kabi.check(BUILT / "libpruned.so")
    assert (result.findings, result.problems, result.caveats) == ([], [], [])
    assert result.judged["registered kernel"] == 3


@pytest.mark.parametrize(("pattern", "count"), [("sound::scale", 0), (SCALE, 1)])
def test_k_selects_among_the_registered_names(pattern, count):
    assert len(kabi.check(BUILT / "libstripped-aarch64.so", kernel=pattern).findings) == count


def test_only_check_reads_them():
    assert kabi.inspect(BUILT / "unoptimised.o").files[0].registered is None


def test_constructors_that_cannot_be_found_are_a_caveat(tmp_path):
    path = tmp_path / "hidden.o"
    path.write_bytes((BUILT / "unoptimised.o").read_bytes().replace(b".init_array", b".some_array"))
    result = kabi.check(path)
    assert result.findings == []
    assert "could not all be found, for 1 fatbin" in result.caveats[0]


def host(*units, is_complete=True):
    """Each unit is the registered names, and by target the kernels of its images."""
    fatbins = []
    images = []
    for number, (symbols, targets) in enumerate(units):
        start = Position(".nv_fatbin", 1000 * number)
        fatbins.append(RegisteredFatbin(start, set(symbols), is_complete))
        for arch, held in targets.items():
            each = image(arch, *map(kernel, held or ()))
            each.unit = number
            each.position = start._replace(offset=start.offset + 16)
            if held is None:
                each.kernels = None
            images.append(each)
    return binary(*images, registered=Registered(fatbins))


def test_a_name_in_another_fatbin_does_not_count():
    result = judged(registered, host(("ab", {"sm_80": "a"}), ("b", {"sm_80": "b"})))
    assert found(result) == [("missing-kernel", "error", "b")]
    assert "in one pass only" in result.findings[0].message


def test_another_mangling_is_named_as_the_cause():
    result = judged(registered, host((["_Z1kPt"], {"sm_80": ["_Z1kPf"]})))
    assert "The nearest is k(float*). The passes mangle it differently" in result.findings[0].message


def test_the_targets_that_lack_it_are_named():
    result = judged(registered, host(("ab", {"sm_80": "ab", "sm_90": "a"})))
    assert found(result) == [("missing-kernel", "warning", "b")]
    assert result.findings[0].arch == "sm_90"


def test_kernels_for_newer_gpus_share_a_note():
    result = judged(registered, host(("abc", {"sm_70": "a", "sm_90": "abc"})))
    assert found(result) == [("missing-kernel", "note", None)]
    assert "sm_70 lack 2 registered kernels" in result.findings[0].message


def test_another_overload_for_an_old_target_is_only_a_note():
    old, new = "_Z1kILi1EEvPt", "_Z1kILi1EEvPf"
    result = judged(registered, host(([new], {"sm_70": [old], "sm_90": [new]})))
    assert found(result) == [("missing-kernel", "note", new)]


def test_another_instance_for_an_old_target_is_no_such_kernel():
    old, new = "_Z1kILi1EEvv", "_Z1kILi2EEvv"
    result = judged(registered, host(([new], {"sm_70": [old], "sm_90": [new]})))
    assert found(result) == [("missing-kernel", "warning", new)]


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (host(("a", {"sm_80": "ab"}), is_complete=False), "could not all be found"),
        (host(("", {"sm_80": "a"})), "could not all be found"),
        (host(("ab", {"sm_80": "a", "sm_90": None})), "cannot list"),
    ],
)
def test_what_was_not_compared_is_a_caveat(file, words):
    result = judged(registered, file)
    assert result.findings == []
    assert words in result.caveats[0]
