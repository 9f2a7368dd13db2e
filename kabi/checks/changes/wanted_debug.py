"""Which images' debug information a comparison can use."""

from kabi.checks.changes.copies import kernels_by_symbol, matched
from kabi.checks.changes.kernels import successors
from kabi.model.binary import Binary


def wanted_debug(old: Binary, new: Binary) -> set[bytes]:
    """The fingerprints of the images that have DWARF, and that will be compared with another image that has it."""
    old_prints = [image.fingerprint for image in old.images]
    new_prints = [image.fingerprint for image in new.images]
    if not any(old_prints) or not any(new_prints):
        return set()
    if old_prints == new_prints and all(image.fingerprint or not image.kernels for image in old.images + new.images):
        return set()

    before = kernels_by_symbol(old)
    after = kernels_by_symbol(new)
    wanted = set()
    for old_symbol, new_symbol in successors(before, after).items():
        for (_, was), (_, now) in matched(before[old_symbol], after[new_symbol]).pairs:
            if was.fingerprint and now.fingerprint and was.fingerprint != now.fingerprint:
                wanted |= {was.fingerprint, now.fingerprint}
    return wanted
