"""Where the functions of a program begin and end, from symbols and unwind tables."""

from bisect import bisect_right
from operator import attrgetter

from kabi.formats import unwind
from kabi.formats.elf import STT_FUNC
from kabi.host.elf.program import Program

# How far back to look for the start of a function that nothing describes.
_LONGEST_UNDESCRIBED = 1 << 16
_first_call = attrgetter("calls.start")


class Functions:
    def __init__(self, program: Program) -> None:
        self.program = program
        # Each of these three is by a function's start.
        self._names: dict[int, str] = {}
        self._frames: dict[int, unwind.Frame] = {}
        self._pads: dict[int, list[unwind.LandingPad]] = {}
        for symbol in program.symbols:
            if symbol.type == STT_FUNC and symbol.size:
                self._names[symbol.value] = symbol.name
                self._frames[symbol.value] = unwind.Frame(symbol.value, symbol.value + symbol.size, exception_table=0)
        for area in program.areas:
            if area.name == ".eh_frame":
                for frame in unwind.frames(area.data, area.start):
                    self._frames[frame.start] = frame
        self._starts = sorted(self._frames)

    def described(self, address: int) -> unwind.Frame | None:
        """The function around an address, if a symbol or an unwind table gives it."""
        index = bisect_right(self._starts, address) - 1
        if index < 0:
            return None
        frame = self._frames[self._starts[index]]
        return frame if address < frame.end else None

    def bounds(self, address: int) -> range:
        """The function around an address or, if nothing describes it, the gap between those that are."""
        if frame := self.described(address):
            return range(frame.start, frame.end)
        area = self.program.area_at(address)
        if area is None:
            return range(address, address)
        # Neighbouring addresses share a window, so that they get the same bounds.
        window = address - address % _LONGEST_UNDESCRIBED
        start = max(area.start, window - _LONGEST_UNDESCRIBED)
        end = min(area.end, window + 2 * _LONGEST_UNDESCRIBED)
        following = bisect_right(self._starts, address)
        if following > 0:
            previous = self._frames[self._starts[following - 1]]
            start = max(start, previous.end)
        if following < len(self._starts):
            end = min(end, self._starts[following])
        return range(start, end)

    def starts_at(self, address: int) -> bool:
        return address in self._frames

    def landing_pad(self, call: int) -> int | None:
        """Where control goes if the call at an address throws."""
        frame = self.described(call)
        if frame is None or not frame.exception_table:
            return None
        if frame.start not in self._pads:
            self._pads[frame.start] = self._read_pads(frame)
        pads = self._pads[frame.start]
        index = bisect_right(pads, call, key=_first_call) - 1
        return pads[index].address if index >= 0 and call in pads[index].calls else None

    def _read_pads(self, frame: unwind.Frame) -> list[unwind.LandingPad]:
        area = self.program.area_at(frame.exception_table)
        if area is None:
            return []
        table = area.data[frame.exception_table - area.start :]
        return sorted((pad for pad in unwind.landing_pads(table, frame.start) if pad.calls), key=_first_call)

    def where(self, address: int) -> str:
        """An address as a person would look it up: by function, by an object's section, or as it is."""
        frame = self.described(address)
        if frame and frame.start in self._names:
            return f"{self._names[frame.start]}+{address - frame.start:#x}"
        area = self.program.area_at(address)
        if area and self.program.is_object:
            return f"{area.name}+{address - area.start:#x}"
        return hex(address)
