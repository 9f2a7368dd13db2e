from dataclasses import replace

import pytest

from kabi.checks.sides import device_runtime
from kabi.model.binary import RuntimeFunction
from kabi.model.errors import Problem
from tests.checks.records import PATH, binary, heads, image, judged, messages, remarks

NAME = "__kmpc_distribute_static_loop_4u"
WITHOUT_FLAG = ("ptr", "ptr", "ptr", "i32", "i32")
WITH_FLAG = (*WITHOUT_FLAG, "i8")
OLD_CALL = RuntimeFunction(NAME, "calls", WITHOUT_FLAG, "A or B")
NEW_CALL = RuntimeFunction(NAME, "calls", WITH_FLAG, "C")
ODD_CALL = RuntimeFunction(NAME, "calls", ("ptr", "i64"))
A = RuntimeFunction(NAME, "defines", WITHOUT_FLAG, "A")
B = replace(A, generation="B")
A_OR_B = replace(A, generation="A or B")
C = RuntimeFunction(NAME, "defines", WITH_FLAG, "C")
REMEDY = "Use the device runtime of the compiler's own release."
SURPLUS = "every loop runs one iteration too many, usually out of bounds"
GLOBALS = "is dropped, so that the oversubscription globals decide whether a thread runs only one iteration"


def module(*functions):
    return image("gfx90a", format="llvm-ir", runtime_functions=list(functions))


def check(*functions, **libraries):
    return judged(device_runtime, binary(module(*functions)), device_libs=libraries)


@pytest.mark.parametrize(("call", "definition"), [(OLD_CALL, B), (OLD_CALL, A_OR_B), (NEW_CALL, C)])
def test_a_caller_on_its_own_runtime(call, definition):
    result = check(call, lib=[definition])
    assert remarks(result) == []
    assert result.judged == {"static loop call": 1}


def test_generation_a_is_a_caveat_even_for_its_own_caller():
    assert remarks(check(OLD_CALL, lib=[A])) == [
        "lib is of generation A, which runs num_iters + 1 iterations. A signature cannot show whether its caller "
        f"allows for that; flang does not, so that {SURPLUS}"
    ]


@pytest.mark.parametrize(
    ("call", "definition", "outcome"),
    [
        (
            OLD_CALL,
            C,
            "one_iteration_per_thread will be whatever was left in its register: if that is not 0, iterations are lost",
        ),
        (NEW_CALL, A, f"one_iteration_per_thread is dropped and {SURPLUS}"),
        (NEW_CALL, B, f"one_iteration_per_thread {GLOBALS}"),
        (NEW_CALL, A_OR_B, f"one_iteration_per_thread {GLOBALS}; in generation A, {SURPLUS}"),
        (ODD_CALL, C, "the function will read values that the caller did not pass"),
        (NEW_CALL, replace(ODD_CALL, role="defines"), "the function will read values that the caller did not pass"),
    ],
)
def test_a_caller_on_another_generation(call, definition, outcome):
    result = check(call, lib=[definition])
    assert heads(result) == [("device-runtime-signature", "error", PATH, None, "gfx90a")]
    assert messages(result)[0].endswith(f"The link will succeed, and {outcome}. {REMEDY}")
    assert result.caveats == []


def test_both_signatures_are_spelled():
    (message,) = messages(check(ODD_CALL, lib=[C]))
    assert message.startswith(
        f"{NAME} is called with 2 parameters (ptr, i64), but lib defines it with 6 parameters (generation C). "
    )


def test_a_function_that_no_library_defines():
    result = check(NEW_CALL, one=[replace(C, role="declares")], two=[replace(C, name="__kmpc_for_static_loop_4")])
    assert heads(result) == [("device-runtime-signature", "error", PATH, None, "gfx90a")]
    assert messages(result) == [
        f"{NAME} is called, but one or two does not define it, so the device link will fail. {REMEDY}"
    ]
    assert remarks(check(NEW_CALL, one=[], two=[C])) == []


def test_each_library_is_judged():
    (message,) = messages(check(NEW_CALL, new=[C], old=[B]))
    assert "but old defines it" in message


def test_a_module_is_held_to_its_own_definitions():
    (message,) = messages(check(NEW_CALL, B))
    assert "but the module itself defines it" in message
    twin = judged(device_runtime, binary(module(NEW_CALL, C), module(OLD_CALL, B)))
    assert remarks(twin) == []
    assert twin.judged == {"static loop call": 2}


def test_a_call_with_nothing_to_hold_it_to_is_not_judged():
    result = check(NEW_CALL, RuntimeFunction("acc_on_device", "defines", ("i32",)))
    assert remarks(result) == []
    assert result.judged.total() == 0


def test_compiled_code_gets_no_answer():
    compiled = binary(image("gfx90a"))
    message = "it has no LLVM IR, and in compiled code the static loop functions are inlined and cannot be compared"
    assert remarks(judged(device_runtime, compiled, device_libs={"lib": [C]})) == [
        Problem(PATH, None, message, "unsupported")
    ]
    assert remarks(judged(device_runtime, compiled)) == []
    assert remarks(judged(device_runtime, binary(), device_libs={"lib": [C]})) == []
