"""Machine code for an Intel GPU."""

from kabi.model.binary import Image
from kabi.model.errors import Problem, Unsupported


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    raise Unsupported("this is machine code for an Intel GPU, which kabi does not read")
