"""Libraries for another processor than the one that a GPU is built together with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.units import Library
from kabi.model.wording import counted


def host_caveats(libraries: Iterable[Library], gpu: Target, name: str) -> Iterator[str]:
    """A caveat for each package, or lone library, whose host code cannot run beside the GPU of that name."""
    own = gpu.vendor.host_processor(gpu, name)
    if own is None:
        return
    groups = defaultdict(list)
    for library in libraries:
        if library.host_processor not in (None, own):
            groups[library.package or library.path, library.host_processor].append(library)
    for (package, processor), members in groups.items():
        if len(members) == 1:
            subject = f"{members[0].path}: its host code is"
        else:
            subject = f"{package}: {counted(len(members), 'library', 'libraries')} have host code"
        yield f"{subject} for {processor}, but {name} comes with an {own} processor; only the GPU's code was judged"
