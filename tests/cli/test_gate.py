"""Exit status 0 from `check` or `diff` says that all of the input was judged, or accepted."""

import pytest

import kabi
from tests.writers import fatbin, ptx, zipped

LIBRARY = fatbin((1, 80, ptx("a()", "b()"), 0, 0))
OTHER = fatbin((1, 80, ptx("c()"), 0, 0))
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c" + bytes(40)


@pytest.fixture
def tree(tmp_path):
    def make(name, files):
        (tmp_path / name).mkdir()
        for path, data in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data)
        return tmp_path / name

    return make


def ending(outcome):
    problems = [(problem["kind"], problem.get("ignored", False)) for problem in outcome.json["problems"]]
    return outcome.status, problems


def codes(outcome):
    return [finding["code"] for finding in outcome.json["findings"]]


def archive(members):
    data = b"!<arch>\n"
    for name, member in members.items():
        data += f"{name + '/':<48}{len(member):<10}`\n".encode() + member + b"\n" * (len(member) % 2)
    return data


def test_a_pass_says_what_it_judged(tree, cli):
    root = tree("t", {"liba.so": LIBRARY, "libc.so": OTHER, "README": b"text"})
    assert cli("check", root, "--gpu", "A100", "--json").json["judged"] == {
        "files": 2,
        "images": 2,
        "kernels": 3,
        "launches": 0,
    }
    assert "no fault found   judged 2 libraries, 3 kernels" in cli("check", root, "--gpu", "A100").out
    narrowed = kabi.check(root, gpus="A100", kernel="a")
    assert (narrowed.counts, narrowed.judged) == (kabi.Counts(1, 1, 1, 0), {"library": 1})


def test_what_was_not_read_is_not_counted(tree):
    root = tree("t", {"liba.so": LIBRARY, "libc.so": OTHER + LIBRARY[:-9]})
    assert kabi.check(root, gpus="A100").counts == kabi.Counts(1, 1, 2, 0)


@pytest.mark.parametrize("options", [[], ["--gpu", "A100"], ["--runtime", "22"]])
@pytest.mark.parametrize("files", [{}, {"README": b"text"}])
def test_nothing_to_judge(tree, cli, files, options):
    root = tree("t", files)
    outcome = cli("check", root, *options, "--json")
    assert ending(outcome) == (3, [("nothing", False)])
    assert outcome.json["problems"][0]["path"] == str(root)
    assert not any(outcome.json["judged"].values())


def test_nothing_to_compare(tree, cli):
    empty = tree("empty", {})
    full = tree("full", {"liba.so": LIBRARY})
    assert ending(cli("diff", empty, empty, "--json")) == (3, [("nothing", False)])
    assert cli("diff", empty, empty).out == "nothing was compared\n"
    assert ending(cli("diff", empty, full, "--json")) == (0, [])
    assert ending(cli("diff", full, empty, "--json")) == (1, [])


@pytest.mark.parametrize(
    ("pattern", "is_accepted"),
    [("odd.7z", True), ("*.7z", True), ("vendor/*", True), ("vendor*", False), ("unsupported", False)],
)
def test_a_problem_is_accepted_by_its_path(tree, cli, pattern, is_accepted):
    root = tree("t", {"liba.so": LIBRARY, "vendor/odd.7z": SEVEN_ZIP})
    for words in (["check", root, "--gpu", "A100"], ["diff", root, root]):
        outcome = cli(*words, "--ignore", pattern, "--json")
        assert ending(outcome) == (0 if is_accepted else 3, [("unsupported", is_accepted)])
        assert outcome.err.splitlines()[0].endswith("[unsupported, ignored]" if is_accepted else "[unsupported]")
        assert ("1 problem ignored" in cli(*words, "--ignore", pattern).out) == is_accepted


def test_accepting_the_only_file_leaves_nothing_to_judge(tree, cli):
    root = tree("t", {"odd.7z": SEVEN_ZIP})
    for words in (["check", root, "--gpu", "A100"], ["check", root], ["diff", root, root]):
        assert ending(cli(*words, "--ignore", "odd.7z", "--json")) == (3, [("unsupported", True), ("nothing", False)])


def test_one_of_several_inputs_can_be_accepted(tree, cli):
    root = tree("t", {"liba.so": LIBRARY, "odd.7z": SEVEN_ZIP})
    words = ["check", root / "liba.so", root / "odd.7z", "--gpu", "A100", "--json"]
    refused = cli(*words)
    assert (refused.status, refused.json["error"]["kind"]) == (2, "unsupported")
    assert ending(cli(*words, "--ignore", "*.7z")) == (0, [("unsupported", True)])


def test_an_accepted_member_leaves_its_static_library_to_be_judged(write, cli):
    path = write(archive({"a.o": LIBRARY, "cut.o": OTHER[:-9]}))
    assert cli("check", path, "--gpu", "T4").status == 3
    outcome = cli("check", path, "--gpu", "T4", "--ignore", "cut.o", "--json")
    assert (outcome.status, codes(outcome)) == (1, ["no-image"])


def test_diff_makes_notes_of_ignored_findings(write, cli):
    old = write(ptx("a()", "b()"), "old")
    new = write(ptx("a()"), "new")
    assert cli("diff", old, new, "--ignore", "a").status == 1
    assert cli("diff", old, new, "--ignore", "b", "--strict").status == 0
    assert [finding.severity for finding in kabi.diff(old, new, ignore="kernel-*").findings] == ["note"]


def test_a_warning_fails_only_a_strict_diff(monkeypatch, cli):
    result = kabi.Diff([kabi.Finding("bounds-changed", "warning", "It may fail.", "new")], compared=1)
    monkeypatch.setattr("kabi.api.diff.diff", lambda *_, **__: result)
    assert (cli("diff", "old", "new").status, cli("diff", "old", "new", "--strict").status) == (0, 1)


def test_a_library_that_may_be_in_an_unread_archive_is_neither_removed_nor_passed(tree, cli):
    old = tree("old", {"liba.so": LIBRARY, "libc.so": OTHER})
    new = tree("new", {"liba.so": LIBRARY, "odd.7z": SEVEN_ZIP})
    outcome = cli("diff", old, new, "--ignore", "odd.7z", "--json")
    assert (outcome.status, codes(outcome)) == (3, [])
    assert "libc.so: cannot tell whether the new release still has 1 kernel" in outcome.err
    assert codes(cli("diff", new, old, "--json")) == []


def test_an_odd_file_of_both_releases_hides_no_removal(tree, cli):
    old = tree("old", {"liba.so": LIBRARY, "libc.so": OTHER, "odd.7z": SEVEN_ZIP})
    new = tree("new", {"liba.so": LIBRARY, "odd.7z": SEVEN_ZIP})
    assert codes(cli("diff", old, new, "--json")) == ["target-dropped", "kernel-removed"]


def test_the_libraries_of_a_damaged_package_are_not_removed(tree, cli):
    wheel = zipped({"liba.so": LIBRARY, "libc.so": OTHER})
    old = tree("old", {"fx-1.whl": wheel})
    new = tree("new", {"fx-2.whl": wheel[:40]})
    outcome = cli("diff", old, new, "--json")
    assert (outcome.status, codes(outcome)) == (3, [])
