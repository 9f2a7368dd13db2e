"""Runs the examples in the README and the docs. `make examples` rewrites their output."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.M)


def having(text):
    """Runs a test on each page that has the text."""
    pages = [page for page in PAGES if text in page.read_text()]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@having("```console")
def test_commands_print_what_the_page_shows(page, tmp_path):
    for folder in ("tests", "docs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def rerun(example):
        environment = os.environ | {"COLUMNS": "100", "PATH": path}
        done = subprocess.run(f"({example[1]}) 2>&1", shell=True, cwd=tmp_path, env=environment, stdout=subprocess.PIPE)
        return f"$ {example[1]}\n{done.stdout.decode()}"

    fresh = EXAMPLE.sub(rerun, page.read_text())
    if os.environ.get("KABI_REFRESH_EXAMPLES"):
        page.write_text(fresh)
    assert page.read_text() == fresh


@having("```pycon")
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = doctest.DocTestParser().get_doctest(page.read_text().replace("```", "\n"), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@having("](")
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
