import click

from kabi.cli.options import device_lib_option, json_option, offering
from kabi.cli.output import Status, present


def _suites() -> tuple[str, ...]:
    from kabi.api.selftest import SUITES

    return SUITES


@click.command(short_help="Run JIT-compiled kernels and check what they receive.")
@click.argument("suites", metavar="[SUITE...]", nargs=-1, shell_complete=offering(_suites))
@click.option(
    "--runtime",
    "runtimes",
    multiple=True,
    metavar="LIB",
    type=click.Path(readable=False),
    help="A shared library to run as the judge; may be repeated.",
)
@device_lib_option
@click.option("--all", "everything", is_flag=True, help="List every case with what it received.")
@json_option
def selftest(
    suites: tuple[str, ...], runtimes: tuple[str, ...], device_libs: tuple[str, ...], everything: bool, as_json: bool
) -> Status:
    """Show in which order arguments really arrive, by running JIT-compiled kernels on this processor.

    \b
    Suites:
      order     every version's launch on every kind of kernel
      runtime   the same through a real libomptarget; needs --runtime
      mapping   what data calls map, count and copy; judged by libomptarget
      loops     static loop entry points; judged by OpenMP's device runtime
      groups    group counts; judged by libclc, ROCm's ockl or OpenMP's
      openacc   acc_on_device; judged by libgomp

    A library that you name is really run, in a child process.

    \b
    Examples:
      kabi selftest
      kabi selftest order --all
      kabi selftest loops --device-lib libomptarget-amdgpu.bc
    """
    from kabi.api.selftest import selftest
    from kabi.render.cases import show_selftest

    result = selftest(*suites, runtimes=runtimes, device_libs=device_libs)
    present(result, as_json, lambda page: show_selftest(page, result, everything=everything))
    if result.failed:
        return Status.FAULT
    skipped = any(case.status == "skipped" for case in result.cases)
    return Status.INCOMPLETE if skipped else Status.DONE
