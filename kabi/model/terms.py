"""Words that the vendors' tables share with findings. `inspect` loads those tables, and needs no finding."""

from typing import Literal

Severity = Literal["error", "warning", "note"]
LimitKind = Literal["threads", "registers", "shared", "required-block", "cluster", "grid", "parameters"]
