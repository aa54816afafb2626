"""Turns what `explain` was given into sizes to ask about."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from verifier.errors import InputError
from verifier.questions.commands import Misfit, Template, lines_of
from verifier.spec import Instance, Spec, evaluate, instances
from verifier.spec.expressions import parse
from verifier.spec.model import DATABASE_ENTRY

_ASSIGNMENT = re.compile(r"([A-Za-z_][\w.\[\]]*)=(\S+)")
_TRUTHS = {"true": 1, "false": 0}


@dataclass(frozen=True)
class Query:
    values: Mapping[str, int]  # sizes, `let` names and device facts
    instances: tuple[Instance, ...]
    lines: tuple[int, ...] = ()  # where a log has it
    notes: tuple[str, ...] = ()


@dataclass
class Queries:
    asked: list[Query] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)  # lines of a log, and why they do not fit


def read_queries(spec: Spec, words: Sequence[str]) -> Queries:
    """The words are `name=value` pairs, a command, or a log's file name (`-` for standard input)."""
    parts = re.sub(r"\s*=\s*", "=", " ".join(words)).replace(",", " ").split()
    pairs = [match for match in map(_ASSIGNMENT.fullmatch, parts) if match]
    if len(pairs) == len(parts):
        values = {match[1]: match[2] for match in pairs}
        if twice := next((match[1] for match in pairs if values[match[1]] != match[2]), None):
            raise InputError(f"'{twice}' is given twice")
        try:
            return Queries([_query(spec, values)])
        except Misfit as misfit:
            raise InputError(str(misfit)) from None
    is_file = len(words) == 1 and (words[0] == "-" or os.path.exists(words[0]))
    if spec.reproduce is None:
        raise InputError(
            f"give sizes as NAME=VALUE; to read a command or a log, {spec.path} needs 'reproduce'"
        )
    text = _read_log(words[0]) if is_file else words[0] if len(words) == 1 else shlex.join(words)
    template = Template(spec.reproduce)
    queries = _from_log(spec, template, text, is_file or "\n" in text.strip())
    if not queries.asked and not queries.skipped and _ASSIGNMENT.fullmatch(parts[0]):
        stray = next(part for part in parts if not _ASSIGNMENT.fullmatch(part))
        raise InputError(f"'{stray[:40]}' is not NAME=VALUE, and no command that runs {template.program}")
    if not queries.asked:
        why = f"it does not run {template.program}" + ", and is no file" * (len(parts) == 1 and not is_file)
        number, why = queries.skipped[0] if queries.skipped else (0, why)
        what = f"no line of the log fits 'reproduce'{f'; line {number}' * bool(number)}"
        raise InputError(
            f"{what if is_file else 'this is neither NAME=VALUE nor a command that fits'}: {why}"
        )
    return queries


def _read_log(name: str) -> str:
    content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return re.sub(r"\x1b\[[0-9;]*m", "", content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))


def _from_log(spec: Spec, template: Template, text: str, is_numbered: bool) -> Queries:
    found: dict[object, Query] = {}
    skipped = []
    for number, line in lines_of(text):
        try:
            if pasted := template.read(line):
                query = _query(spec, pasted.values)
                notes = tuple(_notes(pasted.ignored, pasted.absent))
                key = (*sorted(pasted.values.items()), notes)
                lines = found[key].lines if key in found else ()
                found[key] = replace(query, lines=(*lines, number) if is_numbered else (), notes=notes)
        except Misfit as misfit:
            skipped.append((number, str(misfit)))
    return Queries(list(found.values()), skipped)


def _notes(ignored: Sequence[str], absent: Sequence[str]) -> Iterator[str]:
    if ignored:
        yield f"not in 'reproduce', so ignored: {' '.join(ignored)}"
    if absent:
        yield f"not in the command, so taken as given: {' '.join(absent)}"


def _query(spec: Spec, texts: Mapping[str, str]) -> Query:
    for name, text in texts.items():
        offered = spec.matrix.get(name) or ([spec.defines[name]] if name in spec.defines else None)
        if offered and text not in map(str, offered):
            raise Misfit(f"{name} is {text}, and the spec has only {', '.join(map(str, offered))}")
    chosen = [
        each
        for each in instances(spec)
        if all(texts.get(k, str(v)) == str(v) for k, v in {DATABASE_ENTRY: 1, **each}.items())
    ]
    if not chosen:
        raise Misfit("no instance of the spec has these values")
    choices = {*spec.matrix, *spec.defines, DATABASE_ENTRY}
    sizes = {name: text for name, text in texts.items() if name not in choices}
    return Query({name: _integer(name, text) for name, text in sizes.items()}, tuple(chosen))


def _integer(name: str, text: str) -> int:
    if re.fullmatch(r"[+-]?[0-9]{1,40}", text):
        return int(text)
    try:
        return _TRUTHS[text] if text in _TRUTHS else evaluate(parse(text, number=True), {})
    except (InputError, ZeroDivisionError):
        raise Misfit(f"{name} must be an integer, such as 64 or 2**31-1, not '{text[:40]}'") from None
