import subprocess
import sys

import pytest

import kabi
from tests.settings.samples import HOPPER, PROJECT, WHEEL, library, unit, wheel
from tests.support import FIELD, GPU, OPENMP, ROOT
from tests.writers import zipped

NAME = "dist/fx-1.0-py3-none-any.whl"
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c" + bytes(40)
HOST_ONLY = OPENMP / "basic-clang22-O2-stripped"


@pytest.fixture
def project(write):
    """Writes the table and a wheel."""

    def project(table, contents=WHEEL):
        write(f"[tool.kabi]\n{table}\n", "pyproject.toml")
        write(contents, NAME)

    return project


def severities(result):
    return {finding["arch"]: finding["severity"] for finding in result["findings"]}


def test_the_file_is_the_whole_gate(cli, write):
    write(PROJECT, "pyproject.toml")
    write(WHEEL, NAME)
    done = cli("check", NAME)
    assert done.status == 0
    assert "pyproject.toml" in done.out
    assert "Accepted: loaded only from sm_90 on" in done.out
    assert done.out.count("cannot run  accepted") == 2
    assert done.err.count("matches nothing") == 1
    assert "pyproject.toml: the ignore of '*.7z' matches nothing" in done.err
    result = cli("check", NAME, "--json").json
    assert result["config"] == "pyproject.toml"
    assert [(each["gpu"], each["verdict"], each.get("accepted")) for each in result["coverage"]] == [
        ("T4", "partial", True),
        ("A100", "partial", True),
        ("H100", "jit", None),
        ("RTX 5090", "jit", None),
    ]
    write(wheel(_core=unit(["add"], 80), _hopper=HOPPER), NAME)
    assert cli("check", NAME).status == 1


def test_an_ignore_with_gpus_excuses_only_those(cli, project):
    project('gpus = ["T4", "A100"]\nignore = [{ pattern = "_hopper.so", gpus = "g4dn.xlarge" }]')
    done = cli("check", NAME, "--json")
    assert (done.status, severities(done.json)) == (1, {"sm_75": "note", "sm_80": "error"})
    assert [each.get("accepted") for each in done.json["coverage"]] == [True, None]
    assert cli("check", NAME, "--gpu", "T4").status == 0
    assert "matches nothing" not in cli("check", NAME, "--gpu", "H100").err


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ('"_hopper.so"', 0),
        ('{ code = "no-image" }', 0),
        ('{ pattern = "tma_*", code = "no-*" }', 0),
        ('"tma_load", { pattern = "tma_store", gpus = ["T4"] }', 0),
        ('"tma_load", { pattern = "tma_store", gpus = ["A100"] }', 1),
        ('{ pattern = "_hopper.so", code = "driver-too-old" }', 1),
        ('{ pattern = "_core.so", code = "no-image" }', 1),
    ],
)
def test_every_part_of_an_entry_must_match(cli, project, entry, status):
    project(f'gpus = "T4"\nignore = [{entry}]')
    done = cli("check", NAME)
    assert (done.status, "matches nothing" in done.err) == (status, bool(status))


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ("", 0),
        (', code = "unsupported"', 0),
        (', code = "damaged"', 3),
        (', code = "no-image"', 3),
        (', gpus = ["T4"]', 3),
        (', gpus = ["T4", "H100"]', 0),
    ],
)
def test_an_entry_accepts_a_problem(cli, project, more, status):
    contents = zipped({"_core.so": library(from_sm90=()), "data.7z": SEVEN_ZIP})
    project(f'gpus = ["T4", "H100"]\nignore = [{{ pattern = "*.7z", reason = "only weights"{more} }}]', contents)
    done = cli("check", NAME)
    assert (done.status, "ignored: only weights" in done.err) == (status, not status)


def test_a_problem_of_one_gpu_is_accepted_for_that_gpu(cli, project):
    (path, *_) = [each for each in sorted(GPU.glob("*.co")) if "xnack" in (kabi.inspect(each).files[0].images[0].arch)]
    processor = kabi.inspect(path).files[0].images[0].arch.partition(":")[0]
    for gpu, status in ((processor, 0), ("gfx1100", 3)):
        project(f'gpus = "{processor}"\nignore = [{{ code = "unsupported", gpus = "{gpu}" }}]')
        assert cli("check", path).status == status


def test_flags_win(cli, project):
    project('gpus = ["T4"]\nstrict = true', wheel(_core=library()))
    assert cli("check", NAME).status == 1
    assert cli("check", NAME, "--no-strict").status == 0
    assert [each["gpu"] for each in cli("check", NAME, "--gpu", "H100", "--json").json["coverage"]] == ["H100"]
    aside = cli("check", NAME, "--no-config", "--gpu", "T4", "--json")
    assert (aside.status, "config" in aside.json) == (0, False)
    assert "either" in cli("check", NAME, "--no-config", "--config", "pyproject.toml").refusal()


def test_the_flag_adds_to_the_ignores(cli, project):
    project('gpus = "T4"\nstrict = true\nignore = "_hopper.so"', wheel(_core=library(), _hopper=HOPPER))
    assert cli("check", NAME, "--ignore", "fp8_*").status == 0
    in_part = cli("check", NAME, "--ignore", "fp8_b")
    assert (in_part.status, "matches nothing" in in_part.err) == (1, False)
    assert "--ignore 'fp4_*' matches nothing" in cli("check", NAME, "--ignore", "fp4_*").err


def test_gpus_and_driver_meet_a_flag_for_one_of_them(cli, project):
    project('gpus = "A100"\ndriver = [11.8, "rocm-6.2"]', wheel(_core=library(from_sm90=())))
    assert cli("check", NAME).status == 1
    assert cli("check", NAME, "--driver", "12.4").status == 0
    assert cli("check", NAME, "--gpu", "T4").status == 1
    assert cli("check", NAME, "--driver", "rocm-6.4").status == 1
    other_vendor = cli("check", FIELD / "with-spirv.hipfb", "--gpu", "pvc", "--json").json
    assert "driver" not in str(other_vendor["problems"] + other_vendor["caveats"])


def test_a_driver_without_gpus_waits_for_them(cli, project):
    project('driver = "11.8"')
    assert cli("check", HOST_ONLY, "--runtime", "22").status == 0
    assert "driver-too-old" in cli("check", NAME, "--gpu", "A100").out


def test_a_number_keeps_its_digits(cli, project):
    project('gpus = "H100"\ndriver = 12.10')
    done = cli("check", NAME)
    assert "12.10" in done.out + done.err


def test_a_program_without_gpu_code(cli, project):
    project('gpus = "H100"')
    assert cli("check", HOST_ONLY, "--no-config").status == 0
    done = cli("check", HOST_ONLY)
    assert done.status == 3
    assert "--no-config judges its launches alone" in done.err
    for words in ([HOST_ONLY, "--runtime", "22"], [ROOT / "docs/examples/axpy.yaml", "--runtime", "22"]):
        asked = cli("check", *words)
        assert asked.status == cli("check", *words, "--no-config").status
        assert "its GPUs were not judged" in asked.err


def test_the_nearest_file_is_used_and_paths_start_at_it(cli, write, monkeypatch):
    write('[tool.kabi]\ngpus = "T4"\nignore = ["./build/cuda/_hopper.so"]', "pyproject.toml")
    monkeypatch.chdir(write(HOPPER, "build/cuda/_hopper.so").parent)
    done = cli("check", "_hopper.so", "--json")
    assert (done.status, done.json["config"]) == (0, "../../pyproject.toml")
    write('[project]\nname = "inner"', "build/pyproject.toml")
    assert "config" not in cli("check", "_hopper.so", "--json").json


def test_a_named_file_may_hold_the_keys_alone(cli, project, write):
    project('gpus = "H100"')
    assert cli("check", NAME, "--config", write('gpus = "T4"', "kabi.toml")).status == 1
    assert "it has no [tool.kabi]" in cli("check", NAME, "--config", write("[tool.ruff]", "other.toml")).refusal()
    assert "missing.toml: No such file" in cli("check", NAME, "--config", "missing.toml").refusal()


def test_diff_shares_the_file(cli, project, write):
    old = write(wheel(_core=library()), "fx-0.9.whl")
    entries = '{ code = "kernel-removed", reason = "internal" }, { code = "no-image" }, "target-dropped"'
    project(f'gpus = "H100"\nignore = [{entries}]', wheel(_core=library(from_sm90=["fp8_a"])))
    done = cli("diff", old, NAME)
    assert done.status == 0
    assert "Accepted: internal" in done.out
    assert "pyproject.toml" in done.out
    assert ("target-dropped" in done.err, "no-image" in done.err) == (True, False)
    assert cli("diff", old, NAME, "--json").json["config"] == "pyproject.toml"
    assert cli("diff", old, NAME, "--no-config").status == 1
    assert "kernel-removed" not in cli("check", NAME).err


def test_python_reads_only_the_file_that_it_is_given(project):
    project('gpus = "T4"\nstrict = true', wheel(_core=library()))
    assert kabi.check(NAME).coverage == []
    result = kabi.check(NAME, config="pyproject.toml")
    assert (result.fails(), result.fails(strict=False)) == (True, False)
    assert kabi.diff(NAME, NAME).config is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[tool.kabi]\ngpu = "T4"', "tool.kabi: there is no key 'gpu'; did you mean 'gpus'?"),
        ("[tool.kabi]\nSTRICT = true", "did you mean 'strict'?"),
        ("[tool.kabi]\nzzz = 1", "the keys are gpus, driver"),
        (
            '[tool.kabi]\nignore = ["a", { patern = "b" }]',
            "ignore[1]: there is no key 'patern'; did you mean 'pattern'",
        ),
        ('[[tool.kabi.ignore]]\npattern = "a"\nstrict = true', "put it above the entries"),
        ('[tool.kabi]\nignore = [{ code = "no-img" }]', "did you mean 'no-image'?"),
        ('[tool.kabi]\nignore = [{ reason = "all" }]', "it needs a pattern or a code"),
        ('[tool.kabi]\nignore = [{ pattern = "a", gpus = [] }]', "ignore[0].gpus: the list is empty"),
        ('[tool.kabi]\ngpus = ["RTX 5099"]', "tool.kabi.gpus: 'RTX 5099' is no GPU that kabi knows; did you"),
        ('[tool.kabi]\ndriver = "new"', "tool.kabi.driver: 'new' is no driver"),
        ('[tool.kabi]\nstrict = "false"', "tool.kabi.strict: it must be true or false"),
        ("[tool]\nkabi = 3", "tool.kabi: it must be a table"),
        ("[tool.Kabi]", "and not [tool.Kabi]"),
        ("[tools.kabi]", "and not [tools.kabi]"),
        ("[project\n[tool.kabi]", "(at line 1, column 9)"),
        ("# gate\r[tool.kabi]\rstrict = true", "this is not TOML"),
        pytest.param("[tool.kabi" + ".a" * 2000 + "]", "line 1: the limit is 1,000 dots", id="long key"),
        pytest.param(f"[tool.kabi]\ngpus = '{'gfx90a:' * 999}'", "gpus[0]: the limit is 4,096", id="long name"),
        ("[tool.kabi]".encode("utf-16"), "must be UTF-8"),
        pytest.param("[tool.kabi]\na = " + "[" * 5000, "nest", id="deep"),
    ],
)
def test_a_fault_gets_one_line(cli, write, text, message):
    write(text, "pyproject.toml")
    line = cli("check", "fx.whl").refusal()
    assert line.startswith("kabi: pyproject.toml: ")
    assert message in line


def test_a_file_from_windows(cli, write):
    write("\ufeff# gate\r\n" + PROJECT.replace("\n", "\r\n"), "pyproject.toml")
    assert cli("check", write(WHEEL, NAME)).status == 0


@pytest.mark.parametrize("text", ['[project]\ndependencies = ["kabi"]', '[project\ndependencies = ["kabi"]', "[[["])
def test_a_project_without_the_table_is_left_alone(write, text):
    write(text, "pyproject.toml")
    write(WHEEL, NAME)
    script = "import sys; from kabi.cli import run; print(run(sys.argv[1:]), 'pydantic' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "check", NAME, "--gpu", "H100"], capture_output=True, text=True
    )
    assert done.stdout.endswith("0 False\n")
