"""What `explain` says of each finding about a run."""

from kabi.checks.request import Codes

CODES: Codes = {
    "ran-on-host": (
        "a target region ran on the host, although the program did not ask for that",
        "When offloading is disabled, or no device takes any of the program's images, the runtime hands the region "
        "back without a word. The result is right, and there is no speed-up. A region whose if clause is false never "
        "calls the runtime, and is not seen. Naming the host in a device clause, while devices exist, is no finding.",
        "Run kabi check --gpu to see whether an image fits the GPU, and build with its --offload-arch. "
        "OMP_TARGET_OFFLOAD=mandatory makes the runtime stop the program instead.",
    ),
    "mapping-conflict": (
        "the runtime aborted the program, because it could not map a variable",
        'A range that overlaps a mapping must lie all inside it, or the runtime says "explicit extension not allowed". '
        'One with the present modifier must be mapped already, or it says "does not exist for host address". This is '
        "reported only if the call did not return.",
        "Map the largest section first, or end the smaller mapping before the larger one begins. Memory that was freed "
        "while it was mapped causes this too, once malloc hands it out again.",
    ),
    "unmapped-pointer": (
        "a kernel was given a pointer to host memory that is not mapped",
        "A pointer that no clause names is only looked up among the device's mappings. If it is in none, the kernel "
        'gets the host\'s address, and a GPU stops with "an illegal memory access" or a memory fault. It is a '
        "warning, since the kernel may never follow the pointer, or the memory may be managed. Pointers inside a "
        "struct are not judged.",
        "Map what it points to, as in map(tofrom: p[0:n]). Name a pointer to device or managed memory in "
        "is_device_ptr.",
    ),
    "stale-copy": (
        "a map clause copied nothing, so the host and the device disagree",
        "map copies in only when it makes a mapping, and out only when it ends one. Inside target data, or after "
        "enter data, it does neither.",
        "Inward: the host's bytes have changed since their last copy, and a kernel then used the mapping. Any update "
        "since, even of a part, clears this. Outward: a region names a variable in map(from) or map(tofrom), no "
        "later kernel uses it, and its mapping ends with no copy back. It is a warning, since a trace shows neither "
        "what a kernel reads nor what the host needs.",
        "Use target update to(...) or from(...), or the always modifier, or end the mapping with map(from: ...).",
    ),
    "leaked-mapping": (
        "a variable was still mapped when the program ended",
        "Each enter data raises a count, and each exit data lowers it. While it is above 0 the device's memory stays "
        "in use, map(from) copies nothing back, and whatever the host later puts at that address is taken to be on the "
        "device already. It is a warning, since the end of a program frees everything. A program that was killed is "
        "not judged.",
        "Match each enter data with an exit data, or end them all at once with map(delete: ...).",
    ),
    "repeated-transfer": (
        "the same bytes were copied to a device again and again",
        "A range of more than 64 bytes went to one device with the contents of its previous copy, at least 10 times "
        "and 1 MiB in all. It is a warning, since a kernel may have overwritten the device's copy in between.",
        "Put target data map(to: ...) around the loop. The map clauses inside it then copy nothing.",
    ),
}
