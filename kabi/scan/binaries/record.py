"""The start of a file's record."""

from itertools import count

from kabi.model.binary import Binary, Form, Image, ImageFormat
from kabi.scan.node import FoundImage, Label, Node


def begin(node: Node, kind: str | None = None, form: Form = Form.HOST) -> tuple[Binary, Label]:
    """The record of a file, and the label from which its parts take their unit numbers."""
    return Binary(node.place.path, kind, archive=node.place.library, form=form), Label(units=count())


def whole_file(node: Node, binary: Binary, format: ImageFormat) -> FoundImage:
    """The image that a file proved to be."""
    binary.form = Form.DEVICE
    data = node.content.whole()
    binary.device_bytes = len(data)
    return FoundImage(node.place, Image(format, None), lambda: data, len(data), binary)
