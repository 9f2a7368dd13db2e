"""The program's entry. It imports the rest itself, so that even an early Ctrl-C ends quietly."""

import gc
import sys
from typing import NoReturn

_UNUSABLE = 2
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
    except ImportError as error:
        from kabi.model.missing import missing_library

        if not (message := missing_library(error)):
            raise
        print(f"kabi: {message}", file=sys.stderr)
        sys.exit(_UNUSABLE)


if __name__ == "__main__":
    main()
