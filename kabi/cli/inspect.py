import click

from kabi.cli.output import Status, json_option, print_json, tell


@click.command(short_help="Show the kernels and launches in a binary.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "-k", "--kernel", metavar="PATTERN", help="Only kernels whose symbol or name matches this substring or glob."
)
@click.option("--arch", multiple=True, metavar="ARCH", help="Only images for this target; may be repeated.")
@click.option("--all", "everything", is_flag=True, help="Unfold every kernel and hidden argument.")
@json_option
def inspect(
    paths: tuple[str, ...], kernel: str | None, arch: tuple[str, ...], everything: bool, as_json: bool
) -> Status:
    """Show what is in a binary, and which argument sits where.

    PATH is an executable, a library, an object, an archive, LLVM IR, a bare device image or an args file;
    - is standard input. Nothing in it is run.

    \b
    Examples:
      kabi inspect ./axpy
      kabi inspect libvec.so -k 'scale*' --arch gfx90a --all
      kabi inspect ./axpy --json | jq '.files[].launches[].version'
    """
    from kabi.api.inspect import inspect

    result = inspect(*paths, kernel=kernel, arch=[name for names in arch for name in names.split(",")])
    if as_json:
        print_json(result)
    else:
        from kabi.render.inspection import show_inspection
        from kabi.render.page import Page

        with Page() as page:
            show_inspection(page, result, everything)
    tell(result.problems)
    return Status.UNUSABLE if result.error else Status.INCOMPLETE if result.problems else Status.DONE
