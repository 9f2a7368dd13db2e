import pytest

from kabi.checks.identity import library_name

SAME = [
    ("dist/fx-1.0-py3-none-any.whl!fx/_c.so", "/tmp/fx-2.1.dev3+cu128.gabc-1-py3-none-any.whl!fx/_c.so"),
    ("fx-1.0-py3-none-any.whl!fx.libs/libq-0a1b2c3d.so.1", "fx-1.1-py3-none-any.whl!fx.libs/libq-99ffee00.so.1.2"),
    ("fx_1.0-1_amd64.deb!usr/lib/libfx.so.1", "fx_1.1~rc1-2ubuntu3_amd64.deb!usr/lib/libfx.so.2"),
    ("fx-1.0-1.el9.x86_64.rpm!libfx.so", "fx-1.1-3.el9_4.x86_64.rpm!libfx.so"),
    ("fx-gpu-1.0-h12ab_0.conda!lib/libfx.so", "fx-gpu-1.1-h99cd_2.conda!lib/libfx.so"),
    ("fx-1.0.tar.gz!fx-1.0/libfx.so", "fx-1.1rc1.tar.gz!fx-1.1rc1/libfx.so"),
    ("build/libfx.so.1", "C:\\out\\libfx.so.2"),
]
DIFFERENT = [
    ("k_sm80.so", "k_sm90.so"),
    ("fx-1.0-py3-none-any.whl!a/_c.so", "fx-1.0-py3-none-any.whl!b/_c.so"),
    ("fx-1.0-py3-none-linux_x86_64.whl!_c.so", "fx-1.0-py3-none-linux_aarch64.whl!_c.so"),
    ("fx_cu12-1.0-py3-none-any.whl!_c.so", "fx_cu13-1.0-py3-none-any.whl!_c.so"),
]


@pytest.mark.parametrize(("old", "new"), SAME)
def test_a_library_keeps_its_name_in_another_release(old, new):
    assert library_name(old) == library_name(new)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_other_libraries_have_other_names(one, other):
    assert library_name(one) != library_name(other)
