"""Words a fault at its witness."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.entry.run import Run
from verifier.results import FaultyThread, Finding, Kind, LaunchShape, Triple
from verifier.spec import Expression, Instance, bind
from verifier.spec.fold import names_in
from verifier.spec.names import template_names
from verifier.terms.atoms import Variable, choose
from verifier.terms.polynomial import Poly, total
from verifier.terms.traversal import Model, contained
from verifier.trace.float_bits import bits_of_float, float_of_bits
from verifier.trace.records import Dimensions, Dispatch, Fault
from verifier.trace.running_sums import counts_in
from verifier.trace.sites import Site
from verifier.witness import tuning

FILLED_WITH_ONES = 2**16  # bytes: a replay fills a buffer of floats with 1.0 up to this size
_ONES = {4: bits_of_float(1.0, "float"), 8: bits_of_float(1.0, "double")}


def memory_cost(run: Run, path: PathCondition) -> Poly:
    """The declared buffers, and what the code has allocated by this place."""
    steps = {path, *path.steps(), run.domain.path}
    own = [choose(each.fails, 0, each.size) for each in run.trace.allocations if each.path in steps]
    return run.domain.total_bytes + total(size for size in own if not any(a.level for a in contained(size)))


def witness_of(run: Run, model: Model) -> dict[str, int]:
    return {name: model.value(variable.poly) for name, variable in run.domain.sizes.items()}


def pinned_at(run: Run, witness: Mapping[str, int]) -> dict[Variable, int]:
    return {run.domain.sizes[name]: value for name, value in witness.items()}


class Scene(NamedTuple):
    run: Run
    instance: Instance
    model: Model

    def finding(
        self, kind: Kind, site: Site, fault: Fault, path: PathCondition, dispatch: Dispatch | None
    ) -> Finding:
        run, instance, model = self
        domain, frames = run.domain, (fault.site or site).user_frames()
        place, use = frames[0], (fault.used_at or site).user_frames()[0]
        witness = witness_of(run, model)
        mentioned = {
            name.removeprefix("device.") for each in _expressions(run) for name in names_in(each.tree)
        }
        asked = run.trace.device_facts | mentioned
        device = {
            name: model.value(variable.poly) for name, variable in domain.device.items() if name in asked
        }
        is_deferred = bool(fault.kind or fault.used_at) and (use.file, use.line) != (place.file, place.line)
        is_system, tuned = run.program.is_system, run.program.configurations(witness)
        return Finding(
            fault.kind or kind,
            place.file,
            place.line,
            place.column,
            fault.message + "".join(f"; {kernel} runs with {each}" for kernel, each in tuned.items()),
            witness,
            function=place.function,
            stack=frames,
            used_at=use if is_deferred else None,
            arithmetic=fault.arithmetic,
            access=fault.access,
            clause=fault.clause,
            launch=_launch(run, dispatch, model) if dispatch else None,
            thread=None if kind in (Kind.LAUNCH, Kind.UNCOVERED) else _thread(dispatch, model),
            device=device,
            contents={
                name: found
                for name in domain.buffers
                if name not in fault.filled and (found := dict(_contents(run, name, model)))
            },
            null_buffers=tuple(
                n for n, b in domain.buffers.items() if b.is_null and model.value(b.is_null.poly)
            ),
            skews={
                name: skew
                for name, each in domain.buffers.items()
                if each.region.is_address_taken
                and each.region.base in model.variables
                and (skew := model.value(each.region.address()) % 256)
            },
            floats={
                n: repr(float_of_bits(model.variables[v], t))
                for n, (v, t) in domain.floats.items()
                if v in model.variables
            },
            buffer_bytes={name: model.value(buffer.size) for name, buffer in domain.buffers.items()},
            memory_bytes=model.value(memory_cost(run, path)),
            reproduce=_reproduce(
                run, instance, witness | {f"device.{name}": value for name, value in device.items()}
            ),
            system_frames=next((n for n, frame in enumerate(frames) if not is_system(frame.file)), 0),
            inside=(fault.site or site).standard_frames(),
            rule=fault.rule,
            filled=fault.filled,
            earlier_call={name: model.value(size.poly) for name, size in domain.earlier.sizes.items()}
            if domain.earlier
            else None,
        )


def _expressions(run: Run) -> Iterator[Expression]:
    spec = run.domain.spec
    yield from (*spec.assume, *spec.let.values(), *spec.ensure)
    yield from filter(None, (each.size or each.bytes for each in spec.buffers.values()))


def _values(dimensions: Dimensions, model: Model) -> Triple:
    x, y, z = map(model.value, dimensions)
    return x, y, z


def _thread(dispatch: Dispatch | None, model: Model) -> FaultyThread | None:
    if dispatch is None or dispatch.block_index is None or dispatch.thread_index is None:
        return None
    return FaultyThread(_values(dispatch.block_index, model), _values(dispatch.thread_index, model))


def _launch(run: Run, dispatch: Dispatch, model: Model) -> LaunchShape:
    shape = _values(dispatch.grid, model), _values(dispatch.block, model)
    return LaunchShape(
        dispatch.kernel, _launches_before(run, dispatch, model), *shape, model.value(dispatch.shared_bytes)
    )


def _launches_before(run: Run, dispatch: Dispatch, model: Model) -> int:
    count, is_earlier = 0, True
    for other in run.trace.dispatches:
        is_earlier &= other is not dispatch
        count += _times(other, dispatch, is_earlier, Model(model.variables, model.points), 0, True)
    return count


def _times(
    other: Dispatch, dispatch: Dispatch, is_earlier: bool, model: Model, depth: int, is_level: bool
) -> int:
    """How often `other` ran before `dispatch`. `is_level` says that the outer loops have not advanced."""
    loops = other.path.iterations()
    if depth == len(loops):
        is_taken = all(model.holds(step.fact) for step in other.path.steps() if step.is_branch)
        return int(is_taken and (is_earlier or not is_level))
    counter = loops[depth].counter
    is_shared = is_level and counter.poly in dispatch.host_variables
    if is_level and not is_shared and not is_earlier:
        return 0
    last, count = model.value(counter.poly) if is_shared else tuning.MAX_COUNTED_ITERATIONS, 0
    for number in range(min(last, tuning.MAX_COUNTED_ITERATIONS) + 1):
        trial = Model(model.variables | {counter: number}, model.points)
        count += _times(other, dispatch, is_earlier, trial, depth + 1, is_shared and number == last)
        if not all(trial.holds(step.fact) for step in loops[depth].steps if step.is_branch):
            break
    return count


def _contents(run: Run, name: str, model: Model) -> Iterator[tuple[int, int]]:
    buffer = run.domain.buffers[name]
    elements, size = buffer.region.elements, model.value(buffer.size)
    assert elements
    if elements.sums:
        yield from counts_in(elements, model).items()
        return
    is_float = buffer.element is not None and buffer.element.kind == "float"
    one = _ONES.get(elements.size) if is_float else None
    widths = {function: width for width, function in elements.readers.items()}
    for (function, arguments), value in sorted(model.points.items(), key=lambda item: item[0][1]):
        if function in widths and 0 <= arguments[0] <= size - widths[function]:
            if elements.is_integer and widths[function] != elements.size:
                data = (value & (1 << 8 * widths[function]) - 1).to_bytes(widths[function], "little")
                yield from enumerate(data, arguments[0])
            elif not (value == (function.likely[0] if function.likely else one) and size <= FILLED_WITH_ONES):
                yield arguments[0], value


def _reproduce(run: Run, instance: Instance, values: Mapping[str, int]) -> str | None:
    spec = run.domain.spec
    if spec.reproduce is None:
        return None
    names = {**spec.defines, **instance, **bind(spec, instance, values)}
    return spec.reproduce.format_map({name: names.get(name, "?") for name in template_names(spec)})
