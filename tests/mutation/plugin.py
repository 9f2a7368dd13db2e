"""A pytest plugin that keeps a mutation run to the unit tests that stay in one process."""

import os
import subprocess
import sys

import pytest
from hypothesis import Phase, settings

caches = []


def pytest_configure():
    # The first failure kills the mutant: nobody reads a smaller example.
    settings.register_profile("unshrunk", settings.default, phases=[Phase.explicit, Phase.generate])
    settings.load_profile("unshrunk")


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "cli" not in item.fixturenames]
    if not caches:
        caches.extend(cached_functions())


def cached_functions():
    for name, module in list(sys.modules.items()):
        if name.startswith("kabi."):
            yield from (value for value in vars(module).values() if hasattr(value, "cache_clear"))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item, call):
    """Reports a failure without rendering it, which takes longer than most tests."""
    if call.excinfo and not call.excinfo.errisinstance((pytest.skip.Exception, pytest.xfail.Exception)):
        return pytest.TestReport(item.nodeid, item.location, {}, "failed", call.excinfo.exconly(), call.when)
    return None


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    def skip(*args, **kwargs):
        pytest.skip("starts a process")

    monkeypatch.setattr(os, "fork", skip)
    monkeypatch.setattr(subprocess.Popen, "_execute_child", skip)


@pytest.fixture(autouse=True)
def empty_caches():
    """Forgets the answers of the unmutated code, which would hide a mutant."""
    for function in caches:
        function.cache_clear()
