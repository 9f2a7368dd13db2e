import re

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
