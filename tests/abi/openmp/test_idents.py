from kabi.abi.openmp.idents import line_in


def test_a_place_is_a_file_or_else_flangs_procedure():
    assert line_in(";solve.c;step;42;13;;") == "solve.c:42"
    assert line_in(";FIRModule;step;42;13;;") == "step:42"
    assert line_in(";unknown;unknown;0;0;;") is None
