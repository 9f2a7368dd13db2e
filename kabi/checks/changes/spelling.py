"""The parts of a kernel's or a type's name that mean the same in two releases."""

import re

from kabi.formats.demangle import parameter_list

# What marks a name as local to its unit: the language's namespace, nvcc's own, and clang's suffix under -fgpu-rdc.
_LOCAL_MARK = re.compile(
    r"\(anonymous namespace\)::|\b_INTERNAL_[0-9a-f]{8}_\w+::| ?(?:\(|\[clone )?\.(?:intern|static)\.[0-9a-f]+[)\]]?$"
)


def stable(name: str) -> str:
    """The name without what only says that it, or a type in it, is local."""
    # The expression is slow on a template's long name, and most have no mark.
    may_have_mark = "(anonymous" in name or "_INTERNAL_" in name or "." in name
    return _LOCAL_MARK.sub("", name) if may_have_mark else name


def is_local(name: str) -> bool:
    """Whether the name shows that no other unit can refer to the kernel."""
    return _LOCAL_MARK.search(name) is not None


def has_signature(name: str) -> bool:
    """Whether a kernel's name is a demangled one, which ends with the types of its parameters."""
    return name.endswith(")")


def without_parameters(name: str) -> str:
    if not has_signature(name):
        return name
    length = len(parameter_list(name)) + len("()")
    return name[:-length]
