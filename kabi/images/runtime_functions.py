"""The device runtime's functions that an IR module calls or defines, where their signature can go wrong."""

from kabi.abi.device import openacc
from kabi.abi.device.static_loops import ENTRY_POINTS, GENERATIONS
from kabi.formats.ir.module import Function, Module, without_casts
from kabi.model.binary import RuntimeFunction

Types = tuple[str | None, ...]


def runtime_functions(module: Module, with_calls: bool = True) -> list[RuntimeFunction] | None:
    """A call is given by the types that it passes, which after a link need not be the callee's."""
    named = [
        function for name, function in module.functions.items() if name in ENTRY_POINTS or name == openacc.FUNCTION
    ]
    if not named:
        return None
    calls, found = _calls(module, {function.name for function in named}) if with_calls else {}, []
    for function in named:
        own = tuple(parameter.type.spelling for parameter in function.parameters)
        if function.body or function.name not in calls:
            found.append(_describe(module, function, "defines" if function.body else "declares", own))
        found += [_describe(module, function, "calls", types) for types in calls.get(function.name, ())]
    return found


def _calls(module: Module, names: set[str]) -> dict[str, dict[Types, None]]:
    calls: dict[str, dict[Types, None]] = {}
    bodies = (function.body() for function in module.functions.values() if function.body and function.name not in names)
    for instruction in (instruction for body in bodies for block in body for instruction in block):
        if instruction.opcode == "call":
            callee = without_casts(instruction.operands[0])
            if callee.kind == "global" and callee.data in names:
                calls.setdefault(callee.data, {})[tuple(o.type.spelling for o in instruction.operands[1:])] = None
    return calls


def _describe(module: Module, function: Function, role: str, types: Types) -> RuntimeFunction:
    if function.name == openacc.FUNCTION:
        return _acc_on_device(role, types)
    candidates = [generation.name for generation in ENTRY_POINTS[function.name].generations(types)]
    if role == "defines" and len(candidates) > 1 and (surplus := _surplus(module, function.name)) is not None:
        candidates = [name for name in candidates if GENERATIONS[name].surplus == surplus]
    generation = " or ".join(candidates) or None
    note = None if generation else "no generation that kabi knows has this signature"
    return RuntimeFunction(function.name, role, types, generation, note=note, unknown=frozenset(["generation"]))


def _surplus(module: Module, symbol: str) -> int | None:
    """Generation A adds 1 to num_iters.

    The optimiser folds a signed addition into the comparisons, so it is the unsigned twin that shows it.
    Unoptimised code hides it in a variable or a callee.
    """
    function = module.functions.get(symbol.removesuffix("u") + "u")
    if function is None or function.body is None or len(function.parameters) < 4:
        return None
    num_iters, is_hidden = function.parameters[3].name, False
    for instruction in (instruction for block in function.body() for instruction in block):
        uses = any(operand.kind == "local" and operand.data == num_iters for operand in instruction.operands)
        if uses and instruction.opcode == "add" and any(o.kind == "int" and o.data == 1 for o in instruction.operands):
            return 1
        is_hidden |= uses and instruction.opcode in ("store", "call")
    return None if is_hidden else 0


def _acc_on_device(role: str, types: Types) -> RuntimeFunction:
    first = (types[0] or "") if len(types) == 1 else ""
    bits = int(first[1:]) if first[1:].isdigit() else None
    if bits is None:
        note = "the C function takes one 32-bit integer, by value"
    elif bits > openacc.ARGUMENT_BITS:
        note = f"the argument has {bits} bits, but the C function reads only the low 32"
    else:
        note = f"the argument has {bits} bits, but the C function reads 32" if bits < openacc.ARGUMENT_BITS else ""
    return RuntimeFunction(openacc.FUNCTION, role, types, None, bits, note or None, frozenset(["argument_bits"]))
