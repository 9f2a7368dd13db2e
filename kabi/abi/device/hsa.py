"""How an HSA launch describes its grid, and how each device library counts the groups in it."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import Field

from kabi.abi.c.layout import U16, U32, U64, Struct, U16x3, U32x3, U64x3, reserved

Triple = tuple[int, int, int]
_AXES = 3


class DispatchPacket(Struct):
    """What `llvm.amdgcn.dispatch.ptr` points at. Its grid counts work-items, where CUDA's counts blocks."""

    header: U16 = Field(default=0, description="the packet's type and fences")
    setup: U16 = Field(default=0, description="the number of dimensions")
    workgroup_size: U16x3 = Field(default=(1, 1, 1), description="work-items in a whole group")
    reserved0: U16 = 0
    grid_size: U32x3 = Field(default=(1, 1, 1), description="work-items in the grid")
    private_segment_size: U32 = Field(default=0, description="bytes for each work-item")
    group_segment_size: U32 = Field(default=0, description="bytes for each group")
    kernel_object: U64 = Field(default=0, description="the kernel's descriptor")
    kernarg_address: U64 = Field(default=0, description="the arguments")
    reserved1: U64 = 0
    completion_signal: U64 = Field(default=0, description="signalled at the end")


class HiddenArgsV4(Struct):
    """The block after the explicit arguments, up to code object version 4. It says nothing of the groups."""

    global_offset: U64x3 = Field(default=(0, 0, 0), description="added to every global id")
    hostcall_buffer: U64 = 0
    default_queue: U64 = 0
    completion_action: U64 = 0
    multigrid_sync_arg: U64 = 0


class HiddenArgsV5(Struct):
    """The same block from version 5, where `llvm.amdgcn.implicitarg.ptr` points."""

    block_count: U32x3 = Field(default=(1, 1, 1), description="whole groups only")
    group_size: U16x3 = Field(default=(1, 1, 1), description="work-items in a whole group")
    remainder: U16x3 = Field(default=(0, 0, 0), description="work-items in the partial group, or 0")
    reserved0: reserved(16)  # type: ignore[valid-type]
    global_offset: U64x3 = Field(default=(0, 0, 0), description="added to every global id")
    grid_dims: U16 = Field(default=1, description="the number of dimensions")
    printf_buffer: U64 = 0
    hostcall_buffer: U64 = 0
    multigrid_sync_arg: U64 = 0
    heap_v1: U64 = 0
    default_queue: U64 = 0
    completion_action: U64 = 0
    dynamic_lds_size: U32 = 0
    reserved1: reserved(68)  # type: ignore[valid-type]
    private_base: U32 = 0
    shared_base: U32 = 0
    queue_ptr: U64 = 0
    reserved2: reserved(48)  # type: ignore[valid-type]


class Dispatch(NamedTuple):
    """The two places in which a kernel can read its grid."""

    packet: DispatchPacket
    hidden: HiddenArgsV5


def dispatch(global_size: Triple, local_size: Triple, dimensions: int = 3) -> Dispatch:
    """What a runtime writes for a launch."""
    packet = DispatchPacket(setup=dimensions, workgroup_size=local_size, grid_size=global_size)
    whole_groups, remainder = zip(*map(divmod, global_size, local_size), strict=True)
    hidden = HiddenArgsV5.model_validate(
        {"block_count": whole_groups, "group_size": local_size, "remainder": remainder, "grid_dims": dimensions}
    )
    return Dispatch(packet, hidden)


def _with_partial_group(whole_groups: int, remainder: int) -> int:
    return whole_groups + 1 if remainder else whole_groups


def _up_from_packet(launch: Dispatch, axis: int) -> int:
    # (grid + size - 1) / size would overflow 32 bits.
    whole_groups, remainder = divmod(launch.packet.grid_size[axis], launch.packet.workgroup_size[axis])
    return _with_partial_group(whole_groups, remainder)


def _up_from_hidden(launch: Dispatch, axis: int) -> int:
    return _with_partial_group(launch.hidden.block_count[axis], launch.hidden.remainder[axis])


def _down_from_packet(launch: Dispatch, axis: int) -> int:
    return launch.packet.grid_size[axis] // launch.hidden.group_size[axis]


def _down_from_hidden(launch: Dispatch, axis: int) -> int:
    return launch.hidden.block_count[axis]


class Counter(NamedTuple):
    """How one device library counts groups. The formula decides; the other fields describe it to people."""

    library: str
    reads: str
    rounds: str
    formula: Callable[[Dispatch, int], int]

    def num_groups(self, launch: Dispatch, axis: int) -> int:
        """What the library's get_num_groups returns."""
        return self.formula(launch, axis) if axis < _AXES else 1


COUNTERS = {
    "libclc": Counter("libclc 14 to 22", "the packet", "up", _up_from_packet),
    "libclc-23": Counter("libclc 23", "the hidden block", "up", _up_from_hidden),
    "ockl-v4": Counter("ROCm's ockl, up to code object 4", "the packet", "up", _up_from_packet),
    "ockl-v5": Counter("ROCm's ockl, from code object 5", "the hidden block", "up", _up_from_hidden),
    "openmp-19": Counter("OpenMP 19 to 21", "both", "down", _down_from_packet),
    "openmp-22": Counter("OpenMP 22", "the hidden block", "down", _down_from_hidden),
}


def local_size(launch: Dispatch, axis: int, group: int) -> int:
    """The work-items that a group really has."""
    hidden = launch.hidden
    return hidden.group_size[axis] if group < hidden.block_count[axis] else hidden.remainder[axis]
