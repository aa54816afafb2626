"""With `pytest --guardproof`, each spec is a test. Without it, nothing more is imported."""

from collections.abc import Iterator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("guardproof")
    group.addoption("--guardproof", action="store_true", help="collect guardproof specs as tests")
    group.addoption("--guardproof-timeout", type=float, metavar="SECONDS", help="the limit for one instance")
    group.addoption("--guardproof-baseline", type=Path, metavar="FILE", help="let these findings pass")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "SpecFile | None":
    if file_path.suffix != ".toml" or not parent.config.getoption("guardproof"):
        return None
    from verifier.run.discovery import is_spec

    named = parent.session.isinitpath(file_path)
    return SpecFile.from_parent(parent, path=file_path) if named or is_spec(file_path) else None


class SpecFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield SpecItem.from_parent(self, name="guardproof")


class SpecItem(pytest.Item):
    def runtest(self) -> None:
        from verifier.errors import InputError
        from verifier.report import text
        from verifier.report.paths import relative_to
        from verifier.run.runner import Options, run

        option = self.config.option
        baseline = (
            option.guardproof_baseline and self.config.invocation_params.dir / option.guardproof_baseline
        )
        shares_cores = hasattr(self.config, "workerinput")  # under pytest-xdist
        try:
            options = Options(option.guardproof_timeout, jobs=1 if shares_cores else None, baseline=baseline)
            report = run([self.path], options)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if report.interrupted:
            raise KeyboardInterrupt
        shown = text.render(relative_to(self.config.invocation_params.dir, report))
        if not report.passed:
            pytest.fail(shown, pytrace=False)
        self.add_report_section("call", "guardproof", shown)
        for outcome in report.results:
            if outcome.undecided:
                self.warn(pytest.PytestWarning(f"passes with a waiver\n{text.render_outcome(outcome)}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"guardproof: {self.path.name}"
