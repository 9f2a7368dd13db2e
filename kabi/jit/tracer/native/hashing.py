"""Hashes all the bytes of a host range, which may have been freed."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.process import state
from kabi.jit.words import WORD, Words, address_of, atomic_add, folded_product, stack, static

_PIECE = 1 << 16
_BLOCK = 64
# The fractions of the square roots of the first primes, as bits with no pattern.
_KEY_0 = 0x6A09_E667_F3BC_C909
_KEY_1 = 0xBB67_AE85_84CA_A73B
_KEY_2 = 0x3C6E_F372_FE94_F82B
_KEY_3 = 0xA54F_F53A_5F1D_36F1

_large_bytes = static("large_bytes", Words, 8)


def hash_of(start: int, size: int) -> int:
    """0 if the range is too large or cannot be read."""
    if not _is_affordable(size):
        atomic_add(address_of(state.note.too_large), 1)
        return 0
    page = start & -libc.PAGE
    is_readable = libc.madvise(page, start + size - page, libc.MADV_POPULATE_READ) == 0
    # Before Linux 5.14 that call always fails. The kernel then copies each piece, or says that it cannot.
    copy = 0 if is_readable else libc.malloc(_PIECE)
    result = size
    done = 0
    while done < size:
        length = size - done if size - done < _PIECE else _PIECE
        if not is_readable and not _copy_safely(copy, start + done, length):
            atomic_add(address_of(state.note.unreadable), 1)
            break
        result = _mixed(result, copy or start + done, length)
        done += length
    libc.free(copy)
    return result | 1 if done == size else 0


def word_at(address: int) -> int:
    """0 if it cannot be read."""
    word = Words(stack(WORD))
    return word[0] if _copy_safely(word, address, WORD) else 0


def _is_affordable(size: int) -> int:
    if size <= layout.ALWAYS_HASHED or state.shared.hashes_all:
        return True
    return size <= layout.SOMETIMES_HASHED and atomic_add(_large_bytes, size) + size <= layout.HASHING_ALLOWANCE


def _copy_safely(target: int, source: int, size: int) -> int:
    vectors = Words(stack(32))
    vectors[0] = target
    vectors[1] = size
    vectors[2] = source
    vectors[3] = size
    return libc.syscall(libc.SYS_PROCESS_VM_READV, state.note.pid, vectors, 1, address_of(vectors[2]), 1, 0) == size


def _mixed(seed: int, start: int, size: int) -> int:
    """Four chains of products, which the processor works on side by side."""
    last_block = stack(_BLOCK)
    a = seed ^ _KEY_1
    b = seed ^ _KEY_2
    c = seed ^ _KEY_3
    d = seed ^ _KEY_0
    end = start + size
    while start < end:
        words = Words(start)
        if end - start < _BLOCK:
            words = Words(libc.memcpy(libc.memset(last_block, 0, _BLOCK), start, end - start))
        a += folded_product(words[0] ^ _KEY_0, words[1] ^ a)
        b += folded_product(words[2] ^ _KEY_1, words[3] ^ b)
        c += folded_product(words[4] ^ _KEY_2, words[5] ^ c)
        d += folded_product(words[6] ^ _KEY_3, words[7] ^ d)
        start += _BLOCK
    return folded_product(a ^ _KEY_0, b) + folded_product(c ^ _KEY_2, d)
