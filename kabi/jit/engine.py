"""Compiles a module for this processor."""

import ctypes
from collections.abc import Callable, Mapping
from typing import Any

from llvmlite import binding, ir


def verified(module: ir.Module | str) -> binding.ModuleRef:
    """The module, parsed and ready for this processor's back end."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    parsed = binding.parse_assembly(str(module))
    parsed.verify()
    return parsed


class Compiled:
    """A module as machine code. Its functions can be called for as long as this object lives."""

    def __init__(self, module: ir.Module | str, externals: Mapping[str, int] | None = None) -> None:
        for name, address in (externals or {}).items():
            binding.add_symbol(name, address)
        parsed = verified(module)
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(opt=0)
        self._engine = binding.create_mcjit_compiler(parsed, machine)
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        """The address of a function or a variable; 0 if there is none."""
        return int(self._engine.get_global_value_address(name))

    def function(self, name: str, *parameters: Any, result: Any = None) -> Callable[..., Any]:
        return ctypes.CFUNCTYPE(result, *parameters)(self.address(name))
