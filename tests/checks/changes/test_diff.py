import tarfile

import kabi
from tests.support import DATA, FIELD, OPENMP
from tests.writers import fatbin, ptx, zipped

OLD, NEW = DATA / "diff" / "libcuda-v1.so", DATA / "diff" / "libcuda-v2.so"


def test_every_detectable_change_and_no_other(cli):
    outcome = cli("diff", OLD, NEW, "--json")
    findings = {finding.get("kernel") or finding["arch"]: finding for finding in outcome.json["findings"]}
    changed = ["_Z8insertediPf", "inserted_c", "_Z7swappedifPf", "swapped_c", "_Z5grown7OptionsPf"]
    assert {key: finding["code"] for key, finding in findings.items()} == {
        **dict.fromkeys(changed, "layout-changed"),
        **{"_Z7removedPf": "kernel-removed", "_Z5addedPd": "kernel-added", "sm_75": "target-dropped"},
    }
    assert "parameter 1 (long of 8 bytes) is inserted" in findings["_Z8insertediPf"]["message"]
    assert (outcome.status, bool(outcome.json["caveats"])) == (1, True)


def test_fields_that_moved():
    (finding,) = kabi.diff(FIELD / "moved-v1.cubin", FIELD / "moved-v2.cubin").findings
    assert "field rows moves from offset 8 to 12" in finding.message


def test_additions_are_no_break_and_versions_in_names_do_not_matter(write, cli):
    def wheel(version, *kernels):
        members = {f"fx/libk.so.{version}": fatbin((1, 80, ptx(*kernels), 0, 0)), "fx/other.so": OLD.read_bytes()}
        return write(zipped(members), version)

    outcome = cli("diff", wheel("1.0", "a()"), wheel("1.1", "a()", "b()"), "--json")
    assert (outcome.status, [finding["code"] for finding in outcome.json["findings"]]) == (0, ["kernel-added"])


def test_kernels_that_changed_alike_are_grouped(write, cli):
    old, new = (write(ptx(*(f"k{n}(.param .{type} a)" for n in range(50))), type) for type in ("u32", "u64"))
    out = cli("diff", old, new).out
    assert (out.count("changes from"), "and 47 other kernels" in out) == (1, True)


def test_what_is_unreadable_is_not_called_removed(write, cli):
    outcome = cli(
        "diff", write(zipped({"x": OLD.read_bytes()}), "a"), write(zipped({"x": OLD.read_bytes()[:999]})), "--json"
    )
    assert (outcome.status, outcome.json["findings"]) == (3, [])


def test_a_moved_dyn_ptr():
    findings = kabi.diff(OPENMP / "members-clang22-O2-g", OPENMP / "members-clang23-O1-g-stock").findings
    assert ["now takes dyn_ptr last" in finding.message for finding in findings] == [True] * 4


def test_a_kernel_that_moved_to_another_namespace_is_said_to_have_a_namesake(write):
    old, new = (write(ptx(f"_ZN2v{n}3runEv()", *["gone()"] * (n == 1)), str(n)) for n in (1, 2))
    removed = {each.kernel: each.message for each in kabi.diff(old, new).findings if each.code == "kernel-removed"}
    assert {symbol: "A new kernel has its name" in text for symbol, text in removed.items()} == {
        "_ZN2v13runEv": True,
        "gone": False,
    }


def test_what_only_dwarf_shows(write):
    with tarfile.open(DATA / "diff" / "shade.tar.xz") as archive:
        old, new = (write(archive.extractfile(name).read(), name) for name in ("old.co", "new.co"))
    changes = {each.kernel: each.message for each in kabi.diff(old, new).findings if each.severity == "error"}
    assert changes.keys() == {"kinds", "names", "fields"}
    assert "Parameter 0 changes from a signed integer to a floating-point number" in changes["kinds"]
    assert "Parameter 0 (from) becomes parameter 1" in changes["names"]
    assert "field inner.level changes from a signed integer to a floating-point number." in changes["fields"]


def test_added_targets_take_one_entry(write, cli):
    old, new = (
        write(fatbin(*((1, sm, ptx("k()", target=f"sm_{sm}"), 0, 0) for sm in sms)), str(len(sms)))
        for sms in ([80], [80, 86, 90])
    )
    out = cli("diff", old, new).out
    assert out.count("It now has") == 1
    assert "compute_86 and compute_90." in out
