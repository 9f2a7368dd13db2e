"""`kabi extract`."""

import click

from kabi.cli.options import PACKAGES_HELP, arch_option, deep_option, json_option, kernel_option
from kabi.cli.output import Status, present, tell
from kabi.cli.progress import progress_bar
from kabi.model.paths import with_slashes


@click.command(short_help="Write a binary's device images as files.", epilog=PACKAGES_HELP)
@click.argument("path", type=click.Path(readable=False))
@click.option("-o", "--output", metavar="DIR", required=True, type=click.Path(file_okay=False), help="Where to write.")
@kernel_option
@arch_option
@deep_option
@json_option
def extract(path: str, output: str, kernel: str | None, arch: tuple[str, ...], deep: bool, as_json: bool) -> Status:
    """Write the device images in PATH as files that the vendors' tools accept.

    PATH is a binary, a directory or a package.
    Each image is decompressed, and named BINARY.NUMBER.TARGET.SUFFIX. A SYCL image of one kernel has its name after the
    number. With -k, the images that hold a matching kernel are written whole.

    \b
    Examples:
      kabi extract libfx.so -o images
      kabi extract fx.whl -o images --arch sm_90 -k blend
    """
    from kabi.api.extract import extract
    from kabi.render.extraction import show_extraction

    with progress_bar():
        result = extract(path, output, kernel=kernel, arch=arch, deep=deep)
    present(result, as_json, lambda page: show_extraction(page, result, with_slashes(output)))
    tell(result.problems)
    tell(result.notes, "note: ")
    return Status.INCOMPLETE if result.problems else Status.DONE
