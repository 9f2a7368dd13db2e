"""`selftest`: in which order do arguments really arrive?"""

from importlib import import_module

from kabi.api.libraries import Paths, as_list, read_device_library, read_shared_library
from kabi.model.errors import KabiError
from kabi.model.results import Case, Selftest
from kabi.model.wording import listed, offer
from kabi.suites.runner import Judges, skipped_library
from kabi.system.platforms import require_linux_x86_64

SUITES = ("order", "runtime", "mapping", "loops", "groups", "openacc")


def selftest(*suites: str, runtimes: Paths = (), device_libs: Paths = ()) -> Selftest:
    """Runs the named suites, or all of them, through JIT-compiled kernels in a child process.

    Each of `runtimes` (shared libraries) and `device_libs` (bitcode) is really run, and judges the model.
    """
    names = list(dict.fromkeys(suite.lower() for suite in suites)) or SUITES
    for name in names:
        if name not in SUITES:
            hint = offer(name, SUITES) or f"; choose from {listed(SUITES)}"
            raise KabiError(f"there is no suite {name!r}{hint}")
    paths = as_list(runtimes)
    if suites and "runtime" in names:
        require_linux_x86_64("selftest runtime")
        if not paths:
            raise KabiError("the runtime suite drives a real libomptarget; name one with --runtime")
    judges = Judges(
        {path: read_shared_library(path) for path in paths},
        {path: read_device_library(path) for path in as_list(device_libs)},
    )
    cases: list[Case] = []
    for name in names:
        cases += import_module(f"kabi.suites.{name}").run(judges)
    used = {case.judge for case in cases}
    reason = f"it defines no function that {listed(names, 'or')} can run"
    for path in (*judges.runtimes, *judges.device_libs):
        if path not in used:
            cases.append(skipped_library(names[0], path, reason))
    return Selftest(cases)
