"""What `explain` says. The tables come from the ABI models, so the two cannot drift apart."""

from kabi.model.results import Table, Topic


def topic(name: str, title: str, *blocks: str | Table) -> Topic:
    """Makes a topic of paragraphs and tables. It keeps them for the screen, and has them as one text for JSON."""
    texts = [block if isinstance(block, str) else _plain_table(block) for block in blocks]
    return Topic(name, "\n\n".join([title, *texts]), title, blocks)


def _plain_table(table: Table) -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)
