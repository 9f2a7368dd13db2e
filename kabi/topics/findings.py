"""What each code of `check` means."""

from kabi.model.results import Topic
from kabi.topics import topic

# What is wrong, what happens, and what to do.
CODES = {
    "device-runtime-signature": (
        "a module calls a static loop function with other parameters than its device runtime defines",
        "Pointers are opaque and the names never changed, so the link succeeds. An old caller leaves "
        "one_iteration_per_thread undefined, and can lose iterations. A new caller's flag is dropped by an old "
        "runtime, and generation A also runs one iteration too many.",
        "Link the device runtime of the compiler's own release. kabi explain loops shows the generations.",
    ),
}


def finding(code: str) -> Topic:
    fault, *paragraphs = CODES[code]
    return topic(code, f"{code}: {fault}", *paragraphs)
