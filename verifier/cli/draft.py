"""Drafts a spec from a function's signature."""

import json
import keyword
import os
from collections.abc import Iterable
from pathlib import Path

from verifier.frontend import Parameter, Signature
from verifier.frontend.leaves import flattened
from verifier.frontend.torch import drafts
from verifier.spec import Spec
from verifier.spec.model import TARGET
from verifier.spec.schema import SIZE_PLACEHOLDER


def draft(spec: Spec, signature: Signature, folder: Path) -> str:
    """Return a spec to be saved in `folder`. It loads once each buffer has been given its size."""
    signature = flattened(signature, ())
    sizes = [p.name for p in signature.parameters if p.type.kind == "int" and not keyword.iskeyword(p.name)]
    buffers = [p for p in signature.parameters if p.type.kind == "pointer" and not p.type.is_handle]
    lines = [f"source = {_path(spec.source, folder)}", f"entry = {_value(spec.entry)}"]
    if spec.guards:
        guards = [_value(guard) for guard in spec.guards]
        lines.append(f"guard = {guards[0] if len(guards) == 1 else _list(guards)}")
    else:
        lines.append('# guard = "is_supported"  # the bool function that callers ask first, if there is one')
    if TARGET not in spec.matrix:  # else the build's targets are all checked
        lines.append(f"target = {_value(spec.target)}")
    if spec.include:
        lines.append(f"include = {_list(_path(include, folder) for include in spec.include)}")
    if spec.compile_commands:
        lines.append(f"compile_commands = {_path(spec.compile_commands, folder)}")
    if spec.defines:
        lines.append(f"defines = {{ {', '.join(f'{k} = {_value(v)}' for k, v in spec.defines.items())} }}")
    if drafts.takes_tensors(signature):
        free = drafts.draft_sizes(signature)
        lines += ["", f"free = {_list(map(_value, free))}  # the sizes that the shapes below name"]
        sizes += free
    if sizes:
        lines += [
            "",
            "# Each is at least 1. Take out those that may be 0 or negative, such as a padding.",
            f"positive = {_list(map(_value, sizes))}",
            f'# assume = ["{sizes[0]} <= 2**20"]  # what callers promise',
            f'# must_accept = "{sizes[0]} <= 1024"  # sizes that the code may not reject',
        ]
    if buffers:
        example = " * ".join(sizes[:2]) or "1024"
        lines += [
            "",
            f'# Replace each "{SIZE_PLACEHOLDER}" with the number of elements, such as "{example}".',
            "[buffers]",
            *map(_buffer, buffers),
        ]
    return "\n".join([*lines, *drafts.draft_tables(signature)]) + "\n"


def _buffer(parameter: Parameter) -> str:
    element = parameter.type.element
    name = (
        parameter.name
        if parameter.name.isascii() and parameter.name.isidentifier()
        else _value(parameter.name)
    )
    if element is None or element.kind == "void":
        return f'{name} = {{ bytes = "{SIZE_PLACEHOLDER}" }}'
    if not element.const:
        return f'{name} = {{ size = "{SIZE_PLACEHOLDER}" }}  # add written = true if every element must be'
    if element.kind == "int":
        return f'{name} = {{ size = "{SIZE_PLACEHOLDER}" }}  # for indices, add values = "0 <= value < ..."'
    return f'{name} = "{SIZE_PLACEHOLDER}"'


def _path(path: Path, folder: Path) -> str:
    return _value(Path(os.path.relpath(path, folder)).as_posix())


def _value(value: int | str) -> str:
    return json.dumps(value, ensure_ascii=False)  # TOML reads JSON's strings and integers


def _list(values: Iterable[str]) -> str:
    return f"[{', '.join(values)}]"
