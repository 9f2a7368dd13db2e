"""mutmut's own command line, with a runner that collects the tests once and not again for each mutant."""

import contextlib
import sys

import pytest
from _pytest.config import _prepareconfig
from _pytest.runner import runtestprotocol
from mutmut.__main__ import cli
from mutmut.configuration import config, get_mutants_dir
from mutmut.workers import isolation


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
        items = [self.items[name] for name in tests]
        with contextlib.chdir(get_mutants_dir()):
            for item, following in zip(items, [*items[1:], None], strict=True):
                if any(report.failed for report in runtestprotocol(item, log=False, nextitem=following)):
                    print(f"{item.nodeid} failed")
                    return pytest.ExitCode.TESTS_FAILED
        return pytest.ExitCode.OK


class CollectingForkRunner(isolation.ForkRunner):
    def startup(self):
        self.test_runner.collect()
        if self.test_runner.run_tests(mutant_name="", tests=self.test_runner.items):
            sys.exit("the tests fail without a mutant")
        super().startup()


if __name__ == "__main__":
    isolation.PytestRunner = CollectedRunner
    isolation.ForkRunner = CollectingForkRunner
    cli()
