"""The keys of a spec. Each has a reader that checks its TOML value and converts it."""

import keyword
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from verifier.errors import InputError, nearest
from verifier.results import Kind
from verifier.spec.document import Document, KeyPath, absolute, dotted
from verifier.spec.evaluation import evaluate
from verifier.spec.expressions import parse
from verifier.spec.model import Allowance, Expression, Waiver
from verifier.targets import TARGETS

Reader = Callable[[Document, KeyPath, Any], Any]

STANDARDS = tuple(f"{dialect}++{year}" for dialect in ("c", "gnu") for year in (11, 14, 17, 20, 23, 26))
_TYPE_NAMES = {str: "a string", int: "an integer", bool: "true or false", list: "a list", dict: "a table"}


def macro_problem(name: str, value: int | str) -> str | None:
    """Say why a macro cannot be handed to a compiler as one `-DNAME=value`."""
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        return f"{name!r} is not a macro name"
    if isinstance(value, str) and (not value.isprintable() or value.endswith("\\")):
        return f"the value of {name} must be one line of printable text that does not end in a backslash"
    return None


def choice_problem(what: str, value: str, choices: Collection[str]) -> str | None:
    if value in choices:
        return None
    return f"unknown {what} {value!r}{nearest(value, choices) or '.'} The choices are {', '.join(choices)}"


def _require(document: Document, key: KeyPath, value: Any, *types: type) -> None:
    if type(value) not in types:
        subject = f"each item of '{dotted(key)}'" if isinstance(key[-1], int) else f"'{dotted(key)}'"
        found = _TYPE_NAMES.get(type(value), f"a {type(value).__name__}")
        advice = "; put it in [ ]" if types == (list,) and isinstance(value, str | int) else ""
        wanted = " or ".join(_TYPE_NAMES[wanted] for wanted in types)
        raise document.error(key, f"{subject} must be {wanted}, not {found}{advice}")


def _flag(document: Document, key: KeyPath, value: Any) -> Any:
    _require(document, key, value, bool)
    return value


def _text(document: Document, key: KeyPath, value: Any) -> str:
    _require(document, key, value, str)
    if not value.strip():
        raise document.error(key, f"'{dotted(key)}' is empty")
    return str(value).strip()


def _line(document: Document, key: KeyPath, value: Any) -> str:
    text = _text(document, key, value)
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        advice = "; in a path, write '/' for '\\'" if key[0] in ("source", "include", "extends") else ""
        raise document.error(key, f"'{dotted(key)}' must be one line with no control characters{advice}")
    return text


def _name(document: Document, key: KeyPath, value: Any) -> str:
    name = _text(document, key, value)
    if not name.isidentifier():
        raise document.error(key, f"{name!r} in '{key[0]}' is not a name")
    return name


def _new_name(document: Document, key: KeyPath, value: Any) -> str:
    name = _name(document, key, value)
    if keyword.iskeyword(name) or name in ("true", "false"):
        raise document.error(key, f"'{name}' in '{key[0]}' is a reserved word; choose another name")
    return name


def _path(what: str, exists: Callable[[Path], bool]) -> Reader:
    def read(document: Document, key: KeyPath, value: Any) -> Path:
        path = absolute(document.path.parent / _line(document, key, value))
        if not exists(path):
            raise document.error(key, f"'{dotted(key)}': {missing(what, path)}")
        return path

    return read


def missing(what: str, path: Path) -> str:
    try:
        siblings = [name for name in os.listdir(path.parent) if name != path.name]
    except OSError:
        siblings = []
    return f"no such {what}: {path}{nearest(path.name, siblings)}"


def _source(document: Document, key: KeyPath, value: Any) -> Path:
    # Whether it exists is checked last: a spec that extends this one may name another.
    return absolute(document.path.parent / _line(document, key, value))


def _choice(what: str, choices: Collection[str], convert: Callable[[str], Any] = str) -> Reader:
    def read(document: Document, key: KeyPath, value: Any) -> Any:
        text = _text(document, key, value)
        if problem := choice_problem(what, text, choices):
            raise document.error(key, problem)
        return convert(text)

    return read


def _expression(*, number: bool) -> Reader:
    def read(document: Document, key: KeyPath, value: Any) -> Expression:
        _require(document, key, value, str, int)
        text = hex(value) if isinstance(value, int) and value.bit_length() > 64 else str(value)
        return parse(text, dotted(key), str(document.path), document.line(key, text), number=number)

    return read


def _byte_count(document: Document, key: KeyPath, value: Any) -> int:
    try:
        count = evaluate(_number(document, key, value), {})
    except ZeroDivisionError:
        count = 0
    if not 1 <= count <= 2**64:
        raise document.error(key, f"'{dotted(key)}' must be from 1 to 2**64")
    return count


def _alignment(document: Document, key: KeyPath, value: Any) -> int:
    _require(document, key, value, int)
    if not 1 <= value <= 2**32 or value & (value - 1):
        raise document.error(key, f"'{dotted(key)}' must be a power of two, from 1 to 2**32")
    return int(value)


def _macro(document: Document, key: KeyPath, value: Any) -> int | str:
    if not isinstance(value, float):
        _require(document, key, value, int, str, bool)
    macro = int(value) if isinstance(value, int) else str(value)
    if isinstance(macro, int) and macro.bit_length() > 64:
        raise document.error(key, f"'{dotted(key)}' does not fit 64 bits")
    if problem := macro_problem(str(key[1]), macro):
        raise document.error(key, problem)
    return macro


def _list(item: Reader) -> Reader:
    def read(document: Document, key: KeyPath, value: Any) -> list[Any]:
        _require(document, key, value, list)
        return [item(document, (*key, index), element) for index, element in enumerate(value)]

    return read


def _table(entry: Reader, name: Reader = _name) -> Reader:
    def read(document: Document, key: KeyPath, value: Any) -> dict[str, Any]:
        _require(document, key, value, dict)
        for inner, content in value.items():
            # TOML gives a key below a [header] to that table, which is seldom what was meant.
            if inner in _LIST_KEYS and isinstance(content, list):
                raise document.error((*key, inner), f"'{inner}' must stand above the first [table]")
        return {
            name(document, (*key, inner), inner): entry(document, (*key, inner), content)
            for inner, content in value.items()
        }

    return read


def _record(document: Document, key: KeyPath, value: Any, readers: Mapping[str, Reader]) -> dict[str, Any]:
    if key:
        _require(document, key, value, dict)
    for inner in value:
        if inner not in readers:
            where = f" in '{dotted(key)}'" if key else ""
            advice = "; it must stand above the first [table]" if inner in KEYS else nearest(inner, readers)
            raise document.error((*key, inner), f"unknown key {inner!r}{where}{advice}")
    return {inner: readers[inner](document, (*key, inner), content) for inner, content in value.items()}


def _buffer(document: Document, key: KeyPath, value: Any) -> Expression | dict[str, Any]:
    if not isinstance(value, dict):
        _require(document, key, value, str, int, dict)
        size: Expression = _buffer_size(document, (*key, "size"), value)
        return size
    if "size" in value and "bytes" in value:
        raise document.error(key, f"'{dotted(key)}' has both 'size' and 'bytes'; keep one")
    return _record(document, key, value, _BUFFER_KEYS)


def _buffer_size(document: Document, key: KeyPath, value: Any) -> Any:
    if value == SIZE_PLACEHOLDER:
        unit = "bytes" if key[-1] == "bytes" else "elements"
        raise document.error(key, f"replace \"{value}\" with the size of buffer '{key[1]}' in {unit}")
    return _number(document, key, value)


def _guards(document: Document, key: KeyPath, value: Any) -> Any:
    _require(document, key, value, str, list)
    return (_line if isinstance(value, str) else _list(_line))(document, key, value)


def _complete(build: Callable[..., Any], readers: Mapping[str, Reader]) -> Reader:
    def read(document: Document, key: KeyPath, value: Any) -> Any:
        fields = _record(document, key, value, readers)
        if absent := [name for name in readers if name not in fields]:
            raise document.error(key, f"[[{key[0]}]] needs '{absent[0]}'")
        return build(**fields)

    return read


def _line_number(document: Document, key: KeyPath, value: Any) -> int:
    _require(document, key, value, int)
    if value < 1:
        raise document.error(key, f"'{dotted(key)}' must be at least 1")
    return int(value)


def _waiver(document: Document, key: KeyPath, value: Any) -> Waiver:
    texts: dict[str, Reader] = dict.fromkeys(("code", "file", "function"), _line)
    fields = _record(document, key, value, {"reason": _text, "line": _line_number, "kind": _kind, **texts})
    if "reason" not in fields:
        raise document.error(key, "[[waive]] needs 'reason'")
    if "code" not in fields and "line" not in fields:
        raise document.error(key, "[[waive]] needs 'code' (part of the source line) or 'line'")
    return Waiver(**fields)


SIZE_PLACEHOLDER = "?"
_condition = _expression(number=False)
_number = _expression(number=True)
_kind = _choice("kind", [kind.value for kind in Kind], Kind)

_BUFFER_KEYS: dict[str, Reader] = {
    "size": _buffer_size,
    "bytes": _buffer_size,
    "written": _flag,
    "read": _flag,
    "values": _condition,
    "sorted": _flag,
    "first": _number,
    "last": _number,
    "align": _alignment,
    "nullable": _flag,
}
_LIST_KEYS = ("include", "positive", "free", "assume", "ensure", "expect")
KEYS: dict[str, Reader] = {
    "extends": _path("file", os.path.isfile),
    "source": _source,
    "entry": _line,
    "guard": _guards,
    "setup": _line,
    "target": _choice("target", TARGETS),
    "std": _choice("standard", STANDARDS),
    "include": _list(_path("folder", os.path.isdir)),
    "defines": _table(_macro),
    "positive": _list(_name),
    "free": _list(_new_name),
    "assume": _list(_condition),
    "must_accept": _condition,
    "ensure": _list(_condition),
    "rejects": _condition,
    "reproduce": _line,
    "max_bytes": _byte_count,
    "expect": _list(_kind),
    "let": _table(_condition, _new_name),
    "buffers": _table(_buffer),
    "matrix": _table(_list(_macro)),
    "allow": _list(_complete(Allowance, {"kind": _kind, "function": _line, "reason": _text})),
    "waive": _list(_waiver),
}


def read_settings(document: Document) -> dict[str, Any]:
    """Return what one file states, checked and converted, before inheritance."""
    settings = _record(document, (), document.data, KEYS)
    for name in settings.get("matrix", {}):
        if name in settings.get("defines", {}):
            raise InputError(
                f"{document.place(('matrix', name))}: '{name}' is in both 'defines' and 'matrix'"
            )
    return settings
