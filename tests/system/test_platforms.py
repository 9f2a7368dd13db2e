import os
import platform
import sys

import pytest

from kabi import KabiError
from kabi.system.platforms import memory_file, require_linux_x86_64

on_linux_x86_64 = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs Linux on x86-64"
)


@pytest.mark.parametrize(("system", "machine"), [("Linux", "aarch64"), ("Darwin", "x86_64")])
def test_only_linux_on_x86_64_will_do(system, machine, monkeypatch):
    def pretend(system, machine):
        monkeypatch.setattr(sys, "platform", system.lower())
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: machine)

    pretend("Linux", "x86_64")
    require_linux_x86_64("trace")
    pretend(system, machine)
    with pytest.raises(KabiError, match=f"^trace needs Linux on x86-64, and this is {system} on {machine}$"):
        require_linux_x86_64("trace")


@on_linux_x86_64
def test_a_file_in_memory_is_not_inherited():
    with memory_file(b"buffer") as file:
        file.write(b"data")
        file.seek(0)
        assert file.read() == b"data"
        assert not os.get_inheritable(file.fileno())


@on_linux_x86_64
def test_the_systems_refusal_is_an_error():
    with pytest.raises(KabiError, match="cannot make a file in memory: Invalid argument"):
        memory_file(b"x" * 300)
