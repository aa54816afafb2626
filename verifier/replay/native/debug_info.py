"""What the debug metadata says of places, names and the signs of types."""

import os
import re
from collections.abc import Mapping

from verifier.replay.native.ir_text import unescape
from verifier.results import Place

_SIGNS = {
    "DW_ATE_signed": True,
    "DW_ATE_signed_char": True,
    "DW_ATE_unsigned": False,
    "DW_ATE_unsigned_char": False,
}
_TRANSPARENT_TAGS = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type")


class DebugInfo:
    def __init__(self, metadata: Mapping[str, str]) -> None:
        self._metadata = metadata
        self._files: dict[str, str] = {}  # by scope

    def field(self, node: str, name: str) -> str:
        match = re.search(rf'[( ]{name}: (?:"([^"]*)"|([^,)]*))', self._metadata.get(node, ""))
        return unescape(match[1] or match[2] or "") if match else ""

    def place(self, location: str, subprogram: str) -> Place:
        """Return where an instruction is, or where its function is when it has no location."""
        scope = self.field(location, "scope") or subprogram
        if scope not in self._files:
            file = self.field(scope, "file")
            path = os.path.join(self.field(file, "directory"), self.field(file, "filename"))
            self._files[scope] = os.path.normpath(path) if path else ""
        line = int(self.field(location or subprogram, "line") or 0)
        column = int(self.field(location, "column") or 0)
        return Place(self._files[scope], line, column, self.field(subprogram, "name"))

    def variable_is_signed(self, variable: str) -> bool | None:
        return self._is_signed(self.field(variable, "type"))

    def result_is_signed(self, subprogram: str) -> bool | None:
        types = self._metadata.get(self.field(self.field(subprogram, "type"), "types"), "")
        result = re.match(r"!\{(!\d+)", types)
        return self._is_signed(result[1]) if result else None

    def _is_signed(self, type_: str) -> bool | None:
        """None where the type is not an integer."""
        while self.field(type_, "tag") in _TRANSPARENT_TAGS:
            type_ = self.field(type_, "baseType")
        return _SIGNS.get(self.field(type_, "encoding"))
