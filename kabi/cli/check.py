import click

from kabi.cli.options import deep_option, device_lib_option, json_option, kernel_option
from kabi.cli.output import Status, print_json, tell


@click.command(short_help="Judge whether a binary will get the right arguments.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--runtime", metavar="LIB|RELEASE", help="The libomptarget to judge against, in place of the loader's choice."
)
@click.option(
    "--args",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Judge this args file's launches, in place of the program's.",
)
@kernel_option
@device_lib_option
@click.option(
    "--ignore", multiple=True, metavar="PATTERN", help="Make a note of findings whose code, path or kernel matches."
)
@click.option("--strict", is_flag=True, help="Let a warning fail the check too.")
@click.option("--all", "everything", is_flag=True, help="Show every finding.")
@deep_option
@json_option
def check(
    paths: tuple[str, ...],
    runtime: str | None,
    args: str | None,
    kernel: str | None,
    device_libs: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    everything: bool,
    deep: bool,
    as_json: bool,
) -> Status:
    """Judge whether the two sides of a call agree, without running either.

    Each OpenMP launch is held to its kernel and its offload entry, and the program to its runtime.
    With --device-lib, calls to the static loop functions in LLVM IR are compared with their definitions.

    \b
    Examples:
      kabi check ./axpy
      kabi check ./axpy --runtime 23
      kabi check ./axpy --args launch.yaml
      kabi check solver.o --device-lib libomptarget-amdgpu.bc
    """
    from kabi.api.check import check

    result = check(*paths, runtime=runtime, args=args, kernel=kernel, device_libs=device_libs, ignore=ignore, deep=deep)
    if as_json:
        print_json(result)
    else:
        from kabi.render.findings import show_check
        from kabi.render.page import Page

        with Page() as page:
            show_check(page, result, everything)
    tell(result.problems)
    tell(result.caveats, "caveat: ")
    if result.fails(strict):
        return Status.FAULT
    return Status.UNUSABLE if result.error else Status.INCOMPLETE if result.problems else Status.DONE
