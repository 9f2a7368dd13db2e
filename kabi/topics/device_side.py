"""Static loops, group counts and acc_on_device."""

from kabi.abi.c.layout import Struct
from kabi.abi.device import hsa, openacc
from kabi.abi.device.static_loops import GENERATIONS, KINDS, NEWEST, EntryPoint
from kabi.model.results import Table, Topic
from kabi.model.wording import listed
from kabi.topics import topic

_SWITCHES = {"nothing": "never", "globals": "the oversubscription globals", "parameter": "a last i8 parameter"}


def static_loops() -> Topic:
    signatures = tuple((kind, " ".join(list(EntryPoint(kind, "4").signature(NEWEST))[3:-1])) for kind in KINDS)
    generations = tuple(
        (each.name, listed(each.releases), "num_iters" + " + 1" * each.surplus, _SWITCHES[each.switch])
        for each in GENERATIONS.values()
    )
    return topic(
        "loops",
        "loops: __kmpc_KIND_static_loop_{4,4u,8,8u}, which share out a Fortran loop on a GPU",
        Table(("kind", "parameters after loc, fn and arg; i32 or i64"), signatures),
        Table(("generation", "LLVM", "runs", "one_iteration_per_thread is"), generations),
        "The names never changed, so a caller links with any generation. A and B have the same signatures.",
        "Without chunks, thread t of block b runs b*T + t, and then every B*T-th iteration. With chunks, the "
        "runtime does not follow schedule(static), and can repeat or lose iterations. kabi grid --iterations draws it.",
    )


def _fields(struct: type[Struct]) -> Table:
    members = (member for member in struct.members().values() if member.meaning)
    return Table(
        ("offset", "type", "field", "holds"),
        tuple((str(m.offset), m.ctype.spelling, m.name, m.meaning) for m in members),
    )


def groups() -> Topic:
    example = hsa.dispatch((100, 1, 1), (64, 1, 1))
    rows = tuple((c.library, c.reads, c.rounds, str(c.num_groups(example, 0))) for c in hsa.COUNTERS.values())
    return topic(
        "groups",
        "groups: how device code learns the number of work-groups on an AMD GPU",
        "An HSA grid counts work-items, so its last group can be partial. A CUDA grid counts blocks.",
        Table(("library", "reads", "rounds", "100 in 64s"), rows),
        "Do not round up with (global + local - 1) / local in 32 bits: it overflows. Nor write the rounded count into "
        "block_count beside a remainder: ROCm and libclc 23 then see one group too many.",
        f"The dispatch packet has {hsa.DispatchPacket.size()} bytes:",
        _fields(hsa.DispatchPacket),
        f"From code object 5, the {hsa.HiddenArgsV5.size()} bytes of hidden arguments repeat the grid. "
        f"Before that, they have {hsa.HiddenArgsV4.size()} and do not.",
        _fields(hsa.HiddenArgsV5),
    )


def acc_on_device() -> Topic:
    numbers = sorted({number for types in openacc.DEVICE_TYPES.values() for number in types.values()})
    rows, clashes = [], []
    for number in numbers:
        names = openacc.meanings(number)
        answers = ("true" if openacc.on_device(device, number) else "-" for device in openacc.TRUE_ON)
        rows.append((str(number), *(name or "-" for name in names.values()), *answers))
        if len(set(names.values()) - {None}) > 1:
            clashes.append(f"{number} is {listed(f'{name} to {vendor}' for vendor, name in names.items())}")
    header = ("number", *openacc.DEVICE_TYPES, *(f"on {device}" for device in openacc.TRUE_ON))
    return topic(
        "acc_on_device",
        "acc_on_device: OpenACC's device types, and libgomp's answer on each device",
        Table(header, tuple(rows)),
        f"The meaning differs between vendors: {'; '.join(clashes)}. PGI is NVHPC's predecessor, and its own "
        "answers are not known. flang leaves the numbers to the runtime.",
        f"The C function takes {openacc.ARGUMENT_BITS} bits. Of a wider argument it reads the low ones, so "
        f"0x100000002 counts as {openacc.meanings(openacc.narrowed(0x100000002))['GCC']}.",
    )
