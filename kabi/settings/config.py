"""Takes kabi's table out of a TOML file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from kabi.model.errors import KabiError, PastLimit, located
from kabi.model.limits import MAX_CONFIG, MAX_CONFIG_DOTS
from kabi.model.paths import with_slashes
from kabi.model.settings import Config
from kabi.settings.files import PROJECT_FILE, as_ascii, read_bytes

_TABLE = "tool.kabi"
# What shows that a file is shared with other tools, so that its top level is not kabi's.
_SHARED_TABLES = {"tool", "project", "build-system"}
_OUR_HEADER = re.compile(rb"""^[ \t\[]*["']?tool["']?[ \t]*\.[ \t]*["']?kabi(?![\w-])""", re.MULTILINE | re.IGNORECASE)


def read_config(path: str, *, was_named: bool) -> Config:
    """The file's settings. A file that was only found may have none, and may then be broken."""
    path = with_slashes(path)
    data = read_bytes(path, MAX_CONFIG)
    with located(path=path):
        try:
            document = _parsed(data)
        except KabiError:
            if was_named or _OUR_HEADER.search(as_ascii(data)):
                raise
            return Config()
        tools = document.get("tool")
        if isinstance(tools, dict) and "kabi" in tools:
            return _validated(tools["kabi"], _TABLE, path)
        _refuse_near_misses(document)
        if not was_named:
            return Config()
        if not document or Path(path).name == PROJECT_FILE or _SHARED_TABLES & document.keys():
            raise KabiError(f"it has no [{_TABLE}]")
        return _validated(document, "", path)


def _parsed(data: bytes) -> dict[str, Any]:
    # tomllib takes minutes over a key of very many parts.
    for number, text in enumerate(data.split(b"\n"), 1):
        if text.count(b".") > MAX_CONFIG_DOTS:
            raise PastLimit(f"the limit is {MAX_CONFIG_DOTS:,} dots in a line", f"line {number}")
    try:
        # As a float, the driver 12.10 would be 12.1.
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=str)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise KabiError("TOML must be UTF-8; save the file as that", f"line {line}") from None
    except ValueError as error:
        raise KabiError(f"this is not TOML: {error}") from None
    except RecursionError:
        raise KabiError("its values nest too deeply") from None


def _refuse_near_misses(document: dict[str, Any]) -> None:
    """A table that was meant for kabi must not leave a gate without its GPUs."""
    names = list(document)
    for outer, table in document.items():
        if isinstance(table, dict):
            names += [f"{outer}.{inner}" for inner in table]
    for name in names:
        if name.lower() in ("kabi", _TABLE, "tools.kabi"):
            raise KabiError(f"kabi reads [{_TABLE}], and not [{name}]")


def _validated(table: object, name: str, path: str) -> Config:
    # Only a project with a table pays for pydantic.
    from kabi.settings.table import config_of

    return config_of(table, name, path)
