import re

import pytest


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
