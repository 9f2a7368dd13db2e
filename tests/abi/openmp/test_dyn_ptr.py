import pytest

from kabi.abi.openmp.dyn_ptr import Evidence, position


@pytest.mark.parametrize(
    ("evidence", "answer"),
    [
        (Evidence(environment_size=48, has_exec_mode=True), "first"),
        (Evidence(["clang version 22.1.0"], environment_size=40), "last"),
        (Evidence(has_exec_mode=True), "none"),
        (Evidence(["Debian clang version 16.0.6", "Linker: LLD 22.1.8", "GCC: (Debian) 12.2.0"]), "none"),
        (Evidence(["LLVM22.1.8"]), "first"),
        (Evidence(), None),
        (Evidence(environment_size=56), None),
        (Evidence(["clang version 22.1.8", "clang version 23.1.0"]), None),
        (Evidence(["AMD clang version 19.0.0"]), None),
        (Evidence(["clang version 24.1.0"]), None),
        (Evidence(["clang version 23.0.0git"]), None),
        (Evidence(["clang version 21.0.0git"]), "first"),
        (Evidence(["clang version 23.0.0git"], environment_size=48), None),
        (Evidence(["clang version 23.0.0git"], environment_size=48, may_be_pointer=[False, True]), "last"),
        (Evidence(environment_size=48, may_be_pointer=[False, True]), None),
        (Evidence(environment_size=48, may_be_pointer=[True, True], index=1), "last"),
        (Evidence(environment_size=40, may_be_pointer=[True], index=0), "last"),
        (Evidence(may_be_pointer=[]), "none"),
        (Evidence(environment_size=48, may_be_pointer=[]), None),
        (Evidence(may_be_pointer=[False, True, False]), "none"),
        (Evidence(may_be_pointer=[True, True], index=0), "first"),
        (Evidence(may_be_pointer=[True], index=0), None),
        (Evidence(environment_size=48, may_be_pointer=[True, True, True], index=1), None),
        (Evidence(["clang version 22.1.8"], environment_size=56), "first"),
        (Evidence(["clang version 23.1.0"], environment_size=48), "first"),
        (Evidence(["clang version 23.0.0git"], environment_size=40), "last"),
        (Evidence(["clang version 23.0.0git"], environment_size=48, may_be_pointer=[True, False]), "first"),
        (Evidence(["clang version 17.0.6"]), "none"),
        (Evidence(["clang version 18.0.0git"]), None),
        (Evidence(["clang version 18.0.0git"], may_be_pointer=[False, True]), "none"),
        (Evidence(["clang version 18.1.8"]), "first"),
        (Evidence(["clang version 19.0.0git"]), "first"),
        (Evidence(["clang version 23.1.0"]), "last"),
        (Evidence(["flang version 22.1.8", "Linker: a clang of another kind"]), "first"),
        (Evidence(["flang version 22.1.8", "AMD clang version 22.0.0"]), None),
        (Evidence(["clang version 18.1.8", "clang version 16.0.6"]), None),
    ],
)
def test_position(evidence, answer):
    assert position(evidence) == answer
