import pytest

from kabi.images.names import bare_names, short_name, tidy
from tests.writers import ptx

# std::enable_if<(sizeof(T) > 2), void>::type fx::widen<float>(float*)
WIDEN = "_ZN2fx5widenIfEENSt9enable_ifIXgtstT_Li2EEvE4typeEPT_"
RESULTS = [
    "void ",
    "int* ",
    "unsigned long const* ",
    "std::enable_if<std::is_same<float, int>::value, void>::type ",
    "std::enable_if<4 < 8, void>::type ",
    "std::enable_if<(4 > 2) && 1 << 2 <= 8, void>::type ",
    "std::enable_if<sizeof (float) >= 2, void>::type ",
    "enable_if_t<Traits<void (*)(int)>::value> ",
    "decltype(fp->run(1 < 2), (void)()) ",
    "decltype(auto) ",
    "(anonymous namespace)::Result<A<B<int>>>::type ",
    "void __cdecl ",
]


@pytest.mark.parametrize("result", RESULTS)
def test_any_result_is_left_out(result):
    name = f"{result}fx::(anonymous namespace)::widen<float, (Mode)1>(float*, A<int>)"
    assert bare_names(name) == ["fx::widen", "widen"]
    assert tidy(name) == "fx::widen<float, (Mode)1>(float*, A<int>)"
    assert short_name(name) == "widen<float, (Mode)1>"


@pytest.mark.parametrize(
    ("name", "qualified"),
    [
        ("plain", "plain"),
        ("main, line 3", "main"),
        ("fx::run(int), line 3, region 2", "fx::run"),
        ("Grid<float>::step(int), line 9", "Grid::step"),
        ("void Grid<float>::step<2>(int), line 9", "Grid::step"),
        ("Grid::operator()(int) const, line 9", "Grid::operator()"),
        ("bool operator<<(A, B), line 2", "operator<<"),
        ("void (*pick<int>(int))(char), line 4", "pick"),
        ("cut<short", "cut"),
        ("", ""),
    ],
)
def test_other_shapes_of_name(name, qualified):
    assert bare_names(name)[0] == qualified


@pytest.mark.parametrize(
    "command",
    [
        ["inspect"],
        ["inspect", "-k", "widen"],
        ["check", "--gpu", "T4"],
        ["check", "--gpu", "A100", "--block", "2048"],
        ["check", "--call", "int", "-k", "widen"],
    ],
)
@pytest.mark.parametrize("others", [0, 60])
def test_screens_give_the_kernels_own_name(cli, write, command, others):
    copies = [WIDEN.replace("widenIf", f"widenI3T{number:02}") for number in range(others)]
    path = write(ptx(*(f"{symbol}(.param .u64 p)" for symbol in [WIDEN, *copies])))
    screen = cli(command[0], path, *command[1:]).out
    assert "widen" in screen
    assert "enable_if" not in screen.replace(WIDEN, "")
