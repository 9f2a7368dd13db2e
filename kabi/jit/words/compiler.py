"""Turns functions that are written in words into LLVM IR."""

import ast
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from kabi.jit.words import WORD, Imported, Primitive, Static, address_of, fields_of

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "udiv",
    ast.Mod: "urem",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "lshr",
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "slt",
    ast.LtE: "sle",
    ast.Gt: "sgt",
    ast.GtE: "sge",
}


class _Value(NamedTuple):
    text: str
    # The record that it points to, if it does.
    type: Any = int


class Module:
    """Collects the functions that it is asked for, and all that they use."""

    def __init__(self) -> None:
        self._parts = {"llvm.returnaddress": "declare ptr @llvm.returnaddress(i32)"}
        self._trees: dict[str, dict[str, ast.FunctionDef]] = {}

    def __str__(self) -> str:
        return "\n".join(self._parts.values()) + "\n"

    def function(self, function: Callable[..., Any], exported_as: str | None = None) -> str:
        """Compiles a function, and returns its symbol."""
        name = exported_as or f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        if name not in self._parts:
            self._parts[name] = ""
            linkage = "" if exported_as else "internal "
            self._parts[name] = f"define {linkage}i64 @{name}{_Function(self, function, self._tree(function)).text()}"
        return f"@{name}"

    def define(self, name: str, text: str) -> str:
        """Adds a line of IR about a symbol, once, and returns the symbol."""
        self._parts.setdefault(name, text)
        return f"@{name}"

    def address(self, thing: bytes | Static | Callable[..., Any]) -> str:
        """The constant word that points to a string, a static or a function."""
        if isinstance(thing, bytes):
            name = f"text.{thing.hex()}"
            escaped = "".join(f"\\{byte:02x}" for byte in thing + b"\0")
            symbol = self.define(name, f'@{name} = private constant [{len(thing) + 1} x i8] c"{escaped}"')
        elif isinstance(thing, Static):
            name = f"static.{thing.name}"
            symbol = self.define(name, f"@{name} = internal global [{thing.size} x i8] zeroinitializer, align 16")
        else:
            symbol = self.function(thing)
        return f"ptrtoint (ptr {symbol} to i64)"

    def _tree(self, function: Callable[..., Any]) -> ast.FunctionDef:
        path = function.__code__.co_filename
        if path not in self._trees:
            statements = ast.parse(Path(path).read_bytes()).body
            self._trees[path] = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
        return self._trees[path][function.__name__]


class _Function:
    """Each variable gets a place on the stack, which LLVM later turns into a register."""

    def __init__(self, module: Module, function: Callable[..., Any], tree: ast.FunctionDef) -> None:
        self._module = module
        self._function = function
        self._tree = tree
        self._types: dict[str, Any] = {}
        self._lines: list[str] = []
        self._count = 0
        # For each open loop, where `continue` and `break` go.
        self._loops: list[tuple[str, str]] = []

    def text(self) -> str:
        names = [parameter.arg for parameter in self._tree.args.args]
        for name in names:
            self._assign(ast.Name(name), _Value(f"%{name}.given", self._function.__annotations__[name]))
        self._statements(self._tree.body)
        places = [f"%{name}.place = alloca i64" for name in self._types]
        parameters = ", ".join(f"i64 %{name}.given" for name in names)
        return "\n".join([f"({parameters}) {{", *places, *self._lines, "ret i64 0", "}"])

    def _fresh(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def _emit(self, instruction: str) -> str:
        result = self._fresh()
        self._lines.append(f"{result} = {instruction}")
        return result

    def _end_block(self, terminator: str, following: str | None = None) -> None:
        self._lines += [terminator, f"{(following or self._fresh())[1:]}:"]

    def _refuse(self, node: ast.stmt | ast.expr) -> SyntaxError:
        return SyntaxError(f"{self._function.__name__}, line {node.lineno}: not in words: {ast.unparse(node)}")

    def _statements(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Assign([target], value):
                self._assign(target, self._value(value))
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._value(ast.BinOp(target, operator, value)))
            case ast.Return(value):
                self._end_block(f"ret i64 {self._value(value).text if value else 0}")
            case ast.If(test, body, otherwise):
                self._choose(test, lambda: self._statements(body), lambda: self._statements(otherwise))
            case ast.While(test, body, []):
                self._loop(test, body, step=[])
            case ast.For(ast.Name() as index, ast.Call(ast.Name("range"), [*start, stop]), body, []) if not start[1:]:
                self._assign(index, self._value(start[0]) if start else _Value("0"))
                step = ast.AugAssign(index, ast.Add(), ast.Constant(1))
                self._loop(ast.Compare(index, [ast.Lt()], [stop]), body, [step])
            case ast.Continue():
                self._end_block(f"br label {self._loops[-1][0]}")
            case ast.Break():
                self._end_block(f"br label {self._loops[-1][1]}")
            case _:
                raise self._refuse(node)

    def _branch(self, test: ast.expr, yes: str, no: str) -> None:
        truth = self._emit(f"icmp ne i64 {self._value(test).text}, 0")
        self._end_block(f"br i1 {truth}, label {yes}, label {no}", yes)

    def _choose(self, test: ast.expr, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
        yes, no, after = self._fresh(), self._fresh(), self._fresh()
        self._branch(test, yes, no)
        then()
        self._end_block(f"br label {after}", no)
        otherwise()
        self._end_block(f"br label {after}", after)

    def _loop(self, test: ast.expr, body: list[ast.stmt], step: list[ast.stmt]) -> None:
        head, inside, stepping, after = self._fresh(), self._fresh(), self._fresh(), self._fresh()
        self._end_block(f"br label {head}", head)
        self._branch(test, inside, after)
        self._loops.append((stepping, after))
        self._statements(body)
        self._loops.pop()
        self._end_block(f"br label {stepping}", stepping)
        self._statements(step)
        self._end_block(f"br label {head}", after)

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name):
            self._types.setdefault(target.id, value.type)
            self._lines.append(f"store i64 {value.text}, ptr %{target.id}.place")
        else:
            # Volatile, so that others see the stores in the order in which they are written.
            place = self._emit(f"inttoptr i64 {self._address(target).text} to ptr")
            self._lines.append(f"store volatile i64 {value.text}, ptr {place}, align 1")

    def _address(self, node: ast.expr) -> _Value:
        """Where a field or an element lies, with the type of what lies there."""
        match node:
            case ast.Attribute(owner, name):
                record = self._value(owner)
                fields = fields_of(record.type)
                return _Value(self._emit(f"add i64 {record.text}, {WORD * list(fields).index(name)}"), fields[name])
            case ast.Subscript(array, index):
                return self._value(ast.BinOp(array, ast.Add(), ast.BinOp(index, ast.Mult(), ast.Constant(WORD))))
        return self._value(node)

    def _global(self, node: ast.expr) -> Any:
        """What a name of the module, or of a module that it imports, stands for. None for anything else."""
        match node:
            case ast.Name(name) if name not in self._types:
                return self._function.__globals__[name]
            case ast.Attribute(ast.Name() as owner, name) if isinstance(self._global(owner), type(ast)):
                return getattr(self._global(owner), name)
        return None

    def _constant(self, thing: Any, type: Any = int) -> _Value:
        return _Value(str(int(thing)) if isinstance(thing, int) else self._module.address(thing), type)

    def _value(self, node: ast.expr) -> _Value:
        if (thing := self._global(node)) is not None:
            return self._constant(thing, getattr(thing, "type", int))
        match node:
            case ast.Constant(int() | bytes() as constant):
                return self._constant(constant)
            case ast.Name(name):
                return _Value(self._emit(f"load i64, ptr %{name}.place"), self._types[name])
            case ast.Attribute() | ast.Subscript():
                address = self._address(node)
                place = self._emit(f"inttoptr i64 {address.text} to ptr")
                return _Value(self._emit(f"load volatile i64, ptr {place}, align 1"), address.type)
            case ast.BinOp(left, operator, right):
                operands = f"{self._value(left).text}, {self._value(right).text}"
                return _Value(self._emit(f"{_OPERATORS[type(operator)]} i64 {operands}"))
            case ast.Compare(left, [comparison], [right]):
                operands = f"{self._value(left).text}, {self._value(right).text}"
                truth = self._emit(f"icmp {_COMPARISONS[type(comparison)]} i64 {operands}")
                return _Value(self._emit(f"zext i1 {truth} to i64"))
            case ast.UnaryOp(ast.Not(), operand):
                return self._value(ast.Compare(operand, [ast.Eq()], [ast.Constant(0)]))
            case ast.UnaryOp(ast.USub(), operand):
                return self._value(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.IfExp(test, yes, no):
                result = ast.Name(self._fresh()[1:])
                self._choose(test, lambda: self._set(result, yes), lambda: self._set(result, no))
                return self._value(result)
            case ast.BoolOp(operator, [first, *others]):
                kept = ast.Name(self._fresh()[1:])
                self._set(kept, first)
                rest = ast.BoolOp(operator, others) if others[1:] else others[0]
                arms = (rest, kept) if isinstance(operator, ast.And) else (kept, rest)
                return self._value(ast.IfExp(kept, *arms))
            case ast.Call(callee, arguments, []):
                return self._call(self._global(callee), arguments)
        raise self._refuse(node)

    def _set(self, target: ast.expr, value: ast.expr) -> None:
        self._assign(target, self._value(value))

    def _call(self, callee: Any, arguments: list[ast.expr]) -> _Value:
        if callee is address_of:
            return _Value(self._address(arguments[0]).text)
        words = [self._value(argument).text for argument in arguments]
        typed = [f"i64 {word}" for word in words]
        if isinstance(callee, Primitive):
            result = self._fresh()
            self._lines.append(callee.lines.format(*words, r=result, rest=", ".join(typed[1:])))
            return _Value(result)
        if isinstance(callee, Imported):
            kind = "i32" if callee.returns_int else "i64"
            symbol = self._module.define(callee.name, f"declare {kind} @{callee.name}(...)")
            result = self._emit(f"call {kind} (...) {symbol}({', '.join(typed)})")
            return _Value(self._emit(f"sext i32 {result} to i64") if callee.returns_int else result)
        if isinstance(callee, FunctionType):
            result = self._emit(f"call i64 {self._module.function(callee)}({', '.join(typed)})")
            return _Value(result, callee.__annotations__["return"])
        return _Value(words[0], callee)
