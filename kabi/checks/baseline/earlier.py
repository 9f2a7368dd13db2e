"""What a baseline says of one code, on one GPU, in one library."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kabi.checks.baseline.digests import digest_of
from kabi.images.names import readable_name
from kabi.model.findings import Finding

_NOT_LOADING = ("no-image", "driver-too-old")
# How the releases that kept no digests counted a finding's kernels.
_COUNT = re.compile(r"\b(?P<count>all|\d[\d,]{0,12})(?: of its [\d,]+)? kernels? \(")


class Topic(NamedTuple):
    """What findings share that are compared together."""

    path: str
    arch: str | None
    code: str


def by_topic(findings: Iterable[Finding]) -> dict[Topic, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[Topic(finding.path, finding.arch, finding.code)].append(finding)
    return dict(groups)


def places_of(findings: Iterable[Finding]) -> set[int]:
    """Where the kernels that the findings cover stand among their library's digests."""
    return {place for finding in findings for start, stop in finding.covers or () for place in range(start, stop)}


@dataclass
class Baseline:
    """An earlier result of `check`."""

    path: str
    findings: list[Finding]
    # The libraries that got a verdict, sound ones too.
    libraries: list[str]
    # For each library, one for each kernel. None from a release that kept none.
    digests: dict[str, list[str]] | None

    @cached_property
    def topics(self) -> dict[Topic, list[Finding]]:
        return by_topic(self.findings)

    def severities(self, topic: Topic) -> set[str]:
        """Those of the topic's findings, before they were accepted."""
        severities: set[str] = {finding.was or finding.severity for finding in self.topics[topic]}
        # A release that kept no digests did not say what an ignored finding had been.
        return {"error"} if self.digests is None and "note" in severities else severities

    def covered(self, topic: Topic) -> Counter[str]:
        """The digests of the kernels that had the finding, or that did not load on the GPU at all."""
        codes = {topic.code, *_NOT_LOADING}
        findings = [finding for code in codes for finding in self.topics.get(topic._replace(code=code), ())]
        digests = (self.digests or {}).get(topic.path, [])
        alone = {finding.kernel for finding in findings if finding.kernel and not finding.covers}
        listed = [digests[place] for place in places_of(findings)]
        return Counter([*listed, *(digest_of(readable_name(symbol)) for symbol in alone)])

    def counted(self, topic: Topic) -> float | None:
        """How many kernels the topic's findings were about, where they only count them. All of them is infinity."""
        findings = self.topics[topic]
        if self.digests is not None or all(finding.kernel for finding in findings):
            return None
        return sum(map(_count_in, findings))


def _count_in(finding: Finding) -> float:
    words = _COUNT.search(finding.message)
    if finding.kernel or words is None:
        return int(bool(finding.kernel))
    return float("inf") if words["count"] == "all" else int(words["count"].replace(",", ""))
