"""mutmut's own command line, with a runner that collects the tests once and not again for each mutant."""

import contextlib
import itertools
import math
import sys
import time

import pytest
from _pytest.config import _prepareconfig
from _pytest.runner import runtestprotocol
from mutmut.__main__ import cli
from mutmut.configuration import config, get_mutants_dir
from mutmut.workers import isolation

OTHER_PACKAGES_SECONDS = 0.5


class CollectedRunner(isolation.PytestRunner):
    def collect(self):
        """Opens the session that every mutant's process inherits."""
        words = ["--rootdir=.", "--capture=no", "-q", *config().pytest_add_cli_args_test_selection]
        with contextlib.chdir(get_mutants_dir()):
            pytest_config = _prepareconfig(words + config().pytest_add_cli_args)
            pytest_config._do_configure()
            session = pytest.Session.from_config(pytest_config)
            pytest_config.hook.pytest_sessionstart(session=session)
            self.items = {item.nodeid: item for item in session.perform_collect()}

    def run_clean_tests(self, *, tests):
        """Does nothing: `startup` runs the unmutated code, in the very way that the mutants will run."""
        return pytest.ExitCode.OK

    def run_tests(self, *, mutant_name, tests):
        if mutant_name is None:
            return super().run_tests(mutant_name=None, tests=tests)
        # A package's own tests all run. Those of the others mostly just pass through, and get a short time.
        own_folder = f"tests/{mutant_name.split('.')[1]}/"
        own = [name for name in tests if name.startswith(own_folder)]
        others = [name for name in tests if not name.startswith(own_folder)]
        passed = self.passes(own) and self.passes(others, seconds=OTHER_PACKAGES_SECONDS)
        return pytest.ExitCode.OK if passed else pytest.ExitCode.TESTS_FAILED

    def passes(self, names, seconds=math.inf):
        """Whether the tests pass, in this order, as far as they get in `seconds` of CPU time."""
        deadline = time.process_time() + seconds
        items = [self.items[name] for name in names]
        with contextlib.chdir(get_mutants_dir()):
            for item, following in itertools.pairwise([*items, None]):
                if time.process_time() > deadline:
                    break
                if any(report.failed for report in runtestprotocol(item, log=False, nextitem=following)):
                    print(f"{item.nodeid} failed")
                    return False
        return True


class CollectingForkRunner(isolation.ForkRunner):
    def startup(self):
        self.test_runner.collect()
        if not self.test_runner.passes(self.test_runner.items):
            sys.exit("the tests fail without a mutant")
        super().startup()


if __name__ == "__main__":
    isolation.PytestRunner = CollectedRunner
    isolation.ForkRunner = CollectingForkRunner
    cli()
