"""A run that has every field of the model, and its file."""

import json
from dataclasses import replace

import kabi
from kabi.abi.openmp import bits
from kabi.model.launch import Arg, Contents, Launch
from kabi.model.run import Cut, DataCall, Global, MemoryCall, Moved, Process, Run

ARRAY = 0x7FFE00001000
# jq rounds this map type.
LATE_MEMBER = 40 << 48 | 0x13


def entry(map_type, ptr, size, name=None, **more):
    return bits.decode_arg(Arg(map_type=map_type, size=size, name=name, base=ptr, ptr=ptr, **more))


def launch(sequence, value=7, kernel="__omp_offloading_fe00_1_axpy_l17"):
    args = (entry(0x320, value, 4, "n"), entry(0x23, ARRAY, 4000, "y[0:n]"))
    contents = (Contents(ptr=ARRAY, size=4000, before=0xFEDCBA9876543210, after=value),)
    traced = Launch(kernel=kernel, version=3, args=args, sequence=sequence, pid=7, thread=8, device=0, ran_on="device")
    return bits.decode(replace(traced, source="axpy.c:17", contents=contents))


def whole_run():
    added = (entry(0, ARRAY, 16), entry(LATE_MEMBER, ARRAY + 64, 8, "v.data[0:1]"))
    mapped = (entry(0x1, ARRAY, 16, "v", mapper=0x401000, added=added, added_at_end=added[:1]),)
    call = DataCall(call="begin", sequence=0, pid=7, thread=8, device=1, where="main", args=mapped, nowait=True)
    crashed = replace(launch(5), ran_on=None, overlaps_until=6, unknown=frozenset({"ran_on"}))
    variable = Global(name=None, ptr=0x404000, size=8)
    return Run(
        [launch(1), launch(2), launch(3, value=1000), crashed],
        data_calls=[call, replace(call, call="end", sequence=6, device=None, returned=False)],
        moved=Moved(to_device=3 << 20, from_device=None),
        memory_calls=[MemoryCall(call="alloc", sequence=4, pid=7, device=0, ptr=0x5000, size=32)],
        processes=[Process(pid=7, runtime=22, devices=4, unified_memory=False, globals=(variable,), exited=False)],
        cut=Cut(launches=2, data_calls=0, whole_from=0, whole_until=7),
        caveats=["1 range was not hashed"],
    )


def as_text(run, **layout):
    return json.dumps(kabi.to_json(run), **layout)
