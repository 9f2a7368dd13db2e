"""Every stored binary against what its compiler's IR and the vendors' tools say of it."""

from itertools import pairwise

import pytest

from tests.support import binaries_with_truth, truth_of


def reduced(said, truth):
    """What kabi says, cut down to the facts that the truth establishes."""
    if isinstance(truth, dict) and isinstance(said, dict):
        return {key: reduced(said.get(key), value) for key, value in truth.items()}
    if isinstance(truth, list) and isinstance(said, list) and len(said) == len(truth):
        return list(map(reduced, said, truth))
    return said


def without_unrecorded(image, debug):
    """The truth of a host image knows its signatures from the IR; without -g the image does not."""
    for kernel in image["kernels"]:
        if not debug and image.get("arch") in ("x86_64", "aarch64"):
            has_one_pointer = kernel.pop("slots", None)
            if image["format"] == "host-elf" and not has_one_pointer:
                kernel["params"] = None
    return image


@pytest.fixture(params=binaries_with_truth(), ids=lambda path: path.name)
def case(request, cli):
    outcome, truth = cli("inspect", "--json", request.param), truth_of(request.param)
    assert outcome.status == (3 if outcome.err and not truth["images"] else 0)
    return outcome.json["files"], truth


def test_images(case):
    files, truth = case
    images = [image for file in files for image in file["images"] if image["format"] != "lto-ir"]
    for image in images:
        image["kernels"].sort(key=lambda kernel: kernel["symbol"])
        for params in (kernel["params"] or [] for kernel in image["kernels"]):
            placed = [param for param in params if param["offset"] is not None]
            assert all(a["offset"] + a["size"] <= b["offset"] for a, b in pairwise(placed))
    assert len(images) == len(truth["images"])
    for expected in truth["images"]:
        expected = without_unrecorded(expected, "-g" in truth["made_with"].split())
        candidates = [reduced(image, expected) for image in images]
        assert expected in candidates
        del images[candidates.index(expected)]


def test_launches(case):
    files, truth = case
    said = {
        (
            launch["kernel"],
            launch["version"],
            launch["num_args"],
            tuple(arg["map_type"] for arg in launch["args"]),
            tuple(arg["size"] for arg in launch["args"]),
        )
        for file in files
        for launch in file["launches"]
    }
    assert said == {
        (site["kernel"], site["version"], site["num_args"], tuple(site["map_types"]), tuple(site["sizes"]))
        for site in truth.get("launches", [])
    }
