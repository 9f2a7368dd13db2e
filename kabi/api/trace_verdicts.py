"""What `trace` adds to a recording: the verdicts on it."""

import os

from kabi.checks.running.verdicts import verdicts_of
from kabi.model.findings import by_severity
from kabi.model.results import Trace
from kabi.model.run import Moved

# With either, AMD's runtime may choose by itself to copy nothing.
_ZERO_COPY_SETTINGS = ("HSA_XNACK", "OMPX_APU_MAPS")


def with_verdicts(trace: Trace, program: str) -> Trace:
    """Fills in the findings and, where the runtime did not count them and a replay is exact, the bytes moved."""
    verdicts = verdicts_of(trace, program)
    trace.findings = by_severity(verdicts.findings)
    trace.unjudged = verdicts.gaps + verdicts.caveats
    may_share_memory = any(os.environ.get(name, "0") != "0" for name in _ZERO_COPY_SETTINGS)
    if trace.moved == Moved() and not trace.missed_a_library and not may_share_memory:
        trace.moved = verdicts.moved
    return trace
