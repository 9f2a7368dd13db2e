"""The JSON of `upgrade`, which for a trace is too large to build whole."""

from collections.abc import Iterable, Iterator

from kabi.model.codec import SCHEMA_VERSION
from kabi.model.launch import Launch
from kabi.model.results import Upgrade
from kabi.model.run import DataCall
from kabi.render.json_encoders import encoder_for, members_encoder


def upgrade_pieces(result: Upgrade) -> Iterator[str]:
    """Yields the object of `upgrade`, a call at a time."""
    yield f'{{"schema":{SCHEMA_VERSION},"launches":'
    yield from _list_pieces(Launch, result.launches)
    if result.data_calls is not None:
        yield ',"data_calls":'
        yield from _list_pieces(DataCall, result.data_calls)
    yield f",{members_encoder(Upgrade, without=('launches', 'data_calls'))(result)}}}\n"


def _list_pieces(record: type, items: Iterable[object]) -> Iterator[str]:
    yield "["
    for index, text in enumerate(map(encoder_for(record), items)):
        yield f",\n{text}" if index else text
    yield "]"
