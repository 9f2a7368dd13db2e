"""`acc_on_device`: what arrives of a wide device type, and what a real runtime answers."""

from collections.abc import Iterator

from kabi.abi.device import openacc
from kabi.jit.plan import SignatureCall
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.runner import Judges, Planned

# A 64-bit argument, and the device type that the C function sees.
_NARROWED = {2: 2, 0x1_0000_0002: 2, 0x2_0000_0000: 0, 0x7FFF_FFFF_0000_0005: 5, 0xFFFF_FFFF: -1, -1: -1}
_NUMBERS = list(range(-3, 12))
# The numbers for which libgomp's code for each device is true.
_TRUE_FOR = {"host": [0, 2], "nvptx": [4, 5], "amdgcn": [4, 8]}


def run(judges: Judges) -> list[Case]:
    cases = runner.run("openacc", list(_narrowing()))
    modelled = {hex(number): openacc.narrowed(number) for number in _NARROWED}
    expected = {hex(number): seen for number, seen in _NARROWED.items()}
    cases.append(
        runner.verdict("openacc", "a 64-bit device type is narrowed: in the model", "model", expected, modelled)
    )
    for device, numbers in _TRUE_FOR.items():
        true_for = [number for number in _NUMBERS if openacc.on_device(device, number)]
        cases.append(runner.verdict("openacc", f"recorded answers: on {device}", "model", numbers, true_for))
    for path, library in judges.runtimes.items():
        if openacc.FUNCTION in library.defined_symbols:
            plans = _against(path, has_fortran=openacc.FORTRAN_FUNCTION in library.defined_symbols)
            cases += runner.run("openacc", list(plans), path)
    return cases


def _narrowing() -> Iterator[Planned]:
    for number, seen in _NARROWED.items():
        work = SignatureCall([("i64", number)], {"device_type": f"i{openacc.ARGUMENT_BITS}"})
        expected = {"device_type": hex(seen % (1 << 32))}
        yield Planned(
            f"a 64-bit device type is narrowed: {number:#x}", "kabi.jit.signatures:call_through", work, expected
        )


def _against(path: str, *, has_fortran: bool) -> Iterator[Planned]:
    forms = [("a 32-bit device type", "i32", _NUMBERS), ("a 64-bit device type", "i64", list(_NARROWED))]
    if has_fortran:
        forms.append(("Fortran's, by pointer", "ptr", _NUMBERS))
    for title, type, numbers in forms:
        expected = {str(number): openacc.on_device("host", number) for number in numbers}
        yield Planned(f"on the host: {title}", "kabi.jit.signatures:ask_runtime", (path, type, numbers), expected)
