"""Splits a launch into the cases that compile to different code.

A number is first given to clang as an expression. Where clang then wants a constant, it stops with an
error, so that no number is ever misread; the launch is split on that `#if`, or on that number's values.
Last, it is split on the C type that each number's digits give it.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import prod
from typing import NoReturn

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED, UNKNOWN
from verifier.errors import InputError
from verifier.execute import tuning
from verifier.execute.jit.conditions import LazyOperand, Unreadable, parse_condition
from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.merge import Edge, merge_edges
from verifier.frontend import ClangProgram
from verifier.frontend.rtc import directives, launch_bounds
from verifier.frontend.rtc.compiler import Error
from verifier.frontend.rtc.kernels import Built, build_case, holes_read, source_of
from verifier.frontend.rtc.recipe import Recipe, shown
from verifier.frontend.rtc.specialisation import NUMBER_CALL, HoleProduct, Line, Specialisation, integer_types
from verifier.results import Kind, Place
from verifier.targets import MAX_BLOCK_THREADS
from verifier.terms.formulas import FALSE, Formula, all_of, equal, within
from verifier.terms.polynomial import ONE, Poly
from verifier.terms.traversal import Model
from verifier.trace.axioms import Axiom
from verifier.trace.records import Fault
from verifier.trace.sites import Site
from verifier.trace.values import SIGNED, Reading, Value, number

_LARGEST = 2**63 - 1
_HUGE = "unsigned long long"  # the type of a larger literal


class Splitter:
    def __init__(
        self,
        m: Machine,
        program: ClangProgram,
        recipe: Recipe,
        numbers: Mapping[int, Reading | None],
        run: Callable[[Built, Mapping[int, Poly]], None],
        skip: Callable[[], object],
    ) -> None:
        """`run` is called on the path of each case, with the meaning of the marks in its attributes,
        and `skip` on the path of each one that is left open."""
        self._m, self._recipe, self._numbers = m, recipe, numbers
        self._run, self._skip, self._program = run, skip, program
        self._holes, self._remaining = recipe.holes, tuning.MAX_KERNEL_CASES
        self._plainest = Specialisation()  # before any split, so that its errors do not depend on the sizes

    def launch(self) -> None:
        case = Specialisation()
        for index, hole in self._holes.items():
            is_float = self._numbers[index] is None or hole.suffix[:1] in (".", "f", "F")
            if is_float:
                case = case.with_type(index, "float" if hole.suffix[-1:] in ("f", "F") else "double")
            elif hole.suffix:
                case = case.with_type(index, integer_types(hole.suffix)[0][0])
            if (listed := self._listed_value(index)) is not None:
                case = case.with_value(index, listed)
        self._plainest = case
        self._explore(case, frozenset())

    def _listed_value(self, index: int) -> int | None:
        """The value that the matrix gives a macro, if any. The path is kept to the sizes that give it."""
        m, hole = self._m, self._holes[index]
        value = self._program.build.defines.get(hole.macro) if hole.macro in m.environment.matrix else None
        if not hole.is_whole_macro or not isinstance(value, int) or self._numbers[index] is None:
            return None
        m.caveats.assumptions[
            f"only sizes that give the kernel's macro {hole.macro} the value {value}, as [matrix] lists"
        ] = None
        m.state.path = m.path.branch(equal(self._term(index), value))
        if not self._is_feasible():
            raise DeadEnd
        return value

    def _term(self, index: int) -> Poly:
        reading = self._numbers[index]
        assert reading
        return reading.actual

    def _product(self, product: HoleProduct) -> Poly:
        return prod(map(self._term, product.holes), start=ONE) * product.constant

    def _is_feasible(self, *conditions: Formula) -> bool:
        path = self._m.path
        for condition in conditions:
            path = path.branch(condition)
        return not path.is_impossible and decide(path, FALSE, Effort.ROUGH) is not PROVED

    def _split(self, sides: Sequence[tuple[Formula, Callable[[], None]]]) -> None:
        """The conditions exclude each other, and one of them holds."""
        m, edges = self._m, list[Edge]()
        possible = [side for side in sides if self._is_feasible(side[0])]
        if len(possible) == 1:
            m.assume(Axiom.ONLY_CASE, possible[0][0])
            return possible[0][1]()
        self._remaining -= len(possible) - 1
        if self._remaining <= 0:
            return self._leave_open(
                f"a kernel with more than {tuning.MAX_KERNEL_CASES} cases; "
                "list some of its macros in [matrix]"
            )
        start = m.state
        for condition, explore in possible:
            m.state = start.fork(start.path.branch(condition))
            with suppress(DeadEnd):
                explore()
                edges.append((m.state, []))
        if not edges:
            raise DeadEnd
        m.state = merge_edges(m, edges, [])[0]
        return None

    def _explore(self, case: Specialisation, typed: frozenset[int]) -> None:
        for index, hole in self._holes.items():
            if hole.needs_digits and index not in case.values:
                return self._split_on_values(case, typed, index, None)
        for index in self._untyped(case, typed):
            if self._m.path.proves(self._type_cases(index)[0][1]):
                typed |= {index}
        built = build_case(self._program, self._recipe, case)
        if isinstance(built, Error) and built.line and self._rewrite(case, typed, built.line):
            return None
        if isinstance(built, Error) and built.holes:
            return self._split_on_values(case, typed, built.holes[0], built)
        if untyped := list(self._untyped(case, typed)):
            read = holes_read(self._program, self._recipe, case)
            if wanted := [index for index in untyped if index in read]:
                return self._split_on_types(case, typed, wanted)
        if isinstance(built, Error):
            return self._trace_error(case, typed, built)
        entered = Counter(built.files)
        if twice := [line for line in case.decided if entered[line.file] > 1]:
            return self._leave_open("a symbolic #if in a file that is included twice", case, twice[0])
        return self._run(built, {mark: self._product(each) for mark, each in case.bounds.items()})

    def _untyped(self, case: Specialisation, typed: frozenset[int]) -> Iterator[int]:
        for index in self._holes:
            if (
                index not in typed
                and index not in case.values
                and case.types.get(index) not in ("float", "double")
            ):
                yield index

    def _type_cases(self, index: int) -> list[tuple[str, Formula]]:
        """Each type that the number may have, and where. A literal has no sign, so the magnitude decides."""
        term, cases, smaller = self._term(index), [], FALSE
        for type, largest in integer_types(self._holes[index].suffix):
            fits = within(-largest, term, largest)
            cases.append((type, fits & ~smaller))
            smaller = fits
        return cases

    def _split_on_types(self, case: Specialisation, typed: frozenset[int], holes: list[int]) -> None:
        if not holes:
            return self._explore(case, typed)
        index, first = holes[0], self._type_cases(holes[0])[0][0]
        return self._split(
            [
                (
                    fits,
                    partial(
                        self._split_on_types,
                        case if type == first else case.with_type(index, type),
                        typed | {index},
                        holes[1:],
                    ),
                )
                for type, fits in self._type_cases(index)
            ]
        )

    def _line_text(self, case: Specialisation, line: Line) -> tuple[Line, str]:
        if not os.path.isabs(line.file):
            return line, ""
        span, text = directives.logical_line(
            source_of(self._program, self._recipe, case).lines(line.file), line.number
        )
        return Line(line.file, span.start + 1), text

    def _rewrite(self, case: Specialisation, typed: frozenset[int], at: Line) -> bool:
        """Explore the cases of a directive. False if the line is none that can be split on."""
        line, text = self._line_text(case, at)
        if line in case.lines:
            return False
        if directives.is_hint(text):
            self._explore(case.with_line(line, ""), typed)
            return True
        if (condition := directives.condition_in(text)) is None:
            return False
        probe = source_of(self._program, self._recipe, case.with_line(line, directives.probe(*condition)))
        expanded, read = directives.probed(probe.preprocess().text), list[int]()
        try:
            truth = parse_condition(
                self._m, expanded[0] if len(expanded) == 1 else "", partial(self._operand, case, read)
            )
        except Unreadable:
            return False
        if not read:
            return False
        for index in read:
            fits = self._fits_long(index)
            if case.types.get(index) != _HUGE and self._is_feasible(~fits):
                huge = partial(self._explore, case.with_type(index, _HUGE), typed | {index})
                self._split([(fits, partial(self._explore, case, typed)), (~fits, huge)])
                return True
        holds = truth()
        sides = ((holds, True), (~holds, False))
        self._split(
            [
                (side, partial(self._explore, case.deciding(line, condition[0], taken), typed))
                for side, taken in sides
            ]
        )
        return True

    def _fits_long(self, index: int) -> Formula:
        return within(-_LARGEST, self._term(index), _LARGEST)

    def _operand(self, case: Specialisation, read: list[int], index: int) -> LazyOperand:
        reading, suffix = self._numbers[index], self._holes[index].suffix.lower()
        if reading is None or suffix.strip("ul"):
            raise Unreadable
        read.append(index)
        may_be_huge = case.types.get(index) == _HUGE
        value: Value = number(64, reading.actual, 0 if may_be_huge else SIGNED, reading.ideal, reading.losses)
        return LazyOperand(lambda: value, "u" not in suffix and not may_be_huge)

    def _values(self, index: int) -> list[int] | None:
        """None unless it is proved that there are no others."""
        if self._numbers[index] is None:
            return None
        path, term, found = self._m.path, self._term(index), list[int]()
        spans = [path.range(term)]
        while spans and len(found) <= tuning.MAX_MACRO_VALUES:
            low, high = spans.pop()
            model = decide(path, ~within(low, term, high)) if low <= high else PROVED
            if model is UNKNOWN:
                return None
            if isinstance(model, Model):
                found.append(value := model.value(term))
                spans += [(low, value - 1), (value + 1, high)]
        return sorted(found) if len(found) <= tuning.MAX_MACRO_VALUES else None

    def _split_on_values(
        self, case: Specialisation, typed: frozenset[int], index: int, error: Error | None
    ) -> None:
        if (values := self._values(index)) is not None:
            term = self._term(index)
            return self._split(
                [
                    (equal(term, value), partial(self._explore, case.with_value(index, value), typed))
                    for value in values
                ]
            )
        if error and (relaxed := self._relaxed(case, error)):
            return self._explore(replace(relaxed, relaxed_for=index), typed)
        if error and error.line and self._mark_bounds(case, typed, error.line):
            return None
        return self._ask_for_values(case, index, error)

    def _mark_bounds(self, case: Specialisation, typed: frozenset[int], at: Line) -> bool:
        """Explore with marks for an attribute's block sizes. False if the line has none that can be read."""
        line, text = self._line_text(case, at)
        if line in case.lines or (found := launch_bounds.sizes_in(text)) is None:
            return False
        (attribute, places), bounds, terms = found, dict(case.bounds), list[Poly]()
        for place in reversed(places):
            before, after = text[: place.start], text[place.stop :]
            probe = case.with_line(line, f"{before}{directives.marked(text[place])}{after}")
            expanded = set(directives.probed(source_of(self._program, self._recipe, probe).preprocess().text))
            if not any(map(NUMBER_CALL.search, expanded)):
                continue
            if len(expanded) > 1 or not (product := launch_bounds.product_in(*expanded)):
                return False
            mark = launch_bounds.mark(len(bounds))
            bounds[mark] = product
            terms += [*map(self._term, product.holes), self._product(product)]
            text = f"{before}{mark}{after}"
        if not terms:
            return False
        is_valid = all_of(within(1, each, MAX_BLOCK_THREADS) for each in terms)
        marked = replace(case.with_line(line, text), bounds=bounds)
        reason = f"a {attribute} outside 1 to {MAX_BLOCK_THREADS}"
        self._split(
            [
                (is_valid, partial(self._explore, marked, typed)),
                (~is_valid, partial(self._leave_open, reason, case, line)),
            ]
        )
        return True

    def _ask_for_values(self, case: Specialisation, index: int, error: Error | None) -> None:
        hole = self._holes[index]
        if self._numbers[index] is None:
            what, advice = f"a float in {hole.macro or 'the text'}", "fix it in the adapter"
        elif hole.is_whole_macro:
            what, advice = f"the macro {hole.macro}", f"list {hole.macro} in [matrix]"
        else:
            what = f"a number in {hole.macro or 'the text or the name of the kernel'}"
            advice = "bound it in the guard or in 'assume'"
        most = tuning.MAX_MACRO_VALUES
        reason = f"{what} must be a constant here, and may have more than {most} values; {advice}"
        self._leave_open(reason, case, error.line if error else None)

    def _relaxed(self, case: Specialisation, error: Error) -> Specialisation | None:
        """The case with a constant computed at run time, which means the same wherever it compiles."""
        if error.line is None:
            return None
        line, text = self._line_text(case, error.line)
        if line in case.lines:
            return None
        if "file scope" not in error.message:
            relaxed = directives.without_constexpr(text)
            return None if relaxed is None else case.with_line(line, relaxed)
        function = directives.as_function(text, self._recipe.is_opencl)
        if function is None or function[1].keys() & case.macros.keys():
            return None
        return replace(case.with_line(line, function[0]), macros={**case.macros, **function[1]})

    def _trace_error(self, case: Specialisation, typed: frozenset[int], error: Error) -> None:
        """The error points at no number. It may still come from one, as through a variable."""
        found = decide(self._m.path, FALSE)
        if found is PROVED:
            raise DeadEnd
        if case.relaxed_for is not None and (relaxed := self._relaxed(case, error)):
            return self._explore(relaxed, typed)
        symbolic = [each for each in self._holes if each not in case.values and self._numbers[each]]
        for index in symbolic if isinstance(found, Model) else ():
            assert isinstance(found, Model)
            case_tried = case
            for each in symbolic[: symbolic.index(index) + 1]:
                case_tried = case_tried.with_value(each, found.value(self._term(each)))
            outcome = build_case(self._program, self._recipe, case_tried)
            if not isinstance(outcome, Error) or (outcome.line, outcome.message) != (
                error.line,
                error.message,
            ):
                return self._split_on_values(case, typed, index, error)
        if case.relaxed_for is not None:
            return self._ask_for_values(case, case.relaxed_for, error)
        return self._refuse(case, error)

    def _refuse(self, case: Specialisation, error: Error) -> None:
        m, site = self._m, self._site(case, error.line)
        text = self._line_text(case, error.line)[1] if error.line else ""
        if directives.is_refusal(text, error.message) or (error.is_ambiguity and case != self._plainest):
            fault = Fault(f"the kernel refuses to compile at this size: {error.message}")
            m.oblige(Kind.ASSERTION, FALSE, lambda _: fault, site=site)
        if case == self._plainest:
            self._reject_source(site.place, error)
        self._leave_open(f"a kernel that does not compile at some sizes: {error.message}", case, error.line)

    def _reject_source(self, place: Place, error: Error) -> NoReturn:
        name = os.path.basename(shown(self._recipe.file)) or "the kernel"
        raise InputError(f"{name} does not compile: {place.file}:{place.line}: {error.message}")

    def _site(self, case: Specialisation, line: Line | None) -> Site:
        launch = self._m.site()
        if line is None:
            return Site(None, -1, launch, launch.user_frames()[0])
        return Site(None, -1, launch, Place(*source_of(self._program, self._recipe, case).place(line)))

    def _leave_open(self, reason: str, case: Specialisation | None = None, line: Line | None = None) -> None:
        self._m.unsupported(reason)
        if case and line:
            self._m.log.unsupported[-1].site = self._site(case, line)
        self._skip()
