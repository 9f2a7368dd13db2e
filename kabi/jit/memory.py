"""Lays a launch out in this process's memory, as a compiler's host code does."""

import ctypes
from collections.abc import Sequence

from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS
from kabi.model.launch import Arg, Launch

# A compiler leaves these arrays null unless an entry needs them.
_OPTIONAL_ARRAYS = ("names", "mappers")


def words(values: Sequence[int]) -> "ctypes.Array[ctypes.c_uint64]":
    """A C array of 64-bit words."""
    return (ctypes.c_uint64 * len(values))(*values)


class LaunchInMemory:
    """A launch's struct, with the arrays and strings that it points at. What the launch leaves unknown is 0."""

    def __init__(self, launch: Launch) -> None:
        # The buffers live as long as this object.
        self._buffers: list[object] = []
        # The kernel's name and the entries' names, by address.
        self.texts: dict[int, str] = {}
        self.region = self._hold_text(launch.kernel)
        members = {
            "version": launch.version,
            "num_args": launch.num_args,
            **self._hold_arrays(launch.args or ()),
            **_settings(launch),
        }
        model = STRUCTS[launch.version or 0]
        self.struct = model(**{name: value for name, value in members.items() if name in model.members()})

    def _hold_text(self, text: str | None) -> int:
        if text is None:
            return 0
        buffer = ctypes.create_string_buffer(text.encode(errors="replace"))
        self._buffers.append(buffer)
        self.texts[ctypes.addressof(buffer)] = text
        return ctypes.addressof(buffer)

    def _hold_arrays(self, args: Sequence[Arg]) -> dict[str, int]:
        """The address of each array that is not null."""
        addresses = {}
        for name, attribute in ARRAYS.items():
            if attribute == "name":
                values = [self._hold_text(arg.name) for arg in args]
            else:
                values = [getattr(arg, attribute) or 0 for arg in args]
            is_needed = any(values) if name in _OPTIONAL_ARRAYS else bool(values)
            if is_needed:
                array = words(values)
                self._buffers.append(array)
                addresses[name] = ctypes.addressof(array)
        return addresses


def _settings(launch: Launch) -> dict[str, object]:
    settings: dict[str, object] = {}
    for name in SETTINGS:
        value = getattr(launch, name)
        if isinstance(value, tuple):
            settings[name] = tuple(size or 0 for size in value)
        elif value is not None:
            settings[name] = value
    return settings
