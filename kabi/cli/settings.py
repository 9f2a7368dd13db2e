"""The options by which `check` and `diff` find a project's configuration."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from kabi.model.settings import Config

config_option = click.option(
    "--config",
    "config_file",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Read [tool.kabi] from this file, in place of the nearest pyproject.toml.",
)
no_config_option = click.option("--no-config", is_flag=True, help="Read no configuration.")


def chosen_config(config_file: str | None, no_config: bool, strict: bool | None) -> "Config":
    """The configuration that the options choose, with --strict or --no-strict in place of its own."""
    from dataclasses import replace

    from kabi.api.settings import config_at, nearest_config

    if no_config and config_file is not None:
        raise click.UsageError("give either --config or --no-config", click.get_current_context())
    config = nearest_config() if config_file is None and not no_config else config_at(config_file)
    return config if strict is None else replace(config, strict=strict)
