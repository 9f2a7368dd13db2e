"""The processor and features in an AMDGPU code object's `e_flags`."""

from kabi.abi.vendors.gpus import AMD_BY_NUMBER


def processor(flags: int) -> str | None:
    return AMD_BY_NUMBER.get(flags & 0xFF)


def features(flags: int, version: int) -> str:
    """As a target id spells them. A feature that may be in either mode is left out."""
    if version < 4:
        return ":sramecc+" * bool(flags & 0x200) + ":xnack+" * bool(flags & 0x100)
    modes = (("sramecc", flags >> 10 & 3), ("xnack", flags >> 8 & 3))
    return "".join(f":{name}{'-+'[mode - 2]}" for name, mode in modes if mode >= 2)
