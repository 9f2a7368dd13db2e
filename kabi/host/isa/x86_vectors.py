"""The SSE and AVX instructions that compilers use to assemble and store constants and pointers."""

import re

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.isa.x86_operands import Access, Immediate, Memory, Operand, Register

_LANE = {"b": 1, "w": 2, "d": 4, "q": 8, "ss": 4, "sd": 8, "ps": 4, "pd": 8}
_MOVE = re.compile(r"mov(?:[au]p[sd]|dq[au]\d*|nt(?:dqa?|p[sd]))|lddqu")
_BROADCAST = re.compile(r"p?broadcast(?:([bwdq]|s[sd])|[if](?:128|32x[248]|64x[24]))")


def result(access: Access, name: str, operands: tuple[Operand, ...]) -> Value | None:
    """What an instruction, named without its `v`, writes to its first operand; None if it is not modelled."""
    target = operands[0]
    selector = operands[-1].value if isinstance(operands[-1], Immediate) else 0
    # In the two-operand forms, the target is also the first source.
    *_, first, last = (target, *(operand for operand in operands if not isinstance(operand, Immediate)))
    if _MOVE.fullmatch(name):
        return access.read(last, target.width)
    if name in ("movd", "movq", "movss", "movsd"):
        return _move_scalar(access, _LANE[name[3:]], name[3] == "s", target, first, last)
    if re.fullmatch(r"p?xor\w*|psub[bwdq]", name) and first == last:
        return cells.constant(0, target.width)
    if (name.startswith("pcmpeq") and first == last) or (name.startswith("pternlog") and selector == 0xFF):
        return cells.constant(-1, target.width)
    if match := _BROADCAST.fullmatch(name):
        lane = access.read(last, _LANE.get(match[1]))
        return lane * (target.width // len(lane))
    if match := re.fullmatch(r"pmov([sz])x([bwd])([wdq])", name):
        narrow, wide = _LANE[match[2]], _LANE[match[3]]
        source = cells.lanes(access.read(last, target.width // wide * narrow), narrow)
        return cells.joined([cells.resized(lane, wide, match[1] == "s") for lane in source])
    return _rearranged(access, name, target, first, last, selector)


def _move_scalar(access: Access, width: int, merges: bool, target: Operand, first: Operand, last: Operand) -> Value:
    value = access.read(last, width)
    if merges and isinstance(target, Register) and isinstance(last, Register):
        return cells.spliced(access.read(first), 0, value)
    return cells.resized(value, target.width)


def _rearranged(
    access: Access, name: str, target: Operand, first: Operand, last: Operand, selector: int
) -> Value | None:
    if match := re.fullmatch(r"mov([lh])p[sd]", name):
        offset = 8 * (match[1] == "h")
        if isinstance(target, Memory):
            return access.read(last)[offset : offset + 8]
        return cells.spliced(access.read(first), offset, access.read(last, 8))
    if name == "movddup":
        return cells.joined([lane[:8] * 2 for lane in cells.lanes(access.read(last), 16)])
    if name in ("punpcklqdq", "unpcklpd", "movlhps"):
        pairs = zip(cells.lanes(access.read(first), 16), cells.lanes(access.read(last), 16), strict=False)
        return cells.joined([low[:8] + high[:8] for low, high in pairs])
    if match := re.fullmatch(r"pinsr([bwdq])|insert[if]\w+", name):
        part, whole = access.read(last, _LANE.get(match[1])), access.read(first)
        return cells.spliced(whole, selector * len(part) % len(whole), part)
    if match := re.fullmatch(r"pextr([bwdq])|extract[if]\w+", name):
        parts = cells.lanes(access.read(last), _LANE.get(match[1], target.width))
        return cells.resized(parts[selector % len(parts)], target.width)
    if name == "pshufd":
        groups = [cells.lanes(lane, 4) for lane in cells.lanes(access.read(last, target.width), 16)]
        return cells.joined([group[selector >> 2 * index & 3] for group in groups for index in range(4)])
    if name == "pslldq":
        return cells.joined([((0,) * selector + lane)[:16] for lane in cells.lanes(access.read(last), 16)])
    if match := re.fullmatch(r"p?blend([wd]|p[sd])", name):
        sources = (cells.lanes(access.read(source, target.width), _LANE[match[1]]) for source in (first, last))
        return cells.joined([pair[selector >> index % 8 & 1] for index, pair in enumerate(zip(*sources, strict=True))])
    return None
