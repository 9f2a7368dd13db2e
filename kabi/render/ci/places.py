"""Where a finding is, as a file of the repository or a member of one."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from kabi.model.findings import Finding

_FILE_AND_LINE = re.compile(r"(?P<file>.+):(?P<line>[1-9][0-9]{0,8})")


class SourceLine(NamedTuple):
    file: str
    line: int


def source_line(finding: Finding) -> SourceLine | None:
    match = _FILE_AND_LINE.fullmatch(finding.source or "")
    return SourceLine(match["file"], int(match["line"])) if match else None


def file_and_members(path: str) -> list[str]:
    """The file on disk, and then each member on the way in. The name of a file or a folder may have a "!" too."""
    parts = path.split("!")
    for count in range(1, len(parts)):
        file = "!".join(parts[:count])
        if os.path.isfile(file):  # noqa: PTH113 (Path raises on a name that is too long)
            return [file, *parts[count:]]
    return [path]


def in_repository(file: str) -> Path:
    """The path from the job's workspace, or else from the current folder. One that lies outside stays as it is."""
    # Links are not resolved: a build folder is often one, to somewhere outside.
    root, absolute = map(Path, map(os.path.abspath, (os.environ.get("GITHUB_WORKSPACE", ""), file)))
    return absolute.relative_to(root) if absolute.is_relative_to(root) else Path(file)
