"""`explain`: what is a version, a map type, a finding, or another part of an ABI?"""

import re
from collections.abc import Callable
from functools import partial

from kabi.abi.device.static_loops import ENTRY_POINTS
from kabi.abi.openmp import spelling
from kabi.abi.openmp.bits import MAP_TYPES
from kabi.abi.openmp.versions import VERSIONS
from kabi.abi.vendors import registry
from kabi.model.errors import KabiError
from kabi.model.results import Explanation, Topic
from kabi.model.wording import offer
from kabi.topics import device_side, findings, gpus, launch_abi
from kabi.topics.error_search import codes_for_error

_NAMED: dict[str, Callable[[], Topic]] = {
    **dict.fromkeys(("gpus", "targets", "products"), gpus.overview),
    **dict.fromkeys(("verdicts", "native", "jit", "selective", "partial"), findings.verdicts),
    "versions": launch_abi.overview,
    "dyn_ptr": launch_abi.dyn_ptr,
    "map-types": launch_abi.map_types,
    "flags": launch_abi.flags,
    **dict.fromkeys(("loops", "static-loops", "one_iteration_per_thread", *ENTRY_POINTS), device_side.static_loops),
    **dict.fromkeys(("groups", "get_num_groups", "hidden-arguments", "dispatch-packet"), device_side.groups),
    **dict.fromkeys(("acc_on_device", "openacc"), device_side.acc_on_device),
    **{code: partial(findings.finding, code) for code in findings.CODES},
    **dict.fromkeys(("fp64", "sub-group-size", "aspects"), partial(findings.finding, "needs-feature")),
}
# With a prefix, any number is taken for a version; without one, only a version that kabi knows.
_PREFIXED_VERSION = re.compile(r"(?:v|version ?)(\d{1,4})", re.IGNORECASE)
_BARE_VERSIONS = {str(label): label for label in VERSIONS}


def explain(*topics: str) -> Explanation:
    """Explains each topic. Several versions become one topic, and a driver's error the codes that can cause it."""
    labels: list[int] = []
    words: list[str] = []
    for word in map(str.strip, topics):
        label = _version_label(word)
        if label is None:
            words.append(word)
        elif label not in VERSIONS:
            raise KabiError(f"version {label} is unknown; kabi knows v0 to v{max(VERSIONS)}")
        elif label not in labels:
            labels.append(label)
    others = _topics(words)
    return Explanation([launch_abi.versions(labels), *others] if labels else others)


def topic_names() -> list[str]:
    """Every topic that is neither a GPU nor a number."""
    return [*_NAMED, *(f"v{label}" for label in VERSIONS), *(bit.name for bit in MAP_TYPES.bits)]


def _version_label(word: str) -> int | None:
    match = _PREFIXED_VERSION.fullmatch(word)
    return int(match[1]) if match else _BARE_VERSIONS.get(word)


def _folded(name: str) -> str:
    """The name without its case, separators and plural."""
    return re.sub(r"[-_ ]", "", name.lower()).removesuffix("s")


def _topics(words: list[str]) -> list[Topic]:
    """The topic of each word. Words that are no topics may be one error's message, typed without quotes."""
    try:
        return [found for word in words for found in _topic_or_causes(word)]
    except KabiError:
        if causes := _causes(" ".join(words)):
            return causes
        raise


def _topic_or_causes(word: str) -> list[Topic]:
    try:
        return [_topic(word)]
    except KabiError:
        if causes := _causes(word):
            return causes
        raise


def _causes(error: str) -> list[Topic]:
    return [findings.finding(code) for code in codes_for_error(error)]


def _topic(word: str) -> Topic:
    for name, make in _NAMED.items():
        if _folded(name) == _folded(word):
            return make()
    # A number alone is a map type, although some products are numbers too.
    is_number = spelling.is_number(word)
    gpu_topic = None if is_number else gpus.target(word)
    if gpu_topic:
        return gpu_topic
    try:
        return launch_abi.map_type(word, spelling.map_type(word))
    except KabiError:
        if is_number or "|" in word:
            raise
    nearest = offer(word, [*topic_names(), *registry.products().processors])
    advice = nearest or "; see kabi explain --help"
    raise KabiError(f"there is no topic {word!r}{advice}")
