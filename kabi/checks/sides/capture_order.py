"""The order in which the host passes a region's variables, against that in which the kernel takes them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kabi.model.captures import Capture
from kabi.model.launch import Arg
from kabi.model.terms import Severity
from kabi.model.wording import listed

Names = Sequence[str | None]

# The variable that an entry's expression starts from: `row` of `row[2:3]`, `part` of `part.high` or `part%high`.
_VARIABLE = re.compile(r"[*(]*+(?:\w*::)*+(?P<name>[\w$]++)(?:$|[\[(.%)]|->)")
_MOST_NAMED = 4


class Misorder(NamedTuple):
    severity: Severity
    message: str


def variable_of(entry: Arg) -> str | None:
    """The variable that an entry maps, or maps a part of."""
    match = _VARIABLE.match(entry.name or "")
    return match["name"] if match else None


def sent_names(entries: Sequence[Arg], on_host: Sequence[Capture], taken: Names) -> list[str | None]:
    """The variable behind each entry. An entry's own name counts only if the kernel knows it, as often."""
    written = list(map(variable_of, entries))
    surplus = Counter(written) - Counter(taken)
    declared: Names = [each.name for each in on_host] if len(on_host) == len(entries) else [None] * len(entries)
    return [name if name and name not in surplus else other for name, other in zip(written, declared, strict=True)]


def misorder(sent: Names, taken: Names) -> Misorder | None:
    """How two orders differ. If `taken` leaves some variables out, only the order of the others can be compared."""
    if len(sent) != len(taken):
        once = {name for name in sent if name and sent.count(name) == taken.count(name) == 1}
        sent = [name for name in sent if name in once]
        taken = [name for name in taken if name in once]
    wrong = [(ours, theirs) for ours, theirs in zip(sent, taken, strict=True) if ours and theirs and ours != theirs]
    if not wrong:
        return None
    swaps = [f"{ours} arrives as {theirs}" for ours, theirs in wrong[:_MOST_NAMED]]
    if len(wrong) > _MOST_NAMED:
        swaps.append(f"{len(wrong) - _MOST_NAMED} more are misplaced")
    if any(ours in taken or theirs in sent for ours, theirs in wrong):
        return Misorder("error", f"{listed(swaps)}. The kernel will compute with the wrong values.")
    return Misorder("warning", f"{listed(swaps)}. Unless only the name differs, the kernel gets the wrong variable.")
