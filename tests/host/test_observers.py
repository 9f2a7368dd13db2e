"""A new kind of call takes only an observer. This one reads what CUDA and HIP programs register."""

import pytest

from kabi.formats.elf import Elf
from kabi.host.c_library import C_LIBRARY
from kabi.host.dataflow.observer import Observer
from kabi.host.dataflow.search import observe
from kabi.host.elf.program import Program
from kabi.host.read import machine_code
from tests.support import DATA

# Read off the sources: field/src/two_sides.cu, diff/src/v1.cu and gpu/src/layouts.cu.
TWO_SIDES = {"_Z6agreed6AgreedPi", "_Z6traced6TracedPi", "precise"}
VERSION_1 = {
    "_Z9unchangediPf",
    "_Z8insertediPf",
    "inserted_c",
    "_Z7swappedifPf",
    "swapped_c",
    "swapped_pointer_c",
    "_Z5grown7OptionsPf",
    "_Z7removedPf",
}
LAYOUTS = {
    "_Z9no_paramsv",
    "_Z5mixedcdsibPf",
    "_Z8by_value3Rgb4PairS_Pd",
    "_Z9aligned16c4QuadPf",
    "_Z9aligned64c4LinePi",
    "_Z12empty_structi5EmptyPi",
    "_Z11unused_tailPilc",
    "_Z7boundedPKfPf",
    "plain_c",
    "_ZN3ops4fillIsLi1EEEvT_PS1_",
    "_ZN3ops4fillIdLi4EEEvT_PS1_",
}


class Registrations(Observer):
    calls = ("__cudaRegisterFunction", "__hipRegisterFunction")

    def read(self, name, call, state):
        """The address of the host's stub, and the kernel's name on the device."""
        return call.integer(1), state.space.string(call.integer(3))


def program_of(name):
    return Program(Elf(memoryview((DATA / name).read_bytes())))


def registered(program):
    return list(observe(machine_code(program), Registrations(), C_LIBRARY).values())


@pytest.mark.parametrize(
    ("file", "kernels"),
    [("field/libtwo-sides-cuda.so", TWO_SIDES), ("diff/libcuda-v1.so", VERSION_1), ("gpu/hip-ccob2.o", LAYOUTS)],
    ids=["library", "stripped library", "object"],
)
def test_every_registered_name_is_read(file, kernels):
    assert sorted(name for _, name in registered(program_of(file))) == sorted(kernels)


def test_each_name_comes_with_its_stub():
    program = program_of("field/libtwo-sides-cuda.so")
    stubs = {(symbol.value, symbol.name) for symbol in program.symbols if symbol.name in TWO_SIDES}
    assert set(registered(program)) == stubs


def test_a_program_that_makes_no_such_call_has_no_facts():
    assert registered(program_of("openmp/basic-clang18-O2")) == []
