"""`--format github`, and what all formats share."""

import pytest

from kabi.model.findings import Diff, Finding
from kabi.model.wording import printable
from kabi.render.ci.job_summary import MOST_BYTES, job_summary
from tests.ci_services import HOSTILE_NAMES, annotations, library, tables, wheel
from tests.support import DATA

GPUS = ("--gpu", "T4,H100")
MEMBERS = {"fx/_b.so": library(75, "c"), "fx/_a.so": library(80, "a", "b")}
DAMAGED = library(80, "d")[:-9]


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    return tmp_path / "summary.md"


@pytest.fixture
def check(cli, summary):
    return lambda *words: cli("check", *words, "--format", "github")


def tables_in(path):
    return tables(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("members", "words", "status"),
    [
        (MEMBERS, ["--gpu", "H100"], 0),
        (MEMBERS, GPUS, 1),
        (MEMBERS, [*GPUS, "absent"], 1),
        (MEMBERS, ["--gpu", "H100", "absent"], 2),
        ({**MEMBERS, "c.so": DAMAGED}, ["--gpu", "H100"], 3),
    ],
)
def test_no_format_changes_the_status_or_stderr(cli, tmp_path, members, words, status):
    path = wheel(tmp_path, members)
    text, json, *others = (cli("check", path, *words, "--format", form) for form in ("text", "json", "sarif", "github"))
    assert {(each.status, each.err) for each in (text, json, *others)} == {(status, text.err)}
    assert text.out == cli("check", path, *words).out
    assert json.out == cli("check", path, *words, "--json").out


def test_a_failure_is_one_object_under_format_json(cli):
    assert "error" in cli("check", "absent", "--format", "json").json
    assert "error" in cli("diff", "--format=json").json


def test_a_finding_is_an_annotation_and_the_table_is_appended(check, summary, tmp_path):
    summary.write_text("An earlier line with no end")
    (annotation,) = annotations(check(wheel(tmp_path / "dist", MEMBERS), *GPUS))
    assert annotation[:2] == ("error", {"file": "dist/fx-1.0-py3-none-any.whl", "title": "kabi no-image"})
    assert "!fx/_a.so: On sm_75" in annotation.text
    assert summary.read_text(encoding="utf-8").startswith("An earlier line with no end\n### kabi check: 1 error")
    libraries, findings, caveats = tables_in(summary)
    assert libraries == [
        ["Library", "T4 sm_75", "H100 sm_90"],
        ["_a.so", "❌ none", "✅ jit"],
        ["_b.so", "✅ jit", "✅ jit"],
    ]
    assert findings[1][:3] == ["error", "no-image", "_a.so"]
    assert annotation.text.endswith(findings[1][-1])
    assert "jit verdict" in caveats[1][0]


def test_a_launch_is_annotated_at_its_source_line(check):
    first, *_ = annotations(check(DATA / "captures" / "crossed-plugin.so"))
    assert first.properties == {"file": "src/crossed.cpp", "line": "20", "title": "kabi argument-order"}


def test_what_is_accepted_is_a_notice(check, summary, tmp_path):
    outcome = check(wheel(tmp_path, MEMBERS), *GPUS, "--ignore", "_a.so")
    (annotation,) = annotations(outcome)
    assert (outcome.status, annotation.level) == (0, "notice")
    libraries, findings, _ = tables_in(summary)
    assert libraries[1] == ["_a.so", "none, accepted", "✅ jit"]
    assert findings[1][0] == "note"


def test_problems_and_failures_are_errors(check, summary, tmp_path):
    (problem,) = annotations(check(wheel(tmp_path, {**MEMBERS, "c.so": DAMAGED}), "--gpu", "H100"))
    assert (problem.level, problem.properties["title"]) == ("error", "kabi damaged")
    assert "part of the input was not judged" in summary.read_text(encoding="utf-8")
    (failure,) = annotations(check("--gpu"))
    assert failure.level == "error"


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_name_stays_text(check, summary, write, tmp_path, name):
    file = write(library(80, "a"), name.replace("/", ""))
    path = wheel(tmp_path, {name: library(80, "a"), f"{name}.so": DAMAGED})
    found = annotations(check(file, path, *GPUS))
    assert [each.level for each in found] == ["error"] * 3
    assert found[0].properties == {"file": printable(file.name), "title": "kabi no-image"}
    assert all(printable(name) in each.text for each in found[1:])
    libraries, findings, problems, _ = tables_in(summary)
    in_a_cell = printable(name).replace("\\|", "\\x5c|")
    assert [f"{path.name}!{in_a_cell}", "❌ none", "✅ jit"] in libraries
    assert in_a_cell in problems[1][0]
    assert [row[1] for row in findings[1:]] == ["no-image"] * 2
    assert len(annotations(check(f"absent {name}"))) == 1


def test_many_changes_of_one_kind_hide_no_other(cli, summary, tmp_path):
    old = wheel(tmp_path, {"a.so": library(80, *(f"k{n}" for n in range(30))), "b.so": library(80, "b")})
    new = wheel(tmp_path, {"a.so": library(80, "k0"), "b.so": library(89, "b") + library(90, "b")}, "2.0")
    found = annotations(cli("diff", old, new, "--format", "github"))
    assert [each.level for each in found] == ["error"] * 10 + ["notice"]
    assert found[1].properties["title"] == "kabi target-dropped"
    assert found[9].text.startswith("and 21 more errors: 21 kernel-removed")
    ((_, *rows),) = tables_in(summary)
    assert [row[1:4] for row in rows] == [
        ["target-dropped", "b.so", ""],
        ["kernel-removed", "a.so", "k1, k2, k3, and 26 more"],
        ["target-added", "b.so", ""],
    ]


def test_a_summary_is_cut_to_the_room_that_is_left():
    result = Diff([Finding("kernel-removed", "error", f"Größe {number}", "a.so", "k") for number in range(400)])
    text = job_summary(result, 5000)
    ((_, *rows),) = tables(text.decode())
    assert 2500 < len(text) <= 5000
    assert f"And {400 - len(rows)} more" in text.decode()


def test_a_summary_that_cannot_be_written_is_one_line(check, summary, write):
    path = write(library(80, "a"))
    summary.write_bytes(bytes(MOST_BYTES - 10))
    full = check(path, "--gpu", "T4")
    assert summary.stat().st_size == MOST_BYTES - 10
    summary.unlink()
    summary.mkdir()
    for outcome, cause in ((full, "1 MiB"), (check(path, "--gpu", "T4"), "directory")):
        (line,) = outcome.err.splitlines()
        assert (outcome.status, len(annotations(outcome))) == (1, 1)
        assert line.startswith("kabi: summary.md: cannot write the job summary")
        assert cause in line
