import pytest

import kabi
from kabi.formats.fatbin import CUBIN, PTX
from tests.support import DATA
from tests.writers import archived, elf, fatbin

CODE = DATA / "code"
CALLER = CODE / "caller.cubin"
CALLEE = CODE / "callee.cubin"
CALLS_F = ".extern .func f();\n.entry k() { call f; ret; }"


def unresolved(*paths, gpu="A100", **options):
    findings = kabi.check(*paths, gpus=gpu, **options).findings
    return [finding for finding in findings if finding.code == "unresolved-symbol"]


def module(text, sm=80):
    return f".version 8.0\n.target sm_{sm}\n{text}\n".encode()


def library(*texts_by_sm):
    """A host file that registers one unit, with PTX for each of the targets."""
    return elf(nv_fatbin=fatbin(*((PTX, sm, module(text, sm), 0, 0) for sm, text in texts_by_sm)))


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        (CALLS_F, "error"),
        (".extern .func (.param .b32 r) f\n(\n.param .b32 p\n)\n;\n.entry k() { call (r),\nf,\n(p); }", "error"),
        (".weak .func f();\n.entry k() { call f; }", "error"),
        (".extern .func f();\n.func unused() { call f; }\n.entry k() { ret; }", "error"),
        (".extern .func f();\n.global .u64 table[1] = {f};\n.entry k() { ret; }", "error"),
        (".extern .global .align 4 .u32 f;\n.entry k() { ld.global.u32 r, [f]; }", "warning"),
        (".extern .const .align 4 .b8 f[];\n.entry k() { ld.const.u32 r, [f+4]; }", "warning"),
    ],
)
def test_registered_ptx_that_uses_what_it_lacks(write, text, severity):
    (finding,) = unresolved(write(library((80, text))))
    assert finding.severity == severity
    assert "needs f, which" in finding.message


@pytest.mark.parametrize(
    "text",
    [
        ".extern .func f(.param .b32 f_param_0);\n.entry k() { add.f32 %f, a.f, f1; } // call f;",
        ".extern .func f();\n.extern .func f();\n.entry k() { ret; }",
        ".func f();\n.entry k() { call f; }\n.func f() { ret; }",
        '.func f() .pragma "nounroll"; { ret; }\n.entry k() { call f; }',
        ".func g() { ret; }\n.func f();\n.alias f, g;\n.entry k() { call f; }",
        ".extern .func vprintf();\n.entry k() { call vprintf; }",
        ".extern .func cudaGraphSetConditional();\n.entry k() { call cudaGraphSetConditional; }",
        ".extern .shared .align 16 .b8 f[];\n.entry k() { mov.u32 r, f; }",
        ".extern .global .align 1 .b8 f[1];\n.entry k() { ret; }",
    ],
)
def test_sound_ptx(write, text):
    assert unresolved(write(library((80, text)))) == []


def test_one_use_among_many_declarations(write):
    declarations = "".join(f".extern .func f{number}(); // f{number}\n" for number in range(100))
    (finding,) = unresolved(write(library((80, declarations + ".entry k() { call f70; }"))))
    assert "needs f70, which" in finding.message


def test_only_the_picked_image_is_judged(write):
    path = write(library((80, CALLS_F), (90, ".entry k() { ret; }")))
    assert [finding.arch for finding in unresolved(path, gpu="A100,H100")] == ["sm_80"]


def test_another_file_does_not_mend_registered_code(write):
    definition = write(module(".visible .func f() { ret; }"), "f.ptx")
    assert unresolved(write(library((80, CALLS_F))), definition)
    assert not unresolved(write(module(CALLS_F)), definition)


def test_a_bare_cubin_may_yet_be_linked():
    (finding,) = unresolved(CALLER)
    assert finding.severity == "warning"
    assert "needs scale and weigh(int), which" in finding.message
    assert unresolved(CALLER, CALLEE) == []


def test_ptx_may_define_what_a_cubin_needs(write):
    text = ".visible .global .align 4 .u32 scale = 2;\n.visible .func (.param .b32 r) _Z5weighi() { ret; }"
    assert unresolved(CALLER, write(module(text))) == []
    assert unresolved(CALLER, write(module(text, sm=90), "newer.ptx"))


def test_objects_and_static_libraries_await_a_link(write):
    relocatable = elf(_nv_relfatbin=fatbin((CUBIN, 80, CALLER.read_bytes(), 0, 0)))
    host_object = relocatable.replace(b"._nv_relfatbin", b"__nv_relfatbin")
    for content in (host_object, archived({"caller.o": host_object}), archived({"c.cubin": CALLER.read_bytes()})):
        result = kabi.check(write(content), gpus="A100")
        assert result.counts.kernels == 1
        assert result.findings == []


def test_ptx_in_a_programs_data_awaits_the_link_that_its_cubin_does(write):
    code = (PTX, 80, module(CALLS_F), 0, 0)
    relocatable = (CUBIN, 80, CALLER.read_bytes(), 0, 0)
    (finding,) = unresolved(write(elf(rodata=fatbin(code))), gpu="H100", deep=True)
    assert finding.severity == "warning"
    assert unresolved(write(elf(rodata=fatbin(code, relocatable)), "both"), gpu="H100", deep=True) == []


def test_a_code_object_with_undefined_symbols():
    (finding,) = unresolved(CODE / "caller.co", gpu="gfx90a")
    assert finding.severity == "warning"
    assert "needs weigh and scale, which" in finding.message
    assert unresolved(CODE / "stubs-gfx1100.co", gpu="gfx1100") == []


def test_the_verdict_counts_a_refused_image_as_not_loading(write):
    def verdicts(*texts):
        units = b"".join(fatbin((PTX, 80, module(text), 0, 0)) for text in texts)
        result = kabi.check(write(elf(nv_fatbin=units)), gpus="A100")
        return result.coverage[0].verdict, [finding.severity for finding in result.findings]

    sound = ".entry other() { ret; }"
    private = ".extern .global .align 4 .u32 f;\n.entry k() { ld.global.u32 r, [f]; }"
    assert verdicts(CALLS_F) == ("none", ["error"])
    assert verdicts(CALLS_F, sound) == ("partial", ["error"])
    assert verdicts(private, sound) == ("jit", ["warning"])
    assert verdicts(sound) == ("jit", [])


def test_no_launch_is_judged_in_a_refused_image(write):
    result = kabi.check(write(library((80, CALLS_F))), gpus="A100", block=32)
    assert [verdict.kernels.total() for verdict in result.launch_verdicts] == [0]
