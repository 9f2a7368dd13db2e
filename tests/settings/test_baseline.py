import json

import pytest

import kabi
from kabi.checks.baseline.digests import digest_of
from kabi.checks.baseline.libraries import earlier_paths
from tests.settings.samples import HOPPER, library, unit, wheel
from tests.support import FIELD, MISMATCH
from tests.writers import zipped

OLD = "released/fx-1.0-cp311-abi3-manylinux_2_27_x86_64.whl"
NEW = "dist/fx-1.1.dev3+g12ab-cp311-abi3-manylinux_2_28_x86_64.whl"


@pytest.fixture
def gate(cli, write):
    """Checks a release against the JSON of an earlier one."""

    def gate(old, new, *words, old_words=("--gpu", "T4")):
        write(old, OLD)
        write(new, NEW)
        write(cli("check", OLD, "--json", *old_words).out, "base.json")
        return cli("check", NEW, "--gpu", "T4", "--strict", "--baseline", "base.json", "--json", *words)

    return gate


def new_ones(done):
    return [
        each["message"].partition("New since the baseline: ")[2] for each in done.json["findings"] if "was" not in each
    ]


def test_what_the_baseline_had_is_a_note(gate, cli):
    release = wheel(_core=library(), _hopper=HOPPER)
    done = gate(release, release)
    assert done.status == 0
    assert [(each["severity"], each["was"], each["accepted_by"]) for each in done.json["findings"]] == [
        ("note", "error", "baseline"),
        ("note", "warning", "baseline"),
    ]
    assert done.json["baseline"] == "base.json"
    assert "2 known, 0 new" in cli("check", NEW, "--gpu", "T4", "--baseline", "base.json").out
    assert not kabi.check(NEW, gpus="T4", baseline="base.json").fails(strict=True)


def test_another_gpu_library_or_code_is_new(gate):
    release = wheel(_core=library())
    assert new_ones(gate(release, release, "--gpu", "A100")) == ["the library had no no-image on sm_80."]
    assert new_ones(gate(release, wheel(_core=library(), _more=library()))) == ["it has no finding for this library."]
    assert new_ones(gate(release, release, "--driver", "11.8")) == ["the library had no driver-too-old on sm_75."]


def test_a_kernel_that_loaded_before_is_new_even_if_as_many_are_lost(gate):
    done = gate(wheel(_core=library()), wheel(_core=library(["add", "fp8_b"], ["fp8_a", "mul"])))
    assert done.status == 1
    assert new_ones(done) == ["it now covers 1 kernel (mul) that it did not."]


def test_a_kernel_that_did_not_exist_is_not_new_but_is_told(gate):
    done = gate(wheel(_core=library()), wheel(_core=library(from_sm90=["fp8_a", "fp8_b", "fp8_c"])))
    assert done.status == 0
    assert "also covers 1 kernel that the library did not have" in done.json["findings"][0]["reason"]


def empty_kernel(targets):
    """Its symbol in a file that was built for these targets."""
    namespace = f"CUB_200700_SM_{targets}"
    return f"_ZN3cub{len(namespace)}{namespace}11EmptyKernelEv"


def test_copies_of_one_name_are_counted(gate):
    old = wheel(_core=library(["add", empty_kernel("700_800")], ["fp8", empty_kernel("900")]))
    one_more = library(["add", empty_kernel("700_800")], ["fp8", empty_kernel("900"), empty_kernel("1000")])
    one_fallen = library(["add"], ["fp8", empty_kernel("900"), empty_kernel("1000")])
    assert (gate(old, wheel(_core=one_more)).status, gate(old, wheel(_core=one_fallen)).status) == (0, 1)


def test_kernels_that_the_baseline_did_not_select_count_as_loading(gate):
    worse = wheel(_core=library(["add"], ["fp8_a", "mul"]))
    assert gate(wheel(_core=library()), worse, old_words=("--gpu", "T4", "-k", "fp8_a")).status == 1


def test_a_warning_that_became_an_error_is_new(gate):
    done = gate(wheel(_cu12=unit(["add"], 70), _cu13=unit(["add"], 80)), wheel(_cu13=unit(["add"], 80)))
    assert (done.status, new_ones(done)) == (1, ["it was only a warning."])


def test_a_baseline_made_with_a_baseline_works_again(gate, cli, write):
    both = wheel(_cu12=library(), _cu13=unit(["add", "mul"], 80))
    write(gate(both, both).out, "second.json")
    words = ("check", NEW, "--gpu", "T4", "--strict", "--baseline", "second.json")
    assert cli(*words).status == 0
    for worse in (wheel(_cu13=unit(["add", "mul"], 80)), wheel(_cu12=library(["add"], ["mul", "fp8_a"]))):
        write(worse, NEW)
        assert cli(*words).status == 1


def test_a_finding_about_one_kernel_does_not_excuse_another(cli, write):
    words = ("check", FIELD / "by-hand-sm86.cubin", "--gpu", "A10", "--block", "2048")
    one = cli(*words, "-k", "short_tail", "--json")
    done = cli(*words, "--baseline", write(one.out), "--json")
    notes = [each["kernel"] for each in done.json["findings"] if each["severity"] == "note"]
    assert (done.status, notes) == (1, [one.json["findings"][0]["kernel"]])


def test_findings_without_a_gpu(cli, write):
    before = cli("check", MISMATCH, "--json")
    after = cli("check", MISMATCH, "--json", "--baseline", write(before.out))
    assert before.status == 1
    assert {each["severity"] for each in after.json["findings"]} == {"note"}


def test_a_problem_is_never_passed(gate):
    release = zipped({"_core.so": library(), "_cut.so": HOPPER[:-9]})
    assert gate(release, release).status == 3


def test_the_configured_baseline_lies_beside_the_file(cli, write, monkeypatch):
    write('[tool.kabi]\ngpus = "T4"\nbaseline = "ci/base.json"', "pyproject.toml")
    path = write(HOPPER, "build/_hopper.so")
    write("", "ci/base.json")
    assert "--no-baseline" in cli("check", path).refusal()
    write(cli("check", path, "--json", "--no-baseline").out, "ci/base.json")
    monkeypatch.chdir("build")
    assert (cli("check", "_hopper.so").status, cli("check", "_hopper.so", "--no-baseline").status) == (0, 1)


def first_release(which, **more):
    """What the first release of kabi printed, which kept no digests."""
    finding = {"code": "no-image", "severity": "warning", "path": f"{OLD}!fx/_core.so", "arch": "sm_75", **more}
    finding["message"] = f"On sm_75, no image serves {which}. They look meant for other GPUs only."
    return json.dumps({"schema": 1, "findings": [finding], "coverage": [], "problems": [], "caveats": []})


@pytest.mark.parametrize(
    ("earlier", "status"),
    [
        (first_release("2 of its 4 kernels (fp8_a and fp8_b)"), 0),
        (first_release("1,200 of its 4,000 kernels (a, b, c and others)"), 0),
        (first_release("all of its 2 kernels (fp8_a and fp8_b)"), 0),
        (first_release("1 of its 4 kernels (fp8_a)", kernel="fp8_a"), 1),
        (first_release("2 of its 4 kernels (fp8_a and fp8_b)", arch="sm_70"), 1),
    ],
)
def test_the_json_of_the_first_release(cli, write, earlier, status):
    write(wheel(_core=library()), NEW)
    assert cli("check", NEW, "--gpu", "T4", "--strict", "--baseline", write(earlier)).status == status


def test_more_kernels_than_the_first_release_counted_are_new(cli, write):
    write(wheel(_core=library(["add"], ["fp8_a", "fp8_b", "mul"])), NEW)
    baseline = write(first_release("2 of its 4 kernels (fp8_a and fp8_b)"))
    done = cli("check", NEW, "--gpu", "T4", "--strict", "--baseline", baseline, "--json")
    assert (done.status, new_ones(done)) == (1, ["it covers 1 more kernel."])
    assert "only their number was compared" in done.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_from_powershell(cli, write, encoding):
    path = write(HOPPER, "_hopper.so")
    text = json.dumps(cli("check", path, "--gpu", "T4", "--json").json, indent=2).replace("\n", "\r\n")
    assert cli("check", path, "--gpu", "T4", "--baseline", write(text.encode(encoding))).status == 0


def test_a_wrong_or_damaged_baseline_gets_one_line(cli, write):
    path = write(HOPPER, "_hopper.so")
    sound = cli("check", path, "--gpu", "T4", "--json").out
    faults = {
        cli("diff", path, path, "--json").out: "the JSON of kabi diff",
        cli("inspect", path, "--json").out: "the JSON of another command",
        cli("check", path, "--gpu", "?", "--json").out: "a run that failed",
        cli("check", path, "--gpu", "T4").out: "line 1, column 1: this is not JSON",
        '{"runs": []}': "SARIF",
        "[]": "not the JSON of kabi",
        "[" * 100_000: "not JSON",
        b"\x7fELF\xff\xfe": "not JSON",
        sound[:-40]: "not JSON",
        sound.replace('"schema": 1', '"schema": 2'): "only schema 1",
        sound.replace('"code"', '"cod"'): "findings[0].code: it is missing",
        sound.replace("[[0, 2]]", "[[0, 3]]"): "findings[0].covers",
        sound.replace('"digests": "', '"digests": "x'): "kernel_digests[0].digests",
    }
    for text, message in faults.items():
        line = cli("check", path, "--gpu", "T4", "--baseline", write(text, "base.json")).refusal()
        assert "base.json: " in line
        assert message in line


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        (["build/libfx.so.1"], ["/tmp/out/libfx.so.2"], {0: 0}),
        (["a/cu12/k.so", "a/cu13/k.so"], ["b/cu13/k.so", "b/cu12/k.so"], {0: 1, 1: 0}),
        (["a/cuda-12.4/k.so", "a/cuda-13.0/k.so"], ["b/cuda-13.0/k.so", "b/cuda-12.4/k.so"], {0: 1, 1: 0}),
        (["a/cu12/k.so"], ["a/cu13/k.so", "a/cu12/k.so"], {1: 0}),
        (["fx-1.0-py3-none-any.whl!k.so"], ["other-1.0-py3-none-any.whl!k.so"], {}),
        (["fx-1.0.zip!k.so"], ["fx-1.0.zip!k.so", "fx-1.1.zip!k.so"], {0: 0, 1: 0}),
        (["fx-1+cu126.zip!k", "fx-1+cu130.zip!k"], ["fx-2+cu130.zip!k", "fx-2+cu126.zip!k"], {0: 1, 1: 0}),
        (["fx-1.0.zip!k_sm80.so"], ["fx-1.0.zip!k_sm90.so"], {}),
        (
            ["fx-1-py3-none-manylinux_2_27_x86_64.whl!k.so"],
            ["fx-2-py3-none-manylinux_2_28_aarch64.whl!k.so", "fx-2-py3-none-manylinux_2_28_x86_64.whl!k.so"],
            {1: 0},
        ),
    ],
)
def test_which_library_is_which(old, new, pairs):
    assert earlier_paths(old, new) == {new[now]: old[was] for now, was in pairs.items()}


def test_a_digest_outlasts_a_build_and_a_release_of_kabi():
    assert digest_of("add(float*)") == "IvlAz593"
    assert digest_of("main, line 4") == digest_of("main, line 9")
    assert digest_of("cub::CUB_200700_SM_750_900::Scan(int)") == digest_of("cub::CUB_200800_SM_900::Scan(int)")
    assert digest_of("add(float*)") != digest_of("add(int*)")
