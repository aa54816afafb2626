"""The keys of a spec. Each has a reader that checks its TOML value and converts it."""

import keyword
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from verifier.errors import InputError, nearest
from verifier.results import Kind
from verifier.spec.declarations import TYPES, Declared, read_declaration
from verifier.spec.document import Document, KeyPath, absolute, dotted
from verifier.spec.evaluation import evaluate
from verifier.spec.expressions import is_member, parse
from verifier.spec.launch import Stated, read_argument
from verifier.spec.model import BY_ELEMENT, Allowance, Contract, Expression, Waiver
from verifier.spec.tensors import ABSENT, CONTENT_KEYS, MAX_ALLOCATION, TensorList
from verifier.targets import target_problem

KeyReader = Callable[[Document, KeyPath, Any], Any]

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


def _member(document: Document, key: KeyPath, value: Any) -> str:
    name = _text(document, key, value)
    if not is_member(name):
        raise document.error(key, f"{name!r} in '{key[0]}' is not a name")
    return name


def _table_or_column(document: Document, key: KeyPath, value: Any) -> str | int:
    return value if type(value) is int and value >= 0 else _member(document, key, value)


def _new_name(document: Document, key: KeyPath, value: Any) -> str:
    name = _name(document, key, value)
    if keyword.iskeyword(name) or name in ("true", "false"):
        raise document.error(key, f"'{name}' in '{key[0]}' is a reserved word; choose another name")
    return name


def _path(what: str, exists: Callable[[Path], bool]) -> KeyReader:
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


def _choice(what: str, choices: Collection[str], convert: Callable[[str], Any] = str) -> KeyReader:
    def read(document: Document, key: KeyPath, value: Any) -> Any:
        text = _text(document, key, value)
        if problem := choice_problem(what, text, choices):
            raise document.error(key, problem)
        return convert(text)

    return read


def _targets(document: Document, key: KeyPath, value: object) -> tuple[str, ...]:
    """One name or several. A tuple, since it replaces an inherited one where a list would add to it."""
    _require(document, key, value, str, list)
    names = tuple(_list(_text)(document, key, value) if isinstance(value, list) else [str(value)])
    problems = filter(None, map(target_problem, names))
    if problem := next(problems, None if names else "'target' is empty, so nothing would be checked"):
        raise document.error(key, problem)
    return names


def _expression(*, number: bool) -> KeyReader:
    def read(document: Document, key: KeyPath, value: Any) -> Expression:
        _require(document, key, value, str, int)
        text = hex(value) if isinstance(value, int) and value.bit_length() > 64 else str(value)
        return parse(text, dotted(key), str(document.path), document.line(key, text), number=number)

    return read


def _flag_or_condition(document: Document, key: KeyPath, value: Any) -> Any:
    _require(document, key, value, bool, str)
    return value if isinstance(value, bool) else _condition(document, key, value)


def _byte_count(document: Document, key: KeyPath, value: Any) -> int:
    try:
        count = evaluate(_number(document, key, value), {})
    except ZeroDivisionError:
        count = 0
    if not 1 <= count <= 2**64:
        raise document.error(key, f"'{dotted(key)}' must be from 1 to 2**64")
    return count


def _alignment(document: Document, key: KeyPath, value: Any) -> int:
    if value == "element":
        return BY_ELEMENT
    _require(document, key, value, int)
    if not 1 <= value <= 2**32 or value & (value - 1):
        raise document.error(key, f"'{dotted(key)}' must be a power of two, from 1 to 2**32, or \"element\"")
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


def _list(item: KeyReader) -> KeyReader:
    def read(document: Document, key: KeyPath, value: Any) -> list[Any]:
        _require(document, key, value, list)
        return [item(document, (*key, index), element) for index, element in enumerate(value)]

    return read


def _table(entry: KeyReader, name: KeyReader = _name) -> KeyReader:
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


def _record(document: Document, key: KeyPath, value: Any, readers: Mapping[str, KeyReader]) -> dict[str, Any]:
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
    if len(extents := [each for each in EXTENTS if each in value]) > 1:
        raise document.error(key, f"'{dotted(key)}' has both '{extents[0]}' and '{extents[1]}'; keep one")
    unknown = [
        each for each in value if each not in {*_BUFFER_KEYS, *KEYS} and not nearest(each, _BUFFER_KEYS)
    ]
    if unknown and not extents:
        advice = f'a field of a struct goes in quotes: "{key[-1]}.{unknown[0]}"'
        raise document.error((*key, unknown[0]), f"unknown key {unknown[0]!r} in '{dotted(key)}'; {advice}")
    return _record(document, key, value, _BUFFER_KEYS)


def _buffer_size(document: Document, key: KeyPath, value: Any) -> Any:
    if value == SIZE_PLACEHOLDER:
        unit = "bytes" if key[-1] == "bytes" else "elements"
        raise document.error(key, f"replace \"{value}\" with the size of buffer '{key[1]}' in {unit}")
    return _number(document, key, value)


def _whole(item: KeyReader) -> KeyReader:
    """A list that replaces an inherited one."""
    return lambda document, key, value: tuple(_list(item)(document, key, value))


def _filled(reader: KeyReader) -> KeyReader:
    def read(document: Document, key: KeyPath, value: Any) -> Any:
        if value in (SIZE_PLACEHOLDER, [SIZE_PLACEHOLDER]):
            raise document.error(key, f"replace \"{SIZE_PLACEHOLDER}\" in '{dotted(key)}'")
        return reader(document, key, value)

    return read


def _words(document: Document, key: KeyPath, value: Any) -> Any:
    _require(document, key, value, str, list)
    words = [value] if isinstance(value, str) else value
    if not words:
        raise document.error(key, f"'{dotted(key)}' is empty, so nothing would be checked")
    return _whole(_filled(lambda *item: item[2] if item[2] == "" else _line(*item)))(document, key, words)


def _allocation(document: Document, key: KeyPath, value: Any) -> int:
    if _line_number(document, key, value) > MAX_ALLOCATION:
        raise document.error(key, f"'{dotted(key)}' may be at most {MAX_ALLOCATION}")
    return int(value)


def _tensor(document: Document, key: KeyPath, value: Any) -> Any:
    return value if value == ABSENT else _record(document, key, value, _TENSOR_KEYS)


def _tensor_list(document: Document, key: KeyPath, value: Any) -> TensorList:
    _require(document, key, value, list)
    names = _whole(_filled(_new_name))
    if any(isinstance(each, list) for each in value):
        return TensorList(tuple(map(TensorList, _whole(names)(document, key, value))))
    return TensorList(names(document, key, value))


def _object(document: Document, key: KeyPath, value: Any) -> Any:
    if isinstance(value, dict):
        return _record(document, key, value, {"items": _TENSOR_KEYS["shape"], "tensors": _tensor_list})
    return _words(document, key, value)


def _guards(document: Document, key: KeyPath, value: Any) -> Any:
    _require(document, key, value, str, list)
    return (_line if isinstance(value, str) else _list(_line))(document, key, value)


def _complete(build: Callable[..., Any], readers: Mapping[str, KeyReader]) -> KeyReader:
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
    texts: dict[str, KeyReader] = dict.fromkeys(("code", "file", "function"), _line)
    fields = _record(document, key, value, {"reason": _text, "line": _line_number, "kind": _kind, **texts})
    if "reason" not in fields:
        raise document.error(key, "[[waive]] needs 'reason'")
    if "code" not in fields and "line" not in fields:
        raise document.error(key, "[[waive]] needs 'code' (part of the source line) or 'line'")
    return Waiver(**fields)


def _fixed(document: Document, key: KeyPath, value: Any) -> Any:
    if isinstance(value, dict):
        raise document.error(
            key, f'a field of a struct goes in quotes: "{key[-1]}.{next(iter(value), "field")}"'
        )
    if not isinstance(value, float):
        _require(document, key, value, int, bool, str)
    return (
        _line(document, key, value)
        if isinstance(value, str)
        else int(value)
        if value is True or value is False
        else value
    )


def _type_list(document: Document, key: KeyPath, value: Any) -> str:
    text = _line(document, key, value)
    if not TYPE_TEXT.fullmatch(text):
        raise document.error(
            key, f"'{dotted(key)}' must name a C++ type, such as \"ns::instances<2, float>\""
        )
    return text


def _declaration(document: Document, key: KeyPath, value: Any) -> Declared:
    declared = read_declaration(_line(document, key, value))
    if declared is None:
        problem = f'{value!r} is not a declaration such as "const float* x" or "int n"'
        raise document.error(key, f"{problem}; the types are {', '.join(TYPES)}")
    return declared


def _contract(document: Document, key: KeyPath, value: Any) -> Contract:
    readers = {"function": _line, "reason": _text, "parameters": _list(_declaration), "returns": _number}
    readers |= dict.fromkeys(("requires", "ensure"), _list(_condition))
    readers |= dict.fromkeys(("reads", "writes"), _table(_number, _member))
    fields = _record(document, key, value, readers)
    if absent := [name for name in ("function", "reason") if name not in fields]:
        raise document.error(key, f"[[contract]] needs '{absent[0]}'")
    for name, each in fields.items():
        fields[name] = (
            tuple(each.items() if isinstance(each, dict) else each) if isinstance(each, list | dict) else each
        )
    return Contract(**fields, origin=document.place(key))


def _launch(document: Document, key: KeyPath, value: Any) -> dict[str, Any]:
    """Its lists become tuples, which a spec that extends it replaces and does not append to."""

    def axes(document: Document, key: KeyPath, value: Any) -> tuple[Expression, ...]:
        sizes = (
            _list(_number)(document, key, value)
            if isinstance(value, list)
            else [_number(document, key, value)]
        )
        if not 1 <= len(sizes) <= 3:
            raise document.error(key, f"'{dotted(key)}' must have one to three dimensions")
        return tuple(sizes)

    def arguments(document: Document, key: KeyPath, value: Any) -> tuple[Any, ...]:
        texts = _list(_line)(document, key, value)
        return tuple(read_argument(Stated(t, str(document.path), document.line(key, t))) for t in texts)

    readers: dict[str, KeyReader] = {"guard": _condition, "shared_bytes": _number, "macros": _table(_number)}
    readers |= {"grid": axes, "global": axes, "block": axes, "arguments": arguments}
    return _record(document, key, value, readers)


SIZE_PLACEHOLDER = "?"
EXTENTS = ("size", "bytes", "shape")
TYPE_TEXT = re.compile(r"[\w:<>,*&+\- ]+", re.ASCII)
_condition = _expression(number=False)
_number = _expression(number=True)
_kind = _choice("kind", [kind.value for kind in Kind], Kind)

_BUFFER_KEYS: dict[str, KeyReader] = {
    "size": _buffer_size,
    "bytes": _buffer_size,
    "shape": _list(_number),
    "strides": _list(_number),
    "written": _flag_or_condition,
    "read": _flag,
    "values": _condition,
    "sorted": _flag,
    "unique": _flag,
    "first": _number,
    "last": _number,
    "longest": _number,
    "sum": _number,
    "align": _alignment,
    "nullable": _flag,
    "element": _choice("element", [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]),
    "pointee_bytes": _number,
    "starts": _table_or_column,
    "limit": _number,
}
_TENSOR_KEYS: dict[str, KeyReader] = {
    "shape": _whole(_filled(_number)),
    "numel": _number,
    "strides": _whole(_number),
    "dtype": _words,
    "device": _choice("device", ("cuda", "cpu")),
    "optional": _flag,
    "allocation": _allocation,
    **{key: _BUFFER_KEYS[key] for key in CONTENT_KEYS},
}
_LIST_KEYS = ("include", "positive", "free", "assume", "ensure", "expect", "flags", "sources", "covers")
KEYS: dict[str, KeyReader] = {
    "extends": _path("file", os.path.isfile),
    "source": _source,
    "entry": _line,
    "guard": _guards,
    "setup": _line,
    "covers": _list(_line),
    "target": _targets,
    "std": _choice("standard", STANDARDS),
    "include": _list(_path("folder", os.path.isdir)),
    "defines": _table(_macro),
    "flags": _list(_line),
    "sources": _list(_path("file", os.path.isfile)),
    "compile_commands": _path("file or folder", os.path.exists),
    "host_only": _flag,
    "judge_all": _flag,
    "instances": _type_list,
    "positive": _list(_member),
    "free": _list(_new_name),
    "assume": _list(_condition),
    "must_accept": _condition,
    "ensure": _list(_condition),
    "rejects": _condition,
    "reproduce": _line,
    "max_bytes": _byte_count,
    "memory": _byte_count,
    "max_dim": _byte_count,
    "tensors": _table(_tensor),
    "objects": _table(_object),
    "expect": _list(_kind),
    "let": _table(_condition, _new_name),
    "buffers": _table(_buffer, _member),
    "fixed": _table(_fixed, _member),
    "names": _table(_line, _member),
    "contract": _list(_contract),
    "launch": _launch,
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
