"""Sources in Python, which cannot be read without running them."""

import os
from pathlib import Path

from verifier.errors import InputError
from verifier.spec.model import Spec

PERMISSION = "GUARDPROOF_RUN_PYTHON"


def is_python(source: Path) -> bool:
    return source.suffix == ".py"


def may_run_python() -> bool:
    return os.environ.get(PERMISSION) == "1"


def allow_python() -> None:
    """For this process and its children."""
    os.environ[PERMISSION] = "1"


def require_permission(spec: Spec) -> None:
    if not may_run_python():
        raise InputError(
            f"{spec.source} is Python, and importing it executes its code; "
            f"allow that with --run-python or {PERMISSION}=1"
        )


def module_of(source: Path) -> tuple[Path, str]:
    """The folder from which a file is imported, and its name there."""
    root = source.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    parts = source.relative_to(root).with_suffix("").parts
    return root, ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
