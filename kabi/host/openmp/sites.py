"""Every launch in a program, the deferred ones included."""

from collections.abc import Mapping
from dataclasses import replace

from kabi.abi.openmp.bits import decode
from kabi.host.c_library import C_LIBRARY
from kabi.host.dataflow.code import Code
from kabi.host.dataflow.engine import Observed
from kabi.host.dataflow.library import harmless
from kabi.host.dataflow.search import Search
from kabi.host.openmp.launch_call import LaunchObserver
from kabi.host.openmp.mappers import with_mapper_name
from kabi.host.openmp.tasks import ALLOCATORS, Tasks
from kabi.model.launch import Launch

# The runtime's functions that compilers call between filling a launch's arrays and the launch.
_HARMLESS = (
    "__kmpc_push_target_tripcount_mapper",
    "__kmpc_global_thread_num",
    "__kmpc_omp_taskwait_deps_51",
    "__kmpc_omp_wait_deps",
    "omp_get_default_device",
)


def launches(code: Code, kernels: Mapping[int, str], *, has_addresses: bool = False) -> list[Launch]:
    """The launches in order of address. `kernels` gives the name that each region id stands for.

    `has_addresses` says that the code is linked, so that its addresses are not made up.
    """
    observer = LaunchObserver(kernels)
    seen = Tasks()
    library = C_LIBRARY.extended(dict.fromkeys(_HARMLESS, harmless)).extended(seen.effects())
    search = Search(code, observer, library)
    search.analyse_callers()
    _follow_tasks(search, seen)
    found = []
    for site, fact in search.facts().items():
        launch = fact or Launch(kernel=observer.kernel(site.subject), version=None, args=None)
        args = launch.args and tuple(with_mapper_name(arg, code, has_addresses=has_addresses) for arg in launch.args)
        found.append(decode(replace(launch, args=args, where=code.where(site.address))))
    return found


def _follow_tasks(search: Search[Launch], seen: Tasks) -> None:
    """Analyses a task's entry function again, now with what its creators put in the task."""
    waiting = {caller.bounds.start: caller for caller, observed in search.results.items() if _lacks_sizes(observed)}
    if not waiting:
        return
    certain = Tasks()
    for creator in search.code.callers(ALLOCATORS):
        seen.started.clear()
        # A creator's sites are allocations, which must not be reported as launches that no path reaches.
        observed = search.run(replace(creator, sites=frozenset()))
        if observed.is_complete:
            for entry, state in seen.started.items():
                certain.add(entry, state)
    seen.started.clear()
    for entry in waiting.keys() & certain.started.keys():
        caller = waiting[entry]
        search.results[caller] = search.run(caller, certain.enter(search.code, entry))


def _lacks_sizes(observed: Observed[Launch]) -> bool:
    return any(launch and launch.args and launch.args[0].size is None for launch in observed.facts.values())
