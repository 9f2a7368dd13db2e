"""Files that are no binaries."""

from dataclasses import replace

from kabi.model.binary import Binary, Form
from kabi.model.errors import Unsupported
from kabi.scan.content import HEAD_SIZE
from kabi.scan.kinds import Context
from kabi.scan.node import Node, NoDeviceCode, Read


def no_device_code(node: Node, _: Context) -> NoDeviceCode:
    """Text, a picture or data, met in a folder or a package."""
    # A head that damage cut short proves nothing. Reading on raises that damage.
    if len(node.content.head()) < HEAD_SIZE:
        node.content.whole()
    return NoDeviceCode()


def args_file(node: Node, context: Context) -> Read:
    """What the user named can still be a launch that was written down."""
    if not context.question.takes_args_file:
        raise Unsupported("this is no binary that kabi knows")
    from kabi.argsfile import reader

    file = reader.read(node.content.whole())
    path = node.place.path
    problems = [replace(problem, path=path) for problem in file.problems]
    return Read(Binary(path, "args file", launches=file.launches, problems=problems, form=Form.ARGS_FILE, run=file.run))
