"""`diff`: did this release change a launch ABI?"""

from collections.abc import Iterable

from kabi.api import settings
from kabi.api.inspect import StrPath
from kabi.api.releases import inspect_releases
from kabi.checks.changes.diff import CODES, compare
from kabi.checks.changes.files import libraries_by_name, paired_libraries
from kabi.checks.ignoring import Ignoring
from kabi.model.errors import Problem
from kabi.model.findings import Diff, by_severity
from kabi.model.paths import with_slashes
from kabi.model.settings import Config
from kabi.scan.question import Question


def diff(
    old: StrPath,
    new: StrPath,
    *,
    ignore: Iterable[str] = (),
    deep: bool = False,
    config: StrPath | Config | None = None,
) -> Diff:
    """Compares the kernels and targets of two files, packages or directories.

    A finding whose code, path or kernel matches a glob in `ignore` becomes a note, and a problem whose path
    matches is marked `ignored`. Having nothing to compare is a problem.
    `config` is a TOML file whose `[tool.kabi]` gives `ignore` and `strict`; none is looked for.
    """
    config = settings.config_at(config)
    old = with_slashes(old)
    new = with_slashes(new)
    question = Question(deep=deep, follows_loaders=True, generic_ir=True)
    before, after = inspect_releases(old, new, question)

    result = Diff(problems=before.problems + after.problems, config=config.path, strict=config.strict)
    old_libraries = libraries_by_name(old, before.files)
    new_libraries = libraries_by_name(new, after.files)
    for was, now in paired_libraries(old_libraries, new_libraries):
        compare(was, now, result)

    ignoring = Ignoring(settings.ignores(ignore, config))
    result.problems = ignoring.marked(result.problems)
    if not result.compared and not result.findings and result.is_complete:
        nothing = Problem(new, None, f"neither it nor {old} has a kernel that can be compared", "nothing")
        result.problems += ignoring.marked([nothing])
    result.findings = by_severity(map(ignoring.applied, result.findings))
    result.caveats += ignoring.unused(CODES)
    result.caveats = list(dict.fromkeys(result.caveats))
    return result
