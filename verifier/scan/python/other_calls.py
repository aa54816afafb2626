"""States as needs the guesses that a wrapper's launches depend on: dtypes, ranks, layouts and defaults."""

import ast
from collections.abc import Callable, Iterator
from copy import deepcopy

from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.tuning import MAX_PROBED
from verifier.results import Place
from verifier.scan.draft import Draft, Operand
from verifier.scan.python.guesses import UNVARIED
from verifier.scan.python.sources import Function
from verifier.spec.tensors import MAX_RANK

Probe = Callable[[Draft, str], Observations]  # the text names a method that is to give another answer

_FLOATS = ("float32", "bfloat16", "float16")
_MORE_AXES = (1, 2, 3)
_NEEDS = {  # by the method that asks
    "is_contiguous": ("{} is contiguous", "{}.is_contiguous()"),
    "storage_offset": ("{}.storage_offset() == 0", "{}.storage_offset() == 0"),
    "data_ptr": ("{} is aligned to 256 bytes", "{}.data_ptr() % 256 == 0"),
}


def add_guessed_needs(draft: Draft, seen: Observations, function: Function, probe: Probe) -> None:
    """`seen` is of a probe of the draft as it is."""

    def differs(other: Draft, denied: str = "") -> bool:
        if seen.launching >= MAX_PROBED:  # it may on a path that no probe gets to
            return True
        found = probe(other, denied)
        return not (found.launches <= seen.launches and found.gaps <= seen.gaps)

    if _floats(draft) and any(map(differs, _with_other_dtypes(draft, _floats(draft)))):
        add_dtype_needs(draft, function.place)
    for rank in sorted({len(each.shape) for each in draft.operands.values()}):
        peers = [each for each in draft.operands.values() if len(each.shape) == rank]
        if any(map(differs, _with_more_axes(draft, peers))):
            for each in peers:
                draft.add_need(each.rank_need(rank), function.place, f"{each.method('ndim')} == {rank}", each)
    for method, (text, check) in _NEEDS.items():
        asked = {name: at for (name, each), at in seen.asked.items() if each == method}
        for name, place in asked.items() if asked and differs(draft, method) else ():
            draft.add_need(text.format(name), place, check.format(name), draft.operands[name])


def add_dtype_needs(draft: Draft, place: Place) -> None:
    for each in _floats(draft):
        check = f"{each.method('dtype')} == torch.{each.dtype}"
        draft.add_need(f"{each.name} holds {each.dtype}", place, check, each)


def add_supposed_needs(draft: Draft, function: Function) -> None:
    """What no guessed spec varies."""
    used = {each.id for each in ast.walk(function.node) if isinstance(each, ast.Name)}
    for rest in (function.node.args.vararg, function.node.args.kwarg):
        if rest and rest.arg in used and rest.arg not in draft.objects:
            draft.add_need(f"{rest.arg} is empty", function.place, f"not {rest.arg}")
    tests = [
        f"({each.name} is None or {test})" if each.optional else test
        for each in draft.operands.values()
        for test in [f"{each.method('numel()')} > 0"]
    ]
    if tests:
        draft.add_need("no tensor is empty", function.place, " and ".join(tests))


def add_unvaried_needs(draft: Draft, function: Function) -> None:
    """The parameters that the draft gives one value, or one length."""
    stated = {*draft.operands, *draft.scalars, *draft.objects, *draft.fixed}
    for name, default in function.defaults.items():
        if name not in stated and not isinstance(getattr(default, "value", None), bool | float):
            draft.add_need(f"{name} is {ast.unparse(default)}, {UNVARIED}", function.place)
    for name, value in draft.fixed.items():
        if type(value) is int:
            draft.add_need(f"{name} is {value}, {UNVARIED}", function.place)
    for name, listed in draft.objects.items():
        if isinstance(listed, dict) and (count := len(listed.get("items", ()))):
            draft.add_need(f"{name} has {count} items", function.place, f"len({name}) == {count}")


def _floats(draft: Draft) -> list[Operand]:
    return [each for each in draft.operands.values() if each.dtype in _FLOATS]


def _with_other_dtypes(draft: Draft, floats: list[Operand]) -> Iterator[Draft]:
    for dtype in (each for each in _FLOATS if each != floats[0].dtype):
        other = deepcopy(draft)
        for each in floats:
            other.operands[each.name].dtype = dtype
        yield other


def _with_more_axes(draft: Draft, peers: list[Operand]) -> Iterator[Draft]:
    """Leading axes of 1 leave every size as it is."""
    for count in (each for each in _MORE_AXES if len(peers[0].shape) + each <= MAX_RANK):
        other = deepcopy(draft)
        for each in peers:
            other.operands[each.name].shape[:0] = ["1"] * count
        yield other
