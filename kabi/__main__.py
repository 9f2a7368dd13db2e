"""The program's entry. It imports the rest itself, so that even an early Ctrl-C ends quietly."""

import sys
from typing import NoReturn

_INTERRUPTED = 130


def main() -> NoReturn:
    try:
        from kabi import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
