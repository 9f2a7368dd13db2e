import errno
import os
import stat
import subprocess
from unittest.mock import Mock

import pytest

from kabi import KabiError
from kabi.system.files import is_writable, replace_file, write_atomically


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


@pytest.mark.parametrize("spelling", ["/dev/fd/{}", "/proc/self/fd/{}", "/proc/thread-self/fd/{}"])
@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_a_descriptor_is_written_where_it_stands(spelling, mode, tmp_path):
    log = tmp_path / "log"
    with log.open(mode, buffering=0) as stream:
        stream.write(b"before ")
        (link := tmp_path / "link").symlink_to(spelling.format(stream.fileno()))
        assert is_writable(str(link))
        write_atomically(str(link), b"new")
        stream.write(b" after")
    assert log.read_bytes() == b"before new after"


def test_a_descriptor_for_reading_is_refused(write):
    path = write(b"old")
    with path.open("rb") as stream:
        name = f"/dev/fd/{stream.fileno()}"
        assert not is_writable(name)
        with pytest.raises(KabiError, match="Bad file descriptor"):
            write_atomically(name, b"new")
    assert path.read_bytes() == b"old"


def test_the_log_of_another_process_is_appended_to(write):
    log = write(b"before ")
    with log.open("ab") as stream, subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=stream) as child:
        write_atomically(f"/proc/{child.pid}/fd/1", b"new")
    assert log.read_bytes() == b"before new"


@pytest.mark.parametrize("new", [b"", b"n", b"much longer"])
def test_hard_links_see_the_new_contents(new, write, tmp_path):
    path = write(b"old")
    (twin := tmp_path / "twin").hardlink_to(path)
    replace_file(path, new)
    assert (twin.read_bytes(), twin.samefile(path)) == (new, True)


@pytest.mark.parametrize("new", [b"n", b"much longer"])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_failed_write_into_a_hard_link_is_undone(new, failure, write, tmp_path, monkeypatch):
    path = write(b"old")
    (tmp_path / "twin").hardlink_to(path)
    monkeypatch.setattr(os, "fsync", Mock(side_effect=failure))
    with pytest.raises(type(failure)):
        replace_file(path, new)
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_is_kept(may_give_away, write, tmp_path, monkeypatch):
    path = write(b"old")
    os.chown(path, 1234, 5678)
    path.chmod(0o4750)
    os.utime(path, (0, 0))
    old = path.stat()
    if not may_give_away:
        monkeypatch.setattr(os, "chown", Mock(side_effect=OSError(errno.EPERM, "refused")))
    replace_file(path, b"new")
    new = path.stat()
    assert (new.st_uid, new.st_gid, new.st_mode) == (1234, 5678, old.st_mode)
    assert new.st_mtime > 0
    assert (new.st_ino != old.st_ino) == may_give_away
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


def test_a_mount_point_is_written_into(write, tmp_path, monkeypatch):
    path = write(b"old")
    monkeypatch.setattr("pathlib.Path.replace", Mock(side_effect=OSError(errno.EBUSY, "busy")))
    replace_file(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


def test_a_link_into_a_missing_folder_is_not_writable(tmp_path):
    (link := tmp_path / "link").symlink_to("missing/out")
    assert not is_writable(str(link))
    (tmp_path / "missing").mkdir()
    assert is_writable(str(link))


@pytest.mark.parametrize("name", ["old", "absent"])
def test_a_name_with_a_slash_is_no_file(name, write, tmp_path):
    write(b"old", "old")
    assert not is_writable(f"{tmp_path}/{name}/")
    with pytest.raises(KabiError, match="names a folder"):
        write_atomically(f"{tmp_path}/{name}/", b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
