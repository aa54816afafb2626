"""A first draft for a wrapper that no call was recorded of: the kinds of its arguments, and their ranks."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from verifier.frontend.triton.observations import Observations
from verifier.scan import tuning
from verifier.scan.draft import Draft, Operand
from verifier.scan.python.sources import Function, Sources
from verifier.scan.python.usage import Usage, Usages
from verifier.spec.tensors import ABSENT, DEFAULT_MAX_DIM

CHECK = "assert {}"
UNVARIED = "since no other value was checked"
_RESERVED = ("value", "column", "result", "device", "min", "max", "abs", "cdiv", "instance")
_RANKS = (2, 3, 4, 1, 5)
_MOST_BLAMED = 3  # tensors whose rank is varied after one failure


@dataclass(frozen=True)
class Guess:
    ranks: Mapping[str, int]
    floats: str = "float32"
    integers: str = "int64"
    fixed: Mapping[str, object] = field(default_factory=dict)  # arguments that are not varied


def add_scalar(draft: Draft, name: str) -> None:
    """Like a dimension, an integer is taken to fit 32 bits."""
    draft.scalars[name] = True
    draft.assume += [f"{name} >= 0", f"{-DEFAULT_MAX_DIM - 1} <= {name} <= {DEFAULT_MAX_DIM}"]


def add_size(draft: Draft, wish: str, spelling: str, taken: set[str]) -> str:
    name = wish.strip("_") if wish.strip("_").isidentifier() else f"n{wish}"
    while name in (*taken, *draft.free, *_RESERVED) or keyword.iskeyword(name):
        name += "_"
    draft.free.append(name)
    draft.names[name] = spelling
    return name


class Guesser:
    def __init__(self, function: Function, sources: Sources, probe: Callable[[Draft], Observations]) -> None:
        """`function` has the parameters: for a `backward`, it is the `forward`."""
        usages, self._probe, self._probes = Usages(sources), probe, 0
        self._kinds = {each.arg: usages.kind_of(function, each) for each in function.parameters}
        self._function, self._defaults = function, function.defaults

    def _tensors(self) -> Iterator[str]:
        return (name for name, (kind, _) in self._kinds.items() if kind == "tensor")

    def draft(self, guess: Guess) -> Draft:
        draft = Draft(check=CHECK)
        for name, (kind, usage) in self._kinds.items():
            if name in guess.fixed and isinstance(guess.fixed[name], str):
                draft.objects[name] = guess.fixed[name]
            elif name in guess.fixed:
                draft.fixed[name] = guess.fixed[name]
            elif kind == "tensor":
                self._add_tensor(draft, guess, name, usage)
            elif kind == "text" and (words := self._words(name, usage)):
                draft.objects[name] = words if len(words) > 1 else words[0]
            elif name not in self._defaults:
                self._add_other(draft, name, kind, usage)
        draft.positive = list(draft.free)
        return draft

    def _words(self, name: str, usage: Usage) -> list[str]:
        default = getattr(self._defaults.get(name), "value", "")
        words = dict.fromkeys([*([default] if isinstance(default, str) and default else []), *usage.words])
        return list(words)[: tuning.MOST_WORDS] if default is not None else []

    def _add_tensor(self, draft: Draft, guess: Guess, name: str, usage: Usage) -> None:
        wishes = enumerate(self._function.size_names(name, guess.ranks[name]))
        shape = [add_size(draft, wish, f"{name}.size({axis})", set(self._kinds)) for axis, wish in wishes]
        dtype = "bool" if re.search("mask", name) else guess.integers if usage.holds_indices else guess.floats
        is_optional = usage.may_be_none or getattr(self._defaults.get(name), "value", 0) is None
        draft.operands[name] = Operand(name, shape, dtype, optional=is_optional or None)

    def _add_other(self, draft: Draft, name: str, kind: str, usage: Usage) -> None:
        if kind == "int" and name in ("dim", "axis"):
            draft.fixed[name] = -1
        elif kind == "int" and "ignore" in name:
            draft.fixed[name] = -100
        elif kind == "int":
            add_scalar(draft, name)
        elif kind == "items":
            items = [f"{name}_{n}" for n in range(usage.length or tuning.LIST_LENGTHS[0])]
            draft.items += items
            draft.names |= {each: f"{name}[{n}]" for n, each in enumerate(items)}
            draft.objects[name] = {"items": items}
            for each in items:
                add_scalar(draft, each)
        else:
            draft.objects[name] = {"dtype": "torch.float32", "text": ""}.get(kind, kind)

    def best(self) -> tuple[Draft, Observations]:
        """The first guess with which the wrapper launches a kernel, or else the one that got furthest."""
        guess = Guess(dict.fromkeys(self._tensors(), 1), fixed=self._plainest())
        guess, seen = self._launching(guess, self._tried(guess))
        guess, seen = self._widened(guess, seen) if seen.launching else (guess, seen)
        for name in list(guess.fixed) if 0 < seen.launching <= tuning.MOST_PATHS else ():
            freed = replace(guess, fixed={key: value for key, value in guess.fixed.items() if key != name})
            found = self._tried(freed)
            if self._kinds[name][0] == "tensor" and found.problem != seen.problem:
                alone = replace(freed, fixed={**guess.fixed, name: None})
                freed, found = self._launching(alone, self._tried(alone))
                freed = replace(freed, fixed={key: x for key, x in freed.fixed.items() if key != name})
                found = self._tried(freed)
            if seen.launching <= found.launching <= tuning.MOST_PATHS:
                guess, seen = self._widened(freed, found)
        draft = self.draft(guess)
        for name, value in guess.fixed.items():
            shown = f"{name} {'==' if isinstance(value, float) else 'is'} {value}"
            draft.add_need(f"{shown}, {UNVARIED}", self._function.place)
        return draft, seen

    def _plainest(self) -> dict[str, object]:
        """The search starts with no options, since each doubles the paths."""
        fixed: dict[str, object] = {}
        for name, (kind, _) in self._kinds.items():
            default = self._defaults.get(name)
            if kind == "tensor" and isinstance(default, ast.Constant) and default.value is None:
                fixed[name] = ABSENT
            elif kind == "bool" and (default is None or isinstance(getattr(default, "value", None), bool)):
                fixed[name] = getattr(default, "value", False)
            elif kind == "float" and isinstance(getattr(default, "value", None), float):
                fixed[name] = default.value  # type: ignore[union-attr]
        return fixed

    def _tried(self, guess: Guess) -> Observations:
        """A tensor that is fixed to Python's None is always given."""
        self._probes += 1
        draft = self.draft(
            replace(guess, fixed={name: x for name, x in guess.fixed.items() if x is not None})
        )
        for name in (name for name, each in guess.fixed.items() if each is None):
            draft.operands[name].optional = None
        return self._probe(draft)

    def _launching(self, guess: Guess, seen: Observations) -> tuple[Guess, Observations]:
        """Change what the last failure points at, for as long as that gets further."""
        met = set()
        while not seen.launching:
            met.add(seen.problem and seen.problem[0])
            for other in self._changes(guess, seen):
                if self._probes >= tuning.MOST_PROBES:
                    return guess, seen
                found = self._tried(other)
                is_new = found.progress == seen.progress and (found.problem and found.problem[0]) not in met
                if found.launching or found.progress > seen.progress or is_new:
                    guess, seen = other, found
                    break
            else:
                break
        return guess, seen

    def _changes(self, guess: Guess, seen: Observations) -> Iterator[Guess]:
        owners = {
            size: x.name for x in self.draft(replace(guess, fixed={})).operands.values() for size in x.shape
        }
        blamed = list(dict.fromkeys(owners[each] for each in seen.blamed if each in owners))[:_MOST_BLAMED]
        for names in [blamed[:1], blamed[:2], *([each] for each in blamed[1:]), blamed] if blamed else []:
            ranks = (guess.ranks | dict.fromkeys(names, rank) for rank in _RANKS)  # type: ignore[operator]
            yield from (replace(guess, ranks=each) for each in ranks if each != guess.ranks)
        yield from [replace(guess, floats="bfloat16")] * (guess.floats != "bfloat16")
        yield from [replace(guess, integers="int32")] * (guess.integers != "int32")
        for name, value in guess.fixed.items():
            if isinstance(value, bool) or value == ABSENT:
                yield replace(guess, fixed={**guess.fixed, name: None if value == ABSENT else not value})

    def _widened(self, guess: Guess, seen: Observations) -> tuple[Guess, Observations]:
        """Code that takes any rank, as with `x.view(-1, x.shape[-1])`, shows what it does only from 2 on."""
        for number, (name, operand) in enumerate(self.draft(guess).operands.items()):
            shape = tuple(operand.shape)
            is_matrix = (seen.shaped[shape] > 0 or shape in seen.strided) and not _is_vector(name, number)
            if len(shape) == 1 and is_matrix:
                wider = replace(guess, ranks={**guess.ranks, name: 2})
                wider, found = self._launching(wider, self._tried(wider))
                guess, seen = (wider, found) if found.launching else (guess, seen)
        return guess, seen


def _is_vector(name: str, position: int) -> bool:
    """Whether the size or stride that is read is more likely that of its only dimension."""
    return position > 0 and bool(
        re.fullmatch(r"(?i)[wb]|.*(weight|bias|gamma|beta|label|target|ids)\w*", name)
    )
