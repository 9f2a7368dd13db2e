import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock, call

import pytest

from kabi import KabiError
from kabi.system.process import run_transparently

SIGNALS = [signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP]


@pytest.fixture
def popen(monkeypatch):
    popen = Mock()
    popen.return_value.wait.return_value = 7
    monkeypatch.setattr(subprocess, "Popen", popen)
    return popen


def test_the_program_keeps_its_descriptors_and_gives_its_status(popen):
    assert run_transparently(["app", "-v"], {"A": "1"}) == 7
    popen.assert_called_once_with(["app", "-v"], env={"A": "1"}, close_fds=False)


def test_only_signals_that_the_terminal_does_not_send_are_passed_on(popen):
    def receive_each():
        for number in SIGNALS:
            signal.getsignal(number)(number, None)

    before = [signal.getsignal(number) for number in SIGNALS]
    popen.return_value.wait.side_effect = receive_each
    run_transparently(["app"], {})
    assert popen.return_value.send_signal.call_args_list == [call(signal.SIGTERM), call(signal.SIGHUP)]
    assert [signal.getsignal(number) for number in SIGNALS] == before


def test_another_thread_can_run_a_program(popen):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run_transparently, ["app"], {}).result() == 7


def test_a_program_that_cannot_start_is_named(popen):
    popen.side_effect = FileNotFoundError(2, "No such file or directory")
    with pytest.raises(KabiError, match=r"^app: No such file or directory$"):
        run_transparently(["app", "-v"], {})
