"""Absolute paths that name the file which the system opens."""

import os


def absolute_name(path: str | os.PathLike[str]) -> str:
    """Like `os.path.abspath`, but `link/..` is the folder above the link's target."""
    plain = os.path.abspath(path)
    if os.pardir not in os.fspath(path).split(os.sep):
        return plain
    folder, name = os.path.split(os.path.join(os.getcwd(), path))
    real = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    return plain if os.path.realpath(plain) == os.path.realpath(real) else real
