import json
from dataclasses import replace

import pytest
from ruamel.yaml import YAML

import kabi
from kabi.model.run import Run
from tests.argsfile.traces import LATE_MEMBER, as_text, launch, whole_run
from tests.support import ARGS, AXPY_V3, OPENMP, validator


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


@pytest.mark.parametrize("name", ["trace-0.1.json", "trace-0.1.yaml"])
def test_a_trace_of_the_last_release_opens_whole(name):
    stored = json.loads((ARGS / "trace-0.1.json").read_text())["launches"]
    file = opened(ARGS / name)
    assert (file.run, file.problems) == (None, [])
    assert [each.num_args for each in file.launches] == [each["num_args"] for each in stored]
    if name.endswith("json"):
        assert kabi.to_json(file)["launches"] == stored
    checked = kabi.check(OPENMP / "basic-clang22-O2-stripped", args=ARGS / name, runtime=22)
    assert (checked.findings, checked.problems, checked.counts.launches) == ([], [], len(stored))


def upgraded(run, to):
    return replace(run, launches=[kabi.upgrade(each, to) for each in run.launches])


def varied_run():
    """Launches that share an edit though their offsets differ, and others that must not share it."""
    run = whole_run()
    others = [launch(10 + index, value=17**index) for index in range(12)]
    others[3] = replace(others[3], args=(), num_args=0)
    others[4] = replace(others[4], args=(), num_args=0, kernel="other")
    others[5] = replace(others[5], args=run.data_calls[0].args, num_args=1)
    others[6] = replace(others[6], args=(replace(others[6].args[0], name='"args": [{"version": 1}]'),), num_args=1)
    others[7] = replace(others[7], version=2)
    others[8] = kabi.upgrade(others[8], 4)
    return replace(run, launches=[*run.launches, *others])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_upgrade_keeps_the_run_and_the_spelling(layout, write):
    run = upgraded(varied_run(), 3)
    result = kabi.upgrade(write(LAYOUTS[layout](varied_run())), 5)
    converted = write(result.text)
    assert opened(converted).run == upgraded(run, 5)
    assert kabi.upgrade(converted, 3).text == LAYOUTS[layout](run).removeprefix("\ufeff")


def test_a_new_entry_is_spelled_as_its_own_neighbour(write):
    item = '{{"version": {}, "num_args": {}, "args": [{}]}}'.format
    spellings = {
        '{"map_type": 35}': '{"map_type": 288, "size": 0}',
        '{"map_type": "0x23"}': '{"map_type": "0x120", "size": 0}',
        '{"map_type": 8000}': '{"map_type": 288, "size": 0}',
        '{"MapType": "TO"}': '{"MapType": "TARGET_PARAM|LITERAL", "size": 0}',
    }
    before = ", ".join(item(3, 1, entry) for entry in spellings)
    after = ", ".join(item(4, 2, f"{entry}, {slot}") for entry, slot in spellings.items())
    assert kabi.upgrade(write(f'{{"launches": [{before}]}}')).text == f'{{"launches": [{after}]}}'


def test_the_json_of_an_upgrade_is_a_trace(cli, write):
    path = write(as_text(whole_run()))
    printed = cli("upgrade", path, "--to", "5", "--json").out
    assert json.loads(printed) == kabi.to_json(kabi.upgrade(path, 5))
    validator("upgrade").validate(json.loads(printed))
    assert opened(write(printed)).run == upgraded(whole_run(), 5)


def test_a_trace_without_launches_is_upgraded_to_itself(cli, write):
    text = as_text(Run([], data_calls=whole_run().data_calls))
    outcome = cli("upgrade", write(text))
    assert (outcome.status, outcome.out) == (0, text)


def long_run(kernel):
    return replace(whole_run(), launches=[launch(10 + index, value=index, kernel=kernel) for index in range(300)])


@pytest.mark.parametrize("kernel", ["__omp_offloading_fe00_1_axpy_l17", None])
def test_repeats_are_shown_once(kernel, cli, write):
    screen = cli("inspect", write(as_text(long_run(kernel)))).out
    assert len(screen.splitlines()) < 24
    for words in ("the first of 300", "1 begin, 1 end", "1 alloc", "2 launches, 0 data calls"):
        assert words in screen


def test_repeats_are_judged_and_reported_once(write):
    axpy = next(each.kernel for each in opened(AXPY_V3).launches if "axpy" in each.kernel)
    run = long_run(axpy)
    run.launches[200] = kabi.upgrade(run.launches[200], 4)
    result = kabi.check(AXPY_V3, args=write(as_text(run)))
    codes = [finding.code for finding in result.findings]
    assert (codes.count("argument-count"), codes.count("dyn-ptr-position"), result.counts.launches) == (1, 1, 2)


def test_launches_without_their_run_are_no_silent_pass(write):
    document = kabi.to_json(whole_run())
    for kept, is_noted in ((document, False), ({"launches": document["launches"]}, True)):
        caveats = kabi.check(AXPY_V3, args=write(json.dumps(kept))).caveats
        assert any("no run was replayed" in caveat for caveat in caveats) == is_noted


def test_a_program_may_ask_for_a_negative_device(write):
    run = Run([replace(launch(0), device=-2, ran_on="host")])
    assert opened(write(as_text(run))).run == run
