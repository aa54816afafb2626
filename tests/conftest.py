import gc
import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import pytest
from soundness.examples import examples_in
from verdicts import assert_met, check_spec_file, read_expectation, states_a_verdict

from verifier.engine import verify
from verifier.spec import load


def pytest_configure():
    """Collect seldom, as a worker does: terms live as long as their check."""
    gc.set_threshold(30_000)


def pytest_ignore_collect(collection_path):
    """The tests of Python sources need the extra [triton]."""
    return (collection_path.name == "triton" and not find_spec("triton")) or None


def pytest_collect_file(file_path, parent):
    return VerdictFile.from_parent(parent, path=file_path) if states_a_verdict(file_path) else None


class VerdictFile(pytest.File):
    """A spec file is one test. In a source, each example is one, and so is each slip."""

    def collect(self):
        if self.path.suffix == ".toml":
            yield self._item("verdict", 1, lambda _: check_spec_file(self.path))
            return
        examples = examples_in(self.path)
        for each in examples:
            yield self._item(each.name, each.line, each.test)
        for each in examples:
            if each.slip:
                yield self._item(
                    f"{each.name}[WRONG]", each.line, partial(each.test, is_wrong=True, stops_early=True)
                )

    def _item(self, name, line, work):
        def test(tmp_path):
            work(tmp_path)

        item = VerdictItem.from_parent(self, name=name, callobj=test)
        item.line = line
        return item


class VerdictItem(pytest.Function):
    def reportinfo(self):
        return self.path, self.line - 1, self.name

    def repr_failure(self, excinfo):
        if excinfo.errisinstance(AssertionError):
            return f"{self.path}:{self.line}: {excinfo.value}"
        return super().repr_failure(excinfo)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep off the user's cache. All xdist workers share this one, so headers are precompiled once."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUARDPROOF_CACHE", str(folder))
        patch.setenv("GUARDPROOF_RUN_PYTHON", "1")
        for name in ("FORCE_COLOR", "NO_COLOR", "GUARDPROOF_DEBUG"):
            patch.delenv(name, raising=False)
        yield folder


@pytest.fixture
def write(tmp_path):
    """Write dedented text to a file under this test's folder, and return its path."""

    def write(name: str, text: str = "") -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def guardproof(tmp_path):
    """Run the command in this test's folder."""

    def guardproof(*arguments, cwd=tmp_path, **environment) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", "verifier", *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)

    return guardproof


@pytest.fixture
def git(tmp_path):
    """Run git in a new repository in this test's folder."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*arguments: str) -> None:
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)

    git("init", "--initial-branch=main")
    return git


@pytest.fixture
def spec_of(write):
    """Write a source and a spec whose entry is `run`, unless the spec names another."""

    def spec_of(code: str, settings: str = "", suffix: str = "cu"):
        write(f"code.{suffix}", code)
        entry = "" if "entry =" in settings else 'entry = "run"\n'
        return load(write("spec.toml", f'source = "code.{suffix}"\n{entry}{dedent(settings)}'))

    return spec_of


@pytest.fixture
def check(spec_of):
    return lambda *arguments, **options: verify(spec_of(*arguments, **options), {})[0]


@pytest.fixture
def faults():
    """The kind and the witness of each finding of a result in which nothing is undecided."""

    def faults(result):
        assert not result.undecided
        assert result.verdict == ("refuted" if result.findings else "proved")
        return [(str(finding.kind), dict(finding.witness)) for finding in result.findings]

    return faults


@pytest.fixture
def as_marked(check):
    """Check code against its `//!` marks, and return the result for further assertions."""

    def as_marked(code, settings=""):
        result = check(code, settings)
        text = dedent(code).lstrip("\n")
        assert_met(read_expectation(f"//= {'refuted' if '//!' in text else 'proved'}\n{text}", 0), [result])
        return result

    return as_marked
