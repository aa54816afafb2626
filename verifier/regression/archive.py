"""Packs the runner, and the parts of guardproof that it needs, into one file."""

import io
import zipfile
from pathlib import Path

RUNNER_FILE = "guardproof_runner.pyz"

_PACKAGE = Path(__file__).resolve().parent.parent
_MARK = b"guardproof test runner"
_CONTENTS = (
    "atomic_write.py",
    "cache_dir.py",
    "errors.py",
    "paths.py",
    "resources.py",
    "results.py",
    "targets.py",
    "ir/*.py",
    "flags/*.py",
    "frontend/*.py",
    "frontend/rtc/*.py",
    "frontend/include/**/*",
    "replay/outcomes.py",
    "replay/native/*.py",
    "replay/harness/**/*",
    "replay/python/__init__.py",
    "replay/python/process.py",
    "replay/python/guardproof_harness/*.py",
    "regression/origins.py",
    "regression/runner.py",
)


def runner_archive() -> bytes:
    """The same release always gives the same bytes."""
    files = {f"verifier/{folder}__init__.py": b"" for folder in ("", "replay/", "regression/")}
    files["__main__.py"] = (_PACKAGE / "regression" / "launcher.py").read_bytes()
    for path in (path for pattern in _CONTENTS for path in _PACKAGE.glob(pattern) if path.is_file()):
        files[f"verifier/{path.relative_to(_PACKAGE).as_posix()}"] = path.read_bytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = _MARK
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def is_runner(content: bytes) -> bool:
    return content.endswith(_MARK)
