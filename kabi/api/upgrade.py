"""`upgrade`: what is this launch under another version?"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

from kabi.abi.openmp import bits, delivery, passes
from kabi.abi.openmp.passes import Conversion
from kabi.api.inspect import inspect_bytes, is_binary_input
from kabi.argsfile import fresh, reader, writer
from kabi.argsfile.forms import Fault
from kabi.argsfile.reader import ArgsFile
from kabi.argsfile.runs import RUN_KEYS
from kabi.argsfile.schema import Schema
from kabi.images.names import launch_title
from kabi.model.binary import Form
from kabi.model.drafts import changed
from kabi.model.errors import Damaged, KabiError, Problem, error_of, located
from kabi.model.launch import Launch
from kabi.model.paths import with_slashes
from kabi.model.results import Upgrade
from kabi.model.wording import counted
from kabi.scan.question import Question
from kabi.scan.source import open_bytes

DEFAULT_TARGET = 4
_LACKING = {
    "log": "a log lacks the version, the values and the map types, and runtime 23's leaves out the last entry of "
    "versions 4 and 5; kabi trace records them all",
    "gdb": "the map types are missing: print them with `p/x *args->ArgTypes@args->NumArgs`, and keep that line",
}
_NO_LAUNCH = Problem(None, None, "it holds no OpenMP launch to convert", "nothing")
_NO_LAUNCH_PACKED = replace(
    _NO_LAUNCH, message=f"{_NO_LAUNCH.message}; an args file is read only once it has been unpacked"
)
_EMPTY_TRACE = "the trace has no launch, so nothing changes"
_RELEASED = "no released LLVM emits version 4; LLVM 23 wants --to 5"


@overload
def upgrade(
    launch: Launch | Mapping[str, Any], to: int | None = None, *, from_version: int | None = None
) -> Launch: ...


@overload
def upgrade(
    launch: str | os.PathLike[str], to: int | None = None, *, from_version: int | None = None, verify: bool = False
) -> Upgrade: ...


def upgrade(
    launch: Launch | Mapping[str, Any] | str | os.PathLike[str],
    to: int | None = None,
    *,
    from_version: int | None = None,
    verify: bool = False,
) -> Launch | Upgrade:
    """Converts one launch, or every launch in an args file, a program or a package. No file is written.

    Without `to`, anything older than version 4 becomes 4. `from_version` is for a source that states none.
    Under `verify`, a failed case leaves the result's `text` empty. Raises `KabiError` where the conversion would
    be a guess.
    """
    if not isinstance(launch, Launch | Mapping):
        return upgrade_file(os.fspath(launch), to, from_version, verify=verify, wants_text=True)
    if to is not None:
        passes.check_target(to)
    return _convert(_with_version(_as_launch(launch), from_version), to)


def upgrade_file(path: str, to: int | None, from_version: int | None, *, verify: bool, wants_text: bool) -> Upgrade:
    """Converts every launch of a file. The result has a `text` only if that is wanted."""
    if to is not None:
        passes.check_target(to)
    path = with_slashes(path)
    with located(path=path):
        source = _read(path)
        result = _converted(source, to, from_version, verify=verify)
        if source.file and source.file.run:
            result = replace(result, **{name: getattr(source.file.run, name) for name in RUN_KEYS})
        result.editable = source.file is not None and source.file.form == "document"
        if wants_text and not any(case.status == "failed" for case in result.cases or ()):
            _add_text(result, source.file)
    return result


def _as_launch(launch: Launch | Mapping[str, Any]) -> Launch:
    if not isinstance(launch, Launch):
        try:
            return Schema().launch(launch)
        except Fault as fault:
            raise error_of(fault.problem(fault.place)) from None
    if launch.args is not None and launch.num_args not in (None, len(launch.args)):
        raise Damaged(f"num_args is {launch.num_args}, but args has {len(launch.args)}")
    return bits.decode(launch)


def _with_version(launch: Launch, from_version: int | None) -> Launch:
    if from_version is not None and launch.version not in (None, from_version):
        raise KabiError(f"it states version {launch.version}, but --from says {from_version}")
    return launch if from_version is None else changed(launch, version=from_version)


def _target(launch: Launch, to: int | None) -> int:
    return to or max(DEFAULT_TARGET, passes.known_version(launch))


def _convert(launch: Launch, to: int | None) -> Launch:
    return passes.convert(launch, _target(launch, to))


@dataclass(frozen=True)
class _Source:
    """The launches of an args file, or of the programs in a file."""

    launches: list[Launch]
    problems: list[Problem]
    # The file that holds each launch, which may be a member of a package.
    paths: list[str]
    # None for a program.
    file: ArgsFile | None = None

    def where(self, index: int) -> str | None:
        if self.file is None:
            return self.launches[index].where
        site = self.file.sites[index]
        return self.file.place(site.root, site.path)

    def lacking(self) -> list[str]:
        """A note on why map types are unknown, where the kind of source explains it."""
        if self.file is None or self.file.form not in _LACKING:
            return []
        if all(delivery.parameter_entries(launch) is not None for launch in self.launches):
            return []
        return [_LACKING[self.file.form]]


def _read(path: str) -> _Source:
    data = open_bytes(path, is_binary_input)
    if not is_binary_input(data):
        file = reader.read(data)
        problems = [replace(problem, path=path) for problem in file.problems]
        return _Source(file.launches, problems, [path] * len(file.launches), file)
    binaries = inspect_bytes(path, data, Question(targets_only=True))
    if all(binary.form is Form.COLLECTION and not binary.problems for binary in binaries):
        raise error_of(_NO_LAUNCH_PACKED)
    return _Source(
        launches=[launch for binary in binaries for launch in binary.launches],
        problems=[problem for binary in binaries for problem in binary.problems],
        paths=[binary.path for binary in binaries for _ in binary.launches],
    )


def _converted(source: _Source, to: int | None, from_version: int | None, *, verify: bool) -> Upgrade:
    if not source.launches:
        if source.file and source.file.is_trace:
            return Upgrade(launches=[], problems=[], notes=[_EMPTY_TRACE])
        raise _refusal(source.problems or [_NO_LAUNCH])
    result = Upgrade(launches=[], problems=list(source.problems), notes=[])
    conversions = []
    for index, launch in enumerate(source.launches):
        try:
            before = _with_version(launch, from_version)
            after = _convert(before, to)
        except KabiError as error:
            result.problems.append(error.at(source.where(index), source.paths[index]))
            before = after = launch
        else:
            conversions.append(Conversion(launch_title(launch, index), before, after, _target(before, to)))
        result.originals.append(before)
        result.launches.append(after)
    if not conversions:
        raise _refusal(result.problems, source.lacking())
    result.notes = _notes(source, conversions, to)
    if verify:
        from kabi.suites.verify import run

        result.cases = run(list(map(_untraced, conversions)))
    return result


def _untraced(conversion: Conversion) -> Conversion:
    """A conversion without its launch's place in a run, so that repeats are equal and run once."""
    nowhere = dict.fromkeys(("sequence", "pid", "thread", "overlaps_until", "contents"))
    return replace(conversion, before=changed(conversion.before, **nowhere), after=changed(conversion.after, **nowhere))


def _refusal(problems: list[Problem], notes: Sequence[str] = ()) -> KabiError:
    """The one error for an input of which nothing was converted: the first problem, and how many others there are."""
    first, *others = problems
    message = "; ".join([first.message, *notes])
    if others:
        message += f" (and {counted(len(others), 'more problem')})"
    return error_of(replace(first, message=message))


def _notes(source: _Source, conversions: list[Conversion], to: int | None) -> list[str]:
    notes = []
    for conversion in conversions:
        notes += [f"{conversion.title}: {note}" for note in passes.caveats(conversion.before, conversion.after)]
    notes += source.lacking()
    if to is None and any(conversion.target == DEFAULT_TARGET for conversion in conversions):
        notes.append(_RELEASED)
    return list(dict.fromkeys(notes))


def _add_text(result: Upgrade, file: ArgsFile | None) -> None:
    """Spells the converted launches: in their own file where that can be edited, else in a new one."""
    if file is not None:
        result.encoding = file.encoding
    if file is not None and file.form == "document":
        result.text = writer.rewrite(file, result.launches)
    else:
        result.text = fresh.write(result.launches)
