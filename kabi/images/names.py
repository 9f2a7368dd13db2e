"""A kernel's name as people read and type it."""

import re
from functools import lru_cache
from itertools import takewhile

from kabi.abi.openmp import kernel_names
from kabi.formats.declarator import declarator, scopes
from kabi.formats.demangle import demangle, split_types
from kabi.model.launch import Launch

_ANONYMOUS = "(anonymous namespace)::"
_NAMESPACE = re.compile(r"\b\w++::")
_SHORT_NAME_WIDTH = 52

# A SYCL kernel's symbol is that of the type-info name of a class: the one that names it, or else its functor.
_TYPE_NAME_PREFIX = "_ZTS"
_TYPE_NAME_WORDS = "typeinfo name for "
# SYCL's headers make further kernels of the user's, such as one for a range that was rounded up.
_SYCL_WRAPPER = re.compile(r"(?:cl::)?sycl::(?:_V\d+::)?detail::(?P<wrapper>[\w:]++)<(?P<arguments>.*)>")
# Which argument of each is the user's kernel.
_WRAPPED_ARGUMENT = {
    "__pf_kernel_wrapper": 0,
    "RoundedRangeKernel": -1,
    "RoundedRangeKernelWithKH": -1,
    "reduction::MainKrn": 0,
    "reduction::AuxKrn": 0,
    "reduction::InitMemKrn": 0,
}
_UNNAMED_CLASS = re.compile(r"'lambda\d*'|'unnamed\d*'|\$_\d")
# What shows that a name may be a class inside a function.
_LOCAL_SCOPE = re.compile(r"::(?:['$]|(?<=\)::)|(?<= const::)|(?<=&::))")
_ENDS_OF_A_FUNCTION = (")", " const", "&")
_REGION_LINE = ", line "


def readable_name(symbol: str) -> str:
    """The demangled symbol; for an OpenMP region its function and line, and for a SYCL kernel its class."""
    if names_a_class(symbol):
        return demangle(symbol).removeprefix(_TYPE_NAME_WORDS)
    region = kernel_names.parse(symbol)
    if region is None:
        return demangle(symbol)
    ordinal = f", region {int(region['ordinal']) + 1}" if region["ordinal"] else ""
    return f"{demangle(region['function'])}, line {region['line']}{ordinal}"


def names_a_class(symbol: str) -> bool:
    """Whether this is a SYCL kernel's symbol, which says nothing of the kernel's parameters."""
    return symbol.startswith(_TYPE_NAME_PREFIX)


def launch_title(launch: Launch, index: int) -> str:
    """The name of a launch's kernel, or else the launch's number."""
    return readable_name(launch.kernel) if launch.kernel else f"launch {index + 1}"


@lru_cache(maxsize=1 << 12)
def bare_names(name: str) -> list[str]:
    """A function's name without its result and arguments: with its namespaces, and without."""
    qualified = declarator(_as_written(name.replace(_ANONYMOUS, ""))).qualified
    return [qualified, qualified.rpartition("::")[-1]]


def _as_written(name: str) -> str:
    """The part of a SYCL kernel's name that its author chose. Any other name stays as it is.

    That is its class, or for a lambda without a name the function that it stands in.
    """
    name = _unwrapped(name)
    if not _LOCAL_SCOPE.search(name) or _REGION_LINE in name:
        return name
    parts = scopes(name)
    if not _UNNAMED_CLASS.match(parts[-1]):
        is_local = any(part.endswith(_ENDS_OF_A_FUNCTION) for part in parts[:-1])
        return parts[-1] if is_local and not parts[-1].endswith(_ENDS_OF_A_FUNCTION) else name
    return "::".join(takewhile(lambda part: not _UNNAMED_CLASS.match(part), parts)) or name


def _unwrapped(name: str) -> str:
    while (wrapped := _SYCL_WRAPPER.fullmatch(name)) and wrapped["wrapper"] in _WRAPPED_ARGUMENT:
        arguments = split_types(wrapped["arguments"])
        if not arguments:
            break
        name = arguments[_WRAPPED_ARGUMENT[wrapped["wrapper"]]]
    return name


def without_parameters(name: str) -> str:
    """A function's name as far as its template arguments."""
    depth = 0
    for index in reversed(range(len(name))):
        depth += (name[index] == ")") - (name[index] == "(")
        if depth == 0:
            return name[:index] if name[index] == "(" else name
    return name


def tidy(name: str) -> str:
    """The name without the parts that tell no kernel from another: its result, and anonymous namespaces."""
    declaration = name.replace(_ANONYMOUS, "")
    return declaration[declarator(declaration).start :]


def unqualified(name: str) -> str:
    """The tidy name without any namespace, in its arguments either."""
    return _NAMESPACE.sub("", tidy(name))


def short_name(name: str) -> str:
    """The name as it fits a sentence: without namespaces or parameters, and cut if its template's are long."""
    short = unqualified(_as_written(name.replace(_ANONYMOUS, "")))
    template, bracket, _ = short.partition(">(")
    if bracket:
        short = f"{template}>"
    else:
        before = short.partition("(")[0]
        # Inside a class's template arguments, a parenthesis is a cast such as (char)4.
        short = without_parameters(short) if before.count("<") > before.count(">") else before
    return short if len(short) <= _SHORT_NAME_WIDTH else f"{short[:_SHORT_NAME_WIDTH]}..."
