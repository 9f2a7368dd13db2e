"""`--format sarif`."""

import json
import re
from urllib.parse import unquote

import jsonschema
import pytest

import kabi
from kabi.model.findings import Check, Finding
from kabi.model.wording import printable
from kabi.render.ci import sarif
from kabi.render.ci.fingerprints import fingerprints
from tests.checks.running.runs import B, arg, begin, judged
from tests.ci_services import HOSTILE_NAMES, library, run_of, shown, wheel
from tests.judges import judge
from tests.support import AXPY_V3, DATA

GPUS = ("--gpu", "T4,H100")
MEMBERS = {"fx/_a.so": library(80, "a", "b"), "fx/_b.so": library(75, "c")}
DAMAGED = library(80, "d")[:-9]
CROSSED = DATA / "captures" / "crossed-plugin.so"


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(cli):
    return lambda *words: cli("check", *words, "--format", "sarif")


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region")


def prints(outcome):
    return [each["partialFingerprints"]["primaryLocationLineHash"] for each in run_of(outcome)["results"]]


def test_every_kind_of_log_fits_the_official_schema(cli, tmp_path):
    validator = jsonschema.Draft4Validator(json.loads(judge("sarif/**/sarif-2.1.0.json").read_text()))
    old = wheel(tmp_path, {**MEMBERS, "fx/_c.so": DAMAGED, **dict.fromkeys(HOSTILE_NAMES, library(90, "k"))})
    new = wheel(tmp_path, {"fx/_a.so": library(90, "a")}, "2.0")
    for words in (
        ["check", old, *GPUS, "--ignore", "_a.so"],
        ["check", new, "--gpu", "H100"],
        ["check", CROSSED],
        ["check", "absent"],
        ["check"],
        ["diff", old, new],
    ):
        validator.validate(json.loads(cli(*words, "--format", "sarif").out))


def test_a_result_has_its_rule_and_its_place_inside_the_wheel(check, tmp_path):
    outcome = check(wheel(tmp_path / "dist", MEMBERS), *GPUS)
    run = run_of(outcome)
    (result,) = run["results"]
    assert (outcome.status, result["ruleId"], result["level"], result["suppressions"]) == (1, "no-image", "error", [])
    assert "any.whl!fx/_a.so: On sm_75, " in shown(result["message"])
    (location,) = result["locations"]
    assert place(location) == ("fx/_a.so", None)
    member = run["artifacts"][location["physicalLocation"]["artifactLocation"]["index"]]
    assert run["artifacts"][member["parentIndex"]] == {"location": {"uri": "dist/fx-1.0-py3-none-any.whl"}}
    (invocation,) = run["invocations"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (True, 1)
    assert [shown(each["message"]) for each in invocation["toolExecutionNotifications"]] == kabi.check(
        tmp_path / "dist", gpus="T4,H100"
    ).caveats


def test_each_rule_says_what_explain_says(check):
    rules = run_of(check(AXPY_V3))["tool"]["driver"]["rules"]
    assert {"no-image", "stale-copy", "layout-changed"} <= {rule["id"] for rule in rules}
    for rule in rules:
        (topic,) = kabi.explain(rule["id"]).topics
        assert shown(rule["help"]) == topic.text
        # GitHub's limit.
        assert len(rule["fullDescription"]["text"]) <= 1024


def test_a_launch_is_placed_at_its_source_line(check):
    outcome = check(CROSSED)
    result = run_of(outcome)["results"][0]
    assert list(map(place, result["locations"])) == [("src/crossed.cpp", {"startLine": 20})]
    assert list(map(place, result["relatedLocations"])) == [(CROSSED.as_uri(), None)]
    assert all(each.endswith(":1") for each in prints(outcome))


def test_a_launch_without_a_line_is_placed_at_its_binary(check):
    program = DATA / "mismatch" / "three-for-four"
    (result,) = run_of(check(program))["results"]
    assert list(map(place, result["locations"])) == [(program.as_uri(), None)]


def test_a_fault_of_a_run_has_its_line_and_is_known_by_its_variable():
    leaks = judged(begin(arg("to"), arg("to", B, name="b"))).findings
    (run,) = sarif.log_of(Check(leaks), 0)["runs"]
    assert [place(each["locations"][0]) for each in run["results"]] == [("app.c", {"startLine": 10})] * 2
    assert fingerprints(leaks[1:]) == fingerprints(leaks)[1:]


def test_paths_start_at_the_jobs_workspace(check, write, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir(write(library(80, "a"), "build!/a#1?%é.so").parent)
    (result,) = run_of(check("a#1?%é.so", *GPUS))["results"]
    assert place(result["locations"][0]) == ("build%21/a%231%3F%25%C3%A9.so", None)


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "//example.org/a", "../../a", "https://example.org/a"])
def test_a_name_is_no_link_and_no_placeholder(check, tmp_path, name):
    (result,) = run_of(check(wheel(tmp_path, {name: library(80, "a")}), *GPUS))["results"]
    assert printable(name) in shown(result["message"])
    uri, _ = place(result["locations"][0])
    assert re.fullmatch(r"[\w%~-][\w%~./-]*", uri, re.ASCII)
    assert unquote(uri) == name.lstrip("./").replace("//", "/")


def test_a_name_that_is_no_utf8_still_gives_a_uri():
    finding = Finding("stale-copy", "warning", "", "a\udce9.so", source="//host/\ud800.c:3")
    (result,) = sarif.log_of(Check([finding]), 0)["runs"][0]["results"]
    uris = [place(each)[0] for each in result["locations"] + result["relatedLocations"]]
    assert uris == ["file:///host/%5Cud800.c", "a%5Cudce9.so"]


def test_a_finding_keeps_its_fingerprint_in_the_next_version(check, tmp_path):
    old = wheel(tmp_path / "old", {"fx/_a.so": library(80, "a"), "fx/libq.so.1": library(80, "q")})
    members = {"fx/libq.so.2": library(80, "q"), "fx/_a.so": library(80, "a", "b"), "fx/_n.so": library(80, "n")}
    new = wheel(tmp_path / "dist", members, "1.1rc1+cu128")
    before = set(prints(check(old, *GPUS)))
    after = set(prints(check(new, *GPUS, "--ignore", "_a.so")))
    assert (len(before), len(after)) == (2, 3)
    assert before < after
    assert not before & set(prints(check(old, "--gpu", "V100")))


def test_a_region_keeps_its_fingerprint_in_another_checkout():
    def of(symbol):
        return fingerprints([Finding("argument-count", "error", "", "app", f"__omp_offloading_{symbol}")])

    assert of("801_5a_main_l12") == of("fd00_7b3_main_l14") != of("801_5a_solve_l12")


def test_findings_that_differ_only_in_words_have_their_own_fingerprints():
    findings = [Finding("no-image", "warning", words, "libfx.so") for words in ("a", "b")]
    first, second = fingerprints(findings)
    assert first != second
    assert fingerprints(findings[::-1]) == [second, first]


def test_a_warning_that_becomes_an_error_is_new():
    warning, error = (fingerprints([Finding("no-image", each, "", "libfx.so")]) for each in ("warning", "error"))
    assert warning != error


def test_what_is_accepted_is_suppressed(check, cli, write, tmp_path):
    path = wheel(tmp_path, MEMBERS)
    baseline = write(cli("check", path, *GPUS, "--json").out, "known.json")
    config = write('[tool.kabi]\nignore = [{ pattern = "_a.so", reason = "not on a T4" }]', "gate.toml")
    for words, why in ((["--config", config], "ignored: not on a T4"), (["--baseline", baseline], "in the baseline")):
        outcome = check(path, *GPUS, *words)
        (result,) = run_of(outcome)["results"]
        assert (outcome.status, result["level"]) == (0, "note")
        assert result["suppressions"] == [{"kind": "external", "status": "accepted", "justification": why}]


@pytest.mark.parametrize(("words", "status", "level"), [([], 3, "error"), (["--ignore", "_c.so"], 0, "note")])
def test_a_problem_is_a_notification(check, tmp_path, words, status, level):
    outcome = check(wheel(tmp_path, {**MEMBERS, "fx/_c.so": DAMAGED}), "--gpu", "H100", *words)
    (invocation,) = run_of(outcome)["invocations"]
    problem = invocation["toolExecutionNotifications"][0]
    assert (outcome.status, invocation["executionSuccessful"]) == (status, status == 0)
    assert (problem["level"], problem["descriptor"]["id"]) == (level, "damaged")
    assert place(problem["locations"][0]) == ("fx/_c.so", None)


@pytest.mark.parametrize(
    "words",
    [
        ["check", "absent", "--format", "sarif"],
        ["check", AXPY_V3, "--gpu", "H1000", "--format=sarif"],
        ["check", "--format", "SARIF", "--no-such-option"],
        ["check", AXPY_V3, "--json", "--format", "sarif"],
        ["diff", AXPY_V3, "absent", "--format", "sarif"],
    ],
)
def test_a_command_that_fails_leaves_a_log_that_says_so(cli, words):
    outcome = cli(*words)
    (invocation,) = run_of(outcome)["invocations"]
    (notification,) = invocation["toolExecutionNotifications"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, 2)
    assert shown(notification["message"]) in outcome.refusal()


def test_a_change_names_its_kernel(cli, write):
    outcome = cli("diff", write(library(80, "a", "b"), "old"), write(library(80, "a"), "new"), "--format", "sarif")
    (result,) = run_of(outcome)["results"]
    assert (outcome.status, result["ruleId"]) == (1, "kernel-removed")
    assert "new: b: " in shown(result["message"])


def test_a_log_says_what_it_left_out_for_githubs_limit(monkeypatch):
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 2)
    (run,) = sarif.log_of(Check([Finding("no-image", "error", "", path) for path in "abcde"]), 1)["runs"]
    (notification,) = run["invocations"][0]["toolExecutionNotifications"]
    assert len(run["results"]) == 2
    assert "lacks the mildest 3 findings" in shown(notification["message"])
