"""What `explain` shows."""

from kabi.model.results import Explanation
from kabi.render.page import Page, bold


def show_explanation(page: Page, result: Explanation) -> None:
    """Shows each topic: its title, then its paragraphs and tables."""
    for topic in result.topics:
        page.gap()
        page.line(bold(topic.title))
        for block in topic.blocks:
            page.gap()
            if isinstance(block, str):
                page.paragraph(block, indent=2)
            else:
                page.table(block.header, block.rows)
