import pytest

from kabi.abi.vendors import amd_processors
from kabi.abi.vendors.registry import gpu_named, parse
from kabi.abi.vendors.vendor import Code

AMD = gpu_named("MI300X").vendor


def loads(target, gpu):
    return Code(parse(target), "amdgpu-elf", is_compiled_later=False).loads_on(gpu_named(gpu))


def reach(target):
    return [str(gpu).removeprefix("gfx") for gpu in AMD.gpus() if loads(target, str(gpu))]


@pytest.mark.parametrize(
    ("target", "processors"),
    [
        ("gfx90a", "90a"),
        ("gfx1100", "1100"),
        ("gfx9-generic", "900 902 904 906 909 90c"),
        ("gfx9-4-generic", "942 950"),
        ("gfx10-1-generic", "1010 1011 1012 1013"),
        ("gfx10-3-generic", "1030 1031 1032 1033 1034 1035 1036"),
        ("gfx12-generic", "1200 1201"),
    ],
)
def test_code_loads_on_its_processor_or_its_generic_targets_members(target, processors):
    assert reach(target) == processors.split()


def test_spirv_fits_every_amd_gpu_and_no_other():
    assert len(reach("amdgcnspirv")) == len(AMD.gpus())
    assert not loads("amdgcnspirv", "H100")
    assert not loads("sm_90", "gfx90a")


@pytest.mark.parametrize(
    ("target", "fits"),
    [
        ("gfx942", True),
        ("gfx942:xnack-", True),
        ("gfx942:sramecc+:xnack-", True),
        ("gfx942:xnack+", False),
        ("gfx942:sramecc-:xnack-", False),
        ("gfx9-4-generic:xnack-", True),
        ("gfx9-4-generic:xnack+", False),
    ],
)
def test_a_feature_that_an_image_names_must_equal_the_gpus(target, fits):
    assert loads(target, "gfx942:sramecc+:xnack-") is fits


@pytest.mark.parametrize(
    ("gpu", "modes"),
    [
        ("gfx1100", [""]),
        ("gfx900", [":xnack+", ":xnack-"]),
        ("gfx90a:xnack-", [":sramecc+:xnack-", ":sramecc-:xnack-"]),
        ("gfx90a:xnack-:sramecc+", [":sramecc+:xnack-"]),
        ("gfx942", [":sramecc+:xnack+", ":sramecc+:xnack-", ":sramecc-:xnack+", ":sramecc-:xnack-"]),
    ],
)
def test_the_modes_that_a_name_leaves_open(gpu, modes):
    target = gpu_named(gpu)
    assert [str(mode) for mode in AMD.modes(target)] == [target.processor + mode for mode in modes]


@pytest.mark.parametrize(
    ("flags", "processor"),
    [
        (0x20, "gfx600"),
        (0x3F, "gfx90a"),
        (0xE4C, "gfx942"),
        (0x54F, "gfx950"),
        (0x1000054, "gfx11-generic"),
        (0x27, None),
    ],
)
def test_the_processor_is_the_low_byte_of_the_flags(flags, processor):
    assert amd_processors.processor(flags) == processor


@pytest.mark.parametrize(
    ("version", "flags", "features"),
    [
        (3, 0x036, ""),
        (3, 0x033, ":xnack-"),
        (3, 0x03F, ":sramecc-:xnack-"),
        (3, 0x13F, ":sramecc-:xnack+"),
        (3, 0x23F, ":sramecc+:xnack-"),
        (3, 0x33F, ":sramecc+:xnack+"),
        (4, 0x03F, ""),
        (4, 0x53F, ""),
        (4, 0x63F, ":xnack-"),
        (5, 0x93F, ":sramecc-"),
        (6, 0xE3F, ":sramecc+:xnack-"),
    ],
)
def test_features_are_one_bit_before_version_4_and_two_from_then_on(version, flags, features):
    assert amd_processors.features(flags, version) == features


def test_what_explain_says_of_a_processor():
    rows, note = AMD.describe(parse("gfx942:xnack-"))
    assert rows == [
        ("its code runs on", "gfx942"),
        ("the GPU also takes", "gfx9-4-generic amdgcnspirv"),
        ("modes", "gfx942:sramecc+:xnack- gfx942:sramecc-:xnack-"),
        ("build with", "--offload-arch=gfx942:xnack-"),
    ]
    assert "no compatibility between AMD's processors" in note


@pytest.mark.parametrize("processor", ["gfx908", "gfx90a"])
def test_a_processor_in_no_generic_target_also_takes_only_spirv(processor):
    assert ("the GPU also takes", "amdgcnspirv") in AMD.describe(parse(processor)).rows


def test_what_explain_says_of_a_generic_target():
    assert AMD.describe(parse("gfx12-generic")).rows == [
        ("its code runs on", "gfx1200 gfx1201"),
        ("modes", "gfx12-generic"),
        ("build with", "--offload-arch=gfx12-generic"),
    ]


def test_an_unknown_processor_has_no_description():
    assert AMD.describe(parse("gfx999")) is None
