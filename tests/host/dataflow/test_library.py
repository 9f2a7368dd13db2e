import pytest

from kabi.host.c_library import C_LIBRARY
from kabi.host.dataflow.cells import address, constant
from kabi.host.dataflow.code import Call
from kabi.host.dataflow.library import Library, harmless
from kabi.host.dataflow.state import State
from tests.host.dataflow.toy import TABLE, ToySpace


def call_with(*arguments):
    return Call(None, lambda index, width: arguments[index][:width], next=None)


@pytest.fixture
def state():
    state = State(ToySpace())
    state.store(address(state.space.zone("array")), (9, 9, 9))
    return state


@pytest.mark.parametrize(
    ("name", "is_harmless"), [("quiet", True), ("quieter", False), ("hint.i64", True), ("a.hint.", False)]
)
def test_a_function_that_is_not_described_may_write(state, name, is_harmless):
    library = Library({"quiet": harmless}, families={"hint.": harmless})
    assert library.apply(name, call_with(), state) is None
    assert state.is_recent(state.space.zone("array"), 3) == is_harmless


def test_extending_makes_a_new_library():
    library = Library({"old": harmless}, families={"hint.": harmless}, no_return=frozenset({"die"}))
    assert library.extended({"new": harmless}).names() == {"old", "new", "die"}
    assert library.names() == {"old", "die"}


@pytest.mark.parametrize(
    ("name", "source", "after"),
    [
        ("memcpy", address(TABLE), (1, 2, 9)),
        ("llvm.memmove.p0.p0.i64", address(TABLE), (1, 2, 9)),
        ("memset", constant(0x0107, 8), (7, 7, 9)),
        ("llvm.memset.p0.i64", constant(7, 1), (7, 7, 9)),
    ],
)
def test_copies_and_fills_write_and_return_their_target(state, name, source, after):
    array = state.space.zone("array")
    result = C_LIBRARY.apply(name, call_with(address(array), source, constant(2, 8)), state)
    assert result == address(array)
    assert state.peek(array, 3) == after
