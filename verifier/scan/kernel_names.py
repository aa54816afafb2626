"""The kernels of each scanned source, for the share that is decided."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from verifier.flags.includes import text_of
from verifier.scan.index import FileIndex
from verifier.spec import Spec

_NO_CODE = re.compile(
    rb"""R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|//.*|/\*[\s\S]*?\*/|^[ \t]*#(?:\\\r?\n|.)*""",
    re.MULTILINE,
)
_DEFINITION = re.compile(rb"\b__global__\b[^;{}]*?\b(?![_A-Z\d]+\b|__)(\w+)\s*\([^;{}]*\)\s*\{")


def kernels_by_file(
    units: Sequence[Spec], indexes: Sequence[FileIndex], is_counted: Callable[[str], bool]
) -> dict[str, tuple[str, ...]]:
    """Also those that no file compiles: under an `#if`, or in a template that nothing uses."""
    compiled = {kernel.rpartition("::")[2] for index in indexes for kernel in index.kernels}
    found = {}
    for unit, index in zip(units, indexes, strict=True):
        others = () if index.problem else (each for each in _written_in(unit.source) if each not in compiled)
        found[str(unit.source)] = tuple(filter(is_counted, (*index.kernels, *others)))
    return found


def _written_in(source: Path) -> list[str]:
    text = text_of(source)
    names = _DEFINITION.findall(_NO_CODE.sub(b" ", text)) if b"__global__" in text else []
    return list(dict.fromkeys(each.decode() for each in names))
