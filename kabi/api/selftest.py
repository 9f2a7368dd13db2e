"""`selftest`: in which order do arguments really arrive?"""

from importlib import import_module

from kabi.model.errors import KabiError
from kabi.model.results import Selftest
from kabi.model.wording import listed, offer

SUITES = ("order",)


def selftest(*suites: str) -> Selftest:
    """Runs the named suites, or all of them, through JIT-compiled kernels in a child process."""
    names = list(dict.fromkeys(suite.lower() for suite in suites)) or SUITES
    for name in names:
        if name not in SUITES:
            raise KabiError(f"there is no suite {name!r}{offer(name, SUITES) or f'; choose from {listed(SUITES)}'}")
    return Selftest([case for name in names for case in import_module(f"kabi.suites.{name}").run()])
