"""SPIR-V kernels: their parameters and their needs."""

import pytest

import kabi
from tests.images import spirv_samples as s
from tests.images.spirv_samples import F32, I8, I32, KERNEL, THREE, with_kernel


@pytest.fixture
def kernel_of(write):
    def read(data):
        (file,) = kabi.inspect(write(data)).files
        assert file.problems == []
        (kernel,) = file.images[0].kernels
        return kernel

    return read


@pytest.fixture
def damage_in(write):
    def read(data):
        (problem,) = kabi.inspect(write(data), write(with_kernel(), "sound")).problems
        assert problem.kind == "damaged"
        return problem.message

    return read


@pytest.mark.parametrize(
    ("type", "size", "spelling"),
    [
        ((s.POINTER, 10, s.LOCAL, F32), 8, "local ptr"),
        ((s.UNTYPED_POINTER, 10, s.GLOBAL), 8, "global ptr"),
        ((s.VECTOR, 10, F32, 3), 16, "f32x3"),
        ((s.ARRAY, 10, I32, THREE), 12, "array"),
        ((s.STRUCT, 10, I8, I32), 8, "struct"),
        ((s.INT, 10, 24, 0), None, "i24"),
        ((s.BOOL, 10), None, "bool"),
        ((s.SAMPLER, 10), None, "sampler"),
    ],
)
def test_a_parameter_has_its_types_size(kernel_of, type, size, spelling):
    (param,) = kernel_of(with_kernel(type, params=[10])).params
    assert (param.offset, param.size, param.type) == (None, size, spelling)


# The sizes are those that Intel's runtime set for such structs.
@pytest.mark.parametrize(
    ("declarations", "size"),
    [
        ([(s.VECTOR, 11, F32, 3), (s.STRUCT, 10, I8, 11)], 32),
        ([(s.DECORATE, 10, 10), (s.STRUCT, 10, I8, I32)], 5),
        ([(s.DECORATE, 11, 10), (s.GROUP_DECORATE, 11, 10), (s.STRUCT, 10, I8, I32)], 5),
        ([(s.FORWARD_POINTER, 11, s.GLOBAL), (s.STRUCT, 10, 11, I32), (s.POINTER, 11, s.GLOBAL, 10)], 16),
        ([(s.SPEC_CONSTANT, I32, 11, 3), (s.ARRAY, 12, I8, 11), (s.STRUCT, 10, 12)], None),
        ([(s.STRUCT, 10, 10, 10)], None),
        ([(s.STRUCT, 10, 1000), *[(s.STRUCT, id, id + 1, id + 1) for id in range(1000, 3000)]], None),
    ],
)
def test_a_struct_by_value_has_its_own_size(kernel_of, declarations, size):
    declarations = [*declarations, (s.POINTER, 20, s.PRIVATE, 10)]
    assert kernel_of(with_kernel(s.BY_VALUE, *declarations, params=[20])).params[0].size == size
    assert kernel_of(with_kernel(*declarations, params=[20])).params[0].size == 8


def test_a_value_behind_an_untyped_pointer_has_no_known_size(kernel_of):
    kernel = kernel_of(with_kernel(s.BY_VALUE, (s.UNTYPED_POINTER, 10, s.PRIVATE), params=[10]))
    assert kernel.params[0].size is None


@pytest.mark.parametrize(
    ("capabilities", "aspects"), [([], None), ([8, 11], None), ([10], ("fp64",)), ([12, 9], ("fp16", "atomic64"))]
)
def test_capabilities_give_aspects(kernel_of, capabilities, aspects):
    assert kernel_of(with_kernel(*[(s.CAPABILITY, each) for each in capabilities])).aspects == aspects


def test_capabilities_are_read_from_the_start_of_a_module(kernel_of):
    data = with_kernel()
    assert kernel_of(s.spirv_module((s.CAPABILITY, 4), (s.CAPABILITY, 10)) + data[20:]).aspects == ("fp64",)


@pytest.mark.parametrize(
    ("mode", "threads", "sub_group"),
    [
        ((s.MODE, KERNEL, 17, 16, 2, 1), (16, 2, 1), None),
        ((s.MODE_ID, KERNEL, 38, THREE, THREE, THREE), (3, 3, 3), None),
        ((s.MODE_ID, KERNEL, 38, THREE, THREE, 10), None, None),
        ((s.MODE, KERNEL, 18, 16, 2, 1), None, None),
        ((s.MODE, KERNEL, 35, 8), None, 8),
        ((s.MODE, 99, 35, 8), None, None),
    ],
)
def test_execution_modes_give_required_sizes(kernel_of, mode, threads, sub_group):
    kernel = kernel_of(with_kernel(mode, (s.SPEC_CONSTANT, I32, 10, 4)))
    assert (kernel.required_threads, kernel.required_sub_group) == (threads, sub_group)


def test_operands_that_look_like_a_function_or_a_module_are_neither(kernel_of):
    lookalike = (251, 5 << 16 | s.FUNCTION, I32, KERNEL, 0, s.KERNEL_TYPE, 0x07230203)
    helper = [(s.FUNCTION, s.NOTHING, 10, 0, 11), lookalike, (s.END,)]
    kernel = kernel_of(with_kernel((s.SIGNATURE, 11, s.NOTHING), params=[I8, I32], before=helper))
    assert [param.size for param in kernel.params] == [1, 4]


def test_line_numbers_may_stand_among_the_parameters(kernel_of):
    body = [(s.LINE, 10, 1, 1), (s.PARAMETER, I32, 11)]
    data = with_kernel(params=[I8], body=body).replace(
        s.spirv_module((s.SIGNATURE, s.KERNEL_TYPE, s.NOTHING, I8))[20:],
        s.spirv_module((s.SIGNATURE, s.KERNEL_TYPE, s.NOTHING, I8, I32))[20:],
    )
    assert [param.size for param in kernel_of(data).params] == [1, 4]


def test_a_function_that_disagrees_with_its_type_is_damage(damage_in):
    assert "parameters of its type" in damage_in(with_kernel(params=[I8], body=[(s.PARAMETER, I32, 11)]))


@pytest.mark.parametrize(
    "instruction",
    [(s.ENTRY_POINT, 6), (s.MODE, KERNEL, 17, 1, 1), (s.MODE, KERNEL, 35), (s.INT, 10), (s.ARRAY, 10, I8)],
)
def test_too_few_operands_are_damage(damage_in, instruction):
    assert "too few operands" in damage_in(with_kernel(instruction, params=[10]))


def test_a_module_that_is_cut_short_is_damaged(damage_in):
    data = with_kernel(params=[I8, I32])
    # A cut straight after the memory model leaves a sound module.
    for size in set(range(4, len(data), 4)) - {32}:
        assert "truncated" in damage_in(data[:size])
