"""The YAML metadata of code object version 2, translated into that of later versions."""

import re
from typing import Any

import msgpack
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from kabi.abi.c.alignment import place
from kabi.model.errors import Damaged

_WORD_BOUNDARY = re.compile(r"(?<!^)(?=[A-Z])")


def as_msgpack(note: bytes) -> bytes:
    """The note that a later version would have for the same kernels."""
    try:
        document = YAML(typ="base", pure=True).load(note.rstrip(b"\0"))
        kernels = [_kernel(kernel) for kernel in document.get("Kernels", ())]
        return bytes(msgpack.packb({"amdhsa.kernels": kernels}))
    # The document's shape is checked by using it.
    except (YAMLError, AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise Damaged(f"the YAML metadata note is damaged ({type(error).__name__})") from None


def _kernel(kernel: dict[str, Any]) -> dict[str, Any]:
    arguments = kernel.get("Args", ())
    properties = kernel["CodeProps"]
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
    return {
        ".value_kind": _snake_case(argument["ValueKind"]),
        ".offset": offset,
        ".size": int(argument["Size"]),
        ".name": argument.get("Name", ""),
        ".type_name": argument.get("TypeName", ""),
    }


def _snake_case(kind: str) -> str:
    """A value kind as later versions spell it: HiddenMultiGridSyncArg is hidden_multigrid_sync_arg."""
    return _WORD_BOUNDARY.sub("_", kind.replace("MultiGrid", "Multigrid")).lower()
