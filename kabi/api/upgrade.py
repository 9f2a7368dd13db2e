"""`upgrade`: what is this launch under another version?"""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, overload

from kabi.abi.openmp import bits, delivery, passes
from kabi.argsfile import fresh, reader, writer
from kabi.argsfile.schema import Fault, read_launch
from kabi.images.names import launch_title
from kabi.model.errors import KabiError, located
from kabi.model.launch import Launch
from kabi.model.results import Upgrade
from kabi.scan.question import Question
from kabi.scan.scanner import Scanner, is_scannable
from kabi.scan.source import open_bytes

DEFAULT_TARGET = 4
_LACKING = {
    "log": "a log lacks the version, the values and the map types, and runtime 23's leaves out the last entry of "
    "versions 4 and 5; kabi trace records them all",
    "gdb": "the map types are missing: print them with `p/x *args->ArgTypes@args->NumArgs`, and keep that line",
}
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
    """Converts one launch, or every launch in an args file or a program. No file is written.

    Without `to`, anything older than version 4 becomes 4. `from_version` is for a source that states none.
    Raises `KabiError` where the conversion would be a guess.
    """
    if to is not None:
        passes.check_target(to)
    if isinstance(launch, Launch | Mapping):
        return _convert(_with_version(_as_launch(launch), from_version), to)
    with located(path=os.fspath(launch)):
        return _upgrade_file(os.fspath(launch), to, from_version, verify)


def _as_launch(launch: Launch | Mapping[str, Any]) -> Launch:
    if not isinstance(launch, Launch):
        try:
            return read_launch(launch)
        except Fault as fault:
            raise KabiError(fault.message, fault.place) from None
    if launch.args is not None and launch.num_args not in (None, len(launch.args)):
        raise KabiError(f"num_args is {launch.num_args}, but args has {len(launch.args)}")
    return bits.decode(launch)


def _with_version(launch: Launch, from_version: int | None) -> Launch:
    if from_version is not None and launch.version not in (None, from_version):
        raise KabiError(f"it states version {launch.version}, but --from says {from_version}")
    return launch if from_version is None else replace(launch, version=from_version)


def _target(launch: Launch, to: int | None) -> int:
    return to or max(DEFAULT_TARGET, passes.known_version(launch))


def _convert(launch: Launch, to: int | None) -> Launch:
    return passes.convert(launch, _target(launch, to))


def _has_map_types(launch: Launch) -> bool:
    return delivery.parameter_entries(launch) is not None


def _upgrade_file(path: str, to: int | None, from_version: int | None, verify: bool) -> Upgrade:
    data, result, file = open_bytes(path, is_scannable), Upgrade([], [], []), None
    if is_scannable(data):
        scanner = Scanner(Question(targets_only=True), lambda image, _: None)
        found = [scanned.binary for scanned in scanner.scan_bytes(path, data)]
        originals = [launch for binary in found for launch in binary.launches]
        result.problems = [problem for binary in found for problem in binary.problems]
    else:
        file = reader.read(data)
        originals, result.encoding = file.launches, file.encoding
        result.problems = [replace(problem, path=path) for problem in file.problems]
    if not originals:
        raise KabiError(result.problems[0].message if result.problems else "it holds no OpenMP launch to convert")
    converted = []
    for index, launch in enumerate(originals):
        try:
            before = _with_version(launch, from_version)
            after = _convert(before, to)
        except KabiError as error:
            where = file.place(file.sites[index].root, file.sites[index].path) if file else launch.where
            result.problems.append(error.at(where, path))
            before = after = launch
        else:
            converted.append((launch_title(launch, index), before, _target(before, to)))
            result.notes += [f"{launch_title(launch, index)}: {note}" for note in passes.caveats(before, after)]
        result.originals.append(before)
        result.launches.append(after)
    lacking = _LACKING.get(file.form) if file and not all(map(_has_map_types, originals)) else None
    if not converted:
        raise KabiError("; ".join(filter(None, (result.problems[0].message, lacking))), result.problems[0].where)
    result.notes = list(dict.fromkeys([*result.notes, *filter(None, [lacking])]))
    if to is None and any(target == DEFAULT_TARGET for _, _, target in converted):
        result.notes.append(_RELEASED)
    result.editable = file is not None and file.form == "document"
    result.text = writer.rewrite(file, result.launches) if file and result.editable else fresh.write(result.launches)
    if verify:
        from kabi.suites.verify import run

        result.cases = run(converted)
    return result
