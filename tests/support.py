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
GPU = DATA / "gpu"
FIELD = DATA / "field"
ARGS = DATA / "args"
MISMATCH = DATA / "mismatch"
AXPY_V3 = OPENMP / "basic-clang19-O2-gfx90a-sm80"


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    command: str

    @property
    def json(self):
        """The output as JSON, once it has been held to the shipped schema."""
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
    """The validator of a command's shipped schema, made stricter: a key that it does not know is an error."""

    def closed(schema):
        return schema | {"additionalProperties": False} if "required" in schema else schema

    schema = json.loads((files("kabi") / "schemas" / f"{command}.json").read_text())
    schema["$defs"] = {name: closed(definition) for name, definition in schema["$defs"].items()}
    return jsonschema.Draft202012Validator(schema)


def binaries_with_truth():
    truths = sorted(DATA.glob("*/*.expected.json"))
    return [Path(str(truth).removesuffix(".expected.json")) for truth in truths if truth.parent != ARGS]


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
