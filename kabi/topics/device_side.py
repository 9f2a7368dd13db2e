"""Static loops, group counts and acc_on_device."""

from kabi.abi.c.layout import Struct
from kabi.abi.device import hsa, openacc
from kabi.abi.device.static_loops import FLAG, GENERATIONS, KINDS, NEWEST, EntryPoint, Generation, Kind
from kabi.model.results import Table, Topic
from kabi.model.wording import listed
from kabi.topics import topic

_SWITCHES = {"nothing": "never", "globals": "the oversubscription globals", "parameter": "a last i8 parameter"}
# Every entry point has these.
_COMMON_PARAMETERS = ("loc", "fn", "arg", FLAG)
# An argument whose low bits alone are a device type.
_WIDE_ARGUMENT = 0x100000002


def static_loops() -> Topic:
    """Explains the static loop entry points, and their generations."""
    signatures = tuple(map(_signature_row, KINDS))
    generations = tuple(map(_generation_row, GENERATIONS.values()))
    return topic(
        "loops",
        "loops: __kmpc_KIND_static_loop_{4,4u,8,8u}, which share out a Fortran loop on a GPU",
        Table(("kind", "parameters after loc, fn and arg; i32 or i64"), signatures),
        Table(("generation", "LLVM", "runs", "one_iteration_per_thread is"), generations),
        "The names never changed, so a caller links with any generation. A and B have the same signatures.",
        "Without chunks, thread t of block b runs b*T + t, and then every B*T-th iteration. With chunks, the "
        "runtime does not follow schedule(static), and can repeat or lose iterations. kabi grid --iterations draws it.",
    )


def _signature_row(kind: Kind) -> tuple[str, ...]:
    parameters = EntryPoint(kind, suffix="4").signature(NEWEST)
    own = [name for name in parameters if name not in _COMMON_PARAMETERS]
    return kind, " ".join(own)


def _generation_row(generation: Generation) -> tuple[str, ...]:
    runs = f"num_iters + {generation.surplus}" if generation.surplus else "num_iters"
    return generation.name, listed(generation.releases), runs, _SWITCHES[generation.switch]


def groups() -> Topic:
    """Explains how each device library counts work-groups, and the structs that it reads."""
    example = hsa.dispatch((100, 1, 1), (64, 1, 1))
    rows = []
    for counter in hsa.COUNTERS.values():
        count = counter.num_groups(example, 0)
        rows.append((counter.library, counter.reads, counter.rounds, str(count)))
    return topic(
        "groups",
        "groups: how device code learns the number of work-groups on an AMD GPU",
        "An HSA grid counts work-items, so its last group can be partial. A CUDA grid counts blocks.",
        Table(("library", "reads", "rounds", "100 in 64s"), tuple(rows)),
        "Do not round up with (global + local - 1) / local in 32 bits: it overflows. Nor write the rounded count into "
        "block_count beside a remainder: ROCm and libclc 23 then see one group too many.",
        f"The dispatch packet has {hsa.DispatchPacket.size()} bytes:",
        _fields(hsa.DispatchPacket),
        f"From code object 5, the {hsa.HiddenArgsV5.size()} bytes of hidden arguments repeat the grid. "
        f"Before that, they have {hsa.HiddenArgsV4.size()} and do not.",
        _fields(hsa.HiddenArgsV5),
    )


def _fields(struct: type[Struct]) -> Table:
    """Lists a struct's fields, without those that are reserved."""
    members = [member for member in struct.members().values() if member.meaning]
    rows = [(str(member.offset), member.ctype.spelling, member.name, member.meaning) for member in members]
    return Table(("offset", "type", "field", "holds"), tuple(rows))


def acc_on_device() -> Topic:
    """Explains OpenACC's device types, and where vendors number them differently."""
    numbers = sorted({number for types in openacc.DEVICE_TYPES.values() for number in types.values()})
    clashes = [_meaning_words(number) for number in numbers if _is_disputed(number)]
    narrowed = openacc.meanings(openacc.narrowed(_WIDE_ARGUMENT))["GCC"]
    header = ("number", *openacc.DEVICE_TYPES, *(f"on {device}" for device in openacc.TRUE_ON))
    return topic(
        "acc_on_device",
        "acc_on_device: OpenACC's device types, and libgomp's answer on each device",
        Table(header, tuple(map(_device_type_row, numbers))),
        f"The meaning differs between vendors: {'; '.join(clashes)}. PGI is NVHPC's predecessor, and its own "
        "answers are not known. flang leaves the numbers to the runtime.",
        f"The C function takes {openacc.ARGUMENT_BITS} bits. Of a wider argument it reads the low ones, so "
        f"{_WIDE_ARGUMENT:#x} counts as {narrowed}.",
    )


def _device_type_row(number: int) -> tuple[str, ...]:
    names = [name or "-" for name in openacc.meanings(number).values()]
    answers = ["true" if openacc.on_device(device, number) else "-" for device in openacc.TRUE_ON]
    return str(number), *names, *answers


def _is_disputed(number: int) -> bool:
    names = set(openacc.meanings(number).values()) - {None}
    return len(names) > 1


def _meaning_words(number: int) -> str:
    meanings = [f"{name} to {vendor}" for vendor, name in openacc.meanings(number).items()]
    return f"{number} is {listed(meanings)}"
