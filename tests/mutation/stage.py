"""Prepares the copy of the project that mutmut works in."""

import ast
import json
import shutil

from tests.support import ROOT

SUBJECTS = ["kabi/abi", "kabi/checks", "kabi/system", "kabi/host/dataflow"]
UNIT_TESTS = ["tests/abi", "tests/checks", "tests/system", "tests/host/dataflow"]
# mutmut sees through the first two, and the last has no body to mutate.
KEPT_DECORATORS = {"classmethod", "staticmethod", "abstractmethod"}


def stage(folder, sources):
    """Copies the project into `folder`, and tells mutmut to mutate `sources`, which are relative to the root."""
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("kabi", "tests"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for source in sources:
        (folder / source).write_text(without_decorators((ROOT / source).read_text()))

    settings = {
        "source_paths": ["kabi"],
        "only_mutate": [str(source) for source in sources],
        "pytest_add_cli_args_test_selection": [tests for tests in UNIT_TESTS if (ROOT / tests).is_dir()],
        "pytest_add_cli_args": [
            "-ptests.mutation.plugin",
            "-pno:cacheprovider",
            "-pno:faulthandler",
            "-pno:unraisableexception",
            "--assert=plain",
        ],
        "timeout_multiplier": 8,
        "track_dependencies": False,
        "use_git_change_detection": False,
    }
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    project = (ROOT / "pyproject.toml").read_text()
    (folder / "pyproject.toml").write_text(f"{project}\n[tool.mutmut]\n{table}")


def without_decorators(source):
    """Returns `source` with each `@wrap` turned into `f = wrap(f)`, since mutmut skips a decorated function."""
    lines = source.splitlines(keepends=True)
    for function in functions_of(ast.parse(source)):
        decorators = [ast.unparse(decorator) for decorator in function.decorator_list]
        # A property's setter has its getter's name, and would replace it.
        if KEPT_DECORATORS.intersection(decorators) or f"{function.name}.setter" in decorators:
            continue
        indent = " " * function.col_offset
        for decorator in reversed(decorators):
            lines[function.end_lineno - 1] += f"{indent}{function.name} = {decorator}({function.name})\n"
        for decorator in function.decorator_list:
            for number in range(decorator.lineno, decorator.end_lineno + 1):
                lines[number - 1] = ""
    return "".join(lines)


def functions_of(scope):
    """Yields the functions of a module, and the methods of its classes."""
    for node in scope.body:
        if isinstance(node, ast.FunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from functions_of(node)
