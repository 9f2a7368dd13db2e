"""Where the functions of a program begin and end, from symbols and unwind tables."""

from bisect import bisect_right

from kabi.formats import unwind
from kabi.formats.elf import STT_FUNC
from kabi.host.elf.program import Program

# How far back to look for the start of a function that nothing describes.
_LONGEST_UNDESCRIBED = 1 << 16


class Functions:
    def __init__(self, program: Program) -> None:
        self.program = program
        functions = [symbol for symbol in program.symbols if symbol.type == STT_FUNC and symbol.size]
        self._names = {symbol.value: symbol.name for symbol in functions}
        self._frames = {symbol.value: unwind.Frame(symbol.value, symbol.value + symbol.size, 0) for symbol in functions}
        for area in program.areas:
            if area.name == ".eh_frame":
                self._frames |= {frame.start: frame for frame in unwind.frames(area.data, area.start)}
        self._starts = sorted(self._frames)
        self._pads: dict[int, list[unwind.LandingPad]] = {}

    def described(self, address: int) -> unwind.Frame | None:
        index = bisect_right(self._starts, address) - 1
        frame = self._frames[self._starts[index]] if index >= 0 else None
        return frame if frame and address < frame.end else None

    def bounds(self, address: int) -> range:
        """The function around an address or, if nothing describes it, the gap between those that are."""
        if frame := self.described(address):
            return range(frame.start, frame.end)
        area, index = self.program.area_at(address), bisect_right(self._starts, address)
        if area is None:
            return range(address, address)
        start = max(area.start, self._frames[self._starts[index - 1]].end if index else 0)
        end = min([area.end, *self._starts[index : index + 1]])
        window = address // _LONGEST_UNDESCRIBED * _LONGEST_UNDESCRIBED
        return range(max(start, window - _LONGEST_UNDESCRIBED), min(end, window + 2 * _LONGEST_UNDESCRIBED))

    def starts_at(self, address: int) -> bool:
        return address in self._frames

    def landing_pad(self, call: int) -> int | None:
        frame = self.described(call)
        if frame is None or not frame.exception_table:
            return None
        if frame.start not in self._pads:
            area = self.program.area_at(frame.exception_table)
            table = area.data[frame.exception_table - area.start :] if area else None
            self._pads[frame.start] = list(unwind.landing_pads(table, frame.start)) if table else []
        return next((pad.address for pad in self._pads[frame.start] if call in pad.calls), None)

    def where(self, address: int) -> str:
        frame, area = self.described(address), self.program.area_at(address)
        if frame and frame.start in self._names:
            return f"{self._names[frame.start]}+{address - frame.start:#x}"
        return f"{area.name}+{address - area.start:#x}" if area and self.program.is_object else hex(address)
