"""The device runtime's functions that an IR module calls or defines, where their signature can go wrong."""

from collections.abc import Iterator

from kabi.abi.device import openacc
from kabi.abi.device.static_loops import ENTRY_POINTS
from kabi.formats.ir.module import Function, Instruction, Module, without_casts
from kabi.model.binary import RuntimeFunction

Types = tuple[str | None, ...]
# It follows loc, fn and arg.
_NUM_ITERS_INDEX = 3


def runtime_functions(module: Module, with_calls: bool = True) -> list[RuntimeFunction] | None:
    """Each definition of such a function, and each distinct call, or else its declaration. None if there is none.

    A call is given by the types that it passes, which after a link need not be the callee's.
    """
    functions = [function for name, function in module.functions.items() if _is_of_interest(name)]
    if not functions:
        return None
    calls = _calls(module, {function.name for function in functions}) if with_calls else {}
    found = []
    for function in functions:
        own_types = tuple(parameter.type.spelling for parameter in function.parameters)
        if function.body:
            found.append(_describe(module, function, "defines", own_types))
        elif function.name not in calls:
            found.append(_describe(module, function, "declares", own_types))
        for passed_types in calls.get(function.name, ()):
            found.append(_describe(module, function, "calls", passed_types))
    return found


def instructions(function: Function) -> Iterator[Instruction]:
    """Every instruction of a function, block after block. A declaration has none."""
    if function.body:
        for block in function.body():
            yield from block


def _is_of_interest(name: str) -> bool:
    return name in ENTRY_POINTS or name == openacc.FUNCTION


def _calls(module: Module, names: set[str]) -> dict[str, dict[Types, None]]:
    """For each of the functions that others call, the types that they pass, as an ordered set."""
    calls: dict[str, dict[Types, None]] = {}
    for caller in module.functions.values():
        if caller.name in names:
            continue
        for instruction in instructions(caller):
            if instruction.opcode != "call":
                continue
            callee = without_casts(instruction.operands[0])
            if callee.kind == "global" and callee.data in names:
                types = tuple(argument.type.spelling for argument in instruction.operands[1:])
                calls.setdefault(callee.data, {})[types] = None
    return calls


def _describe(module: Module, function: Function, role: str, types: Types) -> RuntimeFunction:
    if function.name == openacc.FUNCTION:
        return _acc_on_device(role, types)
    candidates = ENTRY_POINTS[function.name].generations(types)
    if role == "defines" and len(candidates) > 1:
        surplus = _surplus(module, function.name)
        if surplus is not None:
            candidates = [candidate for candidate in candidates if candidate.surplus == surplus]
    generation = " or ".join(candidate.name for candidate in candidates) or None
    note = None if generation else "no generation that kabi knows has this signature"
    return RuntimeFunction(function.name, role, types, generation, note=note, unknown=frozenset(["generation"]))


def _surplus(module: Module, symbol: str) -> int | None:
    """What a definition adds to num_iters: 1 in generation A, and 0 later. None if the code does not show it.

    The optimiser folds a signed addition into the comparisons, so it is the unsigned twin that shows it.
    Unoptimised code hides it in a variable or a callee.
    """
    twin = module.functions.get(symbol.removesuffix("u") + "u")
    if twin is None or twin.body is None or len(twin.parameters) <= _NUM_ITERS_INDEX:
        return None
    num_iters = twin.parameters[_NUM_ITERS_INDEX].name
    is_hidden = False
    for instruction in instructions(twin):
        if not _has_operand(instruction, "local", num_iters):
            continue
        if instruction.opcode == "add" and _has_operand(instruction, "int", 1):
            return 1
        if instruction.opcode in ("store", "call"):
            is_hidden = True
    return None if is_hidden else 0


def _has_operand(instruction: Instruction, kind: str, data: object) -> bool:
    return any(operand.kind == kind and operand.data == data for operand in instruction.operands)


def _acc_on_device(role: str, types: Types) -> RuntimeFunction:
    bits = _bits_of_only_argument(types)
    return RuntimeFunction(
        openacc.FUNCTION, role, types, argument_bits=bits, note=_width_note(bits), unknown=frozenset(["argument_bits"])
    )


def _bits_of_only_argument(types: Types) -> int | None:
    """The number in a type such as i32, if that is all that is passed."""
    if len(types) != 1 or types[0] is None:
        return None
    digits = types[0][1:]
    return int(digits) if digits.isdigit() else None


def _width_note(bits: int | None) -> str | None:
    if bits is None:
        return "the C function takes one 32-bit integer, by value"
    if bits > openacc.ARGUMENT_BITS:
        return f"the argument has {bits} bits, but the C function reads only the low 32"
    if bits < openacc.ARGUMENT_BITS:
        return f"the argument has {bits} bits, but the C function reads 32"
    return None
