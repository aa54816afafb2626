"""Reads sizes out of a pasted command or a log, by the spec's `reproduce` template. Nothing is run."""

from __future__ import annotations

import re
import shlex
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from verifier.errors import InputError
from verifier.questions import tuning

_FLAG = re.compile(r"--?[A-Za-z]")
_VARIABLE = re.compile(r"[A-Za-z_]\w*=")
_SHELL_OPERATOR = re.compile(r"\d?[<>|;&]")
_QUOTE = re.compile("[\"']")


class Misfit(Exception):
    """The command names the template's program, but asks for something else."""


@dataclass
class Pasted:
    values: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # flags that the template does not have
    absent: list[str] = field(default_factory=list)  # fixed flags of the template that the command lacks


@dataclass
class _Words:
    positional: list[str] = field(default_factory=list)
    flags: dict[str, list[str]] = field(default_factory=dict)


class Template:
    def __init__(self, text: str) -> None:
        words = _split(text)
        at = next((number for number, word in enumerate(words) if not _VARIABLE.match(word)), None)
        if at is None:
            raise InputError("'reproduce' names no program")
        self.program = _base_name(words[at])
        self._words = _grouped(words, at)

    def read(self, line: str) -> Pasted | None:
        """None when the line does not run the program at all. A log's own prefix may come first."""
        line, pasted = line[: tuning.MAX_PASTED_LINE], Pasted()
        for words in (_split(line), *map(_split, _QUOTE.split(line))):  # the command itself may be quoted
            runs = (n for n, word in enumerate(words) if _pattern(self.program).fullmatch(_base_name(word)))
            if (at := next(runs, None)) is not None:
                break
        else:
            return None
        given = _grouped([*words[: at + 1], *self._unglued(words[at + 1 :])], at)
        _bind([self.program], [_base_name(words[at])], "", pasted)
        _bind(self._words.positional, given.positional, "", pasted)
        for flag, wanted in self._words.flags.items():
            if flag in given.flags:
                _bind(wanted, given.flags[flag], f"{flag} ", pasted)
            elif not any(_fields(word) for word in wanted):
                pasted.absent.append(" ".join((flag, *wanted)))
        pasted.ignored = [
            " ".join((f, *rest)) for f, rest in given.flags.items() if f not in self._words.flags
        ]
        return pasted

    def _unglued(self, words: Sequence[str]) -> Iterator[str]:
        """`-n8` as `-n 8`, where the template has `-n`."""
        for word in words:
            glued = re.fullmatch(r"(-[A-Za-z])([0-9]+)", word)
            is_glued = glued and glued[1] in self._words.flags and word not in self._words.flags
            yield from glued.groups() if glued and is_glued else (word,)


def lines_of(log: str) -> Iterator[tuple[int, str]]:
    """Each line with its number. A backslash continues a line."""
    start, text = 1, ""
    for number, line in enumerate([*log.splitlines(), ""], start=1):
        text += line.rstrip().removesuffix("\\") + " "
        if not line.rstrip().endswith("\\"):
            yield start, text.strip()
            start, text = number + 1, ""


def _split(text: str) -> list[str]:
    text = " ".join(text.replace("`", " ").split())  # a web page has backticks and no-break spaces
    try:
        return shlex.split(text.replace("\\", "/"))
    except ValueError:  # prose has lone apostrophes
        return text.split()


def _base_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def _grouped(words: Sequence[str], program: int) -> _Words:
    found = _Words()
    for word in takewhile(_VARIABLE.match, reversed(words[:program])):
        name, _, value = word.partition("=")
        found.flags[f"{name}="] = [value]
    current = found.positional
    for word in takewhile(lambda word: not _SHELL_OPERATOR.match(word) and word != "#", words[program + 1 :]):
        if _FLAG.match(word):
            flag, equals, value = word.partition("=")
            current = found.flags[flag] = [value] if equals else []
        elif _VARIABLE.match(word):
            name, _, value = word.partition("=")
            found.flags[f"{name}="] = [value]
        else:
            current.append(word)
    return found


def _fields(word: str) -> list[str]:
    return [name for _, name, _, _ in string.Formatter().parse(word) if name]


def _pattern(word: str) -> re.Pattern[str]:
    parts = string.Formatter().parse(word)
    return re.compile("".join(re.escape(text) + ("(.+?)" if name else "") for text, name, _, _ in parts))


def _bind(wanted: Sequence[str], given: Sequence[str], flag: str, pasted: Pasted) -> None:
    if len(wanted) != len(given):
        raise Misfit(f"it has '{flag}{' '.join(given)}' where the spec has '{flag}{' '.join(wanted)}'")
    for word, text in zip(wanted, given, strict=True):
        match = _pattern(word).fullmatch(text)
        if match is None:
            raise Misfit(f"it has '{flag}{text}' where the spec has '{flag}{word}'")
        for name, value in zip(_fields(word), match.groups(), strict=True):
            if pasted.values.setdefault(name, value) != value:
                raise Misfit(f"it gives {name} as both {pasted.values[name]} and {value}")
