"""One TOML file, and the line on which each of its keys stands."""

import re
import tomllib
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Any

from verifier.errors import InputError
from verifier.spec.limits import MAX_FILE_BYTES

KeyPath = tuple[str | int, ...]  # an integer is a position in a list

_KEY = r"""(?:[\w-]+|"[^"]*"|'[^']*')"""
_DOTTED = rf"{_KEY}(?:\s*\.\s*{_KEY})*"


def absolute(path: Path) -> Path:
    """Resolve the folders of a path but keep its name, so that a link keeps its suffix."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file name")
    try:
        return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
    except RuntimeError:
        raise InputError(f"{path}: its links form a loop") from None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the spec: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path}: a spec may have at most {MAX_FILE_BYTES} bytes")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8 text; save the spec as UTF-8") from None


def dotted(key: KeyPath) -> str:
    return ".".join(part for part in key if isinstance(part, str))


class Document:
    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        text = read_text(path) if text is None else text
        self._lines = text.split("\n")
        try:
            self.data: dict[str, Any] = tomllib.loads(text)
        except RecursionError:
            raise InputError(f"{path}: invalid TOML: nested too deeply") from None
        except ValueError as error:
            raise self._syntax_error(str(error)) from None

    def _syntax_error(self, message: str) -> InputError:
        at = re.search(r" \(at line (\d+), column (\d+)\)$", message)
        if at is None:
            return InputError(f"{self.path}: invalid TOML: {message}")
        line, column = int(at[1]), int(at[2])
        found = self._lines[line - 1][column - 1 : column]
        # Text pasted from a page has spaces and quotes that look like the right ones.
        hint = (
            ""
            if found.isascii()
            else f"; column {column} holds a {unicodedata.name(found, 'symbol').lower()}"
        )
        return InputError(f"{self.path}:{line}: invalid TOML: {message[: at.start()]}{hint}")

    def line(self, key: KeyPath, text: str = "") -> int:
        """Return the line of a key, or of the nearest table around it; in a list, that of the item `text`."""
        known = next((key[:n] for n in range(len(key), 0, -1) if key[:n] in self._spans), None)
        if known is None:
            return 0
        span = self._spans[known]
        if text and known != key and len(span) <= 1000:
            for number in span:
                if any(quote + text + quote in self._lines[number - 1] for quote in "\"'"):
                    return number
        return span.start

    def place(self, key: KeyPath, text: str = "") -> str:
        line = self.line(key, text)
        return f"{self.path}:{line}" if line else str(self.path)

    def error(self, key: KeyPath, problem: str) -> InputError:
        return InputError(f"{self.place(key)}: {problem}")

    @cached_property
    def _spans(self) -> dict[KeyPath, range]:
        """The lines from each key up to the next. tomllib keeps no positions, so this is a best effort."""
        starts: dict[KeyPath, int] = {}
        repeats: dict[KeyPath, int] = {}
        table: KeyPath = ()
        for number, line in enumerate(self._lines, 1):
            if header := re.match(rf"\s*(\[\[?)\s*({_DOTTED})\s*\]\]?\s*(#|$)", line):
                table = _split(header[2])
                if header[1] == "[[":
                    starts.setdefault(table, number)
                    repeats[table] = repeats.get(table, -1) + 1
                    table = (*table, repeats[table])
                starts.setdefault(table, number)
            elif assignment := re.match(rf"\s*({_DOTTED})\s*=(?!=)", line):
                starts.setdefault((*table, *_split(assignment[1])), number)
        ends = [*starts.values(), len(self._lines) + 1][1:]
        return {key: range(start, end) for (key, start), end in zip(starts.items(), ends, strict=True)}


def _split(key: str) -> KeyPath:
    return tuple(part.strip("\"'") for part in re.findall(_KEY, key))
