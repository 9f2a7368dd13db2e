"""Writes a traced run in a few lines."""

from dataclasses import replace

from kabi.abi.openmp.bits import MAP_TYPES
from kabi.checks.running.verdicts import verdicts_of
from kabi.model.launch import Arg, Contents, Launch
from kabi.model.run import DataCall, MemoryCall, Process, Run
from tests.checks.records import AXPY

A = 0x100000
B = 0x900000
SIZE = 1 << 18
PID = 7
PROCESS = Process(pid=PID, runtime=22, devices=2, unified_memory=False, exited=True)
_COMMON = {"sequence": 0, "pid": PID, "device": 0}


def arg(words="", ptr=A, size=SIZE, name="a", **fields):
    map_type = sum(map(MAP_TYPES.value_of, words.split()))
    return Arg(**{"map_type": map_type, "base": ptr, "ptr": ptr, "size": size, "name": name} | fields)


def pointer(ptr=A, name="p", **fields):
    return arg("target_param implicit", ptr, 0, name, **fields)


def hashed(before, after=None, ptr=A, size=SIZE):
    return (Contents(ptr=ptr, size=size, before=before, after=after),)


def launch(*args, **fields):
    return Launch(**_COMMON | {"kernel": AXPY, "version": 3, "args": args, "thread": 1, "ran_on": "device"} | fields)


def _data_call(call, line):
    def make(*args, **fields):
        return DataCall(**_COMMON | {"call": call, "args": args, "thread": 1, "where": f"app.c:{line}"} | fields)

    return make


begin = _data_call("begin", 10)
update = _data_call("update", 20)
end = _data_call("end", 30)


def memory(call, ptr, size=None):
    return MemoryCall(**_COMMON, call=call, ptr=ptr, size=size)


def run_of(*calls, processes=(PROCESS,), **fields):
    """Numbers the calls in the order in which they are given."""
    numbered = [replace(call, sequence=number) for number, call in enumerate(calls)]

    def only(kind):
        return [call for call in numbered if isinstance(call, kind)]

    lists = {"data_calls": only(DataCall), "memory_calls": only(MemoryCall)}
    return Run(only(Launch), processes=list(processes), **lists, **fields)


def judged(*calls, wanted=None, **fields):
    return verdicts_of(run_of(*calls, **fields), "t.json", wanted)


def codes(*calls, **fields):
    return [finding.code for finding in judged(*calls, **fields).findings]


def message(*calls, **fields):
    (finding,) = judged(*calls, **fields).findings
    return finding.message
