"""Styled text on a terminal. Only this module needs rich, so a pipe does not pay for its import."""

from collections.abc import Iterable

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style


class Terminal(Console):
    """A rich console that takes text which is already laid out."""

    def __init__(self, *, stderr: bool) -> None:
        super().__init__(stderr=stderr)

    def write(self, pieces: Iterable[tuple[str, str]]) -> None:
        """Prints each text in its style, with no wrapping and no markup."""
        segments = [Segment(text, Style.parse(style) if style else None) for text, style in pieces]
        self.print(Segments(segments), end="", crop=False)

    def on_broken_pipe(self) -> None:
        # rich would exit with 1, which here means that a fault was found.
        raise BrokenPipeError
