"""The YAML metadata of code object version 2, translated into that of later versions."""

import re
from typing import Any

import msgpack
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from kabi.abi.c.alignment import place
from kabi.model.errors import Damaged, Unsupported

_WORD_BOUNDARY = re.compile(r"(?<!^)(?=[A-Z])")
# Every size in the note fits in 64 bits, with room left to add them up.
_NUMBER = re.compile(r"[0-9]{1,12}")
# The keys of CodeProps, and their later names. A count of 0 may be left out.
_RESOURCE_KEYS = {
    "NumVGPRs": ".vgpr_count",
    "NumSGPRs": ".sgpr_count",
    "GroupSegmentFixedSize": ".group_segment_fixed_size",
    "PrivateSegmentFixedSize": ".private_segment_fixed_size",
}


def as_msgpack(note: bytes) -> bytes:
    """The note that a later version would have for the same kernels."""
    document = _valid(_load(note), dict, "document")
    kernels = [_kernel(kernel) for kernel in _maps(document, "Kernels")]
    return bytes(msgpack.packb({"amdhsa.kernels": kernels}, unicode_errors="backslashreplace"))


def _load(note: bytes) -> Any:
    try:
        return YAML(typ="base", pure=True).load(note.rstrip(b"\0"))
    # The library lets Python's own errors out for a bad escape, key or version, and for endless nesting.
    except (YAMLError, ValueError, OverflowError, TypeError, AssertionError, RecursionError):
        raise Damaged("the metadata note is not valid YAML") from None


def _kernel(kernel: dict[str, Any]) -> dict[str, Any]:
    name = _valid(kernel.get("Name"), str, "Name")
    if "CodeProps" not in kernel:
        raise Unsupported(f"the YAML metadata note does not give the size of the arguments of {name}")
    properties = _valid(kernel["CodeProps"], dict, "CodeProps")
    attributes = _valid(kernel.get("Attrs", {}), dict, "Attrs")
    required = _valid(attributes.get("ReqdWorkGroupSize", []), list, "ReqdWorkGroupSize")
    max_threads = _number(properties.get("MaxFlatWorkGroupSize", "0"), "MaxFlatWorkGroupSize")
    arguments = _maps(kernel, "Args")
    # This version records alignments, not offsets.
    offsets = place((_number(each.get("Size"), "Size"), _number(each.get("Align"), "Align")) for each in arguments)
    return {
        ".symbol": name,
        ".args": [_argument(argument, offset) for argument, offset in zip(arguments, offsets, strict=True)],
        ".kernarg_segment_size": _number(properties.get("KernargSegmentSize"), "KernargSegmentSize"),
        ".max_flat_workgroup_size": max_threads or None,
        ".reqd_workgroup_size": [_number(size, "ReqdWorkGroupSize") for size in required],
        ".uses_dynamic_stack": properties.get("IsDynamicCallStack") == "true",
        **{key: _number(properties.get(old_key, "0"), old_key) for old_key, key in _RESOURCE_KEYS.items()},
    }


def _argument(argument: dict[str, Any], offset: int) -> dict[str, Any]:
    return {
        ".value_kind": _snake_case(_valid(argument.get("ValueKind"), str, "ValueKind")),
        ".offset": offset,
        ".size": _number(argument.get("Size"), "Size"),
        ".name": _valid(argument.get("Name", ""), str, "Name"),
        ".type_name": _valid(argument.get("TypeName", ""), str, "TypeName"),
    }


def _maps(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """The list of mappings under a key that may be left out."""
    return [_valid(item, dict, key) for item in _valid(parent.get(key, []), list, key)]


def _number(value: Any, key: str) -> int:
    if not _NUMBER.fullmatch(_valid(value, str, key)):
        raise _invalid(key)
    return int(value)


def _valid(value: Any, expected: type, key: str) -> Any:
    if not isinstance(value, expected):
        raise _invalid(key)
    return value


def _invalid(key: str) -> Damaged:
    return Damaged(f"the YAML metadata note has no valid {key}")


def _snake_case(kind: str) -> str:
    """A value kind as later versions spell it: HiddenMultiGridSyncArg is hidden_multigrid_sync_arg."""
    return _WORD_BOUNDARY.sub("_", kind.replace("MultiGrid", "Multigrid")).lower()
