"""A vendor is a class, a table and a row of the registry: nothing else needs to know of it."""

from typing import NamedTuple

import pytest

import kabi
from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Description, Driver, Need, Target, Vendor
from kabi.cli.options import gpu_names
from kabi.model.binary import Image
from tests.checks.loading.records import binary, judged, kernels_named, unit, verdict

ANY_TOY = "toy-any"


class Row(NamedTuple):
    processor: str
    products: str


class ToyDriver(Driver):
    hint = "give toyos-1"

    @classmethod
    def named(cls, text):
        return cls((int(text.removeprefix("toyos-")), 0)) if text.startswith("toyos-") else None

    def __str__(self):
        return self.release(self.version)

    def release(self, version):
        return f"ToyOS {version[0]}"

    def needs_of_image(self, image, gpu):
        if image.format == "spirv":
            yield Need((2, 0), "SPIR-V", "too new")


class Toy(Vendor):
    """Its GPUs take code for their own processor, or else SPIR-V that names no target."""

    name = "Toy"
    table = (Row("toy-1", "Acme Spinner 10"), Row("toy-2", "Acme Spinner 20, Acme Whirl"))
    brand_words = ("acme",)
    launch_error = "the toy is sad"
    driver_type = ToyDriver

    def parse(self, text):
        return Target(self, text) if text.startswith("toy-") else None

    def target_of(self, image):
        if image.format == "spirv" and image.arch is None:
            return Target(self, ANY_TOY)
        return super().target_of(image)

    def fits(self, target, format, gpu):
        return target.processor in (gpu.processor, ANY_TOY)

    def rank(self, code, gpu):
        return (code.target.processor == gpu.processor,)

    def build_flag(self, gpu):
        return f"-mtoy={gpu}"

    def describe(self, target):
        return Description([("build with", self.build_flag(target))], "It is a toy.")


@pytest.fixture(autouse=True)
def toy_is_registered(monkeypatch):
    # It goes first, to have the SPIR-V that Intel would claim.
    monkeypatch.setattr(registry, "VENDORS", (Toy(), *registry.VENDORS))


def compiled(arch):
    return Image("cubin", arch, kernels=kernels_named("k"))


def portable():
    return Image("spirv", None, kernels=kernels_named("k"))


def test_its_gpus_get_verdicts_beside_the_others():
    library = binary([portable(), compiled("toy-1")], unit("sm_90"))
    result = judged(library, gpus="spinner-10 ACME-Whirl H100 MI300X")
    verdicts = {each.arch: each.verdict for each in result.coverage}
    assert verdicts == {"toy-1": "native", "toy-2": "jit", "sm_90": "native", "gfx942": "none"}


def test_it_words_its_own_error_and_remedy():
    (finding,) = judged(binary([compiled("toy-1")]), gpus="toy-2").findings
    assert finding.message == (
        'On toy-2, its kernel (k) will fail with "the toy is sad". It has only toy-1. Build it with -mtoy=toy-2. '
        "If nothing uses it there, accept this with --ignore lib.so."
    )


def test_the_rules_for_excused_units_hold_for_it():
    widest = [compiled("toy-1"), compiled("toy-2")]
    assert verdict(widest, [compiled("toy-2")], gpu="toy-1") == "partial"
    assert verdict(widest, [compiled("toy-1")], [compiled("toy-2")], gpu="toy-1") == "selective"


def test_its_driver_is_held_to_its_gpus_alone():
    library = binary([portable()])
    (finding,) = judged(library, gpus="toy-1", driver="ToyOS-1").findings
    assert finding.message == (
        'On toy-1, its kernel (k) will not load: SPIR-V needs ToyOS 2, and under ToyOS 1 fails with "too new". '
        "Update the driver. If nothing uses it there, accept this with --ignore lib.so."
    )
    assert judged(library, gpus="toy-1", driver="ToyOS-2").findings == []
    assert verdict(unit("sm_90", toolkit="13.0"), gpu="H100", driver="ToyOS-1") == "native"
    with pytest.raises(kabi.KabiError, match="give toyos-1; or "):
        registry.driver_named("new")


def test_explain_and_completion_know_it():
    gpu, overview = kabi.explain("Acme Whirl", "gpus").topics
    assert gpu.title == "Acme Whirl: toy-2"
    assert "-mtoy=toy-2" in gpu.text
    assert "Acme Spinner 10" in overview.text
    assert {"toy-1", "Acme-Whirl"} <= set(gpu_names())
