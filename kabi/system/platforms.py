"""What only some machines can do."""

import platform
import sys

from kabi.model.errors import KabiError


def require_linux_x86_64(what: str) -> None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise KabiError(f"{what} needs Linux on x86-64, and this is {platform.system()} on {platform.machine()}")
