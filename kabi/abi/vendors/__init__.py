"""Each vendor's GPUs, and which code loads on them.

`vendor` is the interface, and `registry` lists the vendors and finds the one that owns a name or an image.
Code outside this package asks `target.vendor`, and never which vendor that is.
"""


def arch_selects(wanted: str, arch: str | None) -> bool:
    """Whether `--arch wanted` selects an image for `arch`.

    A processor's name also selects its variants: sm_90 takes sm_90a, and gfx90a takes gfx90a:xnack-.
    """
    # Imported here, so that `inspect` loads the vendors only when it is given --arch.
    from kabi.abi.vendors.registry import VENDORS

    if arch is None:
        return False
    wanted = wanted.strip().lower()
    for vendor in VENDORS:
        wanted = vendor.respelled(wanted)
    return wanted == arch or any(wanted == vendor.without_variant(arch) for vendor in VENDORS)
