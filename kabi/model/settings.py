"""What a project has settled for `check` and `diff`."""

from dataclasses import dataclass


@dataclass(slots=True, frozen=True)
class Ignore:
    """What the user accepts. Every part that is given must match."""

    # A glob on a code, a path or a kernel.
    pattern: str | None = None
    # A glob on a finding's code or a problem's kind.
    code: str | None = None
    gpus: tuple[str, ...] = ()
    reason: str | None = None
    # The configuration that it stands in; None for `--ignore`.
    file: str | None = None


@dataclass(slots=True, frozen=True)
class Config:
    """`[tool.kabi]`. Without a `path`, no file was read."""

    path: str | None = None
    gpus: tuple[str, ...] = ()
    drivers: tuple[str, ...] = ()
    strict: bool = False
    ignore: tuple[Ignore, ...] = ()
    # As seen from the current folder.
    baseline: str | None = None
