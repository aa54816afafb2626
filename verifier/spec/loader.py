"""Builds a Spec from a file and those that it extends, or from a source file alone."""

import graphlib
import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from verifier.errors import InputError
from verifier.spec import tensor_lowering
from verifier.spec.build_targets import default_target, with_targets
from verifier.spec.document import Document, absolute
from verifier.spec.expressions import error_in, parse
from verifier.spec.fold import names_in
from verifier.spec.launch import lower_launch
from verifier.spec.limits import MAX_EXTENDS, MAX_INSTANCES
from verifier.spec.model import INSTANCE, TARGET, Buffer, Expression, Instance, Spec
from verifier.spec.names import check_growth, template_names
from verifier.spec.schema import EXTENTS, TYPE_TEXT, macro_problem, missing, read_settings
from verifier.targets import target_problem


def load(path: str | os.PathLike[str]) -> Spec:
    """Read a spec file. Raise InputError, naming the file and line, when it is wrong."""
    path = absolute(Path(path))
    if not os.path.exists(path):
        raise InputError(missing("file", path))
    return _joined(path, _layers(path))


def from_text(name: Path, text: str) -> Spec:
    """Read a spec that is in no file, and extends none."""
    document = Document(name, text)
    return replace(_joined(name, [(document, read_settings(document))]), files=())


def _joined(path: Path, layers: list[tuple[Document, dict[str, Any]]]) -> Spec:
    settings: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for document, stated in reversed(layers):
        _inherit(settings, stated)
        origins |= _origins(document, stated)
    for key in ("source", "entry"):
        if key not in settings:
            raise InputError(f"{path}: the spec needs '{key}', above the first [table]")
    if not os.path.isfile(settings["source"]):
        raise InputError(f"{origins['source']}: 'source': {missing('file', settings['source'])}")

    guards = settings.pop("guard", [])
    settings["guards"] = [guards] if isinstance(guards, str) else guards
    targets, settings["target"] = settings.get("target", ()), default_target(settings["source"])
    lower_launch(settings, origins)
    tensor_lowering.lower(settings, origins)
    settings["let"] = _in_dependency_order(settings.get("let", {}))
    settings["buffers"] = _buffers(settings.get("buffers", {}), origins)
    settings["matrix"] = _matrix(settings.get("matrix", {}), origins)
    if "instances" in settings:
        _check_instances(settings, origins)
        settings["free"] = [*settings.get("free", ()), INSTANCE]
    settings["flags"] = tuple(settings.get("flags", ()))  # a word may recur, as `-include` does
    settings["contract"] = tuple({each.function: each for each in settings.get("contract", ())}.values())
    fields: dict[str, Any] = {k: _distinct(v) if isinstance(v, list) else v for k, v in settings.items()}
    spec = Spec(path=path, files=tuple(document.path for document, _ in layers), origins=origins, **fields)
    template_names(spec)
    check_growth(spec, {})
    return with_targets(spec, targets)


def for_source(
    source: str | os.PathLike[str],
    entry: str,
    *,
    guards: Iterable[str] = (),
    target: str | None = None,
    include: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int | str] | None = None,
    compile_commands: str | os.PathLike[str] | None = None,
) -> Spec:
    """Return what the command line says of a function that has no spec: how it is built, and its guards."""
    path = absolute(Path(source))
    folders = tuple(absolute(Path(folder)) for folder in include)
    problems = (
        None if os.path.isfile(path) else missing("file", path),
        target_problem(target) if target else None,
        *(missing("folder", folder) for folder in folders if not os.path.isdir(folder)),
        *(macro_problem(name, value) for name, value in (defines or {}).items()),
    )
    if problem := next(filter(None, problems), None):
        raise InputError(problem)
    database = absolute(Path(compile_commands)) if compile_commands else None
    spec = Spec(
        path,
        path,
        entry,
        default_target(path),
        tuple(guards),
        include=folders,
        defines=defines or {},
        compile_commands=database,
    )
    return with_targets(spec, [target] if target else [])


def instances(spec: Spec) -> list[Instance]:
    """Return every combination of the matrix, for each way in which the build compiles the source."""
    found = _combinations(spec.matrix)
    own = {name: values for name, values in spec.matrix.items() if name != TARGET}
    return found + [{**each, **entry} for entry in spec.later_entries for each in _combinations(own)]


def _combinations(matrix: Mapping[str, Sequence[int | str]]) -> list[Instance]:
    return [dict(zip(matrix, values, strict=True)) for values in itertools.product(*matrix.values())]


def _layers(path: Path) -> list[tuple[Document, dict[str, Any]]]:
    """Return each file with its settings, from the spec itself to its furthest base."""
    layers: list[tuple[Document, dict[str, Any]]] = []
    while True:
        document = Document(path)
        stated = read_settings(document)
        layers.append((document, stated))
        if "extends" not in stated:
            return layers
        path = stated.pop("extends")
        if any(path.samefile(earlier.path) for earlier, _ in layers):
            chain = " -> ".join([*(earlier.path.name for earlier, _ in layers), path.name])
            raise document.error(("extends",), f"'extends' forms a cycle: {chain}")
        if len(layers) > MAX_EXTENDS:
            raise document.error(("extends",), f"'extends' may go at most {MAX_EXTENDS} files deep")


def _inherit(settings: dict[str, Any], stated: Mapping[str, Any]) -> None:
    # A macro is fixed or varied, and a buffer has one size: the later file decides which.
    for key, rival in (("defines", "matrix"), ("matrix", "defines")):
        for name in stated.get(key, ()):
            settings.get(rival, {}).pop(name, None)
    inherited = settings.get("buffers", {})
    for name, buffer in stated.get("buffers", {}).items():
        if name in inherited and isinstance(buffer, dict):
            replaced = [*EXTENTS, "strides"] if any(each in buffer for each in EXTENTS) else []
            replaced += ["strides"] * ("strides" in buffer)
            inherited[name] = {k: v for k, v in _as_table(inherited[name]).items() if k not in replaced}
    for name, tensor in stated.get("tensors", {}).items():
        base = settings.get("tensors", {}).get(name)
        for key, rival in (("shape", "numel"), ("numel", "shape")):
            if isinstance(base, dict) and isinstance(tensor, dict) and key in tensor:
                base.pop(rival, None)
    if isinstance(settings.get("guard"), str) and isinstance(stated.get("guard"), list):
        settings["guard"] = [settings["guard"]]
    if {"grid", "global"} & stated.get("launch", {}).keys():
        settings["launch"] = {
            k: v for k, v in settings.get("launch", {}).items() if k not in ("grid", "global")
        }
    _merge(settings, stated)


def _merge(base: dict[str, Any], stated: Mapping[str, Any]) -> None:
    for key, value in stated.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            _merge(base[key], value)
        elif isinstance(value, list) and isinstance(base.get(key), list):
            base[key] = base[key] + value
        else:
            base[key] = value


def _origins(document: Document, stated: Mapping[str, Any]) -> dict[str, str]:
    origins = {key: document.place((key,)) for key in stated}
    for key in ("positive", "free"):
        origins |= {f"{key}.{name}": document.place((key, 0), name) for name in stated.get(key, ())}
    for key in ("let", "buffers", "tensors", "objects", "defines", "matrix", "fixed", "names"):
        origins |= {f"{key}.{name}": document.place((key, name)) for name in stated.get(key, ())}
    return origins


def _distinct(values: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))


def _as_table(buffer: Expression | dict[str, Any]) -> dict[str, Any]:
    return {"size": buffer} if isinstance(buffer, Expression) else buffer


def _buffers(stated: Mapping[str, Any], origins: Mapping[str, str]) -> dict[str, Buffer]:
    buffers = {name: Buffer(**_with_span(name, _as_table(each), origins)) for name, each in stated.items()}
    for name, buffer in buffers.items():
        if buffer.size is None and buffer.bytes is None:
            raise InputError(
                f"{origins[f'buffers.{name}']}: 'buffers.{name}' needs 'size' "
                "or 'bytes', or 'shape' and 'strides'"
            )
    return buffers


def _with_span(name: str, buffer: dict[str, Any], origins: Mapping[str, str]) -> dict[str, Any]:
    """A strided view reaches from its first element to its last."""
    shape, strides = (tuple(buffer.get(key, ())) for key in ("shape", "strides"))
    if "shape" not in buffer and "strides" not in buffer:
        return buffer
    if not shape or len(shape) != len(strides):
        problem = "needs one item in 'strides' for each in 'shape', and at least one"
        raise InputError(f"{origins[f'buffers.{name}']}: 'buffers.{name}' {problem}")
    return buffer | {"shape": shape, "strides": strides, "size": span_of(shape, strides)}


def span_of(shape: Sequence[Expression], strides: Sequence[Expression]) -> Expression:
    last = " + ".join(
        f"(({extent.text}) - 1) * ({step.text})" for extent, step in zip(shape, strides, strict=True)
    )
    is_filled = " and ".join(f"({extent.text}) >= 1" for extent in shape)
    first = shape[0]
    return parse(f"{last} + 1 if {is_filled} else 0", first.key, first.file, first.line, number=True)


def _check_instances(settings: Mapping[str, Any], origins: Mapping[str, str]) -> None:
    if not re.search(r"\bInstance\b", settings["entry"]):
        advice = f"with 'instances', write entry = \"{settings['entry'].partition('<')[0]}<Instance>\""
        raise InputError(f"{origins['entry']}: {advice}")
    for name in (settings["entry"], *settings["guards"]):
        if "Instance" in name and not TYPE_TEXT.fullmatch(name):
            raise InputError(f"{origins['instances']}: '{name}' must be a plain name with template arguments")


def _matrix(stated: Mapping[str, Any], origins: Mapping[str, str]) -> dict[str, tuple[int | str, ...]]:
    matrix = {name: _distinct(values) for name, values in stated.items()}
    for name, values in matrix.items():
        if not values:
            raise InputError(
                f"{origins[f'matrix.{name}']}: 'matrix.{name}' is empty, so nothing would be checked"
            )
    if math.prod(map(len, matrix.values())) > MAX_INSTANCES:
        raise InputError(f"{origins['matrix']}: a matrix may have at most {MAX_INSTANCES} instances")
    return matrix


def _in_dependency_order(lets: Mapping[str, Expression]) -> dict[str, Expression]:
    needs = {name: [used for used in names_in(let.tree) if used in lets] for name, let in lets.items()}
    try:
        return {name: lets[name] for name in graphlib.TopologicalSorter(needs).static_order()}
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        raise error_in(lets[cycle[0]], f"it depends on itself: {' -> '.join(cycle)}") from None
