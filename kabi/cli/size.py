"""`kabi size`."""

import click

from kabi.cli.options import PACKAGES_HELP, deep_option, gpu_names, json_option, offering
from kabi.cli.output import Status, present, tell
from kabi.cli.progress import progress_bar
from kabi.model.paths import with_slashes
from kabi.model.sizes import GROUPINGS, Grouping


@click.command(short_help="Show where the bytes go, and what fewer targets would save.", epilog=PACKAGES_HELP)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--by",
    type=click.Choice(GROUPINGS, case_sensitive=False),
    default="target",
    show_default=True,
    help="What each row stands for.",
)
@click.option(
    "--keep",
    multiple=True,
    metavar="GPU",
    shell_complete=offering(gpu_names),
    help="Say what a build for only this target or product would save. Repeat it, or use commas.",
)
@click.option("--all", "everything", is_flag=True, help="Show every row, with its whole name.")
@deep_option
@json_option
def size(
    paths: tuple[str, ...], by: Grouping, keep: tuple[str, ...], everything: bool, deep: bool, as_json: bool
) -> Status:
    """Show where the bytes of device code go, and what dropping targets would save.

    PATH is a binary, a bare device image, a directory or a package. Stored bytes are those that a binary holds,
    and unpacked bytes those of its images once they are decompressed. A package counts as the files in it.

    \b
    Examples:
      kabi size libfx.so
      kabi size libfx.so --by template
      kabi size fx-1.0-py3-none-linux_x86_64.whl --by file --keep A100,H100
    """
    from kabi.api.size import size
    from kabi.render.sizes import show_size

    paths = tuple(map(with_slashes, paths))
    with progress_bar():
        result = size(*paths, by=by, keep=keep, deep=deep)
    present(result, as_json, lambda page: show_size(page, result, paths, everything=everything))
    tell(result.problems)
    tell(result.warnings or [], "warning: ")
    tell(result.caveats, "note: ")
    if result.error:
        return Status.UNUSABLE
    return Status.INCOMPLETE if result.problems else Status.DONE
