"""Finds and reads a project's files. Every run of `check` and `diff` comes here, so it imports no parser."""

import os
from pathlib import Path

from kabi.model.errors import PastLimit, located
from kabi.model.limits import MAX_CONFIG

PROJECT_FILE = "pyproject.toml"


def nearest_project_file() -> str | None:
    """The nearest pyproject.toml from the current folder upwards, if it mentions kabi at all."""
    try:
        here = Path.cwd()
    except FileNotFoundError:
        # A folder that was removed belongs to no project.
        return None
    for folder in (here, *here.parents):
        if os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113 (pathlib's raises in a closed folder)
            path = os.path.relpath(folder / PROJECT_FILE)
            return path if b"kabi" in as_ascii(read_bytes(path, MAX_CONFIG)).lower() else None
    return None


def read_bytes(path: str, limit: int) -> bytes:
    with located(path=path), Path(path).open("rb") as file:
        data = file.read(limit + 1)
        if len(data) > limit:
            raise PastLimit(f"the limit for such a file is {limit >> 20} MiB")
        return data


def as_ascii(data: bytes) -> bytes:
    """Enough of a text to search it for a word. A file in UTF-16 must get its error, and not be passed over."""
    return data.translate(None, b"\0\xef\xbb\xbf\xfe\xff").replace(b"\r", b"\n")
