from dataclasses import replace

import pytest

from kabi.model.findings import Finding
from tests.checks.ignoring import with_ignored

FINDING = Finding("call-mismatch", "error", "It fails.", "fx.whl!fx/lib/_conv.so", "_ZN2fx5blendEi")


@pytest.mark.parametrize(
    "pattern",
    ["call-mismatch", "call-*", "fx.whl!*", "_conv.so", "_ZN2fx5blendEi", "fx::blend(int)", "fx::blend", "blend"],
)
def test_a_match_makes_a_note(pattern):
    assert with_ignored(FINDING, ["other", pattern]) == replace(FINDING, severity="note")


@pytest.mark.parametrize("patterns", [[], ["call"], ["conv.so"], ["lib"], ["blen"], ["It fails."]])
def test_a_part_of_a_name_is_no_match(patterns):
    assert with_ignored(FINDING, patterns) == FINDING


def test_a_member_at_the_top_of_its_archive():
    assert with_ignored(replace(FINDING, path="libfx.a!conv.o"), ["conv.o"]).severity == "note"


def test_a_finding_about_no_kernel():
    assert with_ignored(replace(FINDING, kernel=None), ["blend"]).severity == "error"


def test_several_kernels_must_all_be_ignored():
    several = replace(FINDING, kernel="a", kernels=("a", "b"))
    assert with_ignored(several, ["a"]).severity == "error"
    assert with_ignored(several, ["a", "b"]).severity == "note"
