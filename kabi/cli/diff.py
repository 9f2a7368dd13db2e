"""`kabi diff`."""

import click

from kabi.cli.options import deep_option, json_option
from kabi.cli.output import Status, present, tell
from kabi.cli.progress import progress_bar


@click.command(short_help="Tell whether a release changed a launch ABI.")
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="Show every change, and every kernel of each.")
@deep_option
@json_option
def diff(old: str, new: str, everything: bool, deep: bool, as_json: bool) -> Status:
    """Compare the kernels and targets of two files, wheels or directories.

    The exit status is 1 if a kernel or a target is gone or a layout changed, and 0 for additions alone.

    \b
    Examples:
      kabi diff libfx.so.1 libfx.so.2
      kabi diff fx-1.0-py3-none-linux_x86_64.whl dist/fx-1.1-py3-none-linux_x86_64.whl
    """
    from kabi.api.diff import diff
    from kabi.render.changes import show_diff

    with progress_bar():
        result = diff(old, new, deep=deep)
    present(result, as_json, lambda page: show_diff(page, result, everything=everything))
    tell(result.problems)
    tell(result.caveats, "caveat: ")
    if result.breaks:
        return Status.FAULT
    return Status.INCOMPLETE if result.problems else Status.DONE
