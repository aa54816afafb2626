"""Names that two sources each define for themselves, and that clash once a driver includes both."""

import re
from dataclasses import replace

from verifier.frontend.toolchain import source_line
from verifier.replay.native.compiler import host_diagnostics
from verifier.replay.native.unit import NativeUnit

_MARK = "guardproof_source_"
_CLASH = re.compile(r"redefinition of '(\w+)'")


def with_own_names(unit: NativeUnit) -> NativeUnit:
    """Each such name is renamed from the source on that defines it again."""
    marked = (f"#error {_MARK}{position}\n{source_line(file)}" for position, file in enumerate(unit.files))
    position, renamed = 0, []
    for error in host_diagnostics(unit, "\n".join([*unit.preamble(""), *marked])).errors:
        if error.text.startswith(_MARK):
            position = int(error.text.removeprefix(_MARK))
        elif position and (clash := _CLASH.match(error.text)):
            renamed.append((unit.files[position], clash[1]))
    return replace(unit, renamed=tuple(dict.fromkeys(renamed)))
