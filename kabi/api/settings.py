"""How a call's arguments and a configuration combine. The arguments win."""

import os
from collections.abc import Iterable

from kabi.abi.vendors import listings, registry
from kabi.abi.vendors.vendor import Driver, Target
from kabi.api.inspect import StrPath
from kabi.model.settings import Config, Ignore


def config_at(config: StrPath | Config | None) -> Config:
    if config is None or isinstance(config, Config):
        return config or Config()
    from kabi.settings.config import read_config

    return read_config(os.fspath(config), was_named=True)


def nearest_config() -> Config:
    """That of the project which the current folder lies in."""
    from kabi.settings.files import nearest_project_file

    path = nearest_project_file()
    if path is None:
        return Config()
    from kabi.settings.config import read_config

    return read_config(path, was_named=False)


def ignores(patterns: str | Iterable[str], config: Config) -> list[Ignore]:
    """The patterns add to the file's entries, since a finding's advice is to give one more."""
    return [*config.ignore, *map(Ignore, _one_or_many(patterns))]


def gpus_by_name(gpus: str | Iterable[str]) -> dict[str, Target]:
    names = [name for text in _one_or_many(gpus) for name in listings.names_in(text)]
    return {name: registry.gpu_named(name) for name in names}


def drivers_named(driver: str | Iterable[str] | None) -> list[Driver]:
    if driver is None:
        return []
    # A caller may pass a version as a number.
    names = _one_or_many(driver) if isinstance(driver, Iterable) else [driver]
    return registry.drivers_named(map(str, names))


def configured_drivers(config: Config, gpus: Iterable[Target], named: list[Driver]) -> list[Driver]:
    """The file's drivers for those vendors of the GPUs for which none was named."""
    open_types = {gpu.vendor.driver_type for gpu in gpus} - {type(driver) for driver in named}
    return [driver for driver in drivers_named(config.drivers) if type(driver) in open_types]


def _one_or_many(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
