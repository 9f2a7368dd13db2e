import pytest
from hypothesis import settings

from kabi.cli import main
from tests.support import Outcome

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Beside the tests that are marked one by one: those that lean most on a dependency's behaviour.
SMOKE = ("tests/argsfile/", "tests/test_docs.py::test_commands_print_what_the_page_shows")


def pytest_itemcollected(item):
    if item.nodeid.startswith(SMOKE):
        item.add_marker(pytest.mark.smoke)


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    for name in ("COLUMNS", "FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as exit:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        return Outcome(exit.value.code, out, err, words[0] if words else "")

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
