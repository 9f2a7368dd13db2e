"""`acc_on_device`: a device type's number means nothing without its vendor."""

FUNCTION = "acc_on_device"
FORTRAN_FUNCTION = "acc_on_device_h_"
ARGUMENT_BITS = 32

# PGI is NVHPC's predecessor; only PGI 17 has radeon, and only 19 has current. flang has no numbers of its own.
DEVICE_TYPES: dict[str, dict[str, int]] = {
    "GCC": {"none": 0, "default": 1, "host": 2, "not_host": 4, "nvidia": 5, "radeon": 8, "current": -1},
    "PGI": {"none": 0, "default": 1, "host": 2, "not_host": 3, "nvidia": 4, "radeon": 5, "current": 10},
}
# For code that runs on each device, the types for which libgomp answers true. PGI's own table is not known.
TRUE_ON = {"host": ("none", "host"), "nvptx": ("not_host", "nvidia"), "amdgcn": ("not_host", "radeon")}


def narrowed(argument: int) -> int:
    """What the C function makes of an argument: its low 32 bits, as a signed enum."""
    modulus = 1 << ARGUMENT_BITS
    low_bits = argument % modulus
    return low_bits if low_bits < modulus // 2 else low_bits - modulus


def on_device(device: str, argument: int) -> bool:
    """What libgomp answers to code that runs on the device."""
    true_for = [DEVICE_TYPES["GCC"][name] for name in TRUE_ON[device]]
    return narrowed(argument) in true_for


def meanings(number: int) -> dict[str, str | None]:
    """What each vendor calls a number."""
    return {vendor: _name_of(number, types) for vendor, types in DEVICE_TYPES.items()}


def _name_of(number: int, types: dict[str, int]) -> str | None:
    return next((name for name, value in types.items() if value == number), None)
