"""Replays a run through the mapping tables of its processes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from kabi.abi.openmp.mapping_table import RELEASES, Abort, Table
from kabi.checks.running.device import Device
from kabi.checks.running.faults import Fault, Tally, Use
from kabi.checks.running.loops import Stretch, stretches
from kabi.checks.running.races import races_of
from kabi.checks.running.steps import Call, Step, Steps
from kabi.model.launch import Launch
from kabi.model.run import MemoryCall, Moved, Process, Run

_SEQUENCE = attrgetter("sequence")
# For a trace that does not say.
_USUAL_RELEASE = 22
# A loop that has not settled by then never will: its counts grow.
_ROUNDS_TO_SETTLE = 3


@dataclass(slots=True)
class Replay:
    """What a replay found. `stops` has each call at which a process's replay ended early, and why."""

    tally: Tally = field(default_factory=Tally)
    stops: list[tuple[Call, str]] = field(default_factory=list)

    @property
    def moved(self) -> Moved:
        """The bytes of the copies that were replayed."""
        return Moved(self.tally.counts["to_device"], self.tally.counts["from_device"])


class _Stop(Exception):
    """What a call did to the table is unknown, so no later call of its process can be judged.

    It has the call and the reason, unless that is a finding.
    """


def replay(run: Run) -> Replay:
    """Replays each process as far as the trace has all its data calls. Every call must have a sequence number."""
    result = Replay()
    calls: list[Call] = [*run.launches, *run.data_calls, *run.memory_calls]
    calls.sort(key=_SEQUENCE)
    lacks_data_calls = bool(run.cut and (run.cut.data_calls or run.cut.memory_calls))
    if run.cut and lacks_data_calls:
        calls = [] if run.cut.whole_from else calls[: bisect_left(calls, run.cut.whole_until, key=_SEQUENCE)]
    steps = Steps(run)
    replays: list[_ProcessReplay] = []
    latest: dict[int, _ProcessReplay] = {}
    for process, own in _by_process(run.processes, calls):
        each = _ProcessReplay(process, own, steps.of(own), result)
        if process.forked_from in latest:
            latest[process.forked_from].children.append(each)
        latest[process.pid] = each
        replays.append(each)
    for each in replays:
        each.run()
        if each.process.exited and not each.is_stopped and not lacks_data_calls:
            for device in each.devices.values():
                device.judge_leaks()
    return result


def _by_process(processes: Sequence[Process], calls: list[Call]) -> list[tuple[Process, list[Call]]]:
    """Each process with its calls, in the order in which they began. After an exec, a pid has another process."""
    by_pid: dict[int, list[Call]] = defaultdict(list)
    for call in calls:
        by_pid[call.pid or 0].append(call)
    found = []
    for process in sorted(processes, key=attrgetter("since"))[::-1]:
        own = by_pid[process.pid]
        first = bisect_left(own, process.since, key=_SEQUENCE)
        found.append((process, own[first:]))
        del own[first:]
    undescribed = [(Process(pid=pid), own) for pid, own in by_pid.items() if own]
    return undescribed + found[::-1]


class _ProcessReplay:
    def __init__(self, process: Process, calls: list[Call], steps: list[Step], result: Replay) -> None:
        self.process = process
        self.devices: dict[int, Device] = {}
        self.children: list[_ProcessReplay] = []
        self.is_stopped = False
        self._calls = calls
        self._steps = steps
        self._result = result
        self._tally = result.tally
        self._races = races_of(calls, steps)
        # Without their number, only a launch that ran on a device shows that it exists.
        self._seen_working: set[int | None] = set()
        if process.devices is None:
            launches = (step.call for step in set(steps) if isinstance(step.call, Launch))
            self._seen_working = {launch.device for launch in launches if launch.ran_on != "host"}
        if self._races.shared.spans or process.runtime not in RELEASES or process.devices is None:
            self._tally.is_exact = False
        # The runtime sends the addresses of such globals as it loads an image.
        if process.unified_memory and process.globals:
            self._tally.is_exact = False

    def run(self) -> None:
        done = 0
        for child in self.children:
            fork = bisect_left(self._calls, child.process.since, key=_SEQUENCE)
            self._play(self._steps[done:fork])
            done = fork
            child.is_stopped = self.is_stopped
            child.devices = {number: device.inherited(child._races) for number, device in self.devices.items()}
        self._play(self._steps[done:])

    def _play(self, steps: list[Step]) -> None:
        if self.is_stopped:
            return
        try:
            for stretch in stretches(steps):
                self._repeat(stretch)
        except _Stop as stop:
            self.is_stopped = True
            self._tally.is_exact = False
            if stop.args:
                self._result.stops.append(stop.args)

    def _repeat(self, stretch: Stretch) -> None:
        """Plays rounds until one leaves the devices as it found them, and counts that one for all the rest."""
        counts = self._tally.counts
        state_size = len(counts) + sum(len(each.notes) + len(each.last_sent) for each in self.devices.values())
        is_worth_it = stretch.rounds > 1 and stretch.rounds * len(stretch.steps) > state_size
        for number in range(1, stretch.rounds + 1):
            if not is_worth_it or number > _ROUNDS_TO_SETTLE:
                self._round(stretch.steps)
                continue
            devices_before = {key: device.copy() for key, device in self.devices.items()}
            counts_before = counts.copy()
            self._round(stretch.steps)
            if self.devices == devices_before:
                for key, gain in (counts - counts_before).items():
                    counts[key] += gain * (stretch.rounds - number)
                return

    def _round(self, steps: Sequence[Step]) -> None:
        for step in steps:
            device = self._device(step.call.device)
            if device is None:
                if step.call.device is None and self.process.devices != 0:
                    raise _Stop(step.call, "the trace does not say which device it was for")
                continue
            try:
                self._step(device, step)
            except Abort as abort:
                self._aborted(device, step, abort)
                raise _Stop from None

    def _device(self, number: int | None) -> Device | None:
        """None for the host, on which a call does nothing."""
        if number is None:
            return None
        if number in self.devices:
            return self.devices[number]
        count = self.process.devices
        if not (number in self._seen_working if count is None else 0 <= number < count):
            return None
        table = Table(self.process.runtime or _USUAL_RELEASE, bool(self.process.unified_memory))
        device = self.devices[number] = Device(table, self._races, self._tally)
        for each in self.process.globals:
            if each.size:
                device.associate(each.ptr, each.size)
            else:
                device.allocated[each.ptr] = 0
        return device

    def _step(self, device: Device, step: Step) -> None:
        call = step.call
        if isinstance(call, MemoryCall):
            self._tally.is_exact &= call.call != "copy"
            device.memory_call(call)
        elif step.entries is None or step.entries_at_end is None:
            raise _Stop(call, "the trace lacks an address, a size or a map type of its entries")
        elif isinstance(call, Launch):
            if call.ran_on != "host":
                device.run_kernel(step, call.kernel, device.begin(step, step.entries))
            if call.ran_on == "device":
                device.end(step, step.entries_at_end)
        elif call.call == "begin":
            device.begin(step, step.entries)
        elif call.call == "end":
            device.end(step, step.entries)
        else:
            device.update(step, step.entries)

    def _aborted(self, device: Device, step: Step, abort: Abort) -> None:
        """An abort is a finding only if the call really did not return."""
        entry, mapping = abort.entry, abort.mapping
        if self._races.hides_count(entry.start, entry.size):
            raise _Stop(step.call, "calls of other threads mapped the same memory at the same time")
        if has_returned(step.call):
            raise _Stop(step.call, "it returned, although by kabi's model of the runtime its mapping fails")
        if mapping is None:
            self._tally.add(Fault("absent", Use(step, entry)))
            return
        # A mapping that the same call made has no notes yet.
        notes = device.notes.get(mapping.start)
        made_here = (Use(step, each) for each in step.entries or () if each.start == mapping.start)
        origin = notes.origin if notes else next(made_here, None)
        self._tally.add(Fault("overlap", Use(step, entry), mapping.size, origin))


def has_returned(call: Call) -> bool:
    if isinstance(call, Launch):
        return call.ran_on is not None
    return isinstance(call, MemoryCall) or call.returned
