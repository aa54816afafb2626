"""The `__main__` of the runner's archive. clang needs real files, so the archive is unpacked first."""

import hashlib
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path


def _unpacked(archive: Path, scratch: Path) -> Path:
    """A lasting place lets later tests share their precompiled headers."""
    cache = os.environ.get("GUARDPROOF_CACHE") or os.path.expanduser("~/.cache/guardproof")
    folder = Path(cache).absolute() / "runners" / hashlib.sha256(archive.read_bytes()).hexdigest()[:16]
    with zipfile.ZipFile(archive) as contents:
        if all((folder / name).is_file() for name in contents.namelist()):
            return folder
        contents.extractall(scratch)
    draft = folder.with_suffix(f".{os.urandom(6).hex()}")
    try:
        shutil.copytree(scratch, draft).rename(folder)
    except OSError:  # The cache is read-only, or another test got there first.
        shutil.rmtree(draft, ignore_errors=True)
        return scratch
    return folder


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="guardproof-") as scratch:
        sys.path[0] = str(_unpacked(Path(sys.argv[0]), Path(scratch)))
        from verifier.regression.runner import run_test

        status, message = run_test(Path(sys.argv[1]))
    sys.stdout.buffer.write(message.encode(errors="replace") + b"\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
