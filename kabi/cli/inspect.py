import sys

import click

from kabi.cli.options import PACKAGES_HELP, arch_option, deep_option, json_option, kernel_option
from kabi.cli.output import Status, print_json, tell
from kabi.cli.progress import progress_bar
from kabi.model.errors import Problem


@click.command(short_help="Show the kernels and launches in a binary.", epilog=PACKAGES_HELP)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@kernel_option
@arch_option
@click.option("--targets", is_flag=True, help="List only the targets, without reading any kernel.")
@click.option("--all", "everything", is_flag=True, help="Unfold every file, kernel and hidden argument.")
@click.option(
    "--emit",
    type=click.Choice(["c", "ctypes"], case_sensitive=False),
    help="Print each parameter block as source code.",
)
@deep_option
@json_option
def inspect(
    paths: tuple[str, ...],
    kernel: str | None,
    arch: tuple[str, ...],
    targets: bool,
    everything: bool,
    emit: str | None,
    deep: bool,
    as_json: bool,
) -> Status:
    """Show what is in a binary, and which argument sits where.

    PATH is a program, a library, an object, a bare device image, LLVM IR, a package, a directory
    or an args file; - is standard input. Nothing in it is run, and nothing is unpacked to disk.

    \b
    Examples:
      kabi inspect libfx.so -k blend
      kabi inspect fx-1.0-py3-none-linux_x86_64.whl --targets
      kabi inspect libvec.so -k 'scale*' --arch gfx90a --all
      kabi inspect ./axpy --json | jq '.files[].launches[].version'
    """
    from kabi.api.inspect import Stream, inspect_all, question

    if emit and (as_json or targets):
        raise click.UsageError("--emit cannot go with --json or --targets.")
    asked = question(kernel, arch, targets, deep)
    if as_json and not sys.stdout.isatty():
        from kabi.render.json_stream import image_json, write_inspection

        stream = Stream(paths, asked, lambda image, _: image_json(image))
        with progress_bar():
            write_inspection(sys.stdout.buffer, stream, stream.error)
        return _ended(stream.problems, stream.error())
    with progress_bar():
        result = inspect_all(paths, asked)
    problems = result.problems
    if as_json:
        print_json(result)
    elif emit:
        from kabi.render.declarations import declarations

        print("\n".join(declarations(result, emit, problems)))
    else:
        from kabi.render.inspection import show_inspection
        from kabi.render.page import Page

        with Page() as page:
            show_inspection(page, result, everything, targets, is_narrowed=asked.narrows)
    return _ended(problems, result.error)


def _ended(problems: list[Problem], error: Problem | None) -> Status:
    tell(problems)
    if error:
        return Status.UNUSABLE
    return Status.INCOMPLETE if problems else Status.DONE
