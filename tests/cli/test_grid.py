from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kabi


def test_groups_and_hidden_values(cli):
    grid = cli("grid", "--global", "4294967295,0x10", "--local", "64x8", "--json").json
    assert grid["groups"] == [67108864, 2, 1]
    assert grid["last_group"] == [63, 8, 1]
    assert grid["hidden"]["hidden_block_count_x"] == 67108863
    assert grid["hidden"]["hidden_remainder_x"] == 63
    assert grid["hidden"]["hidden_grid_dims"] == 2
    assert grid["num_groups"]["openmp-22"] == [67108863, 2, 1]


@pytest.mark.parametrize(
    ("options", "lost", "repeated", "beyond"),
    [
        ("--iterations 10", [], [], []),
        ("--iterations 10 --one-iteration-per-thread", [6, 7, 8, 9], [], []),
        ("--iterations 10 --generation 19", [], [], [10]),
        ("--iterations 0 --generation a", [], [], [0]),
        ("--iterations 12 --block-chunk 6 --thread-chunk 2", [4, 5, 10, 11], [1, 2, 7, 8], []),
        ("--iterations 2 --entry-point for", [], [0, 1], []),
        ("--iterations 2 --entry-point distribute --block-chunk 2", [0, 1], [], []),
    ],
)
def test_faults_are_named(options, lost, repeated, beyond, cli):
    words = ["grid", "--global", "6", "--local", "3", *options.split()]
    outcome = cli(*words, "--json")
    loop = outcome.json["loop"]
    assert loop["lost"] == lost
    assert loop["repeated"] == repeated
    assert loop["beyond"] == beyond
    status = 1 if lost or repeated or beyond else 0
    assert outcome.status == status
    assert cli(*words).status == status


@pytest.mark.parametrize(
    ("iterations", "line"),
    [
        (5, "1 lost: 4"),
        (54, "22 lost: 4-5, 10-13, 18-19, 24-27, 32-33, 38-41, 46-47, 52-53"),
        (61, "25 lost: 4-5, 10-13, 18-19, 24-27, 32-33, 38-41, 46-47, 52-55, ..."),
    ],
)
def test_faults_are_shown_as_runs(iterations, line, cli):
    chunks = ["--block-chunk", "6", "--thread-chunk", "2"]
    out = cli("grid", "--global", "6", "--local", "3", "--iterations", iterations, *chunks).out
    assert f"  {line}" in out.splitlines()


@given(
    groups=st.integers(1, 5),
    size=st.integers(1, 5),
    count=st.integers(0, 40),
    block_chunk=st.integers(0, 7),
    thread_chunk=st.integers(0, 7),
)
def test_the_faults_are_those_of_the_threads(groups, size, count, block_chunk, thread_chunk):
    loop = kabi.grid(groups * size, size, iterations=count, block_chunk=block_chunk, thread_chunk=thread_chunk).loop
    runs = Counter(index for work in loop.threads for index in work.iterations)
    assert loop.lost == [index for index in range(count) if not runs[index]]
    assert loop.repeated == [index for index in range(count) if runs[index] > 1]
    assert loop.is_sound or block_chunk or thread_chunk


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--global 0 --local 1", "global size of 0"),
        ("--global 1,1,1,1 --local 1", "4 dimensions"),
        ("--global 4294967296 --local 1", "32-bit field"),
        ("--global 1 --local 65536", "16-bit field"),
        ("--global ten --local 1", "is not N"),
        ("--global 4 --local 2 --iterations 10000001", "limit of 10,000,000"),
        ("--global 4 --local 2 --iterations 4 --block-chunk 4294967296", "32-bit parameter"),
        ("--global 4 --local 2 --block-chunk 4", "needs --iterations"),
        ("--global 4,2 --local 2 --iterations 4", "first dimension"),
        ("--global 4 --local 2 --iterations 4 --generation D", "no generation"),
    ],
)
def test_bad_input(options, words, cli):
    assert words in cli("grid", *options.split()).refusal()
