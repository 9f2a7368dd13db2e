"""Reads the JSON of an earlier `check`."""

import json
from typing import Annotated

from pydantic import AfterValidator, BaseModel, NonNegativeInt, ValidationError

from kabi.checks.baseline.digests import split_digests
from kabi.checks.baseline.earlier import Baseline
from kabi.model.codec import SCHEMA_VERSION
from kabi.model.errors import KabiError, located
from kabi.model.findings import Finding
from kabi.model.limits import MAX_BASELINE
from kabi.model.terms import Severity
from kabi.settings.files import read_bytes
from kabi.settings.validation import cause_of, place_of

_REMEDY = "a baseline is what kabi check --json printed"
_WORDS = {"missing": "it is missing", "model_type": "it must be an object"}
# A key of each thing that is easily given in its place.
_OTHER_KINDS = {
    "findings": "the JSON of kabi diff",
    "runs": "SARIF",
    "error": "the JSON of a run that failed",
    "schema": "the JSON of another command",
}


class _Finding(BaseModel):
    code: str
    severity: Severity
    message: str
    path: str
    kernel: str | None = None
    arch: str | None = None
    was: Severity | None = None
    covers: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] | None = None


class _File(BaseModel):
    path: str


class _Coverage(BaseModel):
    files: list[_File]


def _whole_digests(text: str) -> str:
    split_digests(text)
    return text


class _Digests(BaseModel):
    path: str
    digests: Annotated[str, AfterValidator(_whole_digests)]


class _Check(BaseModel):
    findings: list[_Finding]
    coverage: list[_Coverage]
    kernel_digests: list[_Digests] | None = None


def read_baseline(path: str) -> Baseline:
    """What the check found whose JSON is at `path`. Keys of later releases are passed over."""
    data = read_bytes(path, MAX_BASELINE)
    with located(path=path):
        check = _validated(_parsed(data))
        digests = {each.path: split_digests(each.digests) for each in check.kernel_digests or ()}
        for index, finding in enumerate(check.findings):
            count = len(digests.get(finding.path, ()))
            if not all(start < stop <= count for start, stop in finding.covers or ()):
                raise KabiError(f"kernel_digests lacks these kernels; {_REMEDY}", f"findings[{index}].covers")
    findings = [Finding(**dict(each)) for each in check.findings]
    paths = [file.path for coverage in check.coverage for file in coverage.files]
    return Baseline(path, findings, paths, None if check.kernel_digests is None else digests)


def _parsed(data: bytes) -> object:
    if not data.strip():
        raise KabiError("the baseline is empty; a shell empties the file after > first, so write it with --no-baseline")
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
        raise KabiError(
            f"this is not JSON ({cause}); {_REMEDY}", f"line {error.lineno}, column {error.colno}"
        ) from None
    except (ValueError, RecursionError):
        raise KabiError(f"this is not JSON; {_REMEDY}") from None


def _validated(document: object) -> _Check:
    keys = document if isinstance(document, dict) else {}
    if "coverage" not in keys:
        kind = next((kind for key, kind in _OTHER_KINDS.items() if key in keys), "not the JSON of kabi")
        raise KabiError(f"this is {kind}; {_REMEDY}")
    if keys.get("schema") != SCHEMA_VERSION:
        raise KabiError(f"this release of kabi reads only schema {SCHEMA_VERSION}; {_REMEDY}", "schema")
    try:
        return _Check.model_validate(document)
    except ValidationError as error:
        raise KabiError(f"{cause_of(error, _WORDS)}; {_REMEDY}", place_of(error.errors()[0]["loc"])) from None
