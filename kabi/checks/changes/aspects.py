"""What one kernel needs of a device that it did not need in the old release."""

from kabi.checks.changes.copies import Match
from kabi.model.binary import in_order
from kabi.model.findings import Finding
from kabi.model.wording import listed


def aspects_finding(match: Match, path: str, symbol: str) -> Finding | None:
    """A warning, as in `check`: a library may choose another kernel for a device that lacks the aspect."""
    gained: set[str] = set()
    for (was, old_image), (now, new_image) in match.pairs:
        # Another format may only be the first to state a need that the kernel always had.
        if now.aspects and (was.aspects is not None or old_image.format == new_image.format):
            gained |= set(now.aspects) - set(was.aspects or ())
    if not gained:
        return None
    message = (
        f"It now needs {listed(in_order(gained))}, so it will fail on a GPU that lacks that, unless the library "
        "chooses another kernel there; kabi check --gpu tells."
    )
    return Finding("needs-feature", "warning", message, path, symbol)
