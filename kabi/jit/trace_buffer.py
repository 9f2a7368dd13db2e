"""The memory that traced processes share with kabi. A record is complete the moment that it is written."""

from collections import Counter
from collections.abc import Iterator
from struct import Struct, unpack_from
from typing import Any

from kabi.abi.c.alignment import align_up
from kabi.abi.openmp import bits
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS, KernelArgsV1
from kabi.formats.cursor import skip_zeros, text
from kabi.model.launch import Arg, Launch
from kabi.model.limits import MAX_ARGS

# Kernels, then launches. Only the pages that are touched take memory.
KERNELS_END = 64 << 20
_LARGEST = 1 << 30
_WORD_SIZE = 8
# The header's words: launches seen, the bytes used by kernels and by launches, and launches of no known kernel.
SEEN = 0
KERNEL_BYTES = 8
LAUNCH_BYTES = 16
UNKNOWN_COUNT = 24
HEADER_SIZE = 32
# A kernel: its launches and the length of its name, which follows.
KERNEL = Struct("<QQ")
# A launch: its size, whether it is complete, its kernel's offset, and the call's teams and threads.
# The struct follows, and then the arrays.
LAUNCH = Struct("<QQQqq")
NOT_PASSED = -1
STRUCT_SIZE = STRUCTS[max(STRUCTS)].size()
COPIED_ARRAYS = ("bases", "ptrs", "sizes", "map_types", "mappers")
_ENTRY_SIZE = _WORD_SIZE * len(COPIED_ARRAYS)
_SMALLEST_RECORD = LAUNCH.size + STRUCT_SIZE
_LARGEST_RECORD = _SMALLEST_RECORD + _ENTRY_SIZE * MAX_ARGS


def capacity() -> int:
    """The size to give the shared memory.

    Under `ulimit -v` even untouched pages count, against the program too, so it is left three quarters.
    """
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    if allowed == resource.RLIM_INFINITY:
        return _LARGEST
    return min(_LARGEST, max(allowed // 4, 2 * KERNELS_END))


def _word(buffer: memoryview, offset: int) -> int:
    return int.from_bytes(buffer[offset : offset + _WORD_SIZE], "little")


def _past_zeros(buffer: memoryview, offset: int, step: int) -> int:
    """The offset of the next record, a whole number of steps ahead; the buffer's length if there is none.

    A thread that was killed before it wrote leaves zeros. More of them than a record can have mark the end.
    """
    window = buffer[: offset + _LARGEST_RECORD + step]
    found = skip_zeros(window, offset)
    return found - (found - offset) % step if found < len(window) else len(buffer)


def read(buffer: memoryview) -> tuple[list[Launch], Counter[str | None]]:
    """The launches that were kept, and how often each kernel was launched in all.

    A program that is worth tracing may write anywhere, here too, so no size is trusted.
    """
    names: dict[int, str | None] = {}
    counts = Counter[str | None]({None: _word(buffer, UNKNOWN_COUNT)})
    offset = HEADER_SIZE
    end = min(HEADER_SIZE + _word(buffer, KERNEL_BYTES), KERNELS_END - KERNEL.size)
    while (offset := _past_zeros(buffer, offset, KERNEL.size)) < end:
        count, length = KERNEL.unpack_from(buffer, offset)
        name = buffer[offset + KERNEL.size :][: min(length, end - offset, _LARGEST_RECORD)]
        names[offset] = text(bytes(name).partition(b"\0")[0]) or None
        counts[names[offset]] += count
        offset = min(offset + KERNEL.size + align_up(length, _WORD_SIZE), end)
    launched = Counter({name: count for name, count in counts.items() if count})
    return list(_launches(buffer, names)), launched


def _launches(buffer: memoryview, names: dict[int, str | None]) -> Iterator[Launch]:
    offset = KERNELS_END
    end = min(KERNELS_END + _word(buffer, LAUNCH_BYTES), len(buffer) - LAUNCH.size)
    known: dict[bytes, Launch] = {}
    while (offset := _past_zeros(buffer, offset, _WORD_SIZE)) < end:
        size, is_complete, kernel, teams, threads = LAUNCH.unpack_from(buffer, offset)
        if not _SMALLEST_RECORD <= size <= min(_LARGEST_RECORD, len(buffer) - offset):
            return
        if is_complete == 1:
            # A loop launches the same thing again and again.
            record = bytes(buffer[offset : offset + size])
            if record not in known:
                known[record] = _launch(record[LAUNCH.size :], names.get(kernel), teams, threads)
            yield known[record]
        offset += size


def _launch(record: bytes, kernel: str | None, teams: int, threads: int) -> Launch:
    head = KernelArgsV1.unpack(record)
    # A newer version is taken to start as the newest that is known.
    struct = STRUCTS[min(head.version, max(STRUCTS))].unpack(record) if head.version else None
    settings = {name: getattr(struct, name) for name in SETTINGS if hasattr(struct, name)}
    if "num_teams" not in settings and teams != NOT_PASSED:
        settings |= {"num_teams": (teams, 0, 0), "thread_limit": (threads, 0, 0)}
    args = _entries(record[STRUCT_SIZE:], head)
    return bits.decode(Launch(kernel=kernel, version=head.version, args=args, **settings))


def _entries(arrays: bytes, head: KernelArgsV1) -> tuple[Arg, ...]:
    """The entries in the copied arrays. An array that was null leaves its field unknown."""
    count = len(arrays) // _ENTRY_SIZE
    rows: list[dict[str, Any]] = [{"map_type": None} for _ in range(count)]
    for index, name in enumerate(COPIED_ARRAYS):
        if getattr(head, name):
            column = unpack_from(f"<{count}Q", arrays, _WORD_SIZE * count * index)
            for row, value in zip(rows, column, strict=True):
                row[ARRAYS[name]] = value
    return tuple(Arg(**row) for row in rows)
