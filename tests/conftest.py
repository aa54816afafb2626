import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep off the user's cache. All xdist workers share this one, so headers are precompiled once."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUARDPROOF_CACHE", str(folder))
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
