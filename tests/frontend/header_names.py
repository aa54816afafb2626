"""The names under which a source can include the bundled headers."""

import re

from verifier.frontend.toolchain import FORWARDERS, HEADERS

_ROW = re.compile(r"^  - {type: file, external-contents: (\S+), name: (\S+)}$", re.MULTILINE)
_OF_TORCH = ("ATen/", "Python.h", "THC/", "THH/", "c10/", "guardproof/torch/", "pybind11/", "torch/")


def forwarders() -> dict[str, str]:
    """The header that each name in the table stands for."""
    rows = _ROW.findall(FORWARDERS.read_text())
    return {name: header for header, name in rows}


def header_names(of_torch: bool) -> list[str]:
    files = (path for path in HEADERS.rglob("*") if path.is_file() and path != FORWARDERS)
    names = sorted([*(path.relative_to(HEADERS).as_posix() for path in files), *forwarders()])
    if of_torch:
        return [name for name in names if name.startswith(_OF_TORCH)]
    return [name for name in names if not name.startswith((*_OF_TORCH, "guardproof/"))]
