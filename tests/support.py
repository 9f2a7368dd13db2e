"""Paths, the command line as a function, and the comparison with a truth file."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import jsonschema

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
OPENMP = DATA / "openmp"
GPU, FIELD = DATA / "gpu", DATA / "field"
ARGS, MISMATCH = DATA / "args", DATA / "mismatch"
AXPY_V3 = OPENMP / "basic-clang19-O2-gfx90a-sm80"


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    command: str

    @property
    def json(self):
        """Every test that looks at JSON also holds it to the shipped schema."""
        result = json.loads(self.out)
        validator(self.command).validate(result)
        return result

    def refusal(self):
        """The one line of a command that could not use its input."""
        assert self.status == 2
        (line,) = self.err.splitlines()
        return line


@cache
def validator(command):
    """Stricter than what users get: here, a key that the schema does not know is an error."""

    def closed(schema):
        return schema | {"additionalProperties": False} if "required" in schema else schema

    schema = json.loads((files("kabi") / "schemas" / f"{command}.json").read_text())
    schema["$defs"] = {name: closed(definition) for name, definition in schema["$defs"].items()}
    return jsonschema.Draft202012Validator(schema)


def binaries_with_truth():
    return [
        Path(str(path).removesuffix(".expected.json"))
        for path in sorted(DATA.glob("*/*.expected.json"))
        if path.parent != ARGS
    ]


def truth_of(binary):
    return json.loads(Path(f"{binary}.expected.json").read_text())


def launch_of(result, part_of_name):
    (launch,) = [launch for file in result.files for launch in file.launches if part_of_name in launch.kernel]
    return launch


def entries(launch):
    return [(arg.map_type, arg.size) for arg in launch.args]


def patched(path, old, new):
    data = path.read_bytes()
    assert old in data
    return data.replace(old, new)
