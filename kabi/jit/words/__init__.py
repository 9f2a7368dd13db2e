"""A small part of Python in which every value is a 64-bit word, for code that has to run inside another program.

Such functions are read by `compiler` and never called from Python. They have assignments, `if`, `while`, `for` over a
range, calls and integer operators. Comparisons are signed, and `>>` shifts in zeros. A module's integers are
constants, and its bytes are addresses of C strings.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

WORD = 8
_Address = TypeVar("_Address", bound=int)


class Record(int):
    """The address of a struct. Each annotation of a subclass is one word, and calling the subclass is a cast."""


class Words(int):
    """The address of an array of words."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> int: ...
        def __setitem__(self, index: int, value: int) -> None: ...


def fields_of(record: type[Record]) -> dict[str, Any]:
    return record.__annotations__


def size_of(record: type[Record]) -> int:
    return WORD * len(fields_of(record))


@dataclass(frozen=True)
class Static:
    """Zeroed memory of the library's own. Its name stands for its address."""

    name: str
    size: int
    type: Any


def static(name: str, type: type[_Address], size: int = 0) -> _Address:
    """A record, or `size` bytes."""
    return cast(_Address, Static(name, size or WORD * len(type.__annotations__), type))


class _Callable:
    if TYPE_CHECKING:

        def __call__(self, *arguments: object) -> int: ...


@dataclass(frozen=True)
class Imported(_Callable):
    """A function of the C library."""

    name: str
    returns_int: bool = False


@dataclass(frozen=True)
class Primitive(_Callable):
    """Lines of IR. {0} and so on are the arguments, {rest} lists all but the first, and {r} is the result."""

    lines: str


def _on_memory(lines: str) -> Primitive:
    return Primitive("{r}.at = inttoptr i64 {0} to ptr\n" + lines)


# Memory in the caller's frame, of a constant size.
stack = Primitive("{r}.at = alloca i8, i64 {0}, align 16\n{r} = ptrtoint ptr {r}.at to i64")
# The C int in a word's low half.
as_int = Primitive("{r}.low = trunc i64 {0} to i32\n{r} = sext i32 {r}.low to i64")
byte_at = _on_memory("{r}.low = load i8, ptr {r}.at\n{r} = zext i8 {r}.low to i64")
call_address = _on_memory("{r} = call i64 {r}.at({rest})")
# Leaves the caller's frame first, so that the callee sees the caller's caller. Its result must be returned at once.
jump_to = _on_memory("{r} = musttail call i64 {r}.at({rest})")
return_address = Primitive("{r}.at = call ptr @llvm.returnaddress(i32 0)\n{r} = ptrtoint ptr {r}.at to i64")
# Both give the word as it was. The second replaces it by its third argument only if it equals its second.
atomic_add = _on_memory("{r} = atomicrmw add ptr {r}.at, i64 {1} seq_cst")
atomic_replace = _on_memory(
    "{r}.pair = cmpxchg ptr {r}.at, i64 {1}, i64 {2} seq_cst seq_cst\n{r} = extractvalue {{i64, i1}} {r}.pair, 0"
)
# The two halves of a 128-bit product, joined by exclusive or.
folded_product = Primitive("""\
{r}.a = zext i64 {0} to i128
{r}.b = zext i64 {1} to i128
{r}.product = mul i128 {r}.a, {r}.b
{r}.shifted = lshr i128 {r}.product, 64
{r}.high = trunc i128 {r}.shifted to i64
{r}.low = trunc i128 {r}.product to i64
{r} = xor i64 {r}.high, {r}.low""")


def address_of(field: object) -> int:
    """The address of a record's field, an array's element or a function."""
    raise TypeError("only compiled code has addresses")
