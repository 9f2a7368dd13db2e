"""The walk itself, on kinds of content that exist only here."""

import io

import pytest

from kabi.model.errors import KabiError
from kabi.scan.containers.payload import payload
from kabi.scan.content import Deferred
from kabi.scan.kinds import Container, Kind, Reading, Table, container_kind
from kabi.scan.node import Node, Setting
from kabi.scan.place import Place
from kabi.scan.progress import listener
from kabi.scan.question import Question
from kabi.scan.results import Scan, input_of
from kabi.scan.table import TABLE
from tests.writers import archived, elf, fatbin, ptx, zipped

KERNEL = ptx("k(.param .u64 p)")


def scanned(data):
    """Each file's path, the places of its images, and its problems."""
    scan = Scan([input_of("in", memoryview(data))], Question(), lambda image, _: image.where)
    return [(binary.path, list(places), [each.message for each in binary.problems]) for binary, places in scan]


@pytest.fixture
def add_row(monkeypatch):
    def add(row):
        for name, value in vars(Table([row, *TABLE.rows])).items():
            monkeypatch.setattr(TABLE, name, value)

    return add


def tape(*members):
    return b"TAPE" + b"".join(len(member).to_bytes(4) + member for member in members)


def tape_members(node, context):
    """A member's bytes can be had only while the reader stands at them."""
    stream = io.BytesIO(node.content.whole()[4:])

    def load(start, size):
        assert stream.tell() == start
        return memoryview(stream.read(size))

    while header := stream.read(4):
        size = int.from_bytes(header)
        start = stream.tell()
        if start + size > len(stream.getvalue()):
            raise KabiError("the tape is cut")
        content = Deferred(lambda start=start, size=size: load(start, size))
        yield Node(node.place.member(str(start)), Setting.MEMBER, content, size)


TAPE = Kind((Setting.INPUT, Setting.MEMBER), lambda data: data[:4] == b"TAPE", tape_members, Reading.IN_ORDER, True)


def test_a_source_that_is_read_once_is_one_row(add_row):
    add_row(TAPE)
    inner = zipped({"k": KERNEL})
    found = scanned(zipped({"t": tape(KERNEL, inner, b"text")}))
    assert [path for path, _, _ in found] == ["in!t!4", f"in!t!{len(KERNEL) + 8}!k"]


def test_a_cut_source_loses_only_what_follows_the_cut(add_row):
    add_row(TAPE)
    assert scanned(tape(KERNEL, KERNEL)[:-1]) == [("in!4", [None], []), ("in", [], ["the tape is cut"])]


def test_a_container_is_one_row(add_row):
    def contents(node, context):
        yield payload(node.content.whole()[4 : 4 + len(KERNEL)], node.place.after(4), node.label)

    box = Container(b"BOX!", lambda data: 4 + len(KERNEL), {".box": False})
    add_row(container_kind(box, contents, Reading.HEADERS))
    boxed = b"BOX!" + KERNEL
    assert scanned(boxed) == [("in", ["offset 0x4"], [])]
    assert scanned(elf(box=boxed)) == [("in", [".box, offset 0x4"], [])]
    assert scanned(elf(rodata=b"text" + boxed)) == [("in", [".rodata, offset 0x8"], [])]


@pytest.mark.parametrize("setting", Setting)
def test_every_node_has_a_row(setting):
    assert setting in TABLE.recognised(memoryview(b"nothing known"), setting).settings


def test_a_place_becomes_text():
    file = Place("a.whl").member("libx.a").member("k.o", is_in_library=True)
    place = file.section(".hip_fatbin").after(16).after(16).inside("decompressed").after(4)
    assert (place.path, place.library) == ("a.whl!libx.a!k.o", "a.whl!libx.a")
    assert place.where == ".hip_fatbin, offset 0x20, decompressed, offset 0x4"
    assert (file.depth, place.depth, file.where) == (2, 1, None)


def test_progress_only_rises():
    shares = []
    large = fatbin(*[(1, 80, KERNEL, 0, 0)] * 20)
    token = listener.set(shares.append)
    scanned(archived({"a": KERNEL, "b": large, "c": KERNEL, "d": KERNEL}))
    listener.reset(token)
    assert (shares, len(shares) > 20, shares[-1]) == (sorted(shares), True, pytest.approx(1))
