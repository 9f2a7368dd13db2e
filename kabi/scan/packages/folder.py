"""A directory tree."""

# pathlib would respell what the user typed.
# ruff: noqa: PTH114, PTH116, PTH118

import os
import stat
from collections.abc import Iterator
from functools import partial

from kabi.model.errors import KabiError
from kabi.scan.content import Deferred
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting, Unread
from kabi.scan.place import Place
from kabi.scan.source import open_bytes


def files(node: Node, _: Context) -> Iterator[Item]:
    """Each file once, under its own name if it has one here. Links to directories are not followed."""
    errors: list[OSError] = []
    sizes: dict[str, int] = {}
    seen = set()
    for path in sorted(_paths_under(node.place.file, errors), key=lambda path: (os.path.islink(path), path)):
        try:
            status = os.stat(path)
        except OSError as error:
            # A link that leads nowhere holds no code.
            if not os.path.islink(path):
                errors.append(error)
            continue
        identity = (status.st_dev, status.st_ino)
        if stat.S_ISREG(status.st_mode) and identity not in seen:
            seen.add(identity)
            sizes[path] = status.st_size
    for path in sorted(sizes):
        yield Node(Place(path), Setting.MEMBER, Deferred(partial(open_bytes, path)), sizes[path])
    for failure in errors:
        yield Unread.rest_of(Place(str(failure.filename)), KabiError(failure.strerror or str(failure)))


def _paths_under(root: str, errors: list[OSError]) -> Iterator[str]:
    # Up to Python 3.11, os.walk recurses, and a deep tree overflows the stack. So it is asked for one level at a time.
    waiting = [root]
    while waiting:
        level = next(os.walk(waiting.pop(), onerror=errors.append), None)
        if level is None:
            continue
        folder, inner_names, file_names = level
        inner = [os.path.join(folder, name) for name in inner_names]
        waiting += [path for path in inner if not os.path.islink(path)]
        yield from (os.path.join(folder, name) for name in file_names)
