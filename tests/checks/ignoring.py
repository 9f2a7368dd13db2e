from kabi.checks.ignoring import Ignoring
from kabi.model.settings import Ignore


def with_ignored(finding, patterns):
    return Ignoring(map(Ignore, patterns)).applied(finding)
