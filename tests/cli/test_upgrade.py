import io
import re
import zipfile
from unittest.mock import Mock

import pytest

from tests.support import AXPY_V3

V3 = "# mine\nversion: 3\nargs:\n- {name: a, map_type: 0x23, size: 8}\n"
V4 = V3.replace("version: 3", "version: 4") + "- {map_type: 0x120, size: 0}\n"


def test_stdout_is_the_file_and_stderr_the_story(cli, write):
    outcome = cli("upgrade", write(V3))
    assert (outcome.status, outcome.out) == (0, V4)
    assert re.search(r"dyn_ptr +a \(wrong\) +dyn_ptr\n +a +dyn_ptr \(wrong\) +a\n", outcome.err)
    assert outcome.err.count("--to 5") == 1
    assert "--to 5" not in cli("upgrade", write(V3), "--to", "v4").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_in_place_keeps_the_encoding_the_mode_and_the_link(encoding, cli, write, tmp_path):
    path = write(V3.encode(encoding))
    path.chmod(0o640)
    (link := tmp_path / "link").symlink_to(path)
    assert cli("upgrade", link, "--in-place").status == 0
    assert (path.read_bytes(), path.stat().st_mode & 0o777, link.is_symlink()) == (V4.encode(encoding), 0o640, True)


def test_a_failed_write_leaves_the_file_as_it_was(cli, write, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    path = write(V3)
    assert cli("upgrade", path, "--in-place").refusal().endswith("No space left on device")
    assert (path.read_text(), list(tmp_path.iterdir())) == (V3, [path])


def test_one_refusal_among_several(cli, write):
    path = write(text := "- {version: 3, args: []}\n- {args: []}\n")
    outcome = cli("upgrade", path, "--json")
    assert (outcome.status, [launch["version"] for launch in outcome.json["launches"]]) == (3, [4, None])
    assert "line 2" in cli("upgrade", path, "--in-place").refusal()
    assert path.read_text() == text


def test_a_program_is_never_overwritten(cli, write):
    path = write(AXPY_V3.read_bytes())
    assert "only an args file" in cli("upgrade", path, "--in-place").refusal()
    assert "only an args file" in cli("upgrade", path, "-o", path).refusal()
    assert path.read_bytes() == AXPY_V3.read_bytes()


def test_a_program_becomes_an_args_file(cli, tmp_path):
    outcome = cli("upgrade", AXPY_V3, "--to", "5", "--verify", "--json")
    assert {case["status"] for case in outcome.json["cases"]} == {"passed"}
    assert cli("upgrade", AXPY_V3, "--to", "5", "-o", tmp_path / "out").status == 0
    assert cli("inspect", "--json", tmp_path / "out").json["files"][0]["launches"] == outcome.json["launches"]


def test_from_must_not_contradict_the_file(cli, write):
    assert "states version 3, but --from says 2" in cli("upgrade", write(V3), "--from", "2").refusal()


def test_label_2_shows_both_old_kernels(cli, write):
    assert "clang 16 kernel receives  clang 18 kernel" in cli("upgrade", write(V3.replace(": 3", ": 2"))).err


def test_dev_stdout_gets_the_file_alone(cli, write):
    assert cli("upgrade", write(V3), "-o", "/dev/stdout").out == V4
    assert cli("upgrade", write(V3), "-o", "/dev/stdout", "--json").json["launches"][0]["version"] == 4


def test_a_stray_error_of_the_system_is_not_blamed_on_the_output(cli, write, monkeypatch):
    monkeypatch.setattr("kabi.api.upgrade.upgrade_file", Mock(side_effect=OSError(24, "Too many open files")))
    assert cli("upgrade", write(V3)).refusal() == "kabi: the system refused: Too many open files"


def package(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return data.getvalue()


def test_a_package_is_converted_and_its_problems_name_their_members(cli, write):
    program = AXPY_V3.read_bytes()
    alone = cli("upgrade", AXPY_V3, "--json").json["launches"]
    sound = cli("upgrade", write(package(app=program)), "--json")
    assert (sound.status, sound.json["launches"]) == (0, alone)
    partly = cli("upgrade", write(package(app=program, cut=program[:200])), "--json")
    assert (partly.status, partly.json["launches"]) == (3, alone)
    assert "input!cut: " in partly.err
    assert "input!app: " in cli("upgrade", write(package(app=program)), "--from", "2").refusal()


def test_a_package_of_which_nothing_can_be_read(cli, write):
    program = AXPY_V3.read_bytes()
    path = write(package(a=program[:200], b=program[:300]))
    error = cli("upgrade", path, "--json").json["error"]
    assert (error["path"], error["kind"]) == (f"{path}!a", "damaged")
    assert error["message"].endswith("(and 1 more problem)")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("version: 3\nargs: [", "damaged"),
        ('{"version": 3, "version": 3}', "damaged"),
        ("version: 3\nargs: [{map_type: 1, size: big}]", "damaged"),
        ("version: 3\nargz: []", "damaged"),
        ("version: 4\nargs: []", "damaged"),
        ("schema: 2\nlaunches: []", "unsupported"),
        ("version: 3\nargs: null", "unsupported"),
        ("a letter", "unsupported"),
        ("args: " + "[" * 40 + "]" * 40, "limit"),
        ('{"args": ' + "[" * 40 + "]" * 40 + "}", "limit"),
        pytest.param('{"Version": 3, "ArgTypes": [' + "0," * 65536 + "0]}", "limit", id="long array"),
        ("# version: 3", "nothing"),
        ("launches: []", "nothing"),
        ("", "placeholder"),
    ],
)
def test_the_kind_of_a_refusal(text, kind, cli, write):
    assert cli("upgrade", write(text), "--to", "5", "--json").json["error"]["kind"] == kind


def test_a_packed_args_file_is_not_called_empty(cli, write):
    assert cli("upgrade", write(package(launch=V3))).refusal().endswith("been unpacked [nothing]")
