import pytest

from kabi.model.binary import Image
from kabi.model.errors import Problem
from kabi.model.findings import Check, Coverage, FileVerdict
from tests.checks.loading.records import binary, image, judged, kernels_named, unit, verdict


@pytest.mark.parametrize(
    ("targets_of_units", "gpu", "expected"),
    [
        pytest.param(["sm_80 compute_80"], "sm_86", "native", id="a cubin fits"),
        pytest.param(["sm_80 compute_80"], "sm_90", "jit", id="only PTX fits"),
        pytest.param(["sm_90", "compute_80"], "sm_90", "jit", id="one unit of two is compiled"),
        pytest.param(["amdgcnspirv"], "gfx1100", "jit", id="SPIR-V"),
        pytest.param(["sm_80"], "sm_90", "none", id="nothing fits"),
        pytest.param(["lto_90"], "sm_90", "none", id="only LTO-IR"),
        pytest.param(["sm_90", "lto_90"], "sm_90", "native", id="LTO-IR beside kernels"),
        pytest.param(["gfx90a"], "sm_90", "none", id="only another vendor's"),
        pytest.param(["gfx90a", "sm_90"], "sm_90", "native", id="another vendor's beside its own"),
        pytest.param(["sm_75 sm_80", "sm_90"], "sm_90", "partial", id="the widest fails"),
        pytest.param(["sm_80", "sm_90"], "sm_80", "partial", id="one of the widest fails"),
        pytest.param(["sm_80 sm_90", "sm_90 sm_90a compute_90"], "sm_80", "selective", id="width counts processors"),
        pytest.param(["sm_75 sm_80 sm_90", "sm_75", "sm_80"], "sm_90", "selective", id="a library that chooses"),
        pytest.param(["sm_80 sm_86 sm_90", "sm_80", "sm_86"], "sm_90", "partial", id="units with a GPU in common"),
        pytest.param(["sm_80 sm_90", "sm_90"], "sm_80", "selective", id="a feature of newer GPUs"),
        pytest.param(["compute_80 sm_90", "sm_90"], "sm_80", "selective", id="selective goes before jit"),
        pytest.param(["sm_80 sm_90", "sm_80"], "sm_90", "partial", id="a missed -gencode"),
        pytest.param(["sm_75 sm_80 sm_90", "sm_75 sm_90"], "sm_80", "partial", id="newer and older GPUs"),
        pytest.param(["gfx90a gfx942", "gfx942"], "gfx90a", "partial", id="AMD has no newer GPUs"),
        pytest.param(["gfx908 gfx90a gfx942", "gfx90a", "gfx942"], "gfx908", "selective", id="AMD's chooses"),
        pytest.param(
            ["gfx90a gfx942", "gfx942:xnack+", "gfx942:xnack-"], "gfx90a", "selective", id="it chooses by mode"
        ),
        pytest.param(["gfx90a gfx942", "gfx942:xnack+", "gfx942"], "gfx90a", "partial", id="a mode in common"),
        pytest.param(["sm_75 sm_80 sm_90", "sm_90 gfx90a"], "sm_80", "partial", id="another vendor's is not newer"),
    ],
)
def test_the_verdict_on_a_library(targets_of_units, gpu, expected):
    units = [unit(targets, f"kernel{number}") for number, targets in enumerate(targets_of_units)]
    assert verdict(*units, gpu=gpu) == expected


def test_a_kernel_that_the_chosen_image_lacks_is_lost_although_the_ptx_has_it():
    images = [image("sm_90", "a"), image("compute_80", "a b")]
    assert verdict(images, gpu="sm_90") == "partial"
    assert verdict(images, gpu="sm_80") == "jit"


@pytest.mark.parametrize(
    ("second_object", "gpu", "expected"),
    [
        ("sm_80", "sm_80", "native"),
        ("compute_80", "sm_90", "jit"),
        ("sm_90", "sm_90", "jit"),
        ("sm_80", "sm_90", "none"),
    ],
)
def test_linking_again_needs_every_object(second_object, gpu, expected):
    objects = [unit("compute_80", "a", awaits_link=True), unit(second_object, "", awaits_link=True)]
    assert verdict(unit("sm_80", "a"), *objects, gpu=gpu) == expected


def test_objects_do_not_help_a_unit_that_was_not_linked_from_them():
    assert verdict(unit("sm_80", "a"), unit("compute_80", "b", awaits_link=True), gpu="sm_90") == "none"


@pytest.mark.parametrize(("driver", "expected"), [(None, "jit"), ("12.9", "jit"), ("12.8", "jit"), ("12.7", "none")])
def test_ptx_needs_a_driver_that_knows_its_version(driver, expected):
    assert verdict(unit("compute_80", isa_version="8.7"), gpu="sm_90", driver=driver) == expected


def test_a_driver_that_is_too_old_for_one_unit_is_never_excused():
    new = unit("sm_90", "a", toolkit="13.0")
    old = unit("sm_80 sm_90", "b", toolkit="12.9")
    assert [verdict(new, old, gpu="sm_90", driver=driver) for driver in ("12.0", "13.0")] == ["partial", "native"]


def test_the_driver_does_not_fall_back_on_older_ptx():
    images = [image("sm_90", toolkit="13.0"), image("compute_80", isa_version="7.0")]
    assert verdict(images, gpu="sm_90", driver="12.4") == "none"


def test_a_driver_is_held_only_to_its_vendors_gpus():
    library = binary(unit("sm_90"), unit("gfx942"))
    caveat = "lib.so: some cubins do not name their toolkit, so not the driver they need"
    assert judged(library, gpus="H100", driver="12.4").caveats == [caveat]
    assert judged(library, gpus="MI300X", driver="12.4").caveats == [
        "--driver was not used: CUDA 12.4 is for none of the GPUs named"
    ]
    assert judged(library, gpus="H100").caveats == []


@pytest.mark.parametrize(
    ("targets", "expected"),
    [("sm_90 sm_90", "native"), ("sm_90 compute_80", "jit"), ("sm_90 sm_80", "partial"), ("sm_80 sm_80", "none")],
)
def test_several_libraries_take_the_worst_verdict_but_none_only_together(targets, expected):
    files = [binary(unit(target), path=f"lib{number}.so") for number, target in enumerate(targets.split())]
    assert judged(*files, gpus="H100").coverage[0].verdict == expected


def test_each_gpu_gets_its_row_under_the_name_that_was_typed():
    result = judged(binary(unit("sm_90")), gpus="H100 8.0")
    assert result.coverage == [
        Coverage("H100", "sm_90", "native", [FileVerdict("lib.so", "native")]),
        Coverage("8.0", "sm_80", "none", [FileVerdict("lib.so", "none")]),
    ]
    assert result.problems == []


def test_a_damaged_library_is_unknown_and_not_counted_as_judged():
    damaged = binary(unit("sm_90"), path="bad.so", problems=[Problem("bad.so", None, "truncated")])
    sound = [binary(unit("sm_90"), path=path) for path in ("a.so", "b.so")]
    result = judged(*sound, damaged, gpus="H100")
    assert (result.coverage[0].verdict, result.judged) == ("unknown", {"library": 2})


def test_kernels_without_a_target_are_unknown():
    result = judged(binary(unit("sm_90"), [Image("llvm-ir", None, kernels=kernels_named("k"))]), gpus="H100")
    assert result.coverage[0].verdict == "unknown"
    assert result.problems == [
        Problem("lib.so", None, "some of its kernels are in images that name no GPU", "unsupported")
    ]


def test_a_verdict_that_depends_on_an_unnamed_mode_is_unknown():
    result = judged(binary(unit("gfx90a:xnack-")), gpus="gfx90a gfx90a:xnack- gfx90a:xnack+")
    assert [each.verdict for each in result.coverage] == ["unknown", "native", "none"]
    message = (
        "it loads on gfx90a only as gfx90a:sramecc+:xnack- or gfx90a:sramecc-:xnack-; "
        "name the GPU with its modes, as rocminfo does"
    )
    assert result.problems == [Problem("lib.so", None, message, "unsupported")]


def test_a_mode_that_loads_in_part_does_not_work():
    assert verdict(unit("gfx900", "a"), unit("gfx900:xnack-", "b"), gpu="gfx900") == "unknown"


def test_if_every_mode_works_the_worst_of_them_counts():
    assert verdict(unit("gfx900:xnack+ gfx900:xnack-"), gpu="gfx900") == "native"
    assert verdict(unit("gfx900:xnack+ amdgcnspirv"), gpu="gfx900") == "jit"


@pytest.mark.parametrize("files", [[binary()], []])
def test_no_kernels_is_no_pass(files):
    assert judged(*files, gpus="H100").coverage[0].verdict == "unknown"


def test_without_a_gpu_nothing_is_judged():
    assert judged(binary(unit("sm_90")), gpus="") == Check()
