"""What `extract` shows."""

from kabi.model.results import Extraction
from kabi.model.wording import counted
from kabi.render.page import Page, bold, dim

_FILES_SHOWN = 15


def show_extraction(page: Page, result: Extraction, directory: str) -> None:
    """Lists the files that were written, or says that there are none."""
    if not result.files:
        page.line("Nothing was written." if result.problems or result.notes else "There is no device code to write.")
        return
    page.line(bold(f"{counted(len(result.files), 'image')} written to {directory}"))
    for file in result.files[:_FILES_SHOWN]:
        page.line(file.path, indent=2)
    if len(result.files) > _FILES_SHOWN:
        page.line(dim(f"and {len(result.files) - _FILES_SHOWN:,} more (--json lists them)"), indent=2)
