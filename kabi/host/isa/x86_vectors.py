"""The SSE and AVX instructions that compilers use to assemble and store constants and pointers."""

import re
from typing import NamedTuple

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.isa.x86_operands import Access, Immediate, Memory, Operand, Register

# The bytes of an element, by the suffix of a mnemonic.
_LANE = {"b": 1, "w": 2, "d": 4, "q": 8, "ss": 4, "sd": 8, "ps": 4, "pd": 8}
# Shuffles work within each 16 bytes of a register.
_XMM = 16
_HALF = 8
# The truth table with which pternlog sets every bit.
_ALWAYS_TRUE = 0xFF

_MOVE = re.compile(r"mov(?:[au]p[sd]|dq[au]\d*|nt(?:dqa?|p[sd]))|lddqu")
_MOVE_HALF = re.compile(r"mov(?P<half>[lh])p[sd]")
_ZERO_IF_SAME = re.compile(r"p?xor\w*|psub[bwdq]")
_BROADCAST = re.compile(r"p?broadcast(?:(?P<lane>[bwdq]|s[sd])|[if](?:128|32x[248]|64x[24]))")
_WIDEN = re.compile(r"pmov(?P<extension>[sz])x(?P<narrow>[bwd])(?P<wide>[wdq])")
_INSERT = re.compile(r"pinsr(?P<lane>[bwdq])|insert[if]\w+")
_EXTRACT = re.compile(r"pextr(?P<lane>[bwdq])|extract[if]\w+")
_BLEND = re.compile(r"p?blend(?P<lane>[wd]|p[sd])")


class _Roles(NamedTuple):
    """An instruction's operands. In the two-operand forms, the target is also the first source."""

    target: Operand
    first: Operand
    last: Operand
    # The immediate, or 0.
    selector: int


def result(access: Access, name: str, operands: tuple[Operand, ...]) -> Value | None:
    """What an instruction, named without its `v`, writes to its first operand; None if it is not modelled."""
    roles = _roles(operands)
    width = roles.target.width
    if _MOVE.fullmatch(name):
        return access.read(roles.last, width)
    if name in ("movd", "movq", "movss", "movsd"):
        return _move_scalar(access, name.removeprefix("mov"), roles)
    if _ZERO_IF_SAME.fullmatch(name) and roles.first == roles.last:
        return cells.constant(0, width)
    if _sets_every_bit(name, roles):
        return cells.constant(-1, width)
    if match := _BROADCAST.fullmatch(name):
        lane = access.read(roles.last, _LANE.get(match["lane"]))
        return lane * (width // len(lane))
    if match := _WIDEN.fullmatch(name):
        return _widen(access, match, roles)
    return _rearranged(access, name, roles)


def _roles(operands: tuple[Operand, ...]) -> _Roles:
    target = operands[0]
    places = [target] + [operand for operand in operands if not isinstance(operand, Immediate)]
    selector = operands[-1].value if isinstance(operands[-1], Immediate) else 0
    return _Roles(target, places[-2], places[-1], selector)


def _sets_every_bit(name: str, roles: _Roles) -> bool:
    if name.startswith("pcmpeq"):
        return roles.first == roles.last
    return name.startswith("pternlog") and roles.selector == _ALWAYS_TRUE


def _move_scalar(access: Access, suffix: str, roles: _Roles) -> Value:
    value = access.read(roles.last, _LANE[suffix])
    between_registers = isinstance(roles.target, Register) and isinstance(roles.last, Register)
    if suffix in ("ss", "sd") and between_registers:
        return cells.spliced(access.read(roles.first), 0, value)
    return cells.resized(value, roles.target.width)


def _widen(access: Access, match: re.Match[str], roles: _Roles) -> Value:
    narrow = _LANE[match["narrow"]]
    wide = _LANE[match["wide"]]
    count = roles.target.width // wide
    lanes = cells.lanes(access.read(roles.last, count * narrow), narrow)
    signed = match["extension"] == "s"
    return cells.joined([cells.resized(lane, wide, signed=signed) for lane in lanes])


def _rearranged(access: Access, name: str, roles: _Roles) -> Value | None:
    """The result of an instruction that moves parts of its sources about."""
    target, first, last, selector = roles
    if match := _MOVE_HALF.fullmatch(name):
        return _move_half(access, _HALF if match["half"] == "h" else 0, roles)
    if name == "movddup":
        return cells.joined([xmm[:_HALF] * 2 for xmm in _xmms(access, last)])
    if name in ("punpcklqdq", "unpcklpd", "movlhps"):
        pairs = zip(_xmms(access, first), _xmms(access, last), strict=False)
        return cells.joined([low[:_HALF] + high[:_HALF] for low, high in pairs])
    if match := _INSERT.fullmatch(name):
        part = access.read(last, _LANE.get(match["lane"]))
        whole = access.read(first)
        return cells.spliced(whole, (selector * len(part)) % len(whole), part)
    if match := _EXTRACT.fullmatch(name):
        parts = cells.lanes(access.read(last), _LANE.get(match["lane"], target.width))
        return cells.resized(parts[selector % len(parts)], target.width)
    if name == "pshufd":
        return cells.joined([_shuffled(xmm, selector) for xmm in _xmms(access, last, target.width)])
    if name == "pslldq":
        zeros = (0,) * selector
        return cells.joined([(zeros + xmm)[:_XMM] for xmm in _xmms(access, last)])
    if match := _BLEND.fullmatch(name):
        return _blend(access, _LANE[match["lane"]], roles)
    return None


def _xmms(access: Access, operand: Operand, width: int | None = None) -> list[Value]:
    return cells.lanes(access.read(operand, width), _XMM)


def _move_half(access: Access, offset: int, roles: _Roles) -> Value:
    if isinstance(roles.target, Memory):
        return access.read(roles.last)[offset : offset + _HALF]
    return cells.spliced(access.read(roles.first), offset, access.read(roles.last, _HALF))


def _shuffled(xmm: Value, selector: int) -> Value:
    """Four doublewords, each picked by two bits of the selector."""
    doublewords = cells.lanes(xmm, _LANE["d"])
    picks = [(selector >> shift) & 0b11 for shift in (0, 2, 4, 6)]
    return cells.joined([doublewords[pick] for pick in picks])


def _blend(access: Access, lane_width: int, roles: _Roles) -> Value:
    """The first source, with the lanes of the last for which the selector has a bit. Its 8 bits repeat."""
    blended = cells.lanes(access.read(roles.first, roles.target.width), lane_width)
    others = cells.lanes(access.read(roles.last, roles.target.width), lane_width)
    for index, other in enumerate(others):
        if roles.selector & (1 << (index % 8)):
            blended[index] = other
    return cells.joined(blended)
