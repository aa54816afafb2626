"""Turns an entry's parameters into a draft in which nothing is related to anything yet."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

from verifier.flags.includes import text_of
from verifier.frontend import Parameter, Signature
from verifier.frontend.leaves import flattened, leaf_spellings
from verifier.frontend.torch.parameters import Role, taken_as, takes_objects
from verifier.scan import tuning
from verifier.scan.draft import Draft, Operand
from verifier.spec.check_macro import check_macro, is_stable
from verifier.spec.tensors import ABSENT, DEFAULT_MAX_DIM, MAX_RANK

_SHAPE_COMMENT = re.compile(r"//.*?[\[(]([\w\s,*/+.-]+)[\])]")
_RESERVED = ("value", "column", "result", "device", "true", "false", "min", "max", "abs", "cdiv", "instance")


@dataclass(frozen=True)
class Form:
    """The choices that one execution cannot leave open."""

    ranks: Mapping[str, int] = field(default_factory=dict)
    on_cpu: frozenset[str] = frozenset()
    transposed: frozenset[str] = frozenset()  # the tensors that are column-major in their last two axes
    channels_last: frozenset[str] = frozenset()
    words: Mapping[str, str] = field(default_factory=dict)  # of text parameters
    lengths: Mapping[str, int] = field(default_factory=dict)  # of lists
    dtypes: Mapping[str, str] = field(default_factory=dict)  # of tensors, where a run cannot leave them open
    opened: frozenset[str] = frozenset()  # pointers to one struct
    wide: Mapping[str, frozenset[int | None]] = field(default_factory=dict)  # as `SizeTests` has them
    negative: Mapping[str, int] = field(default_factory=dict)  # the integers that have one such value
    undefined: frozenset[str] = frozenset()  # the tensors that may be, though they are no optionals

    def with_ranks(self, **ranks: int) -> Form:
        return replace(self, ranks={**self.ranks, **ranks})


class Interface:
    def __init__(self, signature: Signature) -> None:
        self.signature, self._takes_objects = signature, takes_objects(signature)
        self.roles = {each.name: taken_as(each.type) for each in signature.parameters}
        self._text = text_of(signature.place.file).decode(errors="replace")
        self._comments = {name: self._commented_shape(name) for name in self.roles}
        self.is_stable = is_stable(signature.place.file)

    def named(self, *roles: Role) -> list[str]:
        return [name for name, taken in self.roles.items() if taken.role in roles]

    def rank(self, form: Form, tensor: str) -> int:
        return form.ranks.get(tensor, len(self._comments.get(tensor) or "1"))

    def length(self, form: Form, name: str) -> int:
        return form.lengths.get(name, tuning.LIST_LENGTHS[0])

    def draft(self, form: Form, is_loose: bool = False) -> Draft:
        """A loose draft lets tensors be empty, and integers negative."""
        macro = check_macro(self.signature.place.file) if self._takes_objects else "assert"
        draft = Draft(check=f"{macro}({{}});", names=leaf_spellings(self.signature, form.opened))
        for parameter in self.signature.parameters:
            self._add(draft, form, parameter)
        for name, is_signed in draft.scalars.items():
            draft.assume += [f"{name} >= 0"] * (is_signed and not is_loose)
        draft.positive = [] if is_loose else list(draft.free)
        return draft

    def fresh_name(self, draft: Draft, *wishes: str) -> str:
        """The first that is free, or else the last with a mark."""
        taken = {*self.roles, *draft.free, *draft.operands, *_RESERVED}
        names = [re.sub(r"\W+", "_", each, flags=re.ASCII) for each in wishes]
        while not (
            usable := [n for n in names if n.isidentifier() and not keyword.iskeyword(n) and n not in taken]
        ):
            names = [f"_{names[-1]}"]
        draft.free.append(usable[0])
        return usable[0]

    def _add(self, draft: Draft, form: Form, parameter: Parameter) -> None:
        name, taken = parameter.name, self.roles[parameter.name]
        count, inner = self.length(form, name), f"(*{name})" if taken.is_optional else name
        if taken.is_optional and (taken.role is Role.OTHER or form.words.get(name) == ABSENT):
            draft.objects[name] = ABSENT
        elif taken.role is Role.TENSOR:
            self._tensor(draft, form, name, f"{name}->" if taken.is_optional else "").optional = (
                taken.is_optional or name in form.undefined or None
            )
        elif taken.role is Role.TENSORS:
            members = [self._tensor(draft, form, f"{name}_{k}", f"{inner}[{k}].").name for k in range(count)]
            draft.objects[name] = {"tensors": members}
        elif taken.role is Role.TENSOR_LISTS:
            members = [
                self._tensor(draft, form, f"{name}_{k}", f"{inner}[{k}][0].").name for k in range(count)
            ]
            draft.objects[name] = {"tensors": [[each] for each in members]}
        elif taken.role is Role.ITEMS:
            items = [self.fresh_name(draft, f"{name}_{k}") for k in range(count)]
            draft.names |= {each: f"{inner}[{k}]" for k, each in enumerate(items)}
            draft.free = [each for each in draft.free if each not in items]
            draft.items += items
            for each in items:
                self._scalar(draft, form, each, is_signed=True, is_wide=True)
            draft.objects[name] = {"items": items}
        elif taken.role in (Role.TEXT, Role.DTYPE, Role.SCALAR):
            usual = {Role.TEXT: "", Role.DTYPE: "float32", Role.SCALAR: "float"}[taken.role]
            draft.objects[name] = form.words.get(name, usual)
        else:
            plain = replace(parameter, type=taken.type) if taken.is_optional else parameter
            for leaf in flattened(replace(self.signature, parameters=(plain,)), form.opened).parameters:
                self._plain(draft, leaf, form)

    def _plain(self, draft: Draft, leaf: Parameter, form: Form) -> None:
        name, type = leaf.name, leaf.type
        if re.split(r"[.\[]", name)[0] in form.opened:
            draft.names[name] = name.replace(".", "->", 1)
            draft.assume += [f"{name} == {name}"] * (type.kind == "int" and not type.signed)
        if type.kind == "pointer" and not type.is_handle:
            in_bytes = not (type.element and type.element.size)
            count = self.fresh_name(draft, f"{name}_{'bytes' if in_bytes else 'count'}")
            draft.operands[name] = Operand(name, [count], is_pointer=True, in_bytes=in_bytes, is_flat=True)
        elif keyword.iskeyword(name):
            return
        elif type.kind == "enum" and type.enumerators:
            values = sorted({value for _, value in type.enumerators})
            is_range = values == list(range(values[0], values[-1] + 1))
            listed = " or ".join(f"{name} == {each}" for each in values)
            draft.assume.append(f"{values[0]} <= {name} <= {values[-1]}" if is_range else listed)
            if any(a | b not in values for a, b in combinations(values, 2)):  # callers may combine flags
                draft.add_need(f"{name} is one of its enumerators", self.signature.place)
        elif name in form.negative:
            draft.fixed[name] = form.negative[name]
        elif type.kind == "int":
            self._scalar(draft, form, name, type.signed, type.size > 4)

    def _scalar(self, draft: Draft, form: Form, name: str, is_signed: bool, is_wide: bool) -> None:
        """PyTorch passes every integer in 64 bits. Each is taken to fit 32, unless the code expects more."""
        draft.scalars[name], tested = is_signed, form.wide.get(name, frozenset())
        draft.wide |= {name} if tested else set()
        if is_wide and self._takes_objects and None not in tested:
            values = (f"{name} == {x if is_signed else x % 2**64}" for x in sorted(filter(None, tested)))
            fits = f"{-DEFAULT_MAX_DIM - 1} <= {name} <= {DEFAULT_MAX_DIM}"
            draft.assume.append(" or ".join([fits, *values]))

    def _tensor(self, draft: Draft, form: Form, name: str, spelled: str) -> Operand:
        rank, comment = self.rank(form, name), self._comments.get(name) or []
        words = comment if len(comment) == rank else [""] * rank
        shape = [
            self.fresh_name(draft, *[word] * word.isidentifier(), f"{name}_{axis}")
            for axis, word in enumerate(words)
        ]
        operand = Operand(name, shape, device="cpu" if name in form.on_cpu else "cuda", spelled=spelled)
        draft.names |= {size: operand.method(f"size({axis})") for axis, size in enumerate(shape)}
        draft.operands[name] = operand
        if name in form.transposed and rank > 1:
            operand.order = (*range(rank - 2), rank - 1, rank - 2)
        elif name in form.channels_last and rank > 3:
            operand.order = (0, *range(2, rank), 1)
        operand.dtype = form.dtypes.get(name, operand.dtype)
        return operand

    def _commented_shape(self, name: str) -> list[str] | None:
        """Extensions often say `torch::Tensor& out,  // [tokens, hidden]`, one parameter to a line."""
        declaration = re.compile(rf"[^,/]*\b{re.escape(name)}\s*[,)][\s{{]*(//.*)")
        for line in self._head():
            if (found := declaration.fullmatch(line)) and (comment := _SHAPE_COMMENT.match(found[1])):
                return [each.strip() for each in comment[1].split(",")][:MAX_RANK]
        return None

    def _head(self) -> Iterator[str]:
        for line in self._text.splitlines()[max(self.signature.place.line - 1, 0) :]:
            yield line
            if "{" in line.partition("//")[0]:
                return
