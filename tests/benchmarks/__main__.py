"""`make bench`: fails if any goal is missed. Words on the command line choose among its parts."""

import sys

from tests.benchmarks import debug, packages, peers, refusals, scaling, size, sycl, tracing

PARTS = {
    "peers": peers,
    "sycl": sycl,
    "size": size,
    "packages": packages,
    "debug": debug,
    "tracing": tracing,
    "scaling": scaling,
    "refusals": refusals,
}

outcomes = [PARTS[name].run() for name in sys.argv[1:] or PARTS]
sys.exit(not all(outcomes))
