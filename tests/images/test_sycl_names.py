"""A SYCL kernel is named by a class."""

import pytest

from kabi.images.kernels import new_kernel
from kabi.images.names import bare_names, readable_name, short_name
from kabi.model.binary import Param

HANDLER = "'lambda'(sycl::_V1::handler&)::operator()(sycl::_V1::handler&) const"
DETAIL = "sycl::_V1::detail"


@pytest.mark.parametrize(
    ("symbol", "name", "bare", "short"),
    [
        ("_ZTS4axpy", "axpy", "axpy", "axpy"),
        ("_ZTSN4blas4axpyIfEE", "blas::axpy<float>", "axpy", "axpy<float>"),
        ("_ZTSN12_GLOBAL__N_14axpyE", "(anonymous namespace)::axpy", "axpy", "axpy"),
        ("_ZTS4axpyILh4EE", "axpy<(unsigned char)4>", "axpy", "axpy<(unsigned char)4>"),
        ("_ZTSZ4mainE4axpy", "main::axpy", "axpy", "axpy"),
        ("_ZTSZ3runPfE4axpy", "run(float*)::axpy", "axpy", "axpy"),
        ("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E4axpy", f"main::{HANDLER}::axpy", "axpy", "axpy"),
        ("_ZTSZ4mainEUlvE0_", "main::'lambda0'()", "main", "main"),
        ("_ZTSZ3runIfEvPT_EUlvE_", "void run<float>(float*)::'lambda'()", "run", "run<float>"),
        (
            "_ZTSZZ3runPfENKUlRN4sycl3_V17handlerEE_clES3_EUlvE_",
            f"run(float*)::{HANDLER}::'lambda'()",
            "run",
            "run",
        ),
        ("_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI4axpyEE", f"{DETAIL}::__pf_kernel_wrapper<axpy>", "axpy", "axpy"),
        (
            "_ZTSN4sycl3_V16detail18RoundedRangeKernelINS0_4itemILi1ELb1EEELi1EZ3runPfEUliE_EE",
            f"{DETAIL}::RoundedRangeKernel<sycl::_V1::item<1, true>, 1, run(float*)::'lambda'(int)>",
            "run",
            "run",
        ),
        ("_ZTS9cut", "_ZTS9cut", "_ZTS9cut", "_ZTS9cut"),
    ],
)
def test_names(symbol, name, bare, short):
    assert readable_name(symbol) == name
    assert bare_names(name)[-1] == bare
    assert short_name(name) == short


def test_the_parameter_of_a_lambda_is_not_the_kernels():
    kernel = new_kernel("_ZTSZ4mainEUliE_", (Param(None, 8, "global ptr"),))
    assert kernel.name == "main::'lambda'(int)"
    assert kernel.params[0].type == "global ptr"
