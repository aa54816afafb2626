"""Leaves out the code that does not compile, so that an error matters only where it is reached.

Nothing else may change its meaning. The innermost branch around the error, or else the function's body,
becomes a call of UNCOMPILED. The declaration stays, so each call picks the same overload. A body that
gives its callers a constant or a type is never changed. Where a declaration itself fails, its name is
poisoned: every function that mentions the name fails in turn, so none can call another overload instead.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from verifier.frontend.clang import ClangMessage
from verifier.frontend.outline import blanked, branches_around, functions_in
from verifier.frontend.toolchain import is_bundled

UNCOMPILED = "__guardproof_uncompiled"
DOES_NOT_COMPILE = ", which does not compile: "  # between the function and clang's message, in a reason
POISONED = "attempt to use a poisoned identifier"

# The notes that lead from an error to the code which caused it, from the inside out.
_CALLER = re.compile(r"in instantiation of|called by|while substituting|.*(?:requested|required) here")
_UNKNOWN_TYPE = re.compile(
    r"unknown type name|no type named '\w+' in namespace|no template named '\w+'(?! in ')"
)
_WORD, _ANGLE = re.compile(rb"\w*"), re.compile(rb"[<>]")

_Edit = tuple[int, int, bytes]  # what replaces the text between two offsets


@dataclass(frozen=True)
class Omission:
    function: str  # its plain name, or that of the macro which heads it
    file: str
    line: int
    reason: str  # clang's message, with its place
    is_for_device: bool = False


class Omissions:
    def __init__(self, files: dict[Path, bytes], needed: Collection[str]) -> None:
        """Mended texts go into `files`. A function of a `needed` name is never left out whole."""
        self.made: list[Omission] = []
        self.poisoned: dict[str, str] = {}  # each name, and why its declaration failed
        self._files, self._needed = files, needed

    def learn(self, messages: Sequence[ClangMessage]) -> bool:
        """Leave out what the errors are in. False if the first cannot be helped."""
        edits = defaultdict[Path, dict[int, _Edit]](dict)
        for error, *callers in _error_chains(messages):
            if not any(self._omit(error, place, edits) for place in (error, *callers)) and not edits:
                return False
        for path, changes in edits.items():
            text = self._text(path)
            for start, end, new in sorted(changes.values(), reverse=True):
                if not any(first < start and end <= last for first, last, _ in changes.values()):
                    text = text[:start] + new + text[end:]
            self._files[path] = text
        return bool(edits)

    def _text(self, path: Path) -> bytes:
        return self._files.get(path) or path.read_bytes()

    def _omit(self, error: ClangMessage, place: ClangMessage, edits: dict[Path, dict[int, _Edit]]) -> bool:
        path = Path(place.file).resolve()
        if is_bundled(str(path)) or not path.is_file():
            return False
        text = self._text(path)
        offset = _offset(text, place)
        function = next((each for each in _functions(text) if each.start <= offset <= each.body.stop), None)
        if function is None:
            return False
        branches = branches_around(text, function.body, offset) if offset in function.body else []
        # A branch that was left out before has not helped.
        branch = next((each for each in branches if not _is_stop(text[each.start : each.stop])), None)
        if branch is None and function.name in self._needed:
            return False
        word = _word_at(text, offset)
        reason = self.poisoned.get(word, str(error)) if error.text == POISONED else str(error)
        changes = list[_Edit]()
        if offset >= function.body.start and function.shapes_callers:
            return False
        if offset < function.body.start:
            is_unknown_type = place is error and _UNKNOWN_TYPE.match(error.text)
            is_overload = error.text == POISONED and offset == function.name_start
            if not function.is_free or not (is_unknown_type or is_overload):
                return False
            self.poisoned.setdefault(function.name, reason)
            own_name = f"{UNCOMPILED}_{function.name}_{function.name_start}".encode()
            changes.append((function.name_start, function.name_start + len(function.name), own_name))
            if is_unknown_type:
                start = offset - len(re.search(rb"[\w:]*$", text[function.start : offset])[0])  # type: ignore[index]
                end = _after_arguments(text, offset + len(word))
                changes.append(
                    (start, end, b"__guardproof_unknown_type" + b"\n" * text.count(b"\n", start, end))
                )
        left_out = branch or function.body
        if left_out and left_out.start not in edits.get(path, ()):
            changes.append(
                stopped(text, left_out, offset, function.name + DOES_NOT_COMPILE + _in_brief(reason))
            )
            line = text.count(b"\n", 0, function.name_start) + 1
            self.made.append(Omission(function.name, str(path), line, reason, function.is_for_device))
        edits[path].update((each[0], each) for each in changes)
        return True


_functions = lru_cache(16)(functions_in)


def _error_chains(messages: Sequence[ClangMessage]) -> Iterator[list[ClangMessage]]:
    """Each error, followed by the places that it was reached from."""
    starts = [number for number, each in enumerate(messages) if each.is_error]
    for start, end in zip(starts, [*starts[1:], len(messages)], strict=False):
        yield [messages[start], *(each for each in messages[start + 1 : end] if _CALLER.match(each.text))]


def _offset(text: bytes, place: ClangMessage) -> int:
    return sum(map(len, text.splitlines(keepends=True)[: place.line - 1])) + place.column - 1


def _word_at(text: bytes, offset: int) -> str:
    word = _WORD.match(text, offset)
    return word[0].decode() if word else ""


def _after_arguments(text: bytes, offset: int) -> int:
    """The end of the template arguments that start here, if any do."""
    depth = 0
    for bracket in _ANGLE.finditer(text, offset) if text[offset:].lstrip().startswith(b"<") else ():
        depth += 1 if bracket[0] == b"<" else -1
        if not depth:
            return bracket.end()
    return offset


def _in_brief(reason: str) -> str:
    """Without folders, so that a verdict reads the same on every machine."""
    return re.sub(r"^.*?([^/\\]+:\d+):\d+: (.*)", r"\2 (\1)", reason, count=1)


def _is_stop(code: bytes) -> bool:
    return code.endswith(b'");') and UNCOMPILED.encode() in code[code.rfind(b"\n") + 1 :]


def stopped(text: bytes, body: range, offset: int, reason: str) -> _Edit:
    """Code that only stops: at the error's place, and again at its end, which no directive can hide."""
    literal = json.dumps(os.fsencode(reason).decode("ascii", "replace").replace("\ufffd", "?"))
    stop, blank = f"{UNCOMPILED}({literal});".encode(), blanked(text[body.start : body.stop])
    at = offset - body.start if offset in body and blank[offset - body.start :].startswith(b" ") else 0
    if blank[blank.rfind(b"\n", 0, at) + 1 : at].lstrip().startswith(b"#"):
        at = 0
    return body.start, body.stop, blank[:at] + stop + blank[at:] + stop
