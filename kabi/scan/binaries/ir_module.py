"""LLVM IR, as text or bitcode: a device's, or a host's with the constants that will become its device sections."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from kabi.formats import bundle, ir
from kabi.model.binary import Binary
from kabi.model.errors import collected
from kabi.scan.binaries.record import begin, whole_file
from kabi.scan.containers.payload import payload
from kabi.scan.content import InMemory
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Label, Node, Outcome, Read, Setting
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.formats.ir.module import Module

# A triple, or a kernel's calling convention.
_SURE_SIGN = rb"(?m)^target triple|^define [\w ]{0,80}\b(amdgpu|ptx|spir)_kernel "


def is_lookalike(head: memoryview) -> bool:
    """Whether this is source code in another language, which can start as IR does."""
    return ir.is_module(head) and not ir.is_bitcode(head) and not re.search(_SURE_SIGN, head)


def read(node: Node, context: Context) -> Outcome:
    from kabi.images import llvm_ir

    data = node.content.whole()
    binary, label = begin(node)
    devices: list[Node] = []
    hosts = []
    for entry in _bundled_parts(data, binary):
        part = data[entry.offset :][: entry.size]
        if entry.is_host:
            hosts.append(part)
        else:
            binary.device_bytes += len(part)
            devices.append(payload(part, node.place.after(entry.offset), label, bundle.arch_of(entry.id)))
    if devices and not hosts:
        binary.kind = "bundle of LLVM IR"
        return Read(binary, devices)
    module = _parsed(hosts[0] if hosts else data, binary)
    if not devices and llvm_ir.is_device_code(module):
        found = whole_file(node, binary, "llvm-ir")
        return found._replace(read=lambda image, _: llvm_ir.read_module(module, image))
    return Read(binary, chain(devices, _host_parts(module, node.place, binary, label, context)))


def read_host(data: memoryview, place: Place, binary: Binary, label: Label, context: Context) -> Iterator[Item]:
    """Adds a host's module to the record of the file that holds it."""
    return _host_parts(_parsed(data, binary), place, binary, label, context)


def _bundled_parts(data: memoryview, binary: Binary) -> list[bundle.Entry]:
    """In a bundle of IR text, the parts before any damage."""
    parts: list[bundle.Entry] = []
    if not ir.is_bitcode(data):
        with collected(binary.problems, path=binary.path):
            parts.extend(bundle.text_entries(data))
    return parts


def _parsed(data: memoryview, binary: Binary) -> "Module":
    module = ir.read(data)
    encoding = "bitcode" if ir.is_bitcode(data) else "IR"
    binary.kind = f"{module.processor} LLVM {encoding}".strip()
    binary.producers = module.producers
    binary.is_windows = "-windows" in module.triple
    return module


def _host_parts(module: "Module", place: Place, binary: Binary, label: Label, context: Context) -> Iterator[Item]:
    from kabi.host.read import read_module
    from kabi.images.runtime_functions import runtime_functions

    sections = context.table.sections
    for variable in module.variables.values():
        if variable.section not in sections or not variable.initializer:
            continue
        name = f"@{variable.name}"
        with collected(binary.problems, name, binary.path):
            value = variable.initializer()
            contents = memoryview(value.data if value.kind == "bytes" else b"")
            binary.device_bytes += len(contents)
            its_label = label._replace(relocatable=sections[variable.section])
            yield Node(place.section(name), Setting.SEQUENCE, InMemory(contents), len(contents), its_label)
    with collected(binary.problems, path=binary.path):
        binary.runtime_functions = runtime_functions(module)
        read_module(module, binary)
    if context.question.host_debug and binary.launches:
        from kabi.images.captures import side_of_module

        binary.side = side_of_module(module, {launch.kernel for launch in binary.launches if launch.kernel})
