"""The `__main__` of the runner's archive. clang needs real files, so the archive is unpacked first."""

import hashlib
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import verifier
from verifier.atomic_write import replacing
from verifier.cache_dir import cache_dir


def _unpacked(archive: Path, scratch: Path) -> Path:
    """A lasting place lets later tests share their precompiled headers."""
    folder = cache_dir() / "runners" / hashlib.sha256(archive.read_bytes()).hexdigest()[:16]
    with zipfile.ZipFile(archive) as contents:
        if all((folder / name).is_file() for name in contents.namelist()):
            return folder
        contents.extractall(scratch)
    try:
        with replacing(folder) as draft:
            shutil.copytree(scratch, draft)
    except OSError:  # The cache is read-only, or another test got there first.
        return scratch
    return folder


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="guardproof-") as scratch:
        # The package came from the archive. Its other modules are to come from the unpacked copy.
        verifier.__path__[:] = [str(_unpacked(Path(sys.argv[0]), Path(scratch)) / "verifier")]
        from verifier.regression.runner import run_test

        status, message = run_test(Path(sys.argv[1]))
    sys.stdout.buffer.write(message.encode(errors="replace") + b"\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
