"""The plain JSON, the streamed JSON and the schemas all follow the dataclasses."""

import io
import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import astuple, dataclass, field, fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kabi
from kabi.model.codec import OPTIONAL, plain
from kabi.render import json_schema
from kabi.render.json_encoders import encoder_for
from kabi.render.json_stream import image_json, write_inspection
from tests.support import ROOT, validator

pytestmark = pytest.mark.smoke

SHOW_A_KERNEL = """
import json, kabi
from kabi.render.json_schema import command_schema
from kabi.render.json_stream import image_json
image = kabi.Image("cubin", "sm_90", kernels=[kabi.Kernel("k", "k", (), (), 0, registers=32)])
print(json.dumps([kabi.to_json(image), json.loads(image_json(image)), command_schema("inspect")]))
"""


def test_one_new_field_is_in_the_plain_json_the_streamed_json_and_the_schema(tmp_path):
    shutil.copytree(ROOT / "kabi", tmp_path / "kabi", ignore=shutil.ignore_patterns("__pycache__"))
    source = tmp_path / "kabi" / "model" / "binary.py"
    neighbour = "    struct_size: int | None = None\n"
    new_field = "    registers: int | None = field(default=None, metadata=OPTIONAL)\n"
    source.write_text(source.read_text().replace(neighbour, neighbour + new_field))

    output = subprocess.check_output([sys.executable, "-c", SHOW_A_KERNEL], cwd=tmp_path)
    whole, streamed, schema = json.loads(output)
    assert whole["kernels"][0]["registers"] == 32
    assert streamed["kernels"] == whole["kernels"]
    assert schema["$defs"]["Kernel"]["properties"]["registers"] == {"type": "integer", "minimum": 0}
    assert "registers" not in schema["$defs"]["Kernel"]["required"]


def maybe(strategy):
    return st.none() | strategy


COUNT = st.integers(0, 2**64)
TEXT = st.text(max_size=3)
PARAM = st.builds(kabi.Param, maybe(COUNT), maybe(COUNT), maybe(TEXT), maybe(TEXT), maybe(COUNT))
HIDDEN = st.builds(kabi.Hidden, TEXT, maybe(COUNT), COUNT)
KERNEL = st.builds(
    kabi.Kernel,
    symbol=TEXT,
    name=TEXT,
    params=maybe(st.lists(PARAM, max_size=2).map(tuple)),
    hidden=maybe(st.lists(HIDDEN, max_size=2).map(tuple)),
    buffer_size=maybe(COUNT),
    required_threads=maybe(st.tuples(COUNT, COUNT, COUNT)),
    dyn_ptr=st.sampled_from([None, "first"]),
    slots=maybe(COUNT),
    unknown=st.frozensets(st.sampled_from(["dyn_ptr", "slots"])),
)
ARG = st.builds(kabi.Arg, map_type=maybe(COUNT), map_bits=maybe(st.tuples(TEXT)), base=maybe(COUNT))
LAUNCH = st.builds(
    kabi.Launch,
    version=maybe(COUNT),
    args=maybe(st.lists(ARG, max_size=2).map(tuple)),
    num_teams=maybe(st.tuples(maybe(COUNT), maybe(COUNT), maybe(COUNT))),
    unknown=st.frozensets(st.sampled_from(["num_teams", "flags"])),
)


@given(KERNEL | LAUNCH)
def test_a_generated_encoder_writes_the_plain_json(record):
    expected = json.dumps(plain(record), separators=(",", ":"))
    encode = encoder_for(type(record))
    assert encode(record) == expected
    assert encode(record) == expected, "when it is found by identity"


def test_an_optional_key_may_come_first():
    @dataclass
    class Record:
        first: int | None = field(default=None, metadata=OPTIONAL)
        second: bool | None = field(default=None, metadata=OPTIONAL)

    encode = encoder_for(Record)
    assert encode(Record()) == "{}"
    assert encode(Record(second=True)) == '{"second":true}'
    assert encode(Record(0, second=False)) == '{"first":0,"second":false}'


def test_a_record_that_can_change_is_not_remembered():
    image = kabi.Image("cubin", "sm_90")
    encoder_for(kabi.Image)(image)
    image.arch = "sm_80"
    assert json.loads(encoder_for(kabi.Image)(image))["arch"] == "sm_80"


def test_a_new_record_at_an_old_address_gets_its_own_text():
    encode = encoder_for(kabi.Param)
    offsets = [json.loads(encode(kabi.Param(offset, 8)))["offset"] for offset in range(10_000)]
    assert offsets == list(range(10_000))


def streamed(files, error=None):
    out = io.BytesIO()
    write_inspection(out, files, lambda: error)
    return json.loads(out.getvalue())


@pytest.mark.parametrize("error", [None, kabi.Problem("c", None, "is missing")])
@pytest.mark.parametrize("paths", [[], ["a"], ["a", "b"]])
def test_the_stream_is_the_whole_inspection(paths, error):
    images = [kabi.Image("ptx", "sm_90"), kabi.Image("cubin", None, kernels=[kabi.Kernel("k", "k", None, (), 0)])]
    binaries = [kabi.Binary(path, images=images) for path in paths]
    result = streamed([(binary, map(image_json, images)) for binary in binaries], error)
    assert result == kabi.to_json(kabi.Inspection(binaries, error))
    validator("inspect").validate(result)


def test_a_problem_that_is_found_among_the_images_is_written():
    binary = kabi.Binary("a")

    def images():
        yield image_json(kabi.Image("ptx", "sm_90"))
        binary.problems.append(kabi.Problem("a", "image 2", "is cut short"))

    (file,) = streamed([(binary, images())])["files"]
    assert [problem["where"] for problem in file["problems"]] == ["image 2"]


def test_nothing_is_written_if_the_first_file_cannot_be_opened():
    def files():
        raise kabi.KabiError("is missing")
        yield

    out = io.BytesIO()
    with pytest.raises(kabi.KabiError):
        write_inspection(out, files(), lambda: None)
    assert out.getvalue() == b""


@pytest.mark.parametrize(
    ("record", "key", "sound", "wrong"),
    [
        ("Kernel", "max_threads", 64, None),
        ("Kernel", "slots", None, -1),
        ("Kernel", "dyn_ptr", None, "middle"),
        ("Kernel", "required_threads", [1, 1, 1], [1, 1]),
        ("Arg", "base", "0x10", "16"),
        ("Image", "relocatable", False, 0),
        ("RuntimeFunction", "role", "calls", "uses"),
        ("Launch", "num_teams", [1, None, 1], [1, 1, 1, 1]),
    ],
)
def test_the_schema_tells_a_wrong_value_from_a_sound_one(record, key, sound, wrong):
    schema = json_schema.command_schema("inspect")["$defs"][record]["properties"][key]
    checker = validator("inspect").evolve(schema=schema)
    assert checker.is_valid(sound)
    assert not checker.is_valid(wrong)


def test_a_field_of_a_type_without_json_is_refused(monkeypatch):
    @dataclass
    class Result:
        data: bytes

    monkeypatch.setitem(json_schema.RESULTS, "grid", Result)
    with pytest.raises(TypeError, match="bytes"):
        json_schema.command_schema("grid")


def test_a_param_keeps_every_field_on_its_way_from_a_worker():
    values = tuple(range(len(fields(kabi.Param))))
    assert astuple(pickle.loads(pickle.dumps(kabi.Param(*values)))) == values
