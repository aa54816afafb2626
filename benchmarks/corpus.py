"""Fetches the libraries that the benchmarks scan. Nothing enters the environment."""

import subprocess
import sys
import tempfile
from pathlib import Path

from verifier.cache_dir import cache_dir


def unpacked(requirement: str) -> Path:
    """The folder of `NAME==VERSION`, which is kept beside guardproof's cache."""
    home = cache_dir() / "corpus"
    folder = home / requirement.replace("==", "-")
    if not folder.is_dir():
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            _download(requirement, Path(scratch)).rename(folder)
    return folder


def installed(requirement: str) -> Path:
    """The files of its wheel, in a folder of their own."""
    folder = cache_dir() / "corpus" / f"{requirement.replace('==', '-')}-wheel"
    if not folder.is_dir():
        options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", f"--target={folder}"]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, requirement], check=True)
    return folder


def _download(requirement: str, scratch: Path) -> Path:
    """pip runs an archive's build script for its metadata, which may fail. By then it has unpacked it."""
    options = ["--no-deps", "--no-build-isolation", "--no-clean", "--ignore-requires-python"]
    options += [f"--no-binary={requirement.partition('==')[0]}", f"--dest={scratch}"]
    command = ["env", f"TMPDIR={scratch}", sys.executable, "-m", "pip", "download", *options, requirement]
    done = subprocess.run(command, capture_output=True, text=True)
    found = next(scratch.glob("pip-*/*/PKG-INFO"), None)
    if found is None:
        sys.exit(f"error: pip could not download {requirement}\n{done.stderr}")
    return found.parent
