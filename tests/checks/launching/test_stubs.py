import pytest

import kabi
from tests.support import DATA

CODE = DATA / "code"
FATBIN = CODE / "stubs.fatbin"
ALL = {"silent", "spoken", "delegating"}


def stubs(path, gpu, **options):
    findings = kabi.check(path, gpus=gpu, **options).findings
    return {symbol for finding in findings if finding.code == "stub-kernel" for symbol in finding.kernels}


@pytest.mark.parametrize(
    ("name", "gpu", "expected"),
    [
        ("stubs.fatbin", "A100", ALL),
        ("stubs.fatbin", "H100", ALL - {"silent"}),
        ("stubs.fatbin", "B200", ALL),
        ("stubs.fatbin", "sm_120", ALL),
        ("stubs-sm61.cubin", "sm_61", ALL),
        ("stubs-gfx803.co", "gfx803", {"silent"}),
        ("stubs-gfx942.co", "gfx942", {"silent"}),
        ("stubs-gfx1100.co", "gfx1100", {"silent"}),
        ("stubs-gfx1250.co", "gfx1250", {"silent"}),
    ],
)
def test_the_stubs_are_those_of_the_picked_image(name, gpu, expected):
    assert stubs(CODE / name, gpu) == expected


def test_a_library_gets_one_warning_that_names_the_target(cli):
    outcome = cli("check", FATBIN, "--gpu", "sm_120", "--json")
    (finding,) = outcome.json["findings"]
    assert (outcome.status, finding["severity"]) == (0, "warning")
    assert "3 kernels" in finding["message"]
    assert "compute_80" in finding["message"]


def test_only_selected_kernels_count():
    assert stubs(FATBIN, "A100", kernel="silent") == {"silent"}
    assert stubs(FATBIN, "A100", kernel="guarded") == set()


def test_stubs_are_accepted_by_name():
    assert kabi.check(FATBIN, gpus="H100", ignore="spoken").fails(strict=True)
    assert not kabi.check(FATBIN, gpus="H100", ignore=["spoken", "delegating"]).fails(strict=True)


@pytest.mark.parametrize(
    ("body", "is_stub"),
    [
        ("trap;", True),
        ("brkpt; ret;", True),
        ("{ st.param.b64 [p], 0; call.uni (r), vprintf, (p, q); } trap;", True),
        ("// bra done;\n trap;", True),
        ("mov.b32 ret_value, 0; trap;", True),
        ("/* trap; */ ret;", False),
        ("@%p1 trap; ret;", False),
        ("@!p\ttrap; ret;", False),
        ("@p bra done; trap; done: ret;", False),
        ("st.global.u32 [a], 1; trap;", False),
        ("call %rd1, (), prototype; trap;", False),
        ("} .func other() { trap;", False),
    ],
)
def test_ptx_bodies(write, body, is_stub):
    path = write(f".version 8.0\n.target sm_80\n.entry k() {{\n{body}\n}}\n")
    assert stubs(path, "A100") == ({"k"} if is_stub else set())


def test_code_that_was_not_searched_is_a_caveat(write):
    code = bytearray((CODE / "stubs-gfx1100.co").read_bytes())
    section_table = slice(40, 48)
    code[section_table] = bytes(8)
    result = kabi.check(write(bytes(code)), gpus="gfx1100")
    assert any("not searched for stubs" in caveat for caveat in result.caveats)


def test_inspect_does_not_read_the_code():
    (file,) = kabi.inspect(FATBIN).files
    assert [image.code for image in file.images] == [None] * 4
