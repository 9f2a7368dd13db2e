"""Work is shared where that is possible, and done all the same where it is not."""

import errno
import multiprocessing
import os
import signal

import pytest

import kabi
from kabi import images
from kabi.api.inspect import inspect_all
from kabi.scan import workers
from kabi.scan.question import Question
from tests.support import DATA
from tests.writers import ptx, zipped


@pytest.fixture
def shared(monkeypatch):
    """Even the smallest work goes to two workers, a task at a time."""
    for name in ("_WORTH_SHARING", "_BATCH", "_LARGEST_BATCH"):
        monkeypatch.setattr(workers, name, 1)
    monkeypatch.setattr(workers, "_processors", lambda: 2)


def mapped(function, count=40):
    ones = [1] * count
    return list(workers.ordered_map(function, range(count), ones, [None] * count, lambda item: f"lost {item}"))


def processes_used():
    results = mapped(lambda item: (item, os.getpid()))
    assert [item for item, _ in results] == list(range(40))
    return {"caller" if pid == os.getpid() else pid for _, pid in results}


def test_workers_do_the_work_and_leave(shared):
    used = processes_used()
    assert (len(used), "caller" in used, multiprocessing.active_children()) == (2, False, [])


def test_no_shared_memory_is_needed(shared, monkeypatch):
    monkeypatch.delattr("_multiprocessing.SemLock")
    assert len(processes_used()) == 2


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_limit_on_processes_only_slows_it(allowed, shared, monkeypatch):
    forks = [os.fork] * allowed

    def fork():
        if not forks:
            raise BlockingIOError(errno.EAGAIN, "no more processes")
        return forks.pop()()

    monkeypatch.setattr(os, "fork", fork)
    used = processes_used()
    assert (len(used), "caller" in used) == (1, not allowed)


def test_in_another_pools_worker_the_caller_does_the_work(shared, monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert processes_used() == {"caller"}


def test_a_dead_worker_costs_only_what_it_was_doing(shared):
    def fragile(item):
        if item in (3, 4, 39):
            os.kill(os.getpid(), signal.SIGKILL)
        return item

    assert mapped(fragile) == [f"lost {item}" if item in (3, 4, 39) else item for item in range(40)]


def test_a_bug_in_a_worker_is_not_taken_for_its_death(shared):
    with pytest.raises(ZeroDivisionError):
        mapped(lambda item: 1 / (item - 5))
    assert multiprocessing.active_children() == []


def test_other_work_goes_on_in_a_worker_meanwhile(shared):
    with workers.meanwhile(os.getpid, 1) as result:
        assert result() not in {os.getpid(), *processes_used()}
    assert multiprocessing.active_children() == []


def test_the_caller_does_that_work_if_its_worker_dies(shared):
    caller = os.getpid()

    def fragile():
        if os.getpid() != caller:
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"

    with workers.meanwhile(fragile, 1) as result:
        assert result() == "done"


def test_registrations_are_the_same_from_a_worker(shared, monkeypatch):
    def registered():
        (binary,) = inspect_all([str(DATA / "diff" / "libcuda-v2.so")], Question(registrations=True)).files
        return binary.registered

    from_a_worker = registered()
    monkeypatch.setattr(workers, "_processors", lambda: 1)
    assert from_a_worker == registered()
    assert len(from_a_worker.fatbins[0].symbols) == 8


def test_results_of_any_size_arrive_whole(shared):
    def result(item):
        return bytes([item]) * (item % 4) ** 13

    assert mapped(result) == [result(item) for item in range(40)]


def test_a_result_that_cannot_be_sent_is_a_bug(shared):
    with pytest.raises(TypeError, match="cannot pickle"):
        mapped(lambda item: [bytes(1 << 20), memoryview(b"")])


def test_a_dead_worker_is_a_problem_in_valid_json(shared, write, cli, monkeypatch):
    path = write(zipped({name: ptx(f"{name}(.param .u64 p)") for name in ("first", "fatal", "last")}))
    read = images.read

    def fragile(data, *rest):
        if b"fatal" in bytes(data):
            os.kill(os.getpid(), signal.SIGKILL)
        read(data, *rest)

    monkeypatch.setattr(images, "read", fragile)
    outcome = cli("inspect", "--json", path)
    found = [(len(file["images"]), [each["kind"] for each in file["problems"]]) for file in outcome.json["files"]]
    assert (outcome.status, found) == (3, [(1, []), (0, ["unreadable"]), (1, [])])
    assert not kabi.check(path, gpus="A100").fails()
