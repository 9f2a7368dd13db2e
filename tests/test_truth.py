"""Every stored binary against what its compiler's IR and the vendors' tools say of it."""

from itertools import pairwise

import pytest

from tests.support import binaries_with_truth, truth_of

pytestmark = pytest.mark.smoke


def reduced(said, truth):
    """What kabi says, cut down to the facts that the truth establishes."""
    if isinstance(truth, dict) and isinstance(said, dict):
        return {key: reduced(said.get(key), value) for key, value in truth.items()}
    if isinstance(truth, list) and isinstance(said, list) and len(said) == len(truth):
        return list(map(reduced, said, truth))
    return said


def without_unrecorded(image, *, has_debug_info):
    """The truth of an image, less the signatures that a host image records only when it is built with -g."""
    if has_debug_info or image.get("arch") not in ("x86_64", "aarch64"):
        return image
    for kernel in image["kernels"]:
        has_one_pointer = kernel.pop("slots", None)
        if image["format"] == "host-elf" and not has_one_pointer:
            kernel["params"] = None
    return image


@pytest.mark.parametrize("binary", binaries_with_truth(), ids=lambda path: path.name)
def test_images_and_launches(binary, cli):
    truth = truth_of(binary)
    outcome = cli("inspect", "--json", binary)
    is_incomplete = outcome.err and not truth["images"]
    assert outcome.status == (3 if is_incomplete else 0)
    files = outcome.json["files"]
    check_images(files, truth)
    check_launches(files, truth)


def check_images(files, truth):
    images = [image for file in files for image in file["images"] if image["format"] != "lto-ir"]
    for image in images:
        image["kernels"].sort(key=lambda kernel: kernel["symbol"])
        for kernel in image["kernels"]:
            placed = [param for param in kernel["params"] or [] if param["offset"] is not None]
            if image["format"] == "intel-elf":
                # Intel's compiler places parameters in any order.
                placed.sort(key=lambda param: param["offset"])
            assert all(a["offset"] + a["size"] <= b["offset"] for a, b in pairwise(placed))
    assert len(images) == len(truth["images"])
    for expected in truth["images"]:
        expected = without_unrecorded(expected, has_debug_info="-g" in truth["made_with"].split())
        candidates = [reduced(image, expected) for image in images]
        assert expected in candidates
        del images[candidates.index(expected)]


def check_launches(files, truth):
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
