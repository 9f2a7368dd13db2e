import click

from kabi.cli.options import json_option
from kabi.cli.output import Status, print_json


@click.command(short_help="Run JIT-compiled kernels and check what they receive.")
@click.argument("suites", metavar="[SUITE...]", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="List every case with what it received.")
@json_option
def selftest(suites: tuple[str, ...], everything: bool, as_json: bool) -> Status:
    """Show in which order arguments really arrive, by running JIT-compiled kernels on this processor.

    \b
    Suites:
      order   every version's launch on every kind of kernel

    \b
    Examples:
      kabi selftest
      kabi selftest order --all
    """
    from kabi.api.selftest import selftest

    result = selftest(*suites)
    if as_json:
        print_json(result)
    else:
        from kabi.render.cases import show_selftest
        from kabi.render.page import Page

        with Page() as page:
            show_selftest(page, result, everything)
    return Status.FAULT if result.failed else Status.DONE
