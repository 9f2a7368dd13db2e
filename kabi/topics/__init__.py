"""What `explain` says. The tables come from the ABI models, so the two cannot drift apart."""

from kabi.model.results import Table, Topic


def topic(name: str, title: str, *blocks: str | Table) -> Topic:
    texts = [block if isinstance(block, str) else _plain_table(block) for block in blocks]
    return Topic(name, "\n\n".join([title, *texts]), title, blocks)


def _plain_table(table: Table) -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
