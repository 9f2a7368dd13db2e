"""Follows a file's constructors to their registration calls. No other code is decoded."""

from collections import defaultdict
from dataclasses import dataclass, field

from kabi.host.c_library import C_LIBRARY
from kabi.host.dataflow.code import Caller
from kabi.host.dataflow.engine import Dataflow, Observed
from kabi.host.elf.program import ADDRESS_SPACE
from kabi.host.isa.machine_code import MachineCode
from kabi.host.registering.calls import FatbinCall, Handover, KernelCall, RegistrationObserver, Step
from kabi.host.registering.left_out import unregistered_kernels
from kabi.host.registering.wrappers import constructors_in, wrappers_in
from kabi.model.registered import Position, Registered, RegisteredFatbin

# A unit's constructor begins with its wrapper, so this many instructions tell it from the others.
_GLANCE = 48
# Link-time optimisation merges constructors. All the searches for a wrapper further in share this many steps.
_SEARCH_STEPS = 200_000
# A registration takes about a dozen. These are shared by the whole file, and each unit adds its own.
_SPARE_STEPS = 3_000_000
_STEPS_A_WRAPPER = 1000
# Any function that is run through may be a piece that the compiler cut out of a call sequence.
_EVERY_FUNCTION = range(ADDRESS_SPACE // 2 - 1)


@dataclass
class _Found:
    """What is registered with one wrapper."""

    kernels: list[KernelCall] = field(default_factory=list)
    is_complete: bool = True


def registered_in(code: MachineCode, listed: dict[str, int]) -> Registered:
    """The kernels that are registered with each of the file's fatbins. `listed` are those of its offload entries."""
    return _Reader(code).read(listed)


def _give_to_the_loop(listed: dict[str, int], fatbins: list[RegisteredFatbin]) -> None:
    """Ties a table of entries to the fatbin whose constructor names no other kernel, if there is just one."""
    candidates = [fatbin for fatbin in fatbins if not fatbin.is_complete or not fatbin.symbols]
    if len(candidates) == 1 and candidates[0].symbols <= listed.keys():
        candidates[0].symbols = set(listed)
        candidates[0].handles.update(listed)
        candidates[0].is_complete = True


class _Reader:
    def __init__(self, code: MachineCode) -> None:
        self._code = code
        self._wrappers = wrappers_in(code.program)
        self._observer = RegistrationObserver(code, code.program, self._wrappers)
        code.recognise({*self._observer.calls, *C_LIBRARY.names()})
        self._expected = {address for address, wrapper in self._wrappers.items() if not wrapper.is_device_linked}
        self._found: dict[int, _Found] = defaultdict(_Found)
        self._results: dict[int, Observed[Step]] = {}
        self._steps = _SPARE_STEPS + _STEPS_A_WRAPPER * len(self._wrappers)

    def read(self, listed: dict[str, int]) -> Registered:
        constructors = constructors_in(self._code.program)
        for start in constructors:
            if self._begins_with_a_wrapper(start):
                self._collect(self._whole(start))
        self._steps = min(self._steps, _SEARCH_STEPS)
        self._search(constructors)

        fatbins = self._by_fatbin()
        if listed and not self._code.program.is_object:
            _give_to_the_loop(listed, fatbins)
            return Registered(fatbins)
        if not fatbins or not all(fatbin.is_complete for fatbin in fatbins):
            return Registered(fatbins)
        kernels = [kernel for found in self._found.values() for kernel in found.kernels]
        return Registered(fatbins, unregistered_kernels(self._code.program, kernels))

    def _begins_with_a_wrapper(self, start: int) -> bool:
        glance = self._run(start, _GLANCE)
        if glance.is_complete:
            self._results[start] = glance
        return any(site.subject in self._wrappers for site in glance.facts)

    def _search(self, constructors: list[int]) -> None:
        """Looks for the remaining wrappers in the whole of each constructor, and then in what those call."""
        callees = []
        for start in constructors:
            if self._expected <= self._found.keys():
                return
            observed = self._whole(start)
            self._collect(observed)
            callees += [step.function for step in observed.facts.values() if isinstance(step, Handover)]
        for start in dict.fromkeys(callees):
            if self._expected <= self._found.keys():
                return
            if self._begins_with_a_wrapper(start):
                self._collect(self._whole(start))

    def _whole(self, start: int) -> Observed[Step]:
        if start not in self._results:
            self._results[start] = self._run(start, self._steps)
        return self._results[start]

    def _run(self, start: int, steps: int) -> Observed[Step]:
        caller = Caller(range(start, self._code.functions.bounds(start).stop))
        dataflow = Dataflow(self._code, self._observer, C_LIBRARY, caller, _EVERY_FUNCTION, steps)
        observed = dataflow.run(self._code.enter(start))
        self._steps -= steps - dataflow.steps_left
        return observed

    def _collect(self, observed: Observed[Step]) -> None:
        """Gives each wrapper that a function hands to the runtime the kernels that follow it."""
        wrappers = {site.subject for site in observed.facts if site.subject in self._expected}
        units = [self._found[wrapper] for wrapper in wrappers if wrapper is not None]
        if not units:
            return
        is_complete = observed.is_complete
        only = next(iter(wrappers)) if len(wrappers) == 1 else None
        for step in observed.facts.values():
            if isinstance(step, FatbinCall):
                continue
            calls = self._kernel_calls(step)
            wrapper = (step.wrapper or only) if step else None
            known = [call for call in calls if call]
            if wrapper is not None:
                self._found[wrapper].kernels += known
            if calls and (wrapper is None or len(known) < len(calls)):
                is_complete = False
        for unit in units:
            unit.is_complete &= is_complete

    def _kernel_calls(self, step: KernelCall | Handover | None) -> list[KernelCall | None]:
        """The registrations that a step stands for. None for each that is not known."""
        if not isinstance(step, Handover):
            return [step]
        observed = self._whole(step.function)
        if not step.is_certain and any(site.subject in self._wrappers for site in observed.facts):
            # It is another unit's constructor.
            return []
        calls = [each for each in observed.facts.values() if each is None or isinstance(each, KernelCall)]
        return calls if observed.is_complete else [*calls, None]

    def _by_fatbin(self) -> list[RegisteredFatbin]:
        """After HIP's device link, the wrappers of all the objects share one fatbin."""
        fatbins: dict[Position | None, RegisteredFatbin] = {}
        for address in sorted(self._expected):
            position = self._wrappers[address].fatbin
            fatbin = fatbins.setdefault(position, RegisteredFatbin(position, is_complete=True))
            found = self._found.get(address, _Found(is_complete=False))
            fatbin.symbols.update(kernel.symbol for kernel in found.kernels)
            fatbin.handles.update((kernel.symbol, kernel.host_address) for kernel in found.kernels)
            fatbin.is_complete &= found.is_complete
        return list(fatbins.values())
