"""Names that two sources each define for themselves, and that clash once a driver includes both."""

import linecache
import re
from dataclasses import replace

from verifier.frontend.clang import ClangMessage
from verifier.frontend.toolchain import source_line
from verifier.replay.native.compiler import host_diagnostics
from verifier.replay.native.unit import NativeUnit

_MARK = "guardproof_source_"


def with_own_names(unit: NativeUnit) -> NativeUnit:
    """Each such name is renamed from the source on that defines it again."""
    marked = (f"#error {_MARK}{position}\n{source_line(file)}" for position, file in enumerate(unit.files))
    position, renamed = 0, []
    for error in host_diagnostics(unit, "\n".join([*unit.preamble(""), *marked])).errors:
        if error.text.startswith(_MARK):
            position = int(error.text.removeprefix(_MARK))
        elif position and "redefinition" in error.text and (name := _name_at(error)):
            renamed.append((unit.files[position], name))
    return replace(unit, renamed=tuple(dict.fromkeys(renamed)))


def _name_at(error: ClangMessage) -> str | None:
    """The name that clang quotes, or for a typedef the one that it points to."""
    if quoted := re.match(r"redefinition of (?:enumerator )?'(\w+)'", error.text):
        return quoted[1]
    if not error.text.startswith("typedef"):
        return None
    line = linecache.getline(error.file, error.line).encode()
    pointed = re.match(rb"\w+", line[error.column - 1 :])
    return pointed[0].decode() if pointed else None
