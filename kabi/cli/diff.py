"""`kabi diff`."""

import click

from kabi.cli.options import PACKAGES_HELP, deep_option, format_option, ignore_option, json_option, strict_option
from kabi.cli.output import Status
from kabi.cli.progress import progress_bar
from kabi.cli.settings import chosen_config, config_option, no_config_option
from kabi.cli.verdict import chosen_format, conclude


@click.command(short_help="Tell whether a release changed a launch ABI.", epilog=PACKAGES_HELP)
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@ignore_option
@strict_option
@config_option
@no_config_option
@click.option("--all", "everything", is_flag=True, help="Show every change, and every kernel of each.")
@deep_option
@format_option
@json_option
def diff(
    old: str,
    new: str,
    ignore: tuple[str, ...],
    strict: bool | None,
    config_file: str | None,
    no_config: bool,
    everything: bool,
    deep: bool,
    form: str | None,
    as_json: bool,
) -> Status:
    """Compare the kernels and targets of two files, packages or directories.

    The exit status is 1 if a kernel or a target is gone, or a layout, a required block or a cluster changed,
    and 0 for additions alone. It is 3 if part of the input was not compared, or there was nothing to compare.

    ignore and strict in [tool.kabi] of the nearest pyproject.toml hold here too.

    \b
    Examples:
      kabi diff libfx.so.1 libfx.so.2
      kabi diff fx_1.0.deb fx_1.1.deb --ignore target-dropped
      kabi diff released/fx-*.whl dist/fx-*.whl
    """
    from kabi.api.diff import diff
    from kabi.render.changes import show_diff

    form = chosen_format(form, as_json)
    config = chosen_config(config_file, no_config, strict)
    with progress_bar():
        result = diff(old, new, ignore=ignore, deep=deep, config=config)
    return conclude(result, form, lambda page: show_diff(page, result, everything=everything), strict=config.strict)
