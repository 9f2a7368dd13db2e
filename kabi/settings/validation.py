"""Words what pydantic refuses."""

from collections.abc import Iterable

from pydantic import ValidationError


def place_of(steps: Iterable[str | int]) -> str:
    """A place in a document: ignore[2].gpus."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps if step != "").lstrip(".")


def cause_of(error: ValidationError, words: dict[str, str]) -> str:
    """The cause of the first fault. `words` replace pydantic's, by the fault's type."""
    first = error.errors()[0]
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    return words.get(first["type"], first["msg"][:1].lower() + first["msg"][1:])
