"""What stays the same of a finding from one build to the next, whatever the version and the folder."""

import re
from typing import NamedTuple

from kabi.model.findings import Finding

# What auditwheel adds to a library's name.
_HASH = re.compile(r"-[0-9a-f]{8}\b")
# A version as packages and libraries carry it: 1.2.3, v2, .so.1, 1.0rc1, 0.5.dev3+g1a2b3c4. Not the 80 of sm_80.
_VERSION = re.compile(
    r"(?:[-.]v?\d+(?:\.\d+)*|_v?\d+(?:\.\d+)+|_v\d+)"
    r"(?:[-.~]?(?:a|b|rc|alpha|beta|dev|post)\d+)*"
    r"(?:\+[a-z0-9]+(?:\.d?\d+)*)?"
)
# Where a kind of package has a field for its version, that may hold anything. The groups are what is kept.
_VERSION_FIELDS = (
    re.compile(r"([^-]+)-\d[^-]*(?:-\d[^-]*)?((?:-[^-]+){3}\.whl)"),
    re.compile(r"([^_]+)_\d[^_]*(_[^_]+\.deb)"),
    re.compile(r"(.+)-\d[^-]*-[^-]+(\.\w+\.rpm)"),
    re.compile(r"(.+)-\d[^-]*-[^-]+(\.conda|\.tar\.bz2)"),
)


class Identity(NamedTuple):
    """A finding's code, GPU and library. Findings about different kernels of the library can share it."""

    code: str
    arch: str | None
    library: str


def identity_of(finding: Finding) -> Identity:
    return Identity(finding.code, finding.arch, library_name(finding.path))


def library_name(path: str) -> str:
    """The path without versions, from its outermost package on: dist/fx-1.2.zip!libfx.so.1 is fx.zip!libfx.so."""
    outermost, *inner = path.split("!")
    file_name = re.split(r"[/\\]", outermost)[-1]
    return "!".join([package_name(file_name), *map(without_versions, inner)])


def package_name(file_name: str) -> str:
    """The name of a package's file without its version. A wheel keeps its tags."""
    for form in _VERSION_FIELDS:
        if fields := form.fullmatch(file_name):
            return "".join(fields.groups())
    return without_versions(file_name)


def without_versions(name: str) -> str:
    """Keeps the numbers that are no versions, which tell k_sm80.so from k_sm90.so."""
    return _VERSION.sub("", _HASH.sub("", name))


def with_versions_masked(name: str) -> str:
    """Tells libfx.so.1 from libfx.so.1.2, where a package has both."""
    return _VERSION.sub(lambda version: re.sub(r"\d+", "0", version[0]), _HASH.sub("", name))
