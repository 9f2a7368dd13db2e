"""Paths as results spell them."""

import os


def with_slashes(path: str | os.PathLike[str]) -> str:
    """The path with forward slashes. Windows takes those too, so results and patterns are alike on every system."""
    return os.fspath(path).replace(os.sep, "/")
