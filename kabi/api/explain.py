"""`explain`: what is a version, a map type, a finding, or another part of an ABI?"""

import re
from collections.abc import Callable
from functools import partial

from kabi.abi.device.static_loops import ENTRY_POINTS
from kabi.abi.openmp import spelling
from kabi.abi.openmp.bits import MAP_TYPES
from kabi.abi.openmp.versions import VERSIONS
from kabi.abi.vendors import products, targets
from kabi.abi.vendors.gpus import AMD_GPUS, GENERIC, SMS
from kabi.model.errors import KabiError
from kabi.model.results import Explanation, Topic
from kabi.model.wording import offer
from kabi.topics import device_side, findings, gpus, launch_abi

_NAMED: dict[str, Callable[[], Topic]] = {
    **dict.fromkeys(("gpus", "targets", "products"), gpus.overview),
    "versions": launch_abi.overview,
    "dyn_ptr": launch_abi.dyn_ptr,
    "map-types": launch_abi.map_types,
    "flags": launch_abi.flags,
    **dict.fromkeys(("loops", "static-loops", "one_iteration_per_thread", *ENTRY_POINTS), device_side.static_loops),
    **dict.fromkeys(("groups", "get_num_groups", "hidden-arguments", "dispatch-packet"), device_side.groups),
    **dict.fromkeys(("acc_on_device", "openacc"), device_side.acc_on_device),
    **{code: partial(findings.finding, code) for code in findings.CODES},
}
_VERSION = re.compile(rf"(?:v|version ?)(\d{{1,4}})|({'|'.join(map(str, VERSIONS))})", re.I)


def explain(*topics: str) -> Explanation:
    """Explains each topic. Several versions become one topic, which shows them side by side."""
    words = [word.strip() for word in topics]
    labels = list(dict.fromkeys(int(m[1] or m[2]) for word in words if (m := _VERSION.fullmatch(word))))
    for label in labels:
        if label not in VERSIONS:
            raise KabiError(f"version {label} is unknown; kabi knows v0 to v{max(VERSIONS)}")
    others = [_topic(word) for word in words if not _VERSION.fullmatch(word)]
    return Explanation([launch_abi.versions(labels), *others] if labels else others)


def topic_names() -> list[str]:
    return [*_NAMED, *(f"v{label}" for label in VERSIONS), *(bit.name for bit in MAP_TYPES.bits)]


def _folded(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower()).removesuffix("s")


def _topic(word: str) -> Topic:
    for name, make in _NAMED.items():
        if _folded(name) == _folded(word):
            return make()
    # A number alone is a map type, although some products are numbers too.
    target = None if spelling.is_number(word) else targets.parse(products.target_of(word) or word.lower())
    if target and (target.sm in SMS or target.processor in (*AMD_GPUS, *GENERIC)):
        return gpus.target(word, target)
    try:
        return launch_abi.map_type(word, spelling.map_type(word))
    except KabiError:
        if spelling.is_number(word) or "|" in word:
            raise
    known = [*topic_names(), *products.TARGET_OF]
    raise KabiError(f"there is no topic {word!r}{offer(word, known) or '; see kabi explain --help'}")
