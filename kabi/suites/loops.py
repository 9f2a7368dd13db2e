"""The static loop entry points: their signatures, and which thread runs which iteration."""

from collections.abc import Iterator
from dataclasses import replace

from kabi.abi.device.static_loops import ENTRY_POINTS, GENERATIONS, EntryPoint, Generation, Loop
from kabi.formats.ir.module import Module
from kabi.images.runtime_functions import runtime_functions
from kabi.jit.plan import LoopRuns, SignatureCall
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.runner import Judges, Planned

# What flang passes after (loc, fn, arg), written out here apart from the model.
_PASSED = {
    "for": "num_iters num_threads thread_chunk",
    "distribute": "num_iters block_chunk",
    "distribute_for": "num_iters num_threads block_chunk thread_chunk",
}
# Iterations, block chunk, thread chunk and the flag, on 2 blocks of 3 threads; and what the real runtimes ran.
_MEASURED = [
    ("C", 10, 0, 0, False, "0,6 1,7 2,8 3,9 4 5"),
    ("C", 24, 6, 2, False, "0,1,14,15 1,2,15,16 2,3,16,17 6,7,20,21 7,8,21,22 8,9,22,23"),
    ("C", 10, 0, 0, True, "0 1 2 3 4 5"),
    ("C", 24, 6, 2, True, "0 1 2 6 7 8"),
    ("A", 10, 0, 0, False, "0,6 1,7 2,8 3,9 4,10 5"),
]
# Iterations, work-items, the group's size, the num_threads argument, and the two chunks.
_SHAPES = [
    *((count, 6, 3, 3, 0, 0) for count in (0, 1, 6, 10, 50)),
    (7, 1, 1, 1, 0, 0),
    (20, 32, 8, 8, 0, 0),
    (10, 6, 3, 2, 0, 0),
    (13, 6, 3, 3, 3, 1),
    (24, 6, 3, 3, 6, 2),
    (30, 12, 4, 4, 5, 3),
    (17, 6, 3, 3, 2, 0),
]
_PARTIAL_GROUP = (20, 8, 3, 3, 0, 0)


def run(judges: Judges) -> list[Case]:
    cases = runner.run("loops", list(_signatures())) + list(_measured())
    for path, module in judges.device_libs.items():
        cases += _against(path, module)
    return cases


def _signatures() -> Iterator[Planned]:
    routes = (("A and B", "B", "B"), ("C", "C", "C"), ("a C caller on B, which drops the flag", "C", "B"))
    for title, caller, callee in routes:
        for entry in ENTRY_POINTS.values():
            counts = dict.fromkeys(_PASSED[entry.kind].split(), "i64" if "8" in entry.suffix else "i32")
            types = {"loc": "ptr", "fn": "ptr", "arg": "ptr", **counts, "one_iteration_per_thread": "i8"}
            # Every byte of a value names its place.
            values = {
                n: int(f"{p}{p}" * (8 if t == "ptr" else int(t[1:]) // 8), 16)
                for p, (n, t) in enumerate(types.items(), 1)
            }
            sent, taken = (list(types)[: None if side == "C" else -1] for side in (caller, callee))
            work = SignatureCall([(types[name], values[name]) for name in sent], entry.signature(GENERATIONS[callee]))
            expected = {name: hex(values[name]) for name in taken}
            yield Planned(f"signatures of {title}: {entry.symbol}", "kabi.jit.signatures:call_through", work, expected)


def _measured() -> Iterator[Case]:
    for generation, count, block_chunk, thread_chunk, flag, threads in _MEASURED:
        loop = Loop("distribute_for", GENERATIONS[generation], count, 2, 3, block_chunk, thread_chunk, flag)
        modelled = " ".join(",".join(map(str, loop.iterations(*divmod(item, 3)))) for item in range(6))
        name = (
            f"recorded runs: {generation}, {count} iterations, chunks {block_chunk} and {thread_chunk}, flag {flag:d}"
        )
        yield runner.verdict("loops", name, "model", threads, modelled)


def _against(path: str, module: Module) -> list[Case]:
    defined = [function for function in runtime_functions(module, with_calls=False) or () if function.role == "defines"]
    defined = [function for function in defined if function.name in ENTRY_POINTS]
    code = runner.rehosted("loops", path, [function.name for function in defined]) if defined else None
    if not isinstance(code, str):
        return [code] if code else []
    plans: list[Planned] = []
    strange = []
    for function in defined:
        if function.generation is None:
            name = f"a known signature: {function.name}"
            strange.append(runner.verdict("loops", name, path, "A, B or C", list(function.parameters)))
        else:
            # Where the code does not show whether it is A or B, it is held to the one that is right.
            generation = GENERATIONS[function.generation[-1]]
            plans += _plans(code, ENTRY_POINTS[function.name], generation, module.processor.startswith("amdg"))
    return strange + runner.run("loops", plans, path)


def _plans(code: str, entry: EntryPoint, generation: Generation, has_partial_groups: bool) -> Iterator[Planned]:
    for flag in (0, 1, 255) if generation.switch == "parameter" else (0, 1):
        loops, expected = {}, {}
        for count, items, size, threads, block_chunk, thread_chunk in [
            *_SHAPES,
            *[_PARTIAL_GROUP] * has_partial_groups,
        ]:
            loop = Loop(entry.kind, generation, count, items // size, threads, one_iteration_per_thread=bool(flag))
            chunks = {"block_chunk": block_chunk, "thread_chunk": thread_chunk}
            loop = replace(loop, **{key: value for key, value in chunks.items() if key in entry.signature(generation)})  # type: ignore[arg-type]
            name = f"{count} iterations on {items} threads in blocks of {size}, num_threads {threads}"
            name += f", chunks {loop.block_chunk} and {loop.thread_chunk}"
            callers = range(0, items, size if entry.kind == "distribute" else 1)
            loops[name], expected[name] = (
                (loop, items, size),
                [loop.iterations(*divmod(item, size)) for item in callers],
            )
        switch = f"flag {flag}" if generation.switch == "parameter" else f"oversubscription globals {flag}"
        title = f"generation {generation.name}, {switch}: {entry.symbol}"
        yield Planned(title, "kabi.jit.device:run_loops", LoopRuns(code, entry.symbol, flag, loops), expected)
