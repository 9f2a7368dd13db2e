import pytest

from kabi.checks.loading import runtime
from kabi.checks.loading.runtime import needed_runtime
from kabi.checks.request import Runtime
from kabi.model.binary import Entry, Registration
from kabi.model.errors import Problem
from kabi.model.findings import JudgedRuntime
from tests.checks.records import AXPY, PATH, binary, heads, image, judged, launch, messages, region, remarks

SECTION = "llvm_offload_entries"
SONAME = "libomptarget.so.22.1"
INSTALLED = Runtime(22, "/lib/omp.so", SONAME)
ON_A_GPU = "the runtime's rules were measured on its host plugin, not on a GPU"


def entry(size, section=SECTION):
    return Entry(AXPY, "kernel", 0, section, record_size=size)


def program(version, dyn_ptr, arch="x86_64", **fields):
    """A linked program with one launch."""
    fields.setdefault("registration", Registration(frozenset([SECTION]), points_at_container=False))
    fields.setdefault("launches", [launch(version)])
    images = fields.pop("images", [image(arch, region(1, dyn_ptr))])
    return binary(*images, **fields)


def check(subject, chosen):
    if isinstance(chosen, int):
        chosen = Runtime(chosen)
    return judged(runtime, subject, runtime_of=lambda asked: chosen if asked is subject else None)


def causes(subject, release):
    return [finding.cause for finding in check(subject, release).findings]


def test_a_program_on_its_own_runtime():
    result = check(program(3, "first", needed=["libc.so.6", SONAME]), INSTALLED)
    assert remarks(result) == []
    assert result.runtimes == [JudgedRuntime(PATH, SONAME, "/lib/omp.so", SONAME, 22)]
    assert result.judged == {"runtime": 1}


def test_each_program_counts():
    result = judged(runtime, program(3, "first"), program(3, "first"), runtime_of=lambda _: INSTALLED)
    assert result.judged == {"runtime": 2}


def test_clang_18_on_runtime_19():
    result = check(program(2, "first"), Runtime(19, "/lib/omp.so"))
    assert heads(result) == [("runtime-mismatch", "error", PATH, None, None)]
    assert result.findings[0].cause == "dyn_ptr"
    assert messages(result) == [
        "This version 2 program will fail on libomptarget 19 (/lib/omp.so). The cause is dyn_ptr: runtime and kernel "
        "disagree about it, so every parameter is shifted by one (for version 2 it passes no dyn_ptr, and the kernel "
        "takes dyn_ptr first). Run it on libomptarget 18, or rebuild it with clang 19."
    ]
    assert causes(program(2, "none"), 19) == []


def test_the_remedy_names_every_release_that_fits():
    (message,) = messages(check(program(3, "first", entries=[entry(56)]), 19))
    assert message.endswith("and crashes. Run it on libomptarget 21 or 22, or rebuild it with clang 19.")


def test_objects_that_no_one_release_runs():
    mixed = program(3, "first", launches=[launch(3), launch(5, kernel="other")])
    (message,) = messages(check(mixed, 22))
    assert message.startswith("This version 5 program will fail on libomptarget 22. ")
    assert message.endswith("). Rebuild it with clang 22.")


def test_only_registered_entries_are_read():
    entries = [entry(32), entry(56, "elsewhere")]
    assert causes(program(3, "first", entries=entries), 19) == []
    assert causes(program(3, "first", entries=[*entries, entry(56)]), 19) == ["entry layout"]
    assert causes(program(3, "first", entries=entries, registration=None), 19) == ["entry layout"]


def test_an_image_that_is_registered_by_its_container():
    registration = Registration(frozenset([SECTION]), points_at_container=True)
    assert causes(program(2, "none", registration=registration), 21) == ["image pointer"]
    assert causes(program(2, "none"), 21) == []


@pytest.mark.parametrize(
    ("arch", "format", "cause"),
    [
        ("x86_64", "host-elf", "label refused"),
        (None, "host-elf", "label refused"),
        ("aarch64", "llvm-ir", "label refused"),
        ("sm_80", "cubin", "kernel environment"),
        ("gfx90a", "amdgpu-elf", "kernel environment"),
        ("gfx90a:xnack-", "llvm-ir", "kernel environment"),
        ("sm_80", "llvm-ir", "kernel environment"),
        ("spirv64", "llvm-ir", "kernel environment"),
        (None, "llvm-ir", "kernel environment"),
        (None, "spirv", "kernel environment"),
    ],
)
def test_the_host_plugin_and_a_gpu_fail_differently(arch, format, cause):
    old = program(3, "first", images=[image(arch, region(1, "first"), format=format)])
    assert causes(old, 23) == [cause]
    assert causes(old, 22) == []


@pytest.mark.parametrize("images", [[], [image("x86_64", region(1, None))]])
def test_a_kernel_that_does_not_say_is_taken_to_suit_its_launch(images):
    assert causes(program(3, None, images=images), 16) == ["dyn_ptr"]
    assert remarks(check(program(3, None, images=images), 22)) == []


@pytest.mark.parametrize(("version", "dyn_ptr"), [(2, None), (3, "last")])
def test_an_ambiguous_label_or_a_kernel_at_odds_with_its_launch_blames_no_runtime(version, dyn_ptr):
    caveat = "app: it is not known whether every kernel takes the dyn_ptr of libomptarget 19"
    assert remarks(check(program(version, dyn_ptr), 19)) == [caveat]


def test_the_caveats_of_a_pass():
    assert remarks(check(program(3, "first", "sm_80"), 22)) == [ON_A_GPU]
    unlinked = "app: how its images will be registered is not known; a link decides that"
    assert remarks(check(program(3, "first", registration=None), 22)) == [unlinked]


def test_a_runtime_that_the_loader_would_not_give():
    asking = program(3, "first", "sm_80", needed=[SONAME])
    absent = f"app: the loader would find no {SONAME}, so that release's rules were used"
    assert remarks(check(asking, Runtime(22, None, SONAME))) == [absent, ON_A_GPU]
    renamed = f"app: it asks for {SONAME}, so this runtime loads only under that name"
    assert remarks(check(asking, 21)) == [renamed, ON_A_GPU]
    assert remarks(check(asking, 22)) == [ON_A_GPU]
    assert remarks(check(program(0, "none", needed=["libomptarget.so"]), 22)) == []


@pytest.mark.parametrize(
    ("needed", "reason"), [([SONAME], f"the loader would find no {SONAME}"), (None, "it names no libomptarget")]
)
def test_without_a_runtime_nothing_is_judged(needed, reason):
    result = check(program(3, "first", needed=needed), None)
    assert remarks(result) == [f"app: {reason}, so no runtime was judged; choose one with --runtime"]
    assert result.judged.total() == 0


def test_a_release_that_was_never_measured_is_no_pass():
    message = "libomptarget 24 was never measured; kabi has rules for 14, 15, 16, 17, 18, 19, 20, 21, 22 and 23"
    assert remarks(check(program(3, "first"), 24)) == [Problem(PATH, None, message, "unsupported")]


@pytest.mark.parametrize("release", [17, 20])
@pytest.mark.parametrize(("label", "dyn_ptr"), [(2, "none"), (2, "first")])
def test_rules_that_were_not_run_say_so_on_a_pass_and_on_a_fault(release, label, dyn_ptr):
    result = check(program(label, dyn_ptr), release)
    assert bool(result.findings) == (dyn_ptr == "first")
    assert f"the rules for libomptarget {release} come from its sources, and were not run" in result.caveats


def test_launches_of_unknown_versions_are_passed_over():
    unknown = [launch(None), launch(9)]
    assert check(program(3, "first", launches=unknown), 16).judged.total() == 0
    assert causes(program(3, "first", launches=[*unknown, launch(3)]), 16) == ["dyn_ptr"]


def test_a_binary_without_launches_needs_no_runtime():
    assert check(program(3, "first", launches=[]), 22).runtimes == []


def test_the_needed_runtime():
    assert needed_runtime(binary(needed=["libomp.so.5", SONAME])) == SONAME
    assert needed_runtime(binary(needed=["libomptarget.rtl.cuda.so"])) is None
