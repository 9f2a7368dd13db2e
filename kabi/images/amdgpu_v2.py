"""The YAML metadata of code object version 2, translated into that of later versions."""

import re
from typing import Any

import msgpack
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from kabi.abi.c.alignment import place
from kabi.model.errors import KabiError


def as_msgpack(note: bytes) -> bytes:
    try:
        document = YAML(typ="base", pure=True).load(note.rstrip(b"\0"))
        return bytes(msgpack.packb({"amdhsa.kernels": [_kernel(kernel) for kernel in document.get("Kernels", ())]}))
    # The document's shape is checked by using it.
    except (YAMLError, AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise KabiError(f"the YAML metadata note is damaged ({type(error).__name__})") from None


def _kernel(kernel: dict[str, Any]) -> dict[str, Any]:
    arguments, properties = kernel.get("Args", ()), kernel["CodeProps"]
    # This version records alignments, not offsets.
    offsets = place((int(argument["Size"]), int(argument["Align"])) for argument in arguments)
    return {
        ".symbol": kernel["Name"],
        ".args": [_argument(argument, offset) for argument, offset in zip(arguments, offsets, strict=True)],
        ".kernarg_segment_size": int(properties["KernargSegmentSize"]),
        ".max_flat_workgroup_size": int(properties.get("MaxFlatWorkGroupSize", 0)) or None,
        ".reqd_workgroup_size": [int(size) for size in kernel.get("Attrs", {}).get("ReqdWorkGroupSize", ())],
    }


def _argument(argument: dict[str, Any], offset: int) -> dict[str, Any]:
    kind = re.sub(r"(?<!^)(?=[A-Z])", "_", argument["ValueKind"].replace("MultiGrid", "Multigrid")).lower()
    names = {".name": argument.get("Name", ""), ".type_name": argument.get("TypeName", "")}
    return {".value_kind": kind, ".offset": offset, ".size": int(argument["Size"]), **names}
