"""The processor and features in an AMDGPU code object's `e_flags`."""

_FIRST = 0x20
_TABLE = """
    600 601 700 701 702 703 704 -
    801 802 803 810 900 902 904 906
    908 909 90c 1010 1011 1012 1030 1031
    1032 1033 602 705 805 1035 1034 90a
    940 1100 1013 1150 1103 1036 1101 1102
    1200 1250 1151 941 942 - 1201 950
    1310 9-generic 10-1-generic 10-3-generic 11-generic 1152 - 1154
    1153 12-generic 1251 12-5-generic 1172 1170 1171 9-4-generic
    - - 11-7-generic 13-generic
"""
PROCESSORS = {number: f"gfx{name}" for number, name in enumerate(_TABLE.split(), _FIRST) if name != "-"}


def processor(flags: int) -> str | None:
    return PROCESSORS.get(flags & 0xFF)


def features(flags: int, version: int) -> str:
    """As a target id spells them. A feature that may be in either mode is left out."""
    if version < 4:
        return ":sramecc+" * bool(flags & 0x200) + ":xnack+" * bool(flags & 0x100)
    modes = (("sramecc", flags >> 10 & 3), ("xnack", flags >> 8 & 3))
    return "".join(f":{name}{'-+'[mode - 2]}" for name, mode in modes if mode >= 2)
