"""The keys of `[tool.kabi]`, and what each may hold."""

import os
from pathlib import Path
from typing import Annotated, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    model_validator,
)

from kabi.abi.vendors import listings, registry
from kabi.model.errors import KabiError, ProblemKind
from kabi.model.limits import MAX_CONFIG_TEXT
from kabi.model.settings import Config, Ignore
from kabi.model.wording import listed, offer
from kabi.scan.selection import glob
from kabi.settings.validation import cause_of, place_of

_WORDS = {
    "bool_type": "it must be true or false, without quotes",
    "model_type": "it must be a table",
    "string_type": "it must be text, in quotes",
    "string_too_short": "it is empty",
    "string_too_long": f"the limit is {MAX_CONFIG_TEXT:,} characters",
    "too_short": "the list is empty; name a GPU, or leave the key out",
}


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _known_gpus(texts: list[str]) -> list[str]:
    names = list(dict.fromkeys(name for text in texts for name in listings.names_in(text)))
    try:
        for name in names:
            registry.gpu_named(name)
    except KabiError as error:
        raise ValueError(error.problem.message) from None
    return names


def _known_drivers(texts: list[str]) -> list[str]:
    try:
        registry.drivers_named(texts)
    except KabiError as error:
        raise ValueError(error.problem.message.replace("--driver", "it")) from None
    return [name for text in texts for name in text.split(",")]


def _known_code(code: str) -> str:
    from kabi.checks.codes import CODES

    known = [*CODES, *get_args(ProblemKind)]
    if not any(map(glob(code).match, known)):
        raise ValueError(f"{code!r} is no finding's code and no kind of problem{offer(code, known)}")
    return code


def _file_name(name: str) -> str:
    if "\0" in name:
        raise ValueError("a file's name cannot hold a NUL")
    return name


_Text = Annotated[str, Field(min_length=1, max_length=MAX_CONFIG_TEXT)]
_Gpus = Annotated[list[_Text], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_known_gpus)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Entry(_Table):
    pattern: _Text | None = None
    code: Annotated[_Text, AfterValidator(_known_code)] | None = None
    gpus: _Gpus = []
    reason: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_plain_pattern(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"pattern": value}

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.pattern is None and self.code is None:
            raise ValueError("it needs a pattern or a code, to say what it accepts")
        return self


class _Settings(_Table):
    gpus: _Gpus = []
    driver: Annotated[list[_Text], BeforeValidator(_as_list), AfterValidator(_known_drivers)] = []
    strict: StrictBool = False
    ignore: Annotated[list[_Entry], BeforeValidator(_as_list)] = []
    baseline: Annotated[_Text, AfterValidator(_file_name)] | None = None


def config_of(table: object, name: str, path: str) -> Config:
    """Validates the table that the file at `path` has under `name`."""
    try:
        settings = _Settings.model_validate(table)
    except ValidationError as error:
        raise _refusal(error, name) from None
    ignore = tuple(Ignore(each.pattern, each.code, tuple(each.gpus), each.reason, path) for each in settings.ignore)
    baseline = settings.baseline and os.fspath(Path(path).parent / settings.baseline)
    return Config(path, tuple(settings.gpus), tuple(settings.driver), settings.strict, ignore, baseline)


def _refusal(error: ValidationError, name: str) -> KabiError:
    unknown = [fault["loc"] for fault in error.errors() if fault["type"] == "extra_forbidden"]
    if not unknown:
        return KabiError(cause_of(error, _WORDS), place_of([name, *error.errors()[0]["loc"]]))
    *outer, key = unknown[0]
    keys = (_Entry if outer else _Settings).model_fields
    advice = offer(str(key), keys) or f"; the keys are {listed(keys)}"
    if outer and key in _Settings.model_fields:
        advice = " in an entry; put it above the entries"
    return KabiError(f"there is no key {key!r}{advice}", place_of([name, *outer]) or None)
