import re
from pathlib import Path

import pytest

from kabi.topics import error_search


def test_versions_side_by_side(cli):
    assert re.search(r"the kernel gets +dyn_ptr a b c +a b c dyn_ptr", cli("explain", "v3", "V4").out)


@pytest.mark.parametrize(
    ("topic", "words"),
    [
        ("v0", "clang 14"),
        ("v1", "64 bytes"),
        ("v5", "UserNumBlocks"),
        ("dyn_ptr", "launch environment"),
        ("0x320", "target_param|literal|implicit"),
        ("tofrom|target_param", "map type 0x23"),
        ("281474976710659", "member of entry 0"),
        ("0x800", "No release that kabi knows"),
        ("Map_Types", "ompx_hold"),
        ("flags", "nowait"),
        ("sm_100f", "sm_100 sm_103 sm_107"),
        ("h100", "code=sm_90"),
        ("gfx1152", "gfx11-generic"),
        ("gpus", "MI300X"),
        ("acc_on_device", "4 is not_host to GCC and nvidia to PGI"),
        ("get_num_groups", "whole groups only"),
        ("loops", "num_iters + 1"),
        ("device-runtime-signature", "link succeeds"),
    ],
)
def test_topic(topic, words, cli):
    (answer,) = cli("explain", "--json", topic).json["topics"]
    assert words in answer["text"]


def test_unknown_topics(cli):
    assert cli("explain", "dynpt").refusal().endswith("did you mean 'dyn_ptr'?")
    assert "version 9 is unknown" in cli("explain", "v9").refusal()


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        (["too many resources"], "launch-refused"),
        (["too", "many", "resources"], "launch-refused"),
        (["RuntimeError: CUDA error: no kernel image is available for execution on the device"], "no-image"),
        (["Device Kernel Image Is Invalid."], "driver-too-old"),
        (["cudaErrorLaunchOutOfResources"], "launch-refused"),
        (["cuModuleLoadData: CUDA_ERROR_INVALID_PTX (218)"], "unresolved-symbol"),
    ],
)
def test_an_error_leads_to_its_causes(typed, code, cli):
    found = [each["topic"] for each in cli("explain", "--json", *typed).json["topics"]]
    assert found[0] == code
    assert "argument-count" not in found


@pytest.mark.parametrize("typed", ["invalid", "out of memory", "any resources", "..."])
def test_other_words_are_no_error(typed, cli):
    assert "there is no topic" in cli("explain", typed).refusal()


def test_every_constant_has_a_cause():
    assert [name for name in error_search._TEXT_OF_CONSTANT if not error_search.codes_for_error(name)] == []


def test_the_page_of_errors_has_every_quoted_one():
    page = (Path(__file__).parents[2] / "docs" / "errors.md").read_text()
    quoted = [error for errors in error_search.quoted_errors().values() for error in errors]
    assert len(quoted) > 20
    assert [error for error in quoted if error not in page] == []
