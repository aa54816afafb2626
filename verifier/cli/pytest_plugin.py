"""With `pytest --guardproof`, each spec is a test. Without it, nothing more is imported."""

from collections.abc import Generator, Iterator
from fnmatch import fnmatch
from pathlib import Path

import pytest

# pytest does not enter these by default. `guardproof check` does, and "dist" may well mean "distributed".
_PASSED_OVER = ("*.egg", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("guardproof")
    group.addoption("--guardproof", action="store_true", help="collect guardproof specs as tests")
    group.addoption("--guardproof-timeout", type=float, metavar="SECONDS", help="CPU time for one instance")
    group.addoption("--guardproof-baseline", type=Path, metavar="FILE", help="let these findings pass")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "SpecFile | None":
    if not parent.config.getoption("guardproof"):
        return None
    from verifier.run.discovery import has_spec_name, is_spec

    if file_path.suffix != ".toml" and not has_spec_name(file_path):
        return None
    named = parent.session.isinitpath(file_path)
    return SpecFile.from_parent(parent, path=file_path) if named or is_spec(file_path) else None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Add the specs that pytest passes over in a folder, and none of the Python files beside them."""
    report = yield
    if collector.config.getoption("guardproof") and isinstance(collector, pytest.Directory) and report.passed:
        entered = {node.path for node in report.result}
        for path in sorted(set(collector.path.iterdir()) - entered):
            specs = (spec for spec in _specs_passed_over(path) if not _is_ignored(spec, collector.config))
            report.result += [SpecFile.from_parent(collector, path=spec) for spec in specs]
    return report


def _specs_passed_over(path: Path) -> list[Path]:
    from verifier.run.discovery import has_spec_name, specs_in

    if path.is_dir() and any(fnmatch(path.name, pattern) for pattern in _PASSED_OVER):
        return [] if (path / "pyvenv.cfg").exists() else specs_in(path)
    return [path] if has_spec_name(path) and not path.exists() else []  # a link that leads nowhere


def _is_ignored(spec: Path, config: pytest.Config) -> bool:
    start, paths = config.invocation_params.dir, (spec, *spec.parents)
    names = ((start / name).resolve() for name in config.getoption("ignore") or ())
    patterns = [str(start / pattern) for pattern in config.getoption("ignore_glob") or ()]
    return any(name in paths for name in names) or any(fnmatch(str(p), x) for p in paths for x in patterns)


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
