"""The place of an error, for both readers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kabi.model.errors import KabiError, error_of


@contextmanager
def placed(where: Callable[[], str]) -> Iterator[None]:
    """Gives a place to an error that has none. It is worked out only then, since counting lines is slow."""
    try:
        yield
    except KabiError as error:
        if error.problem.where:
            raise
        raise error_of(error.at(where())) from None
