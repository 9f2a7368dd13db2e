"""The static loop entry points: their signatures, and which thread runs which iteration."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from kabi.abi.device.static_loops import ENTRY_POINTS, GENERATIONS, EntryPoint, Generation, Loop
from kabi.formats.ir.module import Module
from kabi.images.runtime_functions import runtime_functions
from kabi.jit.plan import LoopRuns, SignatureCall
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.runner import Judges, Planned


class _Shape(NamedTuple):
    """A loop, and the grid that it runs on."""

    iterations: int
    work_items: int
    group_size: int
    num_threads: int
    block_chunk: int = 0
    thread_chunk: int = 0


# What flang passes after (loc, fn, arg), written out here apart from the model.
_PASSED = {
    "for": ("num_iters", "num_threads", "thread_chunk"),
    "distribute": ("num_iters", "block_chunk"),
    "distribute_for": ("num_iters", "num_threads", "block_chunk", "thread_chunk"),
}
_FLAG = "one_iteration_per_thread"
_TYPE_SIZES = {"ptr": 8, "i64": 8, "i32": 4, "i8": 1}
_MEASURED_BLOCKS = 2
_MEASURED_THREADS = 3
# The generation, iterations, block chunk, thread chunk and flag; and what each thread of the real runtimes ran.
_MEASURED = [
    ("C", 10, 0, 0, 0, "0,6 1,7 2,8 3,9 4 5"),
    ("C", 24, 6, 2, 0, "0,1,14,15 1,2,15,16 2,3,16,17 6,7,20,21 7,8,21,22 8,9,22,23"),
    ("C", 10, 0, 0, 1, "0 1 2 3 4 5"),
    ("C", 24, 6, 2, 1, "0 1 2 6 7 8"),
    ("A", 10, 0, 0, 0, "0,6 1,7 2,8 3,9 4,10 5"),
]
_SHAPES = [
    *(_Shape(iterations, work_items=6, group_size=3, num_threads=3) for iterations in (0, 1, 6, 10, 50)),
    _Shape(7, work_items=1, group_size=1, num_threads=1),
    _Shape(20, work_items=32, group_size=8, num_threads=8),
    _Shape(10, work_items=6, group_size=3, num_threads=2),
    _Shape(13, work_items=6, group_size=3, num_threads=3, block_chunk=3, thread_chunk=1),
    _Shape(24, work_items=6, group_size=3, num_threads=3, block_chunk=6, thread_chunk=2),
    _Shape(30, work_items=12, group_size=4, num_threads=4, block_chunk=5, thread_chunk=3),
    _Shape(17, work_items=6, group_size=3, num_threads=3, block_chunk=2),
]
_PARTIAL_GROUP = _Shape(20, work_items=8, group_size=3, num_threads=3)


def run(judges: Judges) -> list[Case]:
    cases = runner.run("loops", list(_signatures())) + list(_measured())
    for path, module in judges.device_libs.items():
        cases += _against(path, module)
    return cases


def _signatures() -> Iterator[Planned]:
    routes = (("A and B", "B", "B"), ("C", "C", "C"), ("a C caller on B, which drops the flag", "C", "B"))
    for title, caller, callee in routes:
        for entry in ENTRY_POINTS.values():
            sent = _arguments(entry, caller)
            work = SignatureCall(list(sent.values()), entry.signature(GENERATIONS[callee]))
            expected = {name: hex(value) for name, (_, value) in _arguments(entry, callee).items()}
            yield Planned(f"signatures of {title}: {entry.symbol}", "kabi.jit.signatures:call_through", work, expected)


def _arguments(entry: EntryPoint, generation: str) -> dict[str, tuple[str, int]]:
    """The type and the value of each argument that a caller of this generation passes."""
    count_type = "i64" if "8" in entry.suffix else "i32"
    types = {"loc": "ptr", "fn": "ptr", "arg": "ptr", **dict.fromkeys(_PASSED[entry.kind], count_type)}
    if generation == "C":
        types[_FLAG] = "i8"
    arguments = {}
    for place, (name, type) in enumerate(types.items(), 1):
        # Every hex digit of a value names its place.
        digits = str(place) * 2 * _TYPE_SIZES[type]
        arguments[name] = (type, int(digits, 16))
    return arguments


def _measured() -> Iterator[Case]:
    for generation, count, block_chunk, thread_chunk, flag, threads in _MEASURED:
        loop = Loop(
            "distribute_for",
            GENERATIONS[generation],
            count,
            _MEASURED_BLOCKS,
            _MEASURED_THREADS,
            block_chunk,
            thread_chunk,
            one_iteration_per_thread=bool(flag),
        )
        callers = product(range(_MEASURED_BLOCKS), range(_MEASURED_THREADS))
        runs = (loop.iterations(block, thread) for block, thread in callers)
        modelled = " ".join(",".join(map(str, iterations)) for iterations in runs)
        name = f"recorded runs: {generation}, {count} iterations, chunks {block_chunk} and {thread_chunk}, flag {flag}"
        yield runner.verdict("loops", name, "model", threads, modelled)


def _against(path: str, module: Module) -> list[Case]:
    functions = runtime_functions(module, with_calls=False) or ()
    defined = [function for function in functions if function.role == "defines" and function.name in ENTRY_POINTS]
    if not defined:
        return []
    code = runner.rehosted("loops", path, [function.name for function in defined])
    if isinstance(code, Case):
        return [code]
    # Only an HSA grid can end with a partial group.
    shapes = [*_SHAPES, _PARTIAL_GROUP] if module.processor.startswith("amdg") else _SHAPES
    plans: list[Planned] = []
    strange = []
    for function in defined:
        if function.generation is None:
            name = f"a known signature: {function.name}"
            strange.append(runner.verdict("loops", name, path, "A, B or C", list(function.parameters)))
        else:
            # Where the code does not show whether it is A or B, it is held to the one that is right.
            generation = GENERATIONS[function.generation[-1]]
            plans += _plans(code, ENTRY_POINTS[function.name], generation, shapes)
    return strange + runner.run("loops", plans, path)


def _plans(code: str, entry: EntryPoint, generation: Generation, shapes: list[_Shape]) -> Iterator[Planned]:
    """One case for each setting of the switch, which runs every shape."""
    is_parameter = generation.switch == "parameter"
    flags = (0, 1, 255) if is_parameter else (0, 1)
    for flag in flags:
        loops = {}
        expected = {}
        for shape in shapes:
            loop = _loop(entry, generation, shape, flag)
            name = (
                f"{shape.iterations} iterations on {shape.work_items} threads in blocks of {shape.group_size}, "
                f"num_threads {shape.num_threads}, chunks {loop.block_chunk} and {loop.thread_chunk}"
            )
            # Only a block's first thread calls distribute.
            stride = shape.group_size if entry.kind == "distribute" else 1
            callers = (divmod(item, shape.group_size) for item in range(0, shape.work_items, stride))
            loops[name] = (loop, shape.work_items, shape.group_size)
            expected[name] = [loop.iterations(block, thread) for block, thread in callers]
        switch = f"flag {flag}" if is_parameter else f"oversubscription globals {flag}"
        title = f"generation {generation.name}, {switch}: {entry.symbol}"
        yield Planned(title, "kabi.jit.device:run_loops", LoopRuns(code, entry.symbol, flag, loops), expected)


def _loop(entry: EntryPoint, generation: Generation, shape: _Shape, flag: int) -> Loop:
    """The shape as this entry point sees it: a chunk that it does not take is 0."""
    signature = entry.signature(generation)
    return Loop(
        entry.kind,
        generation,
        shape.iterations,
        shape.work_items // shape.group_size,
        shape.num_threads,
        block_chunk=shape.block_chunk if "block_chunk" in signature else 0,
        thread_chunk=shape.thread_chunk if "thread_chunk" in signature else 0,
        one_iteration_per_thread=bool(flag),
    )
