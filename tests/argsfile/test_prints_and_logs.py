import shutil
import subprocess

import pytest

import kabi
from tests import judges
from tests.support import ARGS, OPENMP, ROOT, entries, patched, truth_of

SAMPLES = sorted([*ARGS.glob("*.log"), *ARGS.glob("*.txt")])
DYN_PTR_SLOT = 0x120


def launches(path):
    return kabi.inspect(path).files[0].launches


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_what_a_sample_lacks_stays_unknown(path, cli, write):
    said = cli("inspect", "--json", path).json["files"][0]["launches"]
    for launch, truth in zip(said, truth_of(path)["launches"], strict=True):
        assert launch["kernel"] == truth.get("kernel")
        assert launch["version"] == truth.get("version")
        assert [arg["size"] for arg in launch["args"]] == truth["sizes"]
        assert [arg["map_type"] for arg in launch["args"]] == truth.get("map_types", [None] * truth["num_args"])
    from_windows = path.read_text().replace("\n", "\r\n").encode("utf-16")
    assert launches(write(from_windows)) == launches(path)


def test_a_print_of_version_3_upgrades_to_the_print_of_version_5(write):
    result = kabi.upgrade(ARGS / "gdb-v3.txt", 5)
    assert entries(launches(write(result.text))[0]) == entries(launches(ARGS / "gdb-v5.txt")[0])


def test_upgrade_names_what_a_log_lacks(cli, write):
    line = cli("upgrade", ARGS / "info-llvm23.log").refusal()
    for words in ("--from", "map types", "last entry", "kabi trace"):
        assert words in line
    copy = write((ARGS / "gdb-v3.txt").read_bytes())
    assert "YAML or JSON" in cli("upgrade", copy, "--in-place").refusal()


def test_gdbs_other_habits(write):
    data = patched(ARGS / "gdb-v3-repeats.txt", b"NoWait = 0", b"NoWait = 1")
    data = data.replace(b"0x7fffffffdf58", b"0x10 <a<b>+8>")
    wrapped = data.replace(b", 0x", b",\n    0x")
    (launch,) = launches(write(wrapped))
    assert launch.flag_bits == ("nowait",)
    assert launch.args[0].ptr == 0x10
    assert launch.num_args == 40
    with pytest.raises(kabi.KabiError, match=r"line \d+: gdb cut the array short"):
        launches(write(data.replace(b" <repeats 39 times>", b"...")))


def test_a_struct_without_its_arrays(write, cli):
    lines = (ARGS / "gdb-v3.txt").read_text().splitlines(keepends=True)
    path = write("".join(lines[:2]))
    (launch,) = launches(path)
    assert launch.num_args == 6
    assert launch.args is None
    assert "ArgTypes" in cli("upgrade", path).refusal()


def test_threads_that_wrote_into_each_others_lines(write):
    start = "Entering OpenMP kernel at a.c:1:1 with 1 arguments:"
    entry = "to(x)[4]"
    together = [start, start, entry, entry, "Launching kernel p", "Launching kernel q"]
    alone = [start, entry, "Launching kernel r"]
    log = "".join(f"omptarget device 0 info: {message}\n" for message in together + alone)
    first, second, third = launches(write(b"\xff output\n" + log.encode()))
    for tangled in (first, second):
        assert tangled.kernel is None
        assert tangled.args is None
    assert third.kernel == "r"
    assert len(third.args) == 1


@pytest.mark.parametrize("name", ["gdb-v3.txt", "gdb-v3-pretty.txt", "info-llvm19.log"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: b"# caf\xe9\n\n" + text.encode(),
    ],
    ids=["utf-16", "cr", "no-break spaces", "other bytes on top"],
)
def test_as_people_save_them(name, saved, write):
    original = launches(ARGS / name)
    assert original
    assert launches(write(saved((ARGS / name).read_text()))) == original


def test_the_documented_gdb_script_on_a_real_runtime(write):
    prefix, _ = judges.runtime(22)
    gdb = shutil.which("gdb") or judges.lacking("no gdb")
    sample = OPENMP / "teams-clang22-O2-nopie"
    program = write(sample.read_bytes(), "program")
    program.chmod(0o755)
    steps = ["break __tgt_target_kernel", "run", f"source {ROOT / 'docs/examples/launch.gdb'}"]
    commands = [f"-ex={step}" for step in steps]
    printed = subprocess.check_output([*prefix, gdb, "-batch", "-nx", *commands, program])
    (launch,) = kabi.upgrade(write(printed), to=5).launches
    upgraded_sites = [[*site["map_types"], DYN_PTR_SLOT] for site in truth_of(sample)["launches"]]
    assert [arg.map_type for arg in launch.args] in upgraded_sites
