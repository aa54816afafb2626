"""Searches for the ranks, devices, texts and lengths of lists with which an entry gets furthest."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from zlib import crc32

from verifier.entry.probe import IS_CHANNELS_LAST, Probe, Query
from verifier.entry.tensor_calls import dtype_numbers
from verifier.frontend import Program, is_bundled
from verifier.frontend.torch.parameters import Role
from verifier.results import IN_THE_DEVICE, Kind
from verifier.scan import tuning
from verifier.scan.dtypes import DtypeSearch, dtype_named
from verifier.scan.interface import Form, Interface
from verifier.scan.reach import variables_in
from verifier.scan.words import unmet_tests, words_in
from verifier.spec.tensors import ABSENT, MAX_RANK
from verifier.terms.atoms import Variable
from verifier.terms.formulas import FALSE, at_most, equal
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Model

BY_AXIS = ("size", "stride")
OF_RANK = ("dim", "ndimension")
OF_DEVICE = ("is_cuda", "is_cpu", "device", "get_device", "get_device_index", "type", "options")
OF_DATA = ("data_ptr", "const_data_ptr", "mutable_data_ptr", "data")
# These show nothing of a tensor's shape.
BLIND = frozenset(
    {*OF_DEVICE, *OF_DATA, "defined", "get", "layout"}
    | {"scalar_type", "dtype", "element_size", "itemsize", "is_floating_point", "is_complex", "is_sparse"}
    | {"is_contiguous", "contiguous", "storage_offset", "requires_grad", "record_stream", "zero_", "fill_"}
    | {"new_empty", "new_zeros", "new_ones", "new_full", "is_pinned", "is_meta", "is_hip", "reset"}
)
LISTS = (Role.ITEMS, Role.TENSORS, Role.TENSOR_LISTS)
_OF_ONE_SIZE = BLIND | {*BY_AXIS, "numel"}  # these show one size at most
_CUT_SHORT = "the search for other ranks, texts and optionals was cut short, so some are not checked"
_UNMET = "no words were found for {} that take the test at {}:{} each way, so some calls are not checked"


class FormSearch:
    def __init__(self, interface: Interface, program: Program, run: Callable[[Form], Probe]) -> None:
        self._interface, self._program, self._run = interface, program, run
        self._probes: dict[str, Probe] = {}
        self._last: Probe | None = None
        self.gaps: dict[str, None] = {}  # why some calls may not be checked
        self.usual_dtypes: dict[str, str] = {}  # in place of float32, once no run leaves dtypes open
        self._narrowed: Form | None = None  # with the dtypes at which forms near it are compared

    def probe(self, form: Form) -> Probe:
        """For comparing forms. Of a large dispatch, it may have one choice of dtypes."""
        is_near = self._narrowed and form.words == self._narrowed.words
        return self.whole(replace(form, dtypes=self._narrowed.dtypes) if self._narrowed and is_near else form)

    def whole(self, form: Form) -> Probe:
        if (key := self._key(form)) not in self._probes:
            self._free_memory()
            self._last = self._run(self._with_dtypes(form))
            self._probes[key := self._key(form)] = self._last  # the run may have set the usual dtypes
        return self._probes[key]

    def _with_dtypes(self, form: Form) -> Form:
        return replace(form, dtypes={**self.usual_dtypes, **form.dtypes})

    def _free_memory(self) -> None:
        """Most of a long probe is what the prover has worked out."""
        if self._last and self._last.steps > tuning.LONG_PROBE_STEPS:
            self._last.domain.path.forget_scopes()
            gc.collect()

    def forms(self) -> list[Form]:
        """The best form, and each near it that reaches a kernel or a branch which the earlier ones do not."""
        first = self._climbed(self._opened(Form()))
        if len(self.probe(first).launches) > tuning.MOST_PROBED_LAUNCHES and self.probe(first).dtypes:
            choices = DtypeSearch(self.probe(first), dtype_numbers(self._program)).choices()
            dtypes, tensors = (
                max(choices, key=lambda each: len(each[1]))[0],
                self._interface.draft(first).operands,
            )
            self._narrowed = replace(
                first, dtypes={x: dtypes[x] for x in tensors if x in dtypes} | {**first.dtypes}
            )
        found = [self._widened(self._turned(self._with_undefined(first)))]
        reached = _reached(self.whole(found[0])) | {
            place for _, place in self.whole(found[0]).failed_launches
        }
        for form in found:
            for other in self._neighbours(form):
                if self._is_spent:
                    self.gaps[_CUT_SHORT] = None
                    break
                if failing := {place for _, place in self.probe(other).failed_launches} - reached:
                    found.append(other)
                    reached |= failing | _reached(self.probe(other))
                elif _is_accepted(self.probe(other)) or other.words != form.words:
                    other = self._climbed(other, is_word_fixed=True)
                    if self._is_new(other, form, found, reached):
                        found.append(other)
                        reached |= _reached(self.probe(other))
        found += [each for each in map(self._channels_last, found) if each]
        for other in [each for form in found for each in self._without_options(form)]:
            if self._is_spent:
                self.gaps[_CUT_SHORT] = None
                break
            if other not in found and (_is_accepted(self.probe(other)) or fails(self.probe(other))):
                found.append(other)
        if names := self._interface.named(Role.TEXT):
            for place in unmet_tests(self._probes.values(), is_one_text=len(names) == 1):
                self.gaps[_UNMET.format(" or ".join(names), Path(place.file).name, place.line)] = None
        return list(map(self._with_dtypes, found))

    def _is_new(self, form: Form, near: Form, found: Sequence[Form], reached: set[object]) -> bool:
        """Whether it runs other code, or a word or a rank that the code tests for changes a launch."""
        probe, earlier = self.probe(form), list(map(self.probe, found))
        if not _is_accepted(probe) or (self.probe(near).launches and not probe.launches):
            return False
        if form.words != near.words:
            is_changed = not any(_sampled(probe) <= _sampled(each) for each in earlier)
            return is_changed or not _reached(probe, with_branches=False) <= reached
        ranks = ((self._interface.rank(near, name), rank) for name, rank in form.ranks.items())
        is_tested = any(rank in _ranks_tested(self.probe(near), before) for before, rank in ranks)
        return not _reached(probe) <= reached or (
            is_tested and not any(settings_at_one(probe) <= settings_at_one(each) for each in earlier)
        )

    def accepts(self, form: Form, like: Form) -> bool:
        """Whether the entry does with a form as much as with another."""
        own, other = self.probe(form), self.probe(like)
        counted = 2 if _is_accepted(other) else 3  # rejected calls differ only in the code that they run
        return _progress(own)[:counted] >= _progress(other)[:counted] and _used(own) >= _used(other)

    def with_rank(self, form: Form, tensor: str, rank: int) -> Iterator[Form]:
        """That tensor alone; then with those that the code may ask to have the same rank."""
        yield form.with_ranks(**{tensor: rank})
        own, queries = self._interface.rank(form, tensor), self.probe(form).queries
        compared = {each.tensor for each in queries if each.method in (*OF_RANK, "sizes")}
        peers = [each for each in sorted(compared) if self._interface.rank(form, each) == own]
        if len(peers) > 1 and tensor in peers:
            yield form.with_ranks(**dict.fromkeys(peers, rank))

    @property
    def _is_spent(self) -> bool:
        accepted = sum(map(_is_accepted, self._probes.values()))
        return accepted >= tuning.MOST_PROBES or len(self._probes) - accepted >= tuning.MOST_REJECTED_PROBES

    def _key(self, form: Form) -> str:
        draft = self._interface.draft(form)
        return repr(
            [(each.shape, each.device, each.order) for each in draft.operands.values()]
            + [
                draft.objects,
                self._with_dtypes(form).dtypes,
                form.wide,
                form.negative,
                sorted(form.undefined),
            ]
        )

    def _opened(self, form: Form) -> Form:
        """A pointer to a struct that the host reads stands for one struct, and not for a buffer."""
        structs = {
            each.name
            for each in self._interface.signature.parameters
            if each.type.kind == "pointer" and each.type.element and each.type.element.kind == "struct"
        }
        accesses = self.probe(form).trace.accesses if structs else ()
        by_host = (x for x in accesses if x.dispatch is None and not is_bundled(x.site.place.file))
        read = {each.region.key for each in by_host if each.offset.value is not None}
        return replace(form, opened=frozenset(structs & read))

    def _climbed(self, form: Form, is_word_fixed: bool = False) -> Form:
        form = self._with_axes(form)
        while not self._is_spent:
            tried = (
                self._with_axes(each) for each in self._remedies(form, is_word_fixed) if not self._is_spent
            )
            better = next((x for x in tried if _progress(self.probe(x)) > _progress(self.probe(form))), None)
            if better is None:
                break
            form = better
        return form

    def _with_axes(self, form: Form) -> Form:
        """The same form, with every axis and every wide integer that the code then asks for."""
        for _ in range(tuning.MOST_PROBES):
            form, ranks = self._with_wide(form), {}
            for query in self.probe(form).queries:
                rank, wanted = self._interface.rank(form, query.tensor), _rank_for(query)
                is_wrong = wanted > rank or (wanted and query.method not in BY_AXIS and wanted != rank)
                if is_wrong and not (
                    wanted > tuning.RANK_FOR_ANY and _loops_over_axes(self.probe(form), query)
                ):
                    ranks[query.tensor] = min(wanted, MAX_RANK - 1)
            if not ranks or self._key(form.with_ranks(**ranks)) == self._key(form):
                break
            form = form.with_ranks(**ranks)
        return form

    def _with_wide(self, form: Form) -> Form:
        scalars = self._interface.draft(form).scalars
        while more := {
            name: frozenset(values) | form.wide.get(name, frozenset())
            for name, values in self.probe(form).size_tests.wide.items()
            if name in scalars and not values <= form.wide.get(name, frozenset())
        }:
            form = replace(form, wide={**form.wide, **more})
        return form

    def _remedies(self, form: Form, is_word_fixed: bool) -> Iterator[Form]:
        probe = self.probe(form)
        blamed = [query for queries in probe.refusals for query in queries]
        of_shape = dict.fromkeys(q.tensor for q in blamed if q.method not in _OF_ONE_SIZE)
        of_view = dict.fromkeys(q.tensor for q in blamed if not q.is_own and q.method in BY_AXIS)
        for query in (each for each in blamed if each.is_own and each.method == "stride"):
            if query.number == (rank := self._interface.rank(form, query.tensor)) - 1:  # so it is 1
                yield form.with_ranks(**{query.tensor: min(rank + 1, MAX_RANK - 1)})
        compared = {each.tensor for each in probe.queries if each.method in (*OF_RANK, "sizes")}
        for tensor in {**of_shape, **of_view}:
            own = self._interface.rank(form, tensor)
            peers = [each for each in sorted(compared) if self._interface.rank(form, each) == own]
            others = [self._interface.rank(form, each) for each in of_shape]
            for rank in dict.fromkeys((*others, *tuning.RANKS)):
                yield from [form.with_ranks(**{tensor: rank})] * (rank != own)
            for rank in tuning.RANKS if len(peers) > 1 and tensor in peers else ():
                yield from [form.with_ranks(**dict.fromkeys(peers, rank))] * (rank != own)
        for tensor in sorted(compared - _used(probe)) if probe.launches else ():
            if self._interface.draft(form).operands[tensor].optional:
                yield form.with_ranks(**{tensor: self._interface.rank(form, tensor) + 1})
        for tensor in dict.fromkeys(each.tensor for each in blamed if each.method in OF_DEVICE):
            yield replace(form, on_cpu=form.on_cpu ^ {tensor})
        for tensor in _on_the_wrong_side(probe):
            yield replace(form, on_cpu=form.on_cpu | {tensor})
        if not _is_accepted(probe) or not probe.launches:
            for query in (queries[0] for queries in probe.refusals if queries):
                if dtype := dtype_named(query.element):
                    yield replace(form, dtypes={**form.dtypes, query.tensor: dtype})
            if probe.trace.unsupported and probe.queries:  # an operator's model may need to know its dtype
                last = probe.queries[-1].tensor
                yield from (replace(form, dtypes={**form.dtypes, last: each}) for each in ("int64", "int32"))
            passed_on = (x.tensor for x in probe.queries if x.method not in (*_OF_ONE_SIZE, *OF_RANK))
            for tensor in dict.fromkeys(passed_on) if not is_word_fixed else ():  # as to `zeros_like`
                yield from (form.with_ranks(**{tensor: rank}) for rank in tuning.RANKS if rank > 1)
            yield from () if is_word_fixed else (*self._other_words(form), *self._without_options(form))
            for name in self._interface.named(*LISTS):
                yield from (replace(form, lengths={**form.lengths, name: n}) for n in tuning.LIST_LENGTHS)
            lists = self._interface.named(Role.ITEMS)
            yield from (replace(form, lengths=dict.fromkeys(lists, n)) for n in tuning.LIST_LENGTHS if lists)

    def _without_options(self, form: Form) -> Iterator[Form]:
        """With each set of the optionals that a spec cannot leave open absent, the smaller sets first."""
        names = self._interface.named(Role.TEXT, Role.DTYPE, Role.SCALAR, *LISTS)
        given = [x for x in names if self._interface.roles[x].is_optional and form.words.get(x) != ABSENT]
        for absent in (each for count in range(len(given)) for each in combinations(given, count + 1)):
            yield replace(form, words={**form.words, **dict.fromkeys(absent, ABSENT)})

    def _other_words(self, form: Form) -> Iterator[Form]:
        names = self._interface.named(Role.TEXT)
        words = words_in(self._program.host, self.probe(form).functions) if names else []
        for name in names:
            if len(words) > tuning.MOST_WORDS:
                reason = f"only the {tuning.MOST_WORDS} shortest words in the code were tried for {name}"
                self.gaps[reason] = None
            yield from (
                replace(form, words={**form.words, name: each}) for each in words[: tuning.MOST_WORDS]
            )

    def _with_undefined(self, form: Form) -> Form:
        """Let a tensor be undefined, where the code asks whether it is and can launch without it."""
        queries = (x for x in self.probe(form).queries if x.method == "defined" and x.is_own)
        asked = dict.fromkeys(each.tensor for each in queries if not is_bundled(each.site.place.file))
        for name in (each for each in self._interface.named(Role.TENSOR) if each in asked):
            if not self._interface.roles[name].is_optional:
                probe = self.probe(other := replace(form, undefined=form.undefined | {name}))
                is_null = probe.domain.buffers[name].is_null
                if is_null and probe.may_launch(equal(is_null.poly, 1)):
                    form = other
        return form

    def _turned(self, form: Form) -> Form:
        """Make a tensor column-major where a test of its strides leaves a row-major one a single column."""
        for query in self.probe(form).queries:
            name, rank = query.tensor, self._interface.rank(form, query.tensor)
            is_of_rows = query.method == "stride" and query.is_own and query.number in (-2, rank - 2)
            if is_of_rows and rank > 1 and name not in form.transposed and _is_narrow(self.probe(form), name):
                turned = self._climbed(replace(form, transposed=form.transposed | {name}))
                if self.accepts(turned, form) and not _is_narrow(self.probe(turned), name):
                    form = turned
        return form

    def _channels_last(self, form: Form) -> Form | None:
        """With that layout for each tensor that the code asks about it, if it then launches."""
        first = form
        while ranks := {
            each.tensor: each.number
            for each in self.probe(form).queries
            if each.method == IS_CHANNELS_LAST and each.is_own and each.number
            if each.tensor not in form.channels_last
        }:
            form = replace(form.with_ranks(**ranks), channels_last=form.channels_last | ranks.keys())
            form = self._climbed(form, is_word_fixed=True)
        if form is first:
            return None
        if not self.probe(form).launches and self.probe(form).is_cut_short:
            self.gaps[_CUT_SHORT] = None
        return form if self.probe(form).launches else None

    def _widened(self, form: Form) -> Form:
        """Give a tensor one more dimension where the code makes use of what its other axes leave."""
        for name in self._interface.draft(form).operands:
            queries = [each for each in self.probe(form).queries if each.tensor == name and each.is_own]
            rank, methods = self._interface.rank(form, name), {each.method for each in queries}
            axes = {each.number for each in queries if each.method == "size" and each.number is not None}
            steps = {each.number for each in queries if each.method == "stride" and each.number is not None}
            is_counted, from_the_end = "numel" in methods, any(each < 0 for each in axes | steps)
            is_last = rank - 1 in steps and not from_the_end and not is_counted
            is_full = bool(axes) and len({each % rank for each in axes}) == rank
            is_copied = bool(methods - {*BLIND, *BY_AXIS, *OF_RANK, "numel", "sizes"})
            is_ranked, wider = not methods.isdisjoint(OF_RANK), form.with_ranks(**{name: rank + 1})
            if not is_last and not (
                is_full and (is_counted or (rank == 1 and (from_the_end or is_copied or is_ranked)))
            ):
                is_viewed = rank == 1 and is_copied and not axes and self.accepts(wider, form)
                form = wider if is_viewed and _has_a_part(self.probe(wider), name) else form
                continue
            if (
                self.accepts(wider, form)
                and not (self.probe(wider).launches and _is_narrow(self.probe(wider), name))
                and (not is_counted or _takes_apart(self.probe(wider), name))
            ):
                form = wider
        return form

    def _neighbours(self, form: Form) -> Iterator[Form]:
        yield from self._other_words(form)
        for tensor in dict.fromkeys(
            each.tensor for each in self.probe(form).queries if each.method in OF_RANK
        ):
            own = self._interface.rank(form, tensor)
            ranks = [own + 1, *[own - 1] * (own > 1), *_ranks_tested(self.probe(form), own)]
            for rank in ranks:
                for other in self.with_rank(form, tensor, rank) if rank < MAX_RANK and rank != own else ():
                    yield other
                    ranks += [x for x in _ranks_tested(self.probe(other), rank) if x not in ranks]
        for name in self._interface.named(Role.SCALAR) if self.probe(form).asks_of_scalars else ():
            yield replace(form, words={**form.words, name: "int"})
        draft = self._interface.draft(form)
        for name, values in self.probe(form).size_tests.negative.items():
            if draft.scalars.get(name) and name not in draft.items:
                yield from (replace(form, negative={**form.negative, name: x}) for x in sorted(values))


def _ranks_tested(probe: Probe, rank: int) -> list[int]:
    """Those on the other side of a test such as `dim() == 5` or `dim() > 4`."""
    constants = {constant for value, constant in probe.compared if value == rank != constant}
    return sorted({*constants, *(x + (1 if x > rank else -1) for x in constants)} & {*range(MAX_RANK)})


def settings_at_one(probe: Probe) -> set[object]:
    """What each launch is given where every size is 1, so that tensors differ only in their ranks."""
    model = Model(default=lambda atom: min(max(1, atom.range[0]), atom.range[1]))
    return {
        (each.kernel, *(model.value(x) if isinstance(x, Poly) else x for x in each.settings))
        for each in probe.launches
    }


def _sampled(probe: Probe) -> set[object]:
    """What each launch is given at one arbitrary size, and how many tests it comes after."""

    def arbitrary(atom: Atom) -> int:
        wish = 1000 + crc32(atom.name.encode()) % 1000 if isinstance(atom, Variable) else 0
        return min(max(wish, atom.range[0]), atom.range[1])

    model = Model(default=arbitrary)
    return {
        (
            each.kernel,
            *each.elements,
            sum(step.is_branch for step in each.path.steps()),
            *(model.value(x) if isinstance(x, Poly) else x for x in each.settings),
        )
        for each in probe.launches
    }


def _rank_for(query: Query) -> int:
    if query.number is None or not query.is_own:
        return 0
    if query.method in BY_AXIS:
        return query.number + 1 if query.number >= 0 else -query.number
    return query.number if "accessor" in query.method else 0


def _loops_over_axes(probe: Probe, query: Query) -> bool:
    """Whether it asks for one axis after another, as far as a parameter such as `dim` says."""
    place = query.site.user_frames()[0]
    same = (each for each in probe.queries if each[:2] == query[:2] and each.site.user_frames()[0] == place)
    return bool(probe.launches) and len({each.number for each in same}) > tuning.RANK_FOR_ANY


def _on_the_wrong_side(probe: Probe) -> Iterator[str]:
    """The tensors that the host reads or writes by itself."""
    for obligation in probe.trace.obligations:
        if obligation.kind is Kind.OUT_OF_BOUNDS and not obligation.is_proved and obligation.dispatch is None:
            message = obligation.explain(Model()).message
            yield from (each for each in probe.domain.spec.tensors if f"'{each}', {IN_THE_DEVICE}" in message)


def fails(probe: Probe) -> bool:
    return any(each.goal is FALSE for each in probe.trace.obligations)


def _is_accepted(probe: Probe) -> bool:
    return probe.trace.accepted is not None or bool(probe.launches)


def _reached(probe: Probe, with_branches: bool = True) -> set[object]:
    """A branch counts only if it does not end in a rejection that the form brings about."""
    is_clean = with_branches and not any(x and x[0].method in OF_RANK for x in probe.refusals)
    return {*(each.kernel for each in probe.launches), *(probe.blocks | probe.picks if is_clean else ())}


def _used(probe: Probe) -> set[str]:
    """Tensors and kernels. Some are lost where an optional tensor is rejected whenever it is given."""
    return {x.tensor for x in probe.queries if x.method in OF_DATA} | {x.kernel for x in probe.launches}


def _progress(probe: Probe) -> tuple[int, bool, int, int]:
    """Checks that are calls, as `at::checkSize` is, lie in one block, so their places count too."""
    launches, misplaced = {each.place for each in probe.launches}, set(_on_the_wrong_side(probe))
    checks = () if _is_accepted(probe) else {each.site.user_frames()[0] for each in probe.queries}
    return len(launches), probe.trace.accepted is not None, len(probe.blocks) + len(checks), -len(misplaced)


def _is_narrow(probe: Probe, tensor: str) -> bool:
    """Whether the code gets no further with a last dimension above 1, as if it tests the stride before it."""
    last = probe.domain.sizes[probe.domain.spec.tensors[tensor].shape[-1].text].poly
    paths = [each.path for each in probe.launches] or [each.path for each in probe.queries[-1:]]
    return bool(paths) and all(each.proves(at_most(last, 1)) for each in paths)


def _has_a_part(probe: Probe, tensor: str) -> bool:
    """Whether a launch is given some of its dimensions without the others, as by `x[0].numel()`."""
    dims = {probe.domain.sizes[each.text] for each in probe.domain.spec.tensors[tensor].shape}
    return any(set() < variables_in(each) & dims < dims for x in probe.launches for each in x.numbers)


def _takes_apart(probe: Probe, tensor: str) -> bool:
    """False if a dimension that is never asked for reaches launches only within the count of elements."""
    domain = probe.domain
    dims = [domain.sizes[each.text] for each in domain.spec.tensors[tensor].shape]
    asked = {
        q.number % len(dims) for q in probe.queries if q[:2] == (tensor, "size") and q.number is not None
    }
    hidden = {each for axis, each in enumerate(dims) if axis not in asked}
    used = [each for x in probe.launches for each in map(variables_in, x.numbers) if hidden & each]
    return not used or any(not each >= set(dims) for each in used)
