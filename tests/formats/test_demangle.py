import string

import pycxxfilt
import pytest

from kabi.formats import cxx_names
from kabi.formats.demangle import demangle
from tests.past_limits import run_capped
from tests.writers import ptx


def doubling(times):
    """A symbol in which each parameter is a template of two of the one before it."""
    return "_Z1f1AIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in (string.digits + string.ascii_uppercase)[:times])


BOMBS = {
    "terabytes long": doubling(36),
    "deeper than the stack": "_Z1f" + "P" * 200_000 + "i",
    "packs within packs": "_Z1fIJ" + "i" * 100 + "EEv" + "Dp1AIT_" * 8 + "E" * 8,
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_symbol_that_would_kill_the_demangler_stays_mangled(bomb, write):
    long = "_Z1g" + "P" * 5000 + "i"
    done = run_capped("inspect", "--json", write(ptx(f"{BOMBS[bomb]}()", f"{long}()")))
    assert (done.returncode, done.stderr) == (0, "")
    assert f'"name":"{BOMBS[bomb]}"' in done.stdout
    assert f'"name":"g(int{"*" * 5000})"' in done.stdout


@pytest.mark.parametrize("times", range(1, 20, 3))
def test_what_is_called_harmless_is_short(times):
    symbol = doubling(times)
    name = pycxxfilt.demangle(symbol)
    assert len(name) < 1 << 20 or not cxx_names._is_harmless(symbol)
    assert demangle(symbol) == (name if len(name) <= cxx_names._LONGEST_NAME else symbol)


def test_the_prefix_of_a_static_kernel_is_dropped_once():
    assert demangle("__nv_static_4_abcd__Z1kPf") == "k(float*)"
    assert demangle("__nv_static_1_a_" * 5000 + "_Z1k").endswith("_Z1k")
