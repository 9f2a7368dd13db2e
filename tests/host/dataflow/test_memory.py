"""Pages must not show: memory behaves as a plain table of bytes."""

from hypothesis import given
from hypothesis import strategies as st

from kabi.host.dataflow.memory import Memory
from kabi.host.dataflow.space import MADE_UP, ZONE_SIZE, zone_around

SPAN = 700
# An address, a cell and how many times it is written. None is written by forgetting.
WRITES = st.lists(st.tuples(st.integers(0, 400), st.sampled_from([None, 0, 1]), st.integers(0, 300)), max_size=5)


def apply(writes, memory, table):
    for address, cell, size in writes:
        if cell is None:
            memory.forget(address, size)
        else:
            memory.write(address, (cell,) * size)
        table[address : address + size] = [cell] * size


@given(WRITES, WRITES, WRITES)
def test_copies_part_and_join_as_tables_of_bytes_do(before, on_one_path, on_the_other):
    mine = Memory()
    my_table = [None] * SPAN
    apply(before, mine, my_table)
    theirs = mine.copy()
    their_table = my_table.copy()
    apply(on_one_path, mine, my_table)
    apply(on_the_other, theirs, their_table)
    assert mine.read(3, SPAN - 3) == tuple(my_table[3:])

    common = [cell if cell == other else None for cell, other in zip(my_table, their_table, strict=True)]
    assert mine.absorb(theirs) is (common != my_table)
    assert mine.known() == {address: cell for address, cell in enumerate(common) if cell is not None}
    assert theirs.read(0, SPAN) == tuple(their_table)


def test_a_zone_is_taken_or_left_whole():
    memory = Memory()
    border = MADE_UP + ZONE_SIZE
    memory.write(border - 1, (1, 2))
    assert memory.zone(zone_around(border)).known() == {border: 2}
    assert memory.without_zone(zone_around(border)).known() == {border - 1: 1}
