"""Infers the specs of one entry."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from verifier.engine.instances import Progress
from verifier.entry.probe import Probe, probe
from verifier.entry.run import Run, RunOptions, run_program
from verifier.entry.tensor_calls import dtype_numbers
from verifier.entry.tuning import PROBE_STEPS
from verifier.results import Place, Verdict
from verifier.scan import representatives, tuning
from verifier.scan.addresses import addresses_in, take_as_addresses
from verifier.scan.alignments import allow_unaligned
from verifier.scan.allocations import RESULT_UNSEEN, add_results
from verifier.scan.columns import fix_columns
from verifier.scan.draft import Draft, loaded
from verifier.scan.dtypes import Dtypes, DtypeSearch
from verifier.scan.empties import allow_empties, find_empties, with_and_without
from verifier.scan.entries import Entry
from verifier.scan.extents import Extents
from verifier.scan.forms import FormSearch
from verifier.scan.index import plain_name
from verifier.scan.interface import Form, Interface
from verifier.scan.layouts import add_device_need, add_dtype_needs, observed
from verifier.scan.plan import FIRST_FORM, Inferred, Plan
from verifier.scan.programs import LinkedProgram, program_of
from verifier.scan.running_sums import with_counts
from verifier.scan.signs import add_emptiness_needs, settle_signs
from verifier.scan.sizes import Sizes
from verifier.scan.suppositions import add_assert_need, add_supposed_needs
from verifier.scan.switches import allow_nulls, each_way, switch_in
from verifier.scan.tables import with_cast_indices, with_pointer_tables
from verifier.spec import Spec, instances
from verifier.spec.tensors import DEFAULT_MAX_DIM
from verifier.terms.arena import arena

_INDEX = re.compile(r"u?int(32|64)")


def with_needs(draft: Draft, run: Run, loose: Probe | None = None) -> Draft:
    """Complete a draft from an `unsized` run of it."""
    sizes = Sizes(draft, run)
    sizes.take_checked()
    fix_columns(sizes)
    Extents(sizes).infer()
    settle_signs(sizes, loose)
    sizes.finish()
    return draft


@arena()
def plan_of(entry: Entry, memory: int, report: Progress) -> tuple[Plan, tuple[Path, ...]]:
    entry.reject_a_method()
    report("compiling", None)
    program = program_of(entry, {})
    return _Planner(entry, program, memory, report).plan(), program.dependencies


class _Planner:
    def __init__(self, entry: Entry, program: LinkedProgram, memory: int, report: Progress) -> None:
        self._entry, self._memory, self._report = entry, memory, report
        self._program, self._host = program.for_guessing(), program.for_probing()
        self._built, self._interface = entry.spec, Interface(program.signature(entry.name))
        self._leaves_dtypes_open, self._gaps = True, dict[str, None]()
        self._has_reported, self._failed_asserts = False, list[Place]()
        self._launch_steps: dict[frozenset[str], int] = {}  # the most so far, by the tensors on the CPU
        self._search = FormSearch(self._interface, program, self._probe_form)

    def plan(self) -> Plan:
        self._report("finding ranks and dtypes", None)
        forms, specs, count = self._search.forms(), list[Inferred](), 0
        for form in forms:
            known: dict[object, list[Draft]] = {}
            found = self._search.whole(form)
            for blank, kernels, key in self._typed(form, forms):
                listed = (len(x.dtype) for x in blank.operands.values() if isinstance(x.dtype, list))
                dtypes = max(listed, default=1)
                if key not in known and count + dtypes <= tuning.MOST_INSTANCES and not self._built.host_only:
                    self._report("inferring needs", self._plan([*specs, self._host_only(blank, found)]))
                    known[key] = list(self._completed(blank, form, representatives.left_out(kernels)))
                for complete in known.get(key, [blank]):
                    count += dtypes
                    if count <= tuning.MOST_INSTANCES:
                        specs.append(self._inferred(_retyped(complete, blank), form))
        gaps = (*self._search.gaps, *self._gaps)
        return replace(self._plan(specs), left_out=max(count - tuning.MOST_INSTANCES, 0), gaps=gaps)

    def _inferred(self, draft: Draft, form: Form) -> Inferred:
        found, result = self._search.whole(form), self._interface.signature.result
        if self._built.host_only:
            return replace(self._host_only(draft, found), refusal=found.refusal)
        add_dtype_needs(self._interface, draft, found)
        add_supposed_needs(draft, found)
        add_assert_need(draft, self._failed_asserts)
        if found.returned or (found.is_cut_short and result.kind == "struct"):
            spec = self._spec(draft)
            probes = (probe(spec, each, self._host) for each in reversed(instances(spec)))
            if add_results(draft, probes, self._interface.roles).is_cut_short:
                self._gaps[RESULT_UNSEEN] = None
        return replace(Inferred.of(draft, self._memory), refusal=found.refusal)

    def _plan(self, specs: Sequence[Inferred]) -> Plan:
        return Plan(self._entry.label, {}, Verdict.UNKNOWN, specs=tuple(specs))

    def _host_only(self, blank: Draft, found: Probe) -> Inferred:
        draft = copy.deepcopy(blank)
        draft.positive = [*draft.free, *draft.scalars]
        draft.assume += [
            f"{pitch} >= {each.shape[axis]}"
            for each in draft.operands.values()
            for axis, pitch in each.pitches.items()
        ]
        add_assert_need(draft, self._failed_asserts)
        is_too_long = found.is_cut_short and not found.dtypes
        return replace(Inferred.of(draft, self._memory, host_only=True), is_too_long=is_too_long)

    def _spec(self, draft: Draft) -> Spec:
        return loaded(self._built, draft.body(None))

    def _probe_form(self, form: Form) -> Probe:
        """PyTorch's own operators can cost too much with open dtypes. Then only one choice is looked for."""
        draft = self._interface.draft(form)
        open_dtypes = (
            {*draft.operands, *draft.objects} - form.dtypes.keys() if self._leaves_dtypes_open else ()
        )
        if self._launch_steps and form.on_cpu not in self._launch_steps:  # a CPU's loops lead to no launch
            most = tuning.COST_ON_ANOTHER_DEVICE * max(tuning.LEAST_PROBE_STEPS, *self._launch_steps.values())
            found = self._probe(draft, open_dtypes, most)
        elif (found := self._probe(draft, open_dtypes)).is_cut_short and self._leaves_dtypes_open:
            self._report_host(draft, found)
            self._leaves_dtypes_open, found = False, self._with_closed_dtypes(form, found)
            if found.is_cut_short:
                self._has_reported = False
                _set_dtypes(draft, self._search.usual_dtypes)
                self._report_host(draft, found)
        if found.trace.dispatches:  # also where the kernels were not compiled
            self._report_host(draft, found)
        if found.launches:
            self._launch_steps[form.on_cpu] = max(self._launch_steps.get(form.on_cpu, 0), found.steps)
        return found

    def _with_closed_dtypes(self, form: Form, partial: Probe) -> Probe:
        """With float32 if the code takes that, or else with what got furthest in the `partial` run."""
        draft = self._interface.draft(form)
        if (found := self._probe(draft)).launches or found.is_cut_short or not partial.dtypes:
            return found
        dtypes = DtypeSearch(partial, dtype_numbers(self._program)).furthest()
        self._search.usual_dtypes = {name: dtypes[name] for name in draft.operands if name in dtypes}
        _set_dtypes(draft, self._search.usual_dtypes)
        return self._probe(draft)

    def _report_host(self, draft: Draft, found: Probe) -> None:
        """Leave a spec for the host's verdict, should time run out in the search that follows."""
        if (found.trace.dispatches or found.is_cut_short) and not self._has_reported:
            self._has_reported, typed = bool(found.trace.dispatches), copy.deepcopy(draft)
            typed.limits.append(FIRST_FORM)
            if found.dtypes:
                _set_dtypes(typed, DtypeSearch(found, dtype_numbers(self._program)).furthest())
            self._report("finding ranks and dtypes", self._plan([self._host_only(typed, found)]))

    def _probe(self, draft: Draft, open_dtypes: Collection[str] = (), most_steps: int = PROBE_STEPS) -> Probe:
        spec = self._spec(draft)
        found = probe(spec, instances(spec)[0], self._host, open_dtypes, most_steps)
        self._failed_asserts += found.failed_asserts
        return found

    def _typed(self, form: Form, forms: Sequence[Form]) -> Iterator[tuple[Draft, frozenset[str], object]]:
        """A draft for each set of dtypes that one spec can list, its kernels, and a key for its needs."""
        found, draft = self._search.whole(form), observed(self._interface, form, self._search, forms)
        for name, value in dict.fromkeys(pair for each in forms for pair in each.negative.items()):
            draft.sentinels.setdefault(name, []).append(value)
        draft.label = {**form.words, **form.negative}
        draft.label |= {
            f"{name}.dim": rank
            for name in draft.operands
            if (rank := self._interface.rank(form, name)) != self._interface.rank(forms[0], name)
        }
        draft.label |= {f"{name}.layout": "channels_last" for name in sorted(form.channels_last)}
        for guard in () if self._entry.is_named else self._entry.guards:
            draft.add_need(f"{guard} accepts the arguments", self._entry.place, self._call_of(guard))
        draft.untyped = {name for name, each in draft.operands.items() if not each.is_pointer}
        draft.untyped -= {*found.dtypes, *(form.dtypes.keys() - self._search.usual_dtypes.keys())}
        if not found.dtypes:
            yield draft, frozenset(each.kernel for each in found.launches), None
            return
        search = DtypeSearch(found, dtype_numbers(self._program))
        choices = search.choices()
        if search.is_cut_short:
            self._gaps["the search for dtypes was cut short, so some launches are not checked"] = None
        chosen = [dtypes for dtypes, _ in choices]
        varying = [name for name in draft.operands if len({each.get(name) for each in chosen}) > 1]
        checked = [name for name in varying if not search.is_unchecked(name, chosen[0], chosen)]
        leader = next(iter(checked or varying), None)
        followers = [
            name
            for name in varying
            if name != leader and all(each[name] == each[leader or ""] for each in chosen)
        ]
        groups: dict[object, list[tuple[Dtypes, frozenset[str]]]] = {}
        for dtypes, kernels in choices:
            own = tuple(dtype for name, dtype in dtypes.items() if name not in (leader, *followers))
            is_integer = leader is not None and "float" not in dtypes[leader]
            groups.setdefault((own, _templates(kernels), is_integer), []).append((dtypes, kernels))
        for group in groups.values():
            (dtypes, kernels), typed = group[0], copy.deepcopy(draft)
            _set_dtypes(typed, dtypes)
            for name in dtypes:
                typed.untyped |= {name} if search.is_unchecked(name, dtypes, chosen) else set()
                if name in followers:
                    typed.operands[name].dtype = leader or ""
                elif len({each[name] for each in chosen}) > 1:
                    typed.label[f"{name}.dtype" if name in typed.operands else name] = dtypes[name]
            if leader and len(group) > 1:
                typed.operands[leader].dtype = [each[leader] for each, _ in group]
            integers = {name: _INDEX.sub("an index", x) for name, x in dtypes.items() if "float" not in x}
            yield typed, kernels, (_templates(kernels), frozenset(integers.items()))

    def _call_of(self, guard: str) -> str:
        signature = self._program.signature(guard, "guard")
        call = f"{signature.name}({', '.join(each.name for each in signature.parameters)})"
        return call if signature.result.kind == "bool" else f"static_cast<int>({call}) == 0"

    def _completed(self, blank: Draft, form: Form, skipped: Collection[str]) -> Iterator[Draft]:
        """One draft, or one for each value of a switch that changes what its tensors' dimensions mean."""
        draft = copy.deepcopy(blank)
        run, rerun = self._unsized(draft, skipped), partial(self._unsized, skipped=skipped)
        if addresses := addresses_in(draft, run, rerun):
            take_as_addresses(draft, addresses)
            yield from self._completed(draft, form, skipped)
            return
        while allow_nulls(run, draft):
            run = self._unsized(draft, skipped)
        if len(blank.switched) < tuning.MOST_SWITCHES and (switch := switch_in(run, draft)):
            for each in each_way(blank, switch):
                yield from self._completed(each, form, skipped)
            return
        for recognise in (with_cast_indices, with_pointer_tables, with_counts):
            run = recognise(draft, run, lambda: self._unsized(draft, skipped))
        loose = self._interface.draft(form, is_loose=True)
        take_as_addresses(loose, dict.fromkeys([*draft.operands, *draft.fixed], False))
        _set_dtypes(loose, {name: each.dtype for name, each in draft.operands.items() if not each.table})
        loose.objects |= {name: each for name, each in draft.objects.items() if isinstance(each, str)}
        for name in loose.operands.keys() - draft.operands.keys():
            loose.leave_out(name)
        loose.fixed = draft.fixed
        loosely = self._probe(loose)
        add_emptiness_needs(draft, loosely)
        add_device_need(draft, run.trace)
        if empty := find_empties(draft, run, loosely, rerun):
            for each in with_and_without(blank, empty):
                yield from self._completed(each, form, skipped)
            return
        allow_unaligned(draft, run, rerun)
        allow_empties(with_needs(draft, run, loosely))
        yield draft

    def _unsized(self, draft: Draft, skipped: Collection[str]) -> Run:
        """With no count over 32 bits, so that no index has the terms of a wrap."""
        draft.positive = list(draft.free)
        counts = [f"{' * '.join(each.shape) or 1} <= {DEFAULT_MAX_DIM}" for each in draft.operands.values()]
        counts += [f"{each} <= {DEFAULT_MAX_DIM}" for each in draft.scalars if each not in draft.wide]
        counts += [f"{each} <= {DEFAULT_MAX_DIM}" for each in draft.sums]
        spec = self._spec(replace(draft, assume=[*draft.assume, *counts]))
        on_progress: Callable[[str], None] = lambda name: self._report(f"inferring needs in {name}", None)  # noqa: E731
        options = RunOptions(on_progress=on_progress, unsized=True)
        return run_program(spec, instances(spec)[0], self._program.for_guessing(skipped), options)


def _templates(kernels: Collection[str]) -> object:
    return frozenset(map(plain_name, kernels)), len(kernels)


def _set_dtypes(draft: Draft, dtypes: Mapping[str, str | list[str]]) -> None:
    for name, dtype in dtypes.items():
        if name in draft.operands:
            draft.operands[name].dtype = dtype
        else:
            draft.objects[name] = dtype


def _retyped(complete: Draft, blank: Draft) -> Draft:
    """The needs that were found for other dtypes of the same kernels."""
    draft = copy.deepcopy(complete)
    for name in draft.operands.keys() & blank.operands.keys() - draft.indexing:
        draft.operands[name].dtype = blank.operands[name].dtype
    draft.objects |= blank.objects
    draft.label, draft.untyped = blank.label | draft.switched, blank.untyped
    return draft
