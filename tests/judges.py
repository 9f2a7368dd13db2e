"""The real libraries that `.ci/install-judges` unpacks. Without one a test skips, except in CI."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("KABI_JUDGES") or Path.home() / ".cache" / "kabi-judges")


def lacking(reason):
    (pytest.fail if os.environ.get("KABI_REQUIRE_JUDGES") else pytest.skip)(reason)


def judge(pattern):
    return next(FOLDER.glob(pattern), None) or lacking(f"no {pattern}: run .ci/install-judges")
