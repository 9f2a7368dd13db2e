"""Makes a note of each finding that a baseline already had, and says of the others why they are new."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kabi.checks.baseline.digests import digest_of, split_digests
from kabi.checks.baseline.earlier import Baseline, Topic, by_topic, places_of
from kabi.checks.baseline.libraries import earlier_paths
from kabi.checks.loading.kernel_findings import some_of
from kabi.images.names import bare_names, readable_name
from kabi.model.findings import Check, Finding
from kabi.model.wording import counted


class _Change(NamedTuple):
    """How the kernels of a topic differ from the baseline's. The sets hold digests."""

    # Those that the baseline's library had, and that were free of the finding.
    fallen: set[str]
    # Those that it did not have.
    added: set[str]
    # Where the baseline only counts its kernels: how many more there are.
    surplus: int = 0


def apply_baseline(result: Check, baseline: Baseline, paths: Iterable[str]) -> None:
    """Judges the result's findings, whose kernels are recorded. `paths` are those of all of today's files."""
    old_paths = [*baseline.libraries, *(finding.path for finding in baseline.findings)]
    earlier = earlier_paths(old_paths, [*paths, *(finding.path for finding in result.findings)])
    digests = {each.path: split_digests(each.digests) for each in result.kernel_digests or ()}
    judged: dict[int, Finding] = {}
    for topic, findings in by_topic(result.findings).items():
        old_topic = topic._replace(path=earlier[topic.path]) if topic.path in earlier else None
        had = old_topic if old_topic in baseline.topics else None
        own = digests.get(topic.path, [])
        change = _change(findings, own, baseline, had) if had else None
        for finding in findings:
            if finding.severity == "note":
                continue
            if had and change:
                judged[id(finding)] = _judged(finding, own, change, baseline.severities(had))
            else:
                judged[id(finding)] = _as_new(finding, _why_unknown(topic, is_known_library=bool(old_topic)))
        if had and baseline.counted(had):
            result.caveats.append(
                f"{baseline.path} is from a release of kabi that only counted a finding's kernels, so only their "
                "number was compared; write it again"
            )
    result.findings = [judged.get(id(finding), finding) for finding in result.findings]


def _change(findings: list[Finding], digests: list[str], baseline: Baseline, had: Topic) -> _Change:
    alone = {finding.kernel for finding in findings if finding.kernel and not finding.covers}
    now = Counter(digests[place] for place in places_of(findings))
    if now and (count := baseline.counted(had)) is not None:
        return _Change(set(), set(), int(max(now.total() - count, 0)))
    now.update(digest_of(readable_name(symbol)) for symbol in alone)
    # Kernels of different files can share a name, so they are counted.
    covered = baseline.covered(had)
    further = set(now - covered)
    old_digests = (baseline.digests or {}).get(had.path)
    if old_digests is None or alone:
        # A finding about one kernel is another finding for another kernel.
        return _Change(further, set())
    # A further copy of a name, as each new source file has of CUB's EmptyKernel, takes nothing from those that load.
    no_longer_spared = (Counter(old_digests) - covered) - (Counter(digests) - now)
    return _Change(further & no_longer_spared.keys(), further - set(old_digests))


def _judged(finding: Finding, digests: list[str], change: _Change, severities: set[str]) -> Finding:
    if change.fallen and (names := _names_among(finding, change.fallen)):
        named = some_of(bare_names(name)[-1] for name in names)
        return _as_new(finding, f"it now covers {counted(len(names), 'kernel')} ({named}) that it did not")
    if change.surplus:
        return _as_new(finding, f"it covers {counted(change.surplus, 'more kernel')}")
    if not severities & {"error", finding.severity}:
        return _as_new(finding, f"it was only a {'warning' if 'warning' in severities else 'note'}")
    reason = "the baseline has it"
    if added := sum(digests[place] in change.added for place in places_of([finding])):
        reason += f"; it now also covers {counted(added, 'kernel')} that the library did not have then"
    return finding.accepted("baseline", reason)


def _names_among(finding: Finding, digests: set[str]) -> list[str]:
    symbols = finding.kernels or filter(None, [finding.kernel])
    return [name for name in map(readable_name, symbols) if digest_of(name) in digests]


def _why_unknown(topic: Topic, *, is_known_library: bool) -> str:
    if not is_known_library:
        return "it has no finding for this library"
    return f"the library had no {topic.code}" + (f" on {topic.arch}" if topic.arch else "")


def _as_new(finding: Finding, why: str) -> Finding:
    return replace(finding, message=f"{finding.message} New since the baseline: {why}.")
