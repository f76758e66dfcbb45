"""The `millrace_test` fixture. pytest finds it by itself once the package is installed."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pytest

from millrace import _jobs, _options


@dataclass(frozen=True)
class Tester:
    folder: Path

    def __call__(
        self, factory: _options.Path, *tests: _options.Path, text: str = "", **options: Unpack[_options.CaseOptions]
    ) -> list[str]:
        """Runs the files or folders of `tests` and the cases in `text`, or with neither, all of the factory's tests.

        Fails the calling test with the differences, or gives the names of the cases.
        """
        __tracebackhide__ = True
        if text:
            inline = self.folder / "inline.test"
            inline.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
            tests = (*tests, inline)
        arguments = _options.command_line(["test"], [factory, *tests], options, _options.CaseOptions)
        cases = _jobs.finish(_jobs.start(arguments))["tests"]
        if failures := [f"{case['name']}\n{''.join(case['failures'])}" for case in cases if case["failures"]]:
            pytest.fail("\n".join(failures), pytrace=False)
        return [case["name"] for case in cases]


@pytest.fixture
def millrace_test(tmp_path_factory: pytest.TempPathFactory) -> Tester:
    """Runs tests of flows and pipelines, each on empty data of its own: millrace_test(FACTORY, *TESTS, text=...)."""
    return Tester(tmp_path_factory.mktemp("millrace"))
