"""Rewrites a spec and its source in ways that change nothing of their meaning."""

import json
import re
import shutil
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from random import Random

from verifier.spec import Spec, load

_OPENING, _CLOSING = "([{<", ")]}>"
_EXPRESSION_KEYS = {"positive", "free", "assume", "must_accept", "ensure", "rejects", "let", "buffers"}


def _closing(text: str, start: int) -> int:
    """The position of the bracket that closes the one at `start`."""
    opening, closing, depth = text[start], _CLOSING[_OPENING.index(text[start])], 0
    for at in range(start, len(text)):
        depth += (text[at] == opening) - (text[at] == closing)
        if not depth:
            return at
    raise ValueError(f"unbalanced {opening}")


def _definitions(source: str, name: str) -> Iterator[tuple[int, int, int]]:
    """Where each definition's parameters start and end, and where its body ends. The last comes first."""
    for match in reversed(list(re.finditer(rf"[\w>*&]\s+{name}\(", source))):
        end = _closing(source, match.end() - 1)
        if body := re.compile(r"\)\s*\{").match(source, end):
            yield match.end(), end, _closing(source, body.end() - 1)


def _split(parameters: str) -> list[str]:
    parts, depth = [""], 0
    for character in re.sub(r"//.*|/\*.*?\*/", "", parameters):
        depth += (character in _OPENING) - (character in _CLOSING)
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _names(parameters: str) -> list[str]:
    return [match[1] for part in _split(parameters) if (match := re.search(r"[\s*&](\w+)$", part))]


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """Members and qualified names stay."""
    return re.sub(r"(?<![\w.])(?<!->)(?<!::)\w+", lambda match: names.get(match[0], match[0]), text)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def _edit_tables(spec: Spec, edit: Callable[[dict], dict]) -> None:
    for path in spec.files:
        table = edit(tomllib.loads(path.read_text()))
        path.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in table.items()))


def _function_name(name: str) -> str:
    return name.partition("<")[0].rpartition("::")[2]


def _edit_parameters(spec: Spec, edit: Callable[[list[str]], list[str]]) -> None:
    source = spec.source.read_text()
    for start, end, _ in _definitions(source, _function_name(spec.entry)):
        source = source[:start] + ", ".join(edit(_split(source[start:end]))) + source[end:]
    spec.source.write_text(source)


def unused_parameters(spec: Spec, random: Random) -> None:
    def edit(parameters: list[str]) -> list[str]:
        for number in range(random.randint(1, 4)):
            kind = random.choice(("int", "unsigned", "long long"))
            parameters.insert(random.randint(0, len(parameters)), f"{kind} unused{number}")
        return parameters

    _edit_parameters(spec, edit)


def reordered_parameters(spec: Spec, random: Random) -> None:
    def edit(parameters: list[str]) -> list[str]:
        shuffled = random.sample(parameters, len(parameters))
        return shuffled[::-1] if shuffled == parameters else shuffled

    _edit_parameters(spec, edit)


def renamed_variables(spec: Spec, random: Random) -> None:
    """The parameters of the entry, the guards and the kernels, and the spec's own names."""
    source = spec.source.read_text()
    functions = [_function_name(each) for each in (spec.entry, *spec.guards, spec.setup) if each]
    functions += re.findall(r"__global__\s+void\s+(\w+)\(", source)
    old = [*spec.let, *spec.free]
    for function in functions:
        old += [
            name for start, end, _ in _definitions(source, function) for name in _names(source[start:end])
        ]
    names = {name: "".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for name in old}
    for function in dict.fromkeys(functions):
        for start, end, last in _definitions(source, function):
            own = {name: names[name] for name in _names(source[start:end])}
            source = source[:start] + _renamed(source[start:last], own) + source[last:]
    spec.source.write_text(source)
    names.pop("value", None)  # a word of the spec's own

    def rename(value, has_names: bool = False):
        if isinstance(value, dict):
            return {names.get(key, key) if has_names else key: rename(each) for key, each in value.items()}
        if isinstance(value, list):
            return [rename(each) for each in value]
        return _renamed(value, names) if isinstance(value, str) else value

    def edit(table: dict) -> dict:
        table.pop("reproduce", None)
        return {key: rename(each, True) if key in _EXPRESSION_KEYS else each for key, each in table.items()}

    _edit_tables(spec, edit)


def reordered_keys(spec: Spec, random: Random) -> None:
    def shuffled(table: dict) -> dict:
        items = random.sample(list(table.items()), len(table))
        return {key: shuffled(each) if isinstance(each, dict) else each for key, each in items}

    _edit_tables(spec, shuffled)


CHANGES = (unused_parameters, reordered_parameters, renamed_variables, reordered_keys)


def variant(path: Path, changes: tuple[Callable[[Spec, Random], None], ...], seed: int, folder: Path) -> Path:
    """Copy the spec's folder to a new one, make the changes there, and return the copy of the spec."""
    copy = shutil.copytree(path.parent, folder) / path.name
    for change in changes:
        spec = load(copy)
        before = [each.read_text() for each in (spec.source, *spec.files)]
        change(spec, Random(f"{seed} {path.parent.name} {path.stem} {change.__name__}"))
        assert before != [each.read_text() for each in (spec.source, *spec.files)], change.__name__
    return copy
