"""A launcher that does with the packed struct what libomptarget does, and then calls a kernel."""

from llvmlite import ir

from kabi.abi.openmp.bits import TARGET_PARAM
from kabi.abi.openmp.kernel_args import KernelArgs, KernelArgsV0
from kabi.abi.openmp.versions import HostForm
from kabi.jit.builder import I64, POINTER, Builder, scalar_type
from kabi.jit.plan import Runtime

# The words of the launcher's scratch memory; the values follow them.
LABEL = 0
COUNT = 1
VALUES = 2
_ROTATED_LABEL = 3


def emit_launcher(
    module: ir.Module, struct: type[KernelArgs], runtime: Runtime, kernel: ir.Function, form: HostForm
) -> None:
    """Emits `launch(scratch, pointers, struct)`. Version 0 takes the members themselves, not a struct."""
    as_arguments = struct is KernelArgsV0
    own = [scalar_type(member) for member in struct.members().values()] if as_arguments else [POINTER]
    builder = Builder(module, "launch", [POINTER, POINTER, *own])
    scratch, pointers, *arguments = builder.function.args
    if as_arguments:
        members = {"version": I64(0), **dict(zip(struct.members(), arguments, strict=True))}
    else:
        members = {name: scalars[0] for name, scalars in builder.members(struct, arguments[0]).items()}
    label = builder.widened(members["version"])
    builder.set_word(scratch, LABEL, label)
    _collect_parameters(builder, scratch, members)
    _add_environment(builder, scratch, label, runtime)
    values = builder.word_address(scratch, VALUES)
    if form == "pointers":
        with builder.counting(builder.word(scratch, COUNT)) as index:
            builder.set_word(pointers, index, builder.word_address(values, index))
    if form == "parameters":
        # As on a GPU, the kernel takes what it declares from the buffer, however much was put there.
        builder.call(kernel, [builder.word(values, index) for index in range(len(kernel.args))])
    else:
        builder.call(kernel, [pointers if form == "pointers" else values])
    builder.ret_void()


def _push(builder: Builder, scratch: ir.Value, value: ir.Value) -> None:
    count = builder.word(scratch, COUNT)
    builder.set_word(builder.word_address(scratch, VALUES), count, value)
    builder.set_word(scratch, COUNT, builder.add(count, I64(1)))


def _collect_parameters(builder: Builder, scratch: ir.Value, members: dict[str, ir.Value]) -> None:
    """Pushes each entry that is a parameter. Mapping is the identity here, so an entry arrives as its base."""
    builder.set_word(scratch, COUNT, I64(0))
    with builder.counting(builder.widened(members["num_args"])) as index:
        bit = builder.and_(builder.word(members["map_types"], index), I64(TARGET_PARAM))
        with builder.if_then(builder.icmp_unsigned("!=", bit, I64(0))):
            _push(builder, scratch, builder.word(members["bases"], index))


def _add_environment(builder: Builder, scratch: ir.Value, label: ir.Value, runtime: Runtime) -> None:
    """Writes the launch environment over the last value, and moves it to the front for an old label."""

    def label_is(comparison: str, number: int) -> ir.Value:
        return builder.icmp_unsigned(comparison, label, I64(number))

    lacks_slot = builder.and_(label_is(">=", runtime.appends_from), label_is("<=", _ROTATED_LABEL))
    with builder.if_then(lacks_slot):
        _push(builder, scratch, I64(0))
    values = builder.word_address(scratch, VALUES)
    count = builder.word(scratch, COUNT)
    environment = builder.select(label_is(">=", runtime.environment_from), I64(runtime.environment), I64(0))
    has_environment = builder.icmp_unsigned("!=", environment, I64(0))
    has_values = builder.icmp_unsigned(">", count, I64(0))
    with builder.if_then(builder.and_(has_environment, has_values)):
        last = builder.sub(count, I64(1))
        builder.set_word(values, last, environment)
        with builder.if_then(label_is(runtime.rotation, _ROTATED_LABEL)):
            _shift_up(builder, values, last)
            builder.set_word(values, 0, environment)


def _shift_up(builder: Builder, values: ir.Value, count: ir.Value) -> None:
    """Moves the first `count` values up by one place."""
    with builder.counting(count) as step:
        place = builder.sub(count, step)
        builder.set_word(values, place, builder.word(values, builder.sub(place, I64(1))))
