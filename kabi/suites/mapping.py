"""The mapping table: short programs against what runtimes were seen to do, and random ones against a real runtime."""

import os
import random
from collections.abc import Iterator, Sequence

from kabi.abi.openmp import mapping_table, runtimes
from kabi.abi.openmp.map_entries import entries_of
from kabi.abi.openmp.mapping_table import Abort, Effects, Table
from kabi.isolate import Crash
from kabi.jit.plan import ARENA_SIZE, WORD, DataStep, Outcome, RealDataCalls
from kabi.model.launch import Arg
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.mapping_cases import ABORTS, PROGRAMS, Program, begin, end, entry, mapper, update
from kabi.suites.runner import Judges, Planned
from kabi.suites.runtime import environment_for
from kabi.system.platforms import require_linux_x86_64

_SUITE = "mapping"
_LOG_COPIES = {"LIBOMPTARGET_INFO": "32"}
_ABORTED = "killed by SIGABRT"
_RANDOM_PROGRAMS = 40
_RANDOM_CALLS = 30
_SHARE_OF_STRUCTS = 0.3
_MODIFIERS = ("", "", "", "always", "implicit", "ompx_hold")


def run(judges: Judges) -> list[Case]:
    cases = []
    for program in PROGRAMS:
        release = max(each for each in mapping_table.RELEASES if each in program.releases)
        steps = [step for step, _ in program.calls]
        cases.append(runner.verdict(_SUITE, program.name, "model", _expected(program), _modelled(steps, release)))
    for path, library in judges.runtimes.items():
        release_found = runtimes.identify(library.defined_symbols, library.dynamic_strings("soname"))
        if release_found is None:
            continue
        require_linux_x86_64("selftest mapping")
        if release_found in mapping_table.RELEASES:
            cases += _against(path, release_found)
        else:
            cases.append(runner.skipped_library(_SUITE, path, f"kabi has no mapping table of release {release_found}"))
    return cases


def _against(path: str, release: int) -> Iterator[Case]:
    real = os.path.realpath(path)

    def plan(name: str, steps: Sequence[DataStep], expected: object) -> Planned:
        work = RealDataCalls(real, release, tuple(steps))
        return Planned(f"libomptarget {release}, {name}", "kabi.jit.data_calls:run", work, expected)

    plans = []
    for program in PROGRAMS:
        if release in program.releases:
            plans.append(plan(program.name, [step for step, _ in program.calls], _expected(program)))
    for seed in range(_RANDOM_PROGRAMS):
        steps = _random_program(seed, release)
        plans.append(plan(f"random calls: seed {seed}", steps, _modelled(steps, release)))
    for each, result in zip(plans, runner.results(plans, environment_for(real) | _LOG_COPIES), strict=True):
        received = _described(result) if isinstance(result, list) else result
        if isinstance(result, Crash) and result.reason.startswith(_ABORTED):
            received = ABORTS
        yield runner.verdict(_SUITE, each.name, path, each.expected, received)


def _expected(program: Program) -> object:
    outcomes = [outcome for _, outcome in program.calls]
    return ABORTS if ABORTS in outcomes else _numbered(outcomes)


def _numbered(outcomes: Sequence[str]) -> dict[str, str]:
    return {f"call {number}": outcome for number, outcome in enumerate(outcomes, 1)}


def _described(outcomes: Sequence[Outcome]) -> dict[str, str]:
    return _numbered(
        [f"in {each.to_device}, out {each.from_device}, mapped {_spans(each.mapped)}" for each in outcomes]
    )


def _spans(words: Sequence[int]) -> str:
    starts = [at for at in words if at - WORD not in words]
    ends = [at + WORD for at in words if at + WORD not in words]
    return " ".join(f"{start}-{stop}" for start, stop in zip(starts, ends, strict=True)) or "nothing"


def _modelled(steps: Sequence[DataStep], release: int) -> object:
    table = Table(release)
    outcomes = []
    for step in steps:
        try:
            effects = _apply(table, step)
        except Abort:
            return ABORTS
        to_device = sum(copy.size for copy in effects.to_device)
        from_device = sum(copy.size for copy in effects.from_device)
        mapped = [at for at in range(0, ARENA_SIZE, WORD) if table.mappings.meeting(at, 1)]
        outcomes.append(Outcome(to_device, from_device, tuple(mapped)))
    return _described(outcomes)


def _apply(table: Table, step: DataStep) -> Effects:
    entries = entries_of(step.args) or ()
    if step.call == "associate":
        table.associate(entries[0].start, entries[0].size)
        return Effects()
    return {"begin": table.begin, "end": table.end, "update": table.update}[step.call](entries)


def _random_program(seed: int, release: int) -> list[DataStep]:
    """Calls on a few ranges that often meet. Those that would abort, or copy past a mapping, are left out."""
    choices = random.Random(seed)
    table = Table(release)
    steps: list[DataStep] = []
    while len(steps) < _RANDOM_CALLS:
        step = _random_step(choices)
        tried = table.copy()
        try:
            effects = _apply(tried, step)
        except Abort:
            continue
        copies = effects.to_device + effects.from_device
        ranges = [copy for copy in copies if not copy.is_pointer]
        if effects.is_exact and all(
            each.mapping and each.mapping.holds(each.entry.start, each.size) for each in ranges
        ):
            table = tried
            steps.append(step)
    return steps


def _random_step(choices: random.Random) -> DataStep:
    call = choices.choice((begin, begin, end, end, update))
    if call is not update and choices.random() < _SHARE_OF_STRUCTS:
        return call(*_random_struct(choices))
    args: list[Arg] = []
    for _ in range(choices.randint(1, 3)):
        start = choices.randrange(0, ARENA_SIZE // 2, 4 * WORD)
        size = choices.choice((0, WORD, 4 * WORD, 4 * WORD, 8 * WORD))
        if call is update:
            args.append(entry(start, size or WORD, choices.choice(("to", "from"))))
            continue
        direction = choices.choice(("", "to", "tofrom") if call is begin else ("", "from", "tofrom", "delete"))
        args.append(entry(start, size, f"{direction} {choices.choice(_MODIFIERS)}"))
    return call(*args)


def _random_struct(choices: random.Random) -> list[Arg]:
    """A struct with a member and a pointee, above the other ranges: the log hangs if an update meets a pointer."""
    start = ARENA_SIZE - 10 * WORD
    member = entry(start, 2 * WORD, choices.choice(("to", "from", "tofrom", "tofrom always")), parent=0)
    pointee = entry(start + 6 * WORD, 4 * WORD, "tofrom ptr_and_obj", base=start + WORD, parent=0)
    args = [entry(start, 4 * WORD), member, pointee][: choices.randint(2, 3)]
    return choices.choice((args, [mapper(*args)]))
