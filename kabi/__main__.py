"""The program's entry. It imports the rest itself, so that even an early Ctrl-C ends quietly."""

import gc
import sys
from typing import NoReturn

_INTERRUPTED = 130
# A library has millions of small records and no cycles among them. Nor do imports leave much to collect.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from kabi import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
