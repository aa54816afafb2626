"""Notes what an entry can see of each tensor, and which of its layout, device and dtype nothing checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from verifier.entry.probe import MAKE_CONTIGUOUS, Probe, Query
from verifier.frontend.torch.parameters import Role
from verifier.results import Place
from verifier.scan import tuning
from verifier.scan.draft import Draft, Operand
from verifier.scan.forms import (
    BLIND,
    BY_AXIS,
    LISTS,
    OF_DATA,
    OF_DEVICE,
    OF_RANK,
    FormSearch,
    fails,
    settings_at_one,
)
from verifier.scan.interface import Form, Interface
from verifier.spec.tensors import DEFAULT_MAX_DIM, DTYPES
from verifier.terms.atoms import Variable
from verifier.terms.formulas import equal
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import contained
from verifier.trace.trace import Trace


def observed(interface: Interface, form: Form, search: FormSearch, forms: Sequence[Form]) -> Draft:
    """The draft of a form, with no more dimensions than the code can tell apart, and the strides it reads."""
    draft, probe = interface.draft(form), search.whole(form)
    for operand in draft.operands.values():
        queries = [each for each in probe.queries if each.tensor == operand.name]
        if not operand.is_pointer:
            _describe(interface, draft, operand, queries, probe)
            _add_side_need(draft, operand, queries, lambda name: _may_move(search, form, name))
            _add_stride_need(draft, operand, queries, probe)
            rank = interface.rank(form, operand.name)
            if _is_rank_unchecked(operand, rank + 1, queries, form, search, forms):
                place = next(each for each in queries if each.method not in BLIND).site.user_frames()[0]
                draft.add_need(
                    operand.rank_need(rank), place, f"{operand.method('dim()')} == {rank}", operand
                )
                operand.is_copied = _is_only_copied(queries)
    for name, dtype in form.dtypes.items():
        if not any(each.tensor == name and each.element for each in probe.queries):  # it was only guessed
            check = f"{draft.operands[name].method('scalar_type()')} == {_scalar_type(interface, dtype)}"
            draft.add_need(f"{name} holds {dtype}", interface.signature.place, check, draft.operands[name])
    for name in (each for each in interface.named(*LISTS) if each not in form.words):
        length = interface.length(form, name)
        counts = (each for each in (length + 1, *tuning.LIST_LENGTHS, 0) if each != length)
        others = (search.probe(replace(form, lengths={**form.lengths, name: each})) for each in counts)
        if any(each.attempts or each.trace.accepted or each.is_cut_short or fails(each) for each in others):
            draft.add_need(
                f"{name} has {length} items", interface.signature.place, f"{name}.size() == {length}"
            )
    for name in (each for each in interface.named(Role.OTHER) if interface.roles[each].is_optional):
        draft.add_need(f"{name} is not given", interface.signature.place, f"!{name}")
    return draft


def add_dtype_needs(interface: Interface, draft: Draft, probe: Probe) -> None:
    for name, operand in draft.operands.items():
        uses = (x.site.user_frames()[0] for x in probe.queries if x.tensor == name and x.method in OF_DATA)
        place = next(uses, None) or _launch_set_by(probe.dtypes.get(name), probe)
        if place is None or name not in draft.untyped:
            continue
        dtypes = [operand.dtype] if isinstance(operand.dtype, str) else operand.dtype
        if leader := draft.operands.get(dtypes[0]):
            text, wanted = f"{name} has the dtype of {leader.name}", [leader.method("scalar_type()")]
        else:
            text = f"{name} holds {' or '.join(dtypes)}"
            wanted = [_scalar_type(interface, each) for each in dtypes]
        check = " || ".join(f"{operand.method('scalar_type()')} == {each}" for each in wanted)
        draft.add_need(text, place, check, operand)
    for name in sorted(draft.untyped & draft.objects.keys()):
        dtype, inner = str(draft.objects[name]), f"*{name}" if interface.roles[name].is_optional else name
        if place := _launch_set_by(probe.dtypes.get(name), probe):
            draft.add_need(f"{name} is {dtype}", place, f"{inner} == {_scalar_type(interface, dtype)}")


def _scalar_type(interface: Interface, dtype: str) -> str:
    return f"{'torch::headeronly' if interface.is_stable else 'at'}::ScalarType::{DTYPES[dtype]}"


def _launch_set_by(variable: Variable | None, probe: Probe) -> Place | None:
    """Of a launch whose numbers depend on it."""
    for launch in probe.launches if variable else ():
        if any(variable in contained(each) for each in launch.settings if isinstance(each, Poly)):
            return launch.place
    return None


def add_device_need(draft: Draft, trace: Trace) -> None:
    """A launch with no device guard runs on the current device, wherever its tensors are."""
    tensors = [
        x for x in draft.operands.values() if not x.is_pointer and x.device == "cuda" and not x.optional
    ]
    for dispatch in (each for each in trace.dispatches if tensors and not each.is_device_chosen):
        is_stable = draft.check.startswith("STD_")
        current = (
            "torch::stable::accelerator::getCurrentDeviceIndex()"
            if is_stable
            else "at::cuda::current_device()"
        )
        own = tensors[0].method("get_device_index()" if is_stable else "get_device()")
        draft.add_need(
            "the tensors are on the current device", dispatch.site.user_frames()[0], f"{own} == {current}"
        )


def _may_move(search: FormSearch, form: Form, tensor: str) -> bool:
    """Whether the entry may take it on the other device. A run that is cut short does not rule that out."""
    moved = replace(form, on_cpu=form.on_cpu ^ {tensor})
    return (
        search.accepts(moved, form) or bool(search.probe(moved).attempts) or search.probe(moved).is_cut_short
    )


def _describe(
    interface: Interface, draft: Draft, operand: Operand, queries: Sequence[Query], probe: Probe
) -> None:
    rank, own = len(operand.shape), [each for each in queries if each.is_own]
    methods = {each.method for each in own} - BLIND
    by_axis = [each for each in own if each.method in BY_AXIS and each.number is not None and rank]
    sizes, steps = (
        {q.number % rank for q in by_axis if q.method == m and q.number is not None} for m in BY_AXIS
    )
    sees_all = bool(methods - {*BY_AXIS, *OF_RANK, "numel", "strides"}) or any(
        each.method in BY_AXIS and each.number is None for each in own
    )
    operand.is_counted = sees_all or "numel" in methods
    operand.asked = set(range(rank)) if sees_all else sizes
    operand.unread = operand.asked - sizes
    has_accessor = any("accessor" in each for each in methods)
    is_forward = methods <= set(BY_AXIS) and all((each.number or 0) >= 0 for each in by_axis) and not sees_all
    if not by_axis and not has_accessor and (rank == 1 or methods <= {"numel"}):
        operand.shape = [interface.fresh_name(draft, f"{operand.name}_numel")]
        draft.names[operand.shape[0]] = operand.method("numel()")
        operand.is_flat, operand.asked = True, {0} if operand.is_counted else set()
        return
    if is_forward and not steps:
        operand.shape, operand.may_grow = operand.shape[: max(sizes) + 1], True
    for query in by_axis:
        if query.method == "size" and query.number is not None and query.number < 0:
            draft.names[operand.shape[query.number]] = operand.method(f"size({query.number})")
    if (
        by_axis
        and all((each.number or 0) < 0 for each in by_axis)
        and rank - len(sizes) == 1
        and not sees_all
    ):
        known = " * ".join(draft.names[operand.shape[axis]] for axis in sorted(sizes))
        known = known if len(sizes) == 1 else f"({known})"
        draft.names[operand.shape[min(set(range(rank)) - sizes)]] = f"({operand.method('numel()')} / {known})"
    answer = probe.contiguous.get(operand.name)
    has_other_way = answer and any(each.path.proves(equal(answer.poly, 0)) for each in probe.launches)
    asking = (
        ("contiguous",) if has_other_way or _launch_set_by(answer, probe) else ("contiguous", "is_contiguous")
    )
    is_made_contiguous = any(each.method in asking for each in own)
    for axis in sorted(steps - {rank - 1}) if not (is_made_contiguous or sees_all or operand.order) else ():
        pitch = operand.pitches[axis + 1] = interface.fresh_name(draft, f"{operand.name}_pitch{axis + 1}")
        inner = f" / {operand.method(f'stride({axis + 1})')}" if axis + 2 < rank else ""
        draft.names[pitch] = (
            f"({operand.method(f'stride({axis})')}{inner})" if inner else operand.method(f"stride({axis})")
        )
        draft.assume.append(f"{pitch} <= {DEFAULT_MAX_DIM}")
    operand.in_strides = set(range(1, rank)) if has_accessor else {axis + 1 for axis in steps - {rank - 1}}
    hidden = [axis for axis in range(len(operand.shape)) if axis not in operand.asked]
    for axis in hidden[1:] if not operand.is_counted and not operand.pitches else ():
        operand.shape[axis] = operand.shape[axis] if axis in operand.in_strides else "1"


def _is_only_copied(queries: Sequence[Query]) -> bool:
    """Whether the code sees only leading dimensions, and makes another tensor like it."""
    seen = [each for each in queries if each.method not in BLIND]
    others = (each.method for each in seen if each.method != "size" or each.number is None or each.number < 0)
    return set(others) == {"body"}


def _add_side_need(
    draft: Draft, operand: Operand, queries: Sequence[Query], is_taken_elsewhere: Callable[[str], bool]
) -> None:
    uses = [each for each in queries if each.method in OF_DATA or "accessor" in each.method]
    use = next(iter(uses or (each for each in queries if each.method in OF_DEVICE)), None)
    if use and (not any(each.method in OF_DEVICE for each in queries) or is_taken_elsewhere(operand.name)):
        where = "GPU" if operand.device == "cuda" else "CPU"
        check = operand.method(f"is_{operand.device}()")
        draft.add_need(f"{operand.name} is on the {where}", use.site.user_frames()[0], check, operand)


def _add_stride_need(draft: Draft, operand: Operand, queries: Sequence[Query], probe: Probe) -> None:
    place = _relies_on_layout(operand, queries, probe)
    if place is None:
        return
    if operand.pitches:
        draft.add_need(operand.slice_need, place, f"{operand.method('stride(-1)')} == 1", operand)
    elif operand.order and len(operand.order) > 3 and operand.order[-1] == 1:
        check = operand.method(
            f"is_contiguous(at::MemoryFormat::ChannelsLast{'3d' * (len(operand.order) > 4)})"
        )
        draft.add_need(f"{operand.name} is channels-last", place, check, operand)
    elif operand.order:
        check = operand.method("transpose(-1, -2).is_contiguous()")
        draft.add_need(f"{operand.name} is column-major", place, check, operand)
    else:
        draft.add_need(f"{operand.name} is contiguous", place, operand.method("is_contiguous()"), operand)


def _relies_on_layout(operand: Operand, queries: Sequence[Query], probe: Probe) -> Place | None:
    """Where the tensor, or a view of it, is used as it lies; or a launch that other strides would change."""
    answer = probe.contiguous.get(operand.name)
    is_packed = any(each.method in MAKE_CONTIGUOUS for each in queries)
    for each in queries:
        is_use = each.method in (*OF_DATA, "suggest_memory_format") or (is_packed and each.method == "stride")
        is_original = not each.is_packed and (each.is_own or not is_packed)
        if is_use and is_original and not (answer and each.path.proves(equal(answer.poly, 1))):
            return each.site.user_frames()[0]
    others = (place for path, place in probe.attempts if answer and path.proves(equal(answer.poly, 0)))
    return next(others, None) or _launch_set_by(answer, probe)


def _is_rank_unchecked(
    operand: Operand,
    rank: int,
    queries: Sequence[Query],
    form: Form,
    search: FormSearch,
    forms: Sequence[Form],
) -> bool:
    """Whether `rank` would pass too, and is not the same to the code as the form's."""
    axes = [each.number for each in queries if each.method in BY_AXIS and each.number is not None]
    is_listed = any(each.ranks.get(operand.name) == rank for each in forms)
    if not is_listed and any(each.method in OF_RANK for each in queries):
        wider = (x for x in search.with_rank(form, operand.name, rank) if search.accepts(x, form))
        if any(settings_at_one(search.probe(x)) != settings_at_one(search.probe(form)) for x in wider):
            return True
    if axes and 0 <= min(axes) <= max(axes) < len(operand.shape) - 1 and not operand.is_counted:
        return False
    if operand.is_flat or operand.may_grow or (axes and max(axes) < 0 and not operand.pitches):
        return False
    if all(each.method in (*BLIND, *BY_AXIS, "numel") for each in queries):
        return operand.is_counted or min(axes, default=0) < 0
    return not is_listed and search.accepts(form.with_ranks(**{operand.name: rank}), form)
