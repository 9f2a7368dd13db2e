import pytest

from kabi.abi.vendors.registry import driver_named, gpu_named, parse, target_of
from kabi.abi.vendors.vendor import Code
from kabi.model.binary import Image
from kabi.model.errors import KabiError

H100 = gpu_named("H100")
NVIDIA = H100.vendor


def needed_by(image):
    return max((need.version for need in driver_named("12.4").needs_of_image(image, H100)), default=None)


def reach(format, target):
    """The SM of every GPU that loads such an image."""
    code = Code(parse(target), format, is_compiled_later=format == "ptx")
    return [int(gpu.processor.removeprefix("sm_")) for gpu in NVIDIA.gpus() if code.loads_on(gpu)]


@pytest.mark.parametrize(
    ("target", "sms"),
    [
        ("sm_50", [50, 52]),
        ("sm_60", [60, 61]),
        ("sm_70", [70, 75]),
        ("sm_80", [80, 86, 89]),
        ("sm_86", [86, 89]),
        ("sm_89", [89]),
        ("sm_90", [90]),
        ("sm_100", [100, 103, 107]),
        ("sm_100f", [100, 103, 107]),
        ("sm_103f", [103, 107]),
        ("sm_110", [110]),
        ("sm_120", [120, 121]),
    ],
)
def test_a_cubin_loads_on_later_gpus_of_its_major_version_but_no_tegra(target, sms):
    assert reach("cubin", target) == sms


@pytest.mark.parametrize("sm", [53, 62, 72, 87, 88, 101])
def test_a_cubin_for_a_tegra_loads_on_it_alone(sm):
    assert reach("cubin", f"sm_{sm}") == [sm]


@pytest.mark.parametrize("format", ["cubin", "ptx"])
@pytest.mark.parametrize("sm", [90, 100, 120])
def test_the_suffix_a_means_one_gpu(format, sm):
    assert reach(format, f"sm_{sm}a") == [sm]


@pytest.mark.parametrize(
    ("target", "sms"),
    [
        ("sm_80", [80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121]),
        ("sm_121", [121]),
        ("sm_100f", [100, 103, 107]),
        ("sm_103f", [103, 107]),
        ("sm_120f", [120, 121]),
    ],
)
def test_ptx_loads_on_any_later_gpu_unless_it_is_for_a_family(target, sms):
    assert reach("ptx", target) == sms


@pytest.mark.parametrize("target", ["sm_101a", "sm_101f", "sm_110a", "sm_110f"])
def test_ptx_takes_sm_101_and_sm_110_for_one_gpu(target):
    assert reach("ptx", target) == [101, 110]


def test_no_driver_considers_lto_ir():
    assert target_of(Image("lto-ir", "sm_90")) is None
    assert target_of(Image("cubin", "sm_90")) == H100


@pytest.mark.parametrize(
    ("isa", "cuda"),
    [
        ("6.3", (10, 0)),
        ("6.4", (10, 1)),
        ("6.5", (10, 2)),
        ("7.0", (11, 0)),
        ("7.6", (11, 6)),
        ("7.8", (11, 8)),
        ("8.0", (12, 0)),
        ("8.5", (12, 5)),
        ("8.6", (12, 7)),
        ("8.7", (12, 8)),
        ("8.8", (12, 9)),
        ("9.0", (13, 0)),
        ("9.4", (13, 4)),
    ],
)
def test_ptx_needs_the_first_cuda_that_knows_its_version(isa, cuda):
    image = Image("ptx", "sm_70", isa_version=isa, toolkit="9.0")
    assert needed_by(image) == cuda


@pytest.mark.parametrize("isa", ["4.3", "6.2"])
def test_older_ptx_loads_with_a_driver_before_cuda_10(isa):
    driver = driver_named("9.2")
    assert needed_by(Image("ptx", "sm_50", isa_version=isa)) <= driver.version


def test_a_cubin_needs_only_its_toolkits_major_version():
    image = Image("cubin", "sm_90", isa_version="9.4", toolkit="13.4")
    assert needed_by(image) == (13, 0)


@pytest.mark.parametrize("image", [Image("cubin", "sm_90"), Image("ptx", "sm_90", toolkit="13.0")])
def test_an_image_without_its_version_needs_no_known_driver(image):
    assert needed_by(image) is None


def test_only_a_cubin_without_a_toolkit_is_a_caveat():
    driver = driver_named("12.4")
    sound = [Image("cubin", "sm_90", toolkit="12.4"), Image("ptx", "sm_90")]
    assert driver.caveat(sound) is None
    caveat = driver.caveat([*sound, Image("cubin", "sm_80")])
    assert caveat == "some cubins do not name their toolkit, so not the driver they need"


@pytest.mark.parametrize(
    ("major", "series"),
    [
        (10, [410, 418, 440]),
        (11, [450, 455, 460, 465, 470, 495, 510, 515, 520]),
        (12, [525, 530, 535, 545, 550, 555, 560, 565, 570, 575]),
        (13, [580, 590, 595, 610, 615]),
    ],
)
def test_each_driver_series_knows_the_next_cuda(major, series):
    versions = [driver_named(str(number)).version for number in series]
    assert versions == [(major, minor) for minor in range(len(series))]


@pytest.mark.parametrize(
    ("name", "cuda"),
    [
        ("12.4", (12, 4)),
        ("12.4.1", (12, 4)),
        ("13", (13, 0)),
        (" CUDA 11.8 ", (11, 8)),
        ("cuda-12.8", (12, 8)),
        ("550.54.14", (12, 4)),
        ("R535", (12, 2)),
        ("540.3", (12, 2)),
        ("540.4.0", (12, 6)),
        ("552.22", (12, 4)),
        ("596.21", (13, 2)),
        ("610.43.02", (13, 3)),
        ("32.0.15.6094", (12, 6)),
        ("cu128", (12, 8)),
        ("CUDA Version: 12.4", (12, 4)),
        ("nvidia-driver-570-open", (12, 8)),
    ],
)
def test_a_driver_by_its_cuda_version_or_its_number(name, cuda):
    assert driver_named(name).version == cuda


@pytest.mark.parametrize("name", ["new", "", "5.5", "6.2", "31", "383"])
def test_an_unknown_driver_is_not_guessed(name):
    with pytest.raises(KabiError) as error:
        driver_named(name)
    assert str(error.value).startswith(f"{name!r} is no driver that kabi knows; give its CUDA version")


def test_what_explain_says_of_a_family():
    rows, note = NVIDIA.describe(parse("sm_103f"))
    assert rows == [
        ("its cubin runs on", "sm_103 sm_107"),
        ("its PTX runs on", "sm_103 sm_107"),
        ("the GPU takes cubins for", "sm_100 sm_103"),
        ("build with", "-gencode arch=compute_103f,code=sm_103f"),
    ]
    assert note == "The suffix f means features of this family, so its PTX does not reach a later one."


def test_what_explain_says_of_a_tegra():
    rows, note = NVIDIA.describe(parse("sm_101"))
    assert [text for _, text in rows[:3]] == ["sm_101", "sm_101 sm_103 sm_107 sm_110 sm_120 sm_121", "sm_101"]
    assert note.startswith("PTX is compiled by the driver")
    assert note.endswith("toolkit. A Tegra GPU shares cubins with no other.")


def test_an_unknown_sm_has_no_description():
    assert NVIDIA.describe(parse("sm_99")) is None
