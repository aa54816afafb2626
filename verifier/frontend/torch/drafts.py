"""Drafts the part of a spec that declares an entry's tensors and other objects."""

import json
import keyword
import re
from dataclasses import replace
from pathlib import Path

from verifier.frontend import Parameter, Signature
from verifier.frontend.torch.parameters import Role, Taken, taken_as
from verifier.spec.tensors import ABSENT

PLACEHOLDER = "?"
_OBJECTS = {
    Role.TEXT: f'"{PLACEHOLDER}"  # its text, or a list of texts to try',
    Role.DTYPE: f'"{PLACEHOLDER}"  # a dtype, or a list of dtypes to try',
    Role.SCALAR: '["float", "int"]',
    Role.ITEMS: f'{{ items = ["{PLACEHOLDER}"] }}',
}
_LEADING = "rows"  # stands for the `...` of `[..., hidden]`
_SHAPE_COMMENT = re.compile(r"//.*?[\[(]([\w\s,*/+.-]+)[\])]")


def takes_tensors(signature: Signature) -> bool:
    roles = (taken_as(parameter.type).role for parameter in signature.parameters)
    return any(role in (Role.TENSOR, Role.TENSORS, Role.TENSOR_LISTS) for role in roles)


def draft_sizes(signature: Signature) -> list[str]:
    """The names in the shapes that comments give, but for the entry's own parameters."""
    shapes = (_commented_shape(signature, parameter) or () for parameter in signature.parameters)
    names = (name for shape in shapes for size in shape for name in re.findall(r"[^\W\d]\w*", size))
    taken = {parameter.name for parameter in signature.parameters}
    return [name for name in dict.fromkeys(names) if name not in taken]


def draft_tables(signature: Signature) -> list[str]:
    tensors, objects = [], []
    for parameter in signature.parameters:
        name, taken = parameter.name, taken_as(parameter.type)
        key = _key(name)
        if taken.role is Role.TENSOR:
            tensors.append(f"{key} = {_tensor(_commented_shape(signature, parameter), taken)}")
        elif taken.role in (Role.TENSORS, Role.TENSOR_LISTS):
            first = json.dumps(f"{name}_0", ensure_ascii=False)
            tensors.append(f"{_key(f'{name}_0')} = {_tensor(None, replace(taken, is_optional=False))}")
            members = f"[{first}]" if taken.role is Role.TENSORS else f"[[{first}]]"
            objects.append(f"{key} = {{ tensors = {members} }}  # declare and list as many as callers pass")
        elif taken.role in _OBJECTS:
            objects.append(f"{key} = {_OBJECTS[taken.role]}")
        elif taken.is_optional and taken.role is not Role.NUMBER:
            objects.append(f'{key} = "{ABSENT}"')
    if not tensors:
        return []
    return [
        "",
        f'# Replace each "{PLACEHOLDER}". A shape lists formulas of the sizes in `free`: ["n", "2 * d"].',
        '# A dtype is "float16", a list of those to try, or the name of a tensor that has the same.',
        '# Add written = true to an output, values = "0 <= value < ..." to indices, and strides to a view.',
        "[tensors]",
        *tensors,
        *(["", "[objects]", *objects] if objects else []),
    ]


def _key(name: str) -> str:
    return name if name.isascii() else json.dumps(name, ensure_ascii=False)


def _tensor(shape: list[str] | None, taken: Taken) -> str:
    optional = ", optional = true" if taken.is_optional else ""
    return f'{{ shape = {json.dumps(shape or [PLACEHOLDER])}, dtype = "{PLACEHOLDER}"{optional} }}'


def _commented_shape(signature: Signature, parameter: Parameter) -> list[str] | None:
    """Extensions often say `torch::Tensor& out,  // [tokens, hidden]`, one parameter to a line."""
    if taken_as(parameter.type).role is not Role.TENSOR:
        return None
    try:
        lines = Path(signature.place.file).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return None
    declaration = re.compile(rf"[^,/]*\b{re.escape(parameter.name)}\s*[,)][\s{{]*(//.*)")
    for line in lines[max(signature.place.line - 1, 0) :]:
        if (found := declaration.fullmatch(line)) and (comment := _SHAPE_COMMENT.match(found[1])):
            written = comment[1].replace("...", _LEADING).split(",")
            sizes = [re.sub(r"\s*/+\s*", " // ", size.strip()) for size in written]
            return sizes if all(map(_is_size, sizes)) else None
        if "{" in line.partition("//")[0]:
            break
    return None


def _is_size(text: str) -> bool:
    is_formula = re.fullmatch(r"(\w+ *(\*|//|\+|-) *)*\w+", text, re.ASCII)
    words = re.findall(r"\w+", text)
    return bool(is_formula) and all(
        word.isdigit() or (word.isidentifier() and not keyword.iskeyword(word)) for word in words
    )
