"""What each image of a container takes of its file, and what a build without it would give back.

Only `size` imports this. Damage is passed over here, since the walk of the container reports it.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, pairwise

from kabi import images
from kabi.abi.vendors import intel_gpus
from kabi.formats import bundle, compression, fatbin, ocloc
from kabi.formats.cursor import skip_zeros
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import KabiError
from kabi.model.sizes import Footprint, Packing, apportioned
from kabi.scan.node import Label
from kabi.scan.question import Picker

# HIP aligns its bundles to this, and the images in them unless it compresses them.
_BUNDLE_ALIGNMENT = 4096
_AR_HEADER_SIZE = 60
# The level of clang, nvcc and icpx, each stronger than the last, and whether it looks for distant matches.
_ZSTD_SETTINGS = ((3, True), (5, False), (10, False))
_NEAR_ENOUGH = 1.005


def packing_of(label: Label) -> Packing:
    return label.packing or Packing()


def of_payload(size: int, label: Label) -> Footprint:
    """The footprint of an image that is stored as it is, unless a stream around it is compressed."""
    return label.footprint or packing_of(label).footprint(size)


def of_fatbin(
    data: memoryview, label: Label, formats: dict[int, ImageFormat], picks: Picker | None
) -> dict[tuple[int, int], Footprint]:
    """By the offset of an entry and that of the image in it, which is 0 unless the entry is concatenated."""
    packing = packing_of(label)
    entries: list[fatbin.Entry] = []
    members: dict[int, list[fatbin.Member]] = {}
    with suppress(KabiError):
        entries.extend(fatbin.entries(data))
    footprints = {}
    for entry in entries:
        if entry.kind == fatbin.CONCATENATED:
            members[entry.offset] = []
            with suppress(KabiError):
                members[entry.offset].extend(fatbin.members(entry))
        else:
            footprints[entry.offset, 0] = _of_entry(entry, packing)
    if not members:
        return footprints
    parts = [part for entry in entries for part in members.get(entry.offset, [entry])]
    stand_ins = [Image(formats[part.kind], part.arch) if part.kind in formats else None for part in parts]
    kept = set(map(id, compress(parts, _are_kept(stand_ins, picks))))
    for entry in entries:
        if inside := members.get(entry.offset):
            shares = _of_members(entry, inside, [id(member) in kept for member in inside], packing)
            footprints |= {(entry.offset, member.offset): share for member, share in zip(inside, shares, strict=True)}
    return footprints


def _stored_size(entry: fatbin.Entry) -> int:
    return min(entry.compressed_size, len(entry.stored)) if entry.is_compressed else len(entry.stored)


def _of_entry(entry: fatbin.Entry, packing: Packing) -> Footprint:
    footprint = packing.footprint(_stored_size(entry), entry.header_size + len(entry.stored))
    return footprint._replace(unpacked=entry.plain_size or None) if entry.is_compressed else footprint


def _of_members(
    entry: fatbin.Entry, members: list[fatbin.Member], are_kept: list[bool], packing: Packing
) -> list[Footprint]:
    stored = _stored_size(entry)
    sizes = [member.size for member in members]
    shares = apportioned(packing.of(stored), sizes)
    is_shared = entry.is_compressed and len(members) > 1
    footprints = [Footprint(share, size, share, is_shared) for share, size in zip(shares, sizes, strict=True)]
    if all(are_kept):
        return footprints
    saved = entry.header_size + len(entry.stored)
    with suppress(KabiError):
        if any(are_kept):
            plain = entry.payload()
            rest = b"".join(plain[member.offset :][: member.size] for member in compress(members, are_kept))
            left = _recompressed(stored, plain, rest) if entry.is_compressed else len(rest)
            saved = stored - left + len(entry.table or b"") * are_kept.count(False) // len(members)
        return _with_saving(footprints, are_kept, packing.of(saved))
    return footprints


def of_bundle(
    container: memoryview, plain: memoryview, devices: list[bundle.Entry], label: Label, picks: Picker | None
) -> tuple[Packing, dict[int, Footprint]]:
    """The packing of the entries, and the footprint of each by its index.

    `container` runs on to the end of its section, and is `plain` unless it is compressed.
    """
    _, plain_size = bundle.entries(plain)
    is_compressed = container is not plain
    size = bundle.compressed_size(container) if is_compressed else plain_size
    outer = packing_of(label)
    packing = outer.around(size, plain_size) if is_compressed else outer
    contents = [plain[entry.offset :][: entry.size] for entry in devices]
    footprints = [packing.footprint(len(each)) for each in contents]
    are_kept = _are_kept(list(map(_stand_in, devices, contents)), picks) if picks else []
    if all(are_kept):
        return packing, dict(enumerate(footprints))
    table = plain[: min(entry.offset for entry in devices)]
    alignment = _BUNDLE_ALIGNMENT if all(entry.offset % _BUNDLE_ALIGNMENT == 0 for entry in devices) else 1
    pieces = [table]
    for before, each in pairwise([table, *compress(contents, are_kept)]):
        pieces += [memoryview(bytes(-len(before) % alignment)), each]
    left = _recompressed(size, plain, b"".join(pieces)) if is_compressed else sum(map(len, pieces))
    following = skip_zeros(container, min(size, len(container)))
    if following < len(container) and following % _BUNDLE_ALIGNMENT == 0:
        size = _aligned(size)
        left = _aligned(left)
    return packing, dict(enumerate(_with_saving(footprints, are_kept, outer.of(size - left))))


def _aligned(size: int) -> int:
    return size + -size % _BUNDLE_ALIGNMENT


def _stand_in(entry: bundle.Entry, contents: memoryview) -> Image | None:
    format = images.identify(contents)
    return Image(format, bundle.arch_of(entry.id)) if format else None


def of_ocloc(data: memoryview, members: list[ocloc.Member], label: Label, picks: Picker | None) -> dict[int, Footprint]:
    """By the offset of each member. The filler before one goes with it."""
    packing = packing_of(label)
    whole = [member for member in members if not member.is_filler and member.offset + member.size <= len(data)]
    ends = [members[0].offset - _AR_HEADER_SIZE, *(member.offset + member.size for member in whole)]
    spans = [data[start:end] for start, end in pairwise(ends)]
    footprints = [packing.footprint(member.size, len(span)) for member, span in zip(whole, spans, strict=True)]
    if picks and packing.stored != packing.plain:
        are_kept = _are_kept(list(map(_zebin_stand_in, whole)), picks)
        if sum(are_kept) > sum(member.name == ocloc.GENERIC_IR for member in whole) and not all(are_kept):
            archive = data[: ends[-1]]
            stored = packing.of(len(archive))
            left = _recompressed(stored, archive, b"".join(compress(spans, are_kept)))
            footprints = _with_saving(footprints, are_kept, stored - left)
    return {member.offset: footprint for member, footprint in zip(whole, footprints, strict=True)}


def _zebin_stand_in(member: ocloc.Member) -> Image | None:
    if member.name == ocloc.GENERIC_IR:
        return None
    is_for_one = member.target not in intel_gpus.FAMILY_TARGETS
    return Image("intel-elf", intel_gpus.processor_named(member.target), excludes_relatives=is_for_one)


def _are_kept(stand_ins: Sequence[Image | None], picks: Picker | None) -> list[bool]:
    """Which of a unit's images stay, as far as their container's headers tell."""
    if picks is None:
        return [True] * len(stand_ins)
    kept = set(map(id, picks([image for image in stand_ins if image])))
    return [image is None or id(image) in kept for image in stand_ins]


def _recompressed(stored: int, plain: memoryview, rest: bytes) -> int:
    """How long a stream would be if it held only the rest.

    Targets repeat each other, so the first costs far more than its share. The whole is compressed too, to find
    the nearest compiler's setting, and to make up for what differs from it.
    """
    lengths = {}
    for level, matches_far in _ZSTD_SETTINGS:
        length = lengths[level, matches_far] = compression.zstd_length(plain, level, matches_far=matches_far)
        if length <= stored * _NEAR_ENOUGH:
            break
    level, matches_far = min(lengths, key=lambda setting: abs(lengths[setting] - stored))
    return stored * compression.zstd_length(rest, level, matches_far=matches_far) // lengths[level, matches_far]


def _with_saving(footprints: list[Footprint], are_kept: list[bool], saved: int) -> list[Footprint]:
    """Spreads a container's saving over the images that it would lose."""
    weights = [0 if is_kept else each.unpacked or 0 for each, is_kept in zip(footprints, are_kept, strict=True)]
    shares = apportioned(max(saved, 0), weights)
    return [
        each if is_kept else each._replace(freed=share)
        for each, is_kept, share in zip(footprints, are_kept, shares, strict=True)
    ]
