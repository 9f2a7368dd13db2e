"""Each fault of a run in words: the variable, the line, and the clause that would mend it."""

import re
from collections.abc import Callable

from kabi.abi.openmp import bits
from kabi.checks.running.faults import Fault, Kind, Use
from kabi.checks.running.steps import Call
from kabi.images.names import readable_name
from kabi.model.launch import Launch
from kabi.model.run import DataCall
from kabi.model.wording import counted

_STRUCT = re.compile(r"(?P<name>\w+)(?P<access>[.%]|->)")
_CONSTRUCTS = {"begin": "target data or enter data", "end": "end of target data, or exit data", "update": "update"}


def place(call: Call) -> str:
    """Where a call is in the source or, for want of that, in the run."""
    if isinstance(call, Launch):
        if call.kernel is None:
            return call.where or f"call {call.sequence} (a launch)"
        file = (call.where or "").rpartition(":")[0]
        return f"{readable_name(call.kernel)} of {file}" if file else readable_name(call.kernel)
    if isinstance(call, DataCall):
        return call.where or f"call {call.sequence} ({_CONSTRUCTS[call.call]})"
    return f"call {call.sequence}"


def variable(use: Use) -> str:
    return f"'{use.entry.name}'" if use.entry.name else f"entry {use.entry.place}"


def message(fault: Fault, times: int) -> str:
    """One message for a fault that happened so many times."""
    origin = fault.origin and _named(fault.origin, None)
    fault = fault._replace(use=_named(fault.use, origin), origin=origin)
    call = fault.use.step.call
    text = f"{place(call)}: {_WORDING[fault.kind](fault, times)}"
    if not any(entry.name for entry in (fault.use.entry, *(fault.use.step.entries or ()))):
        text += " Build with -g to see names and lines."
    return text


def _named(use: Use, origin: Use | None) -> Use:
    """Even with -g, clang does not name the entry that spans a struct's members, nor flang an implicit one."""
    entry = use.entry
    if entry.name:
        return use
    name = None
    if origin and (origin.entry.start, origin.entry.size) == (entry.start, entry.size):
        name = origin.entry.name
    for member in use.step.entries or ():
        if bits.member_of(member.map_type) == entry.place and (struct := _STRUCT.match(member.name or "")):
            name = struct["name"] + ("[0:1]" if struct["access"] == "->" else "")
    return use._replace(entry=entry._replace(name=name))


def _item(use: Use) -> str:
    """The variable as a clause would list it. A bare pointer needs a section."""
    name = use.entry.name
    if name is None:
        return "..."
    return name if use.entry.size else f"{name.partition('[')[0]}[0:n]"


def _bytes(size: int) -> str:
    return counted(size, "byte")


def _often(times: int) -> str:
    return f" ({times:,} times)" if times > 1 else ""


def _mapper_of(fault: Fault) -> str:
    """Says who made the mapping."""
    if fault.origin is None:
        return "by declare target or omp_target_associate_ptr"
    name = fault.origin.entry.name
    other_name = f"as '{name}' " if name and name != fault.use.entry.name else ""
    return f"{other_name}at {place(fault.origin.step.call)}"


def _overlap(fault: Fault, _: int) -> str:
    return (
        f"{variable(fault.use)} ({_bytes(fault.use.entry.size)}) lies partly outside the {_bytes(fault.size)} that "
        f"were mapped {_mapper_of(fault)}. A mapping cannot grow, so the runtime aborted. Map all of it the first "
        f"time, as in map(to: {_item(fault.use)}), or end the first mapping with target exit data map(delete: ...)."
    )


def _absent(fault: Fault, _: int) -> str:
    return (
        f"{variable(fault.use)} ({_bytes(fault.use.entry.size)}) must be present on device "
        f"{fault.use.step.call.device}, but is not mapped there, so the runtime aborted. Map it first, with "
        f"target enter data map(to: {_item(fault.use)}), or drop the present modifier."
    )


def _unmapped(fault: Fault, times: int) -> str:
    return (
        f"{variable(fault.use)} points to memory that is not mapped on device {fault.use.step.call.device}, so the "
        f"kernel got the address unchanged{_often(times)}. A GPU may fault on it. Add map(tofrom: {_item(fault.use)}) "
        f"with its length or, if it is device or managed memory, is_device_ptr({fault.use.entry.name or '...'})."
    )


def _stale_in(fault: Fault, times: int) -> str:
    item = _item(fault.use)
    return (
        f"the host changed {variable(fault.use)} ({_bytes(fault.size)}) after its last copy, and the kernel got the "
        f"old contents{_often(times)}. It was already mapped {_mapper_of(fault)}, so this region copied nothing. "
        f"Put target update to({item}) before it, or use map(always, to: {item})."
    )


def _stale_out(fault: Fault, times: int) -> str:
    item = _item(fault.use)
    if_only_read = f" If the kernel only reads it, say map(to: {item})." if fault.use.entry.map_type & bits.TO else ""
    return (
        f"{variable(fault.use)} ({_bytes(fault.size)}) never came back to the host{_often(times)}. It was already "
        f"mapped {_mapper_of(fault)}, so this region copied nothing back, and neither did the end of that mapping. "
        f"End it with map(from: {_item(fault.origin or fault.use)}), or put target update from({item}) after the "
        f"region.{if_only_read}"
    )


def _leak(fault: Fault, times: int) -> str:
    left = f"It lacks {counted(fault.left, 'release')}"
    if times > 1:
        left = f"This place left {times:,} ranges mapped in all"
    map_type = "release" if fault.left == 1 else "delete"
    return (
        f"{variable(fault.use)} ({_bytes(fault.size)}) was still on device {fault.use.step.call.device} when the "
        f"program ended. {left}. Add target exit data map({map_type}: {_item(fault.use)})."
    )


def _repeat(fault: Fault, times: int) -> str:
    item = _item(fault.use)
    call = fault.use.step.call
    remedy = f"Map it once, with target data map(to: {item}) around the loop"
    if fault.use.entry.map_type & bits.PRIVATE:
        remedy += ", and drop firstprivate"
    elif fault.use.entry.map_type & bits.ALWAYS:
        remedy += ", and drop the always modifier"
    elif isinstance(call, DataCall) and call.call == "update":
        remedy = f"Run target update to({item}) only after the host has changed it"
    return (
        f"{variable(fault.use)} ({_bytes(fault.use.entry.size)}) went to device {call.device} again "
        f"{counted(times, 'time')} with the same contents, {_bytes(fault.size)} in all. "
        f"{remedy}, unless a kernel overwrites it."
    )


_WORDING: dict[Kind, Callable[[Fault, int], str]] = {
    "overlap": _overlap,
    "absent": _absent,
    "unmapped": _unmapped,
    "stale-in": _stale_in,
    "stale-out": _stale_out,
    "leak": _leak,
    "repeat": _repeat,
}
