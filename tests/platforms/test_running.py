import pytest

from tests.platforms.running import Outcome, differences

_OUTCOME = Outcome(0, b"dist/fx.whl\n", b"", b"a.cubin 12\n")


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"status": 1}, "status 1, not 0"),
        ({"stdout": b"dist/fx.whl\r\n"}, r"+dist/fx.whl\r\n"),
        ({"stdout": b"dist/fx.whl"}, "+dist/fx.whl"),
        ({"stderr": b"Traceback\n"}, r"+Traceback\n"),
        ({"written": b""}, r"-a.cubin 12\n"),
    ],
)
def test_each_difference_is_shown(change, shown):
    assert differences(_OUTCOME, _OUTCOME) == []
    assert shown in differences(_OUTCOME, _OUTCOME._replace(**change))
