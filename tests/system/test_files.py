import errno
import os
import stat

import pytest

from kabi import KabiError
from kabi.system.files import replace_file, write_atomically


def test_a_new_file_is_all_that_is_left(tmp_path):
    write_atomically(str(tmp_path / "out"), b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out": b"new"}


def test_writing_follows_a_link_and_keeps_the_permissions(write, tmp_path):
    target = write(b"old")
    target.chmod(0o640)
    link = tmp_path / "link"
    link.symlink_to(target)
    write_atomically(str(link), b"new")
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_replacing_does_not_follow_a_link(write, tmp_path):
    target = write(b"old")
    link = tmp_path / "link"
    link.symlink_to(target)
    replace_file(link, b"new")
    assert link.read_bytes() == b"new"
    assert target.read_bytes() == b"old"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(str(pipe), b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["old", "absent"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(name, write, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(b"old", "old")
    target = tmp_path / name
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KabiError) as raised:
        write_atomically(str(target), b"new")
    assert str(raised.value) == f"{target}: No space left on device"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("durable", "sizes"), [(True, [3]), (False, [])])
def test_only_a_durable_write_waits_for_the_disk(durable, sizes, tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_size))
    replace_file(tmp_path / "out", b"new", durable=durable)
    assert synced == sizes
