"""The processor and features in an AMDGPU code object's `e_flags`."""

from kabi.abi.vendors.amd_gpus import GENERIC_NUMBERS, GPUS

_PROCESSOR_MASK = 0xFF
_BY_NUMBER = {gpu.number: gpu.processor for gpu in GPUS} | {number: name for name, number in GENERIC_NUMBERS.items()}
_MODES_BY_NUMBER = {gpu.number: gpu.modes for gpu in GPUS}

# Before code object version 4, a feature is one bit: on or off, and never "either mode".
_FIRST_VERSION_WITH_SETTINGS = 4
_FEATURE_BITS = {"sramecc": 0x200, "xnack": 0x100}
# From then on it is two bits: 0 unsupported, 1 either mode, 2 off, 3 on.
_SETTING_SHIFTS = {"sramecc": 10, "xnack": 8}
_SETTING_MASK = 0b11
_SIGN_OF_SETTING = {2: "-", 3: "+"}


def processor(flags: int) -> str | None:
    """The processor or generic target, or None if kabi does not know its number."""
    return _BY_NUMBER.get(flags & _PROCESSOR_MASK)


def features(flags: int, version: int) -> str:
    """The features, as a target ID spells them. One that may be in either mode is left out."""
    if version < _FIRST_VERSION_WITH_SETTINGS:
        return _features_of_bits(flags)
    spelled = ""
    for name, shift in _SETTING_SHIFTS.items():
        setting = (flags >> shift) & _SETTING_MASK
        if setting in _SIGN_OF_SETTING:
            spelled += f":{name}{_SIGN_OF_SETTING[setting]}"
    return spelled


def _features_of_bits(flags: int) -> str:
    """A clear bit means "off" only on a processor that has the feature."""
    modes = _MODES_BY_NUMBER.get(flags & _PROCESSOR_MASK, ())
    spelled = ""
    for name, bit in _FEATURE_BITS.items():
        if flags & bit:
            spelled += f":{name}+"
        elif name in modes:
            spelled += f":{name}-"
    return spelled
