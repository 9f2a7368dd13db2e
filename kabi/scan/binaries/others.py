"""Files that are no binaries."""

from collections.abc import Iterator
from dataclasses import replace

from kabi.model.binary import Binary, Form
from kabi.model.errors import KabiError
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node


def no_device_code(node: Node, context: Context) -> list[Item]:
    """A script, a picture or data, met in a folder or a package."""
    return []


def args_file(node: Node, context: Context) -> Iterator[Item]:
    """What the user named can still be a launch that was written down."""
    data = node.content.whole()
    if not context.question.takes_args_file:
        raise KabiError("this is no binary that kabi knows" if data else "the file is empty")
    from kabi.argsfile import reader

    file = reader.read(data)
    path = node.place.path
    problems = [replace(problem, path=path) for problem in file.problems]
    yield Binary(path, "args file", launches=file.launches, problems=problems, form=Form.ARGS_FILE)
