"""Functions in words give, once compiled, what Python gives for them."""

import ctypes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kabi.jit.engine import Compiled
from kabi.jit.words.compiler import Module


def _larger(a: int, b: int) -> int:
    return a if a > b else b


def mixture(a: int, b: int) -> int:
    total = (a and b) + (not a or b % 7) - -a
    for index in range(2, a):
        if index % 3 == 0:
            continue
        if index >= b and b != 0:
            break
        total += index * 5 // 2 ^ (b << 3 | index >> 1) & 255
    while b > 10:
        b -= 9
    return _larger(total, b) if a <= 30 else -total


def chained(a: int) -> int:
    return 0 < a < 2


def test_python_agrees():
    module = Module()
    module.function(mixture, exported_as="mixture")
    compiled = Compiled(str(module))
    function = compiled.function("mixture", ctypes.c_int64, ctypes.c_int64, result=ctypes.c_int64)

    @given(st.integers(0, 40), st.integers(0, 40))
    def compare(a, b):
        assert function(a, b) == mixture(a, b)

    compare()


def test_what_is_not_in_words_is_refused():
    with pytest.raises(SyntaxError, match="0 < a < 2"):
        Module().function(chained)
