"""`kabi check`."""

from dataclasses import replace

import click

from kabi.cli.options import (
    PACKAGES_HELP,
    deep_option,
    device_lib_option,
    format_option,
    gpu_names,
    ignore_option,
    json_option,
    kernel_option,
    offering,
    strict_option,
)
from kabi.cli.output import Status
from kabi.cli.progress import progress_bar
from kabi.cli.settings import chosen_config, config_option, no_config_option
from kabi.cli.verdict import chosen_format, conclude


@click.command(short_help="Judge whether a binary will load and get the right arguments.", epilog=PACKAGES_HELP)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--gpu",
    "gpus",
    multiple=True,
    metavar="GPU",
    shell_complete=offering(gpu_names),
    help="A target or product that it must run on. Repeat it, or use commas.",
)
@click.option(
    "--driver", multiple=True, metavar="VERSION", help="The driver, once for each vendor: 12.4, 550.54.14 or rocm-6.2."
)
@click.option("--block", metavar="X[,Y,Z]", help="Judge a launch with this block, in threads: 256, 32x8 or 32,8.")
@click.option("--grid", metavar="X[,Y,Z]", help="Judge a launch with this grid, in blocks.")
@click.option("--shared", metavar="BYTES", help="Judge a launch with this much dynamic shared memory: 49152 or 48K.")
@click.option("--call", metavar="TYPES", help="The types that a caller passes to the kernel of -k, in C or NumPy.")
@click.option(
    "--runtime",
    metavar="LIB|RELEASE",
    type=click.Path(readable=False),
    help="The libomptarget to judge against, in place of the loader's choice.",
)
@click.option(
    "--args",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Judge this args file's launches, in place of the program's.",
)
@kernel_option
@device_lib_option
@ignore_option
@strict_option
@config_option
@no_config_option
@click.option(
    "--baseline",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Fail only on findings that are new since this output of check --json.",
)
@click.option("--no-baseline", is_flag=True, help="Set aside the configuration's baseline.")
@click.option("--all", "everything", is_flag=True, help="Show every finding.")
@deep_option
@format_option
@json_option
def check(
    paths: tuple[str, ...],
    gpus: tuple[str, ...],
    driver: tuple[str, ...],
    block: str | None,
    grid: str | None,
    shared: str | None,
    call: str | None,
    runtime: str | None,
    args: str | None,
    kernel: str | None,
    device_libs: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool | None,
    config_file: str | None,
    no_config: bool,
    baseline: str | None,
    no_baseline: bool,
    everything: bool,
    deep: bool,
    form: str | None,
    as_json: bool,
) -> Status:
    """Judge whether it will load, and get the right arguments, without running it.

    PATH is a binary, a directory or a package. The exit status is 1 for a fault, and 3 if part of the input
    was not judged or there was nothing to judge.

    [tool.kabi] of the nearest pyproject.toml gives defaults for gpus, driver, strict, ignore and baseline.

    The libraries with kernels that a program needs are judged with it.
    Each OpenMP launch is held to its kernel and its offload entry, and the program to its runtime.
    With --device-lib, calls to the static loop functions in LLVM IR are compared with their definitions.

    \b
    Examples:
      kabi check dist/*.whl --gpu 'RTX 5090' --gpu H100 --driver 12.8
      kabi check dist/*.whl --gpu T4 --strict --baseline last-release.json
      kabi check fx.cubin -k blend --gpu L4 --block 32x8 --shared 64K
      kabi check fx.cubin -k blend --call 'float*, int, float4'
      kabi check ./axpy
      kabi check ./axpy --runtime 23
      kabi check ./axpy --args launch.yaml
      kabi check solver.o --device-lib libomptarget-amdgpu.bc
    """
    from kabi.api.check import check
    from kabi.render.findings import show_check

    form = chosen_format(form, as_json)
    config = chosen_config(config_file, no_config, strict)
    if no_baseline and baseline is not None:
        raise click.UsageError("give either --baseline or --no-baseline", click.get_current_context())
    if no_baseline:
        config = replace(config, baseline=None)
    with progress_bar():
        result = check(
            *paths,
            gpus=gpus,
            driver=driver,
            call=call,
            runtime=runtime,
            args=args,
            kernel=kernel,
            device_libs=device_libs,
            ignore=ignore,
            deep=deep,
            block=block,
            grid=grid,
            shared=shared,
            config=config,
            baseline=baseline,
        )
    return conclude(result, form, lambda page: show_check(page, result, everything=everything), strict=config.strict)
