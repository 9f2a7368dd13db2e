"""Small builders of the records that checks judge."""

from kabi.checks.request import Request
from kabi.images.names import readable_name
from kabi.model.binary import Binary, Image, Kernel, Param
from kabi.model.errors import Problem
from kabi.model.findings import Check
from kabi.model.launch import Arg, Launch

PATH = "app"
AXPY = "__omp_offloading_fe00_51_axpy_l17"
SCALE = "__omp_offloading_fe00_51_scale_l30"
DAMAGE = Problem(PATH, None, "it is cut short")
# The map types of a literal parameter, of the entry for dyn_ptr, and of an entry that is no parameter.
LITERAL = 0x320
SLOT = 0x120
ATTACH = 0x4000


def params(*items):
    """Packs parameters without padding. Each is a size, a (type, size) pair, or a `Param` with its own offset."""
    packed = []
    end = 0
    for item in items:
        if isinstance(item, int):
            item = Param(end, item)
        elif isinstance(item, tuple):
            type_name, size = item
            item = Param(end, size, type_name)
        packed.append(item)
        end = (item.offset or 0) + (item.size or 0)
    return tuple(packed)


def kernel(symbol, *items, **fields):
    fields.setdefault("params", params(*items))
    fields.setdefault("name", readable_name(symbol))
    return Kernel(symbol=symbol, hidden=None, buffer_size=None, **fields)


def region(count, dyn_ptr, symbol=AXPY):
    """An OpenMP kernel that takes `count` values, dyn_ptr included."""
    return kernel(symbol, params=None if count is None else params(*[8] * count), dyn_ptr=dyn_ptr)


def image(arch, *kernels, **fields):
    """An image in the format that is usual for its architecture."""
    formats = {"sm_": "cubin", "gfx": "amdgpu-elf"}
    fields.setdefault("format", formats.get((arch or "")[:3], "host-elf"))
    fields.setdefault("kernels", list(kernels))
    return Image(arch=arch, **fields)


def binary(*images, path=PATH, **fields):
    return Binary(path, images=list(images), **fields)


def launch(version, *map_types, **fields):
    """A launch of AXPY, whose entries are named a, b, c and so on."""
    args = tuple(Arg(map_type=map_type, name=name) for map_type, name in zip(map_types, "abcdefgh", strict=False))
    fields.setdefault("kernel", AXPY)
    fields.setdefault("args", args)
    return Launch(version=version, **fields)


def judged(check, *binaries, call=None, device_libs=None, runtime_of=None):
    """What one check says of the binaries, each with its own launches."""
    request = Request(
        selected=binaries,
        launches=[(each, each.launches) for each in binaries],
        gpus={},
        drivers=(),
        call=call,
        device_libs=device_libs or {},
        runtime_of=runtime_of,
    )
    result = Check()
    check.judge(request, result)
    return result


def heads(result):
    """Each finding's code, severity, path, kernel and arch."""
    return [(each.code, each.severity, each.path, each.kernel, each.arch) for each in result.findings]


def messages(result):
    return [finding.message for finding in result.findings]


def remarks(result):
    """All that a result says. It is empty for a clean pass."""
    return [*result.findings, *result.problems, *result.caveats]
