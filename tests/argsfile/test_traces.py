import json

import pytest
from ruamel.yaml import YAML

import kabi
from kabi.model.run import Run
from tests.argsfile.traces import LATE_MEMBER, as_text, whole_run


def as_yaml(run, tmp_path):
    YAML().dump(kabi.to_json(run), tmp_path / "dumped")
    return (tmp_path / "dumped").read_text()


LAYOUTS = {
    "one line": as_text,
    "compact": lambda run: as_text(run, separators=(",", ":")),
    "indented": lambda run: as_text(run, indent=2),
    "sorted, with tabs": lambda run: as_text(run, indent="\t", sort_keys=True),
    "windows": lambda run: "\ufeff" + as_text(run, indent=4, separators=(",", " :  ")).replace("\n", "\r\n"),
    "fenced": lambda run: f"```json\n{as_text(run, indent=1)}\n```\n",
}


def opened(path):
    (file,) = kabi.inspect(path).files
    return file


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_trace_is_read_whole(layout, write):
    file = opened(write(LAYOUTS[layout](whole_run())))
    assert file.problems == []
    assert file.run == whole_run()
    assert file.launches == file.run.launches


def test_a_trace_in_yaml(write, tmp_path):
    assert opened(write(as_yaml(whole_run(), tmp_path))).run == whole_run()


def test_a_map_type_that_jq_rounded(write):
    text = as_text(whole_run())
    rounded = str(int(float(LATE_MEMBER)))
    assert rounded != str(LATE_MEMBER)
    assert opened(write(text.replace(str(LATE_MEMBER), rounded))).run == whole_run()
    edited = opened(write(text.replace(str(LATE_MEMBER), str(LATE_MEMBER + 0x20)))).run
    assert edited.data_calls[0].args[0].added[1].map_type == LATE_MEMBER + 0x20


@pytest.mark.parametrize("run", [Run([]), Run([], data_calls=whole_run().data_calls)])
def test_a_trace_needs_no_launch(run, write):
    file = opened(write(as_text(run)))
    assert (file.run, file.problems) == (run, [])


def test_equal_lists_are_one_object(write):
    run = opened(write(as_text(whole_run()))).run
    first, second, other, _ = run.launches
    assert first.args is second.args
    assert first.contents is second.contents
    assert first.args != other.args
    assert run.data_calls[0].args is run.data_calls[1].args


def test_launches_alone_are_no_run(write):
    file = opened(write(json.dumps({"launches": kabi.to_json(whole_run())["launches"]})))
    assert (file.run, file.problems, len(file.launches)) == (None, [], 4)


@pytest.mark.parametrize(
    ("path", "value", "place", "message"),
    [
        (("data_calls", 1, "call"), "finish", "data_calls[1].call", "expected begin, end or update"),
        (("data_calls", 1, "args"), None, "data_calls[1].args", "found nothing"),
        (("data_calls", 1, "args", 0, "size"), "big", "data_calls[1].args[0].size", "whole number"),
        (("data_calls", 1, "args", 0, "added", 0, "added"), [], "data_calls[1].args[0].added[0].added", "unknown key"),
        (("data_calls", 0, "returned"), 1, "data_calls[0].returned", "true or false"),
        (("data_calls", 0, "sequence"), -1, "data_calls[0].sequence", "0 or more"),
        (("data_calls", 0, "pid"), ..., "data_calls[0]", "'pid' is missing"),
        (("data_calls", 0, "devise"), 0, "data_calls[0].devise", "device"),
        (("data_calls",), 3, "data_calls", "expected a list"),
        (("data_calls",), ..., "", "data_calls is missing"),
        (("launches", 1, "args", 0, "size"), True, "launches[1].args[0].size", "whole number"),
        (("launches", 1, "sequence"), ..., "launches[1]", "'sequence' is missing"),
        (("launches", 1, "ran_on"), "gpu", "launches[1].ran_on", "device or host"),
        (("launches", 1, "contents", 0, "after"), "0xZ", "launches[1].contents[0].after", "whole number"),
        (("memory_calls", 0), [], "memory_calls[0]", "keys and values"),
        (("processes", 0, "globals", 0, "size"), 1.5, "processes[0].globals[0].size", "whole number"),
        (("moved", "to_device"), "3 MB", "moved.to_device", "whole number"),
        (("cut", "whole_until"), ..., "cut", "'whole_until' is missing"),
    ],
)
def test_a_bad_value_is_one_problem_and_leaves_no_run(path, value, place, message, write):
    document = holder = kabi.to_json(whole_run())
    for step in path[:-1]:
        holder = holder[step]
    if value is ...:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    text = json.dumps(document, indent=1)
    file = opened(write(text))
    (problem,) = file.problems
    line, _, found_place = problem.where.partition(", ")
    assert (found_place, problem.kind, file.run) == (place, "damaged", None)
    assert message in problem.message
    assert "cannot be replayed" in problem.message
    if value is not ...:
        assert json.dumps(value) in text.splitlines()[int(line.removeprefix("line ")) - 1]
    assert len(file.launches) >= 3


def test_a_trace_that_ends_early_names_its_last_line(write):
    lines = as_text(whole_run(), indent=1).splitlines()
    for count in range(3, len(lines), 7):
        with pytest.raises(kabi.KabiError, match=f"line {count}: invalid JSON"):
            kabi.inspect(write("\n".join(lines[:count])))
