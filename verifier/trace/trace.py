"""All that one execution leaves behind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from verifier.decide.path import Iteration, PathCondition
from verifier.results import Kind
from verifier.terms.atoms import FunctionSymbol
from verifier.terms.formulas import TRUE, Formula
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model
from verifier.trace.axioms import Axiom
from verifier.trace.control import Barrier, Definition, SummarisedLoop
from verifier.trace.origins import Sink
from verifier.trace.records import (
    Access,
    Allocation,
    Check,
    Dispatch,
    Obligation,
    OwnWrite,
    Rejection,
    Unsupported,
)
from verifier.trace.sites import Site


@dataclass(frozen=True)
class Trace:
    """Each tuple is in the order of execution."""

    obligations: tuple[Obligation, ...]
    accesses: tuple[Access, ...]  # to memory that many threads can reach
    own_writes: tuple[OwnWrite, ...]
    sinks: tuple[Sink, ...]  # uses of values that may never have been written
    dispatches: tuple[Dispatch, ...]
    allocations: tuple[Allocation, ...]
    unsupported: tuple[Unsupported, ...]
    rejections: tuple[Rejection, ...]
    accepted: PathCondition | None  # where the entry has returned and not refused
    comparisons: tuple[tuple[PathCondition, Site], ...]  # of sizes, on the host
    kernel_tests: frozenset[Formula]
    preferences: tuple[Formula, ...]  # where they hold, a witness needs no approximation
    loads: Mapping[FunctionSymbol, Access]  # names for values that some store may have left
    exits: Mapping[FunctionSymbol, tuple[Iteration, tuple[Poly, ...]]]  # names for a loop's last iteration
    definitions: Mapping[FunctionSymbol, Definition]
    unassumed: frozenset[Check] | None  # set in an exhaustive check: what follows these does not assume them
    device_facts: frozenset[str]  # those that the code asked for
    null_tests: frozenset[str]  # the objects that the user's code compared with null
    cast_integers: frozenset[str]  # the variables that an untracked pointer was made of
    mutable_globals: Mapping[str, str]  # their names, by symbol
    unset_variables: Mapping[str, Site]  # of the environment, each with where it is read
    unsized: tuple[str, ...]  # the objects whose bounds could not be checked
    assumptions: tuple[str, ...]  # for the report, as are the limits
    limits: tuple[str, ...]
    axioms: frozenset[Axiom]  # those that execution used, if only in an attempt that it took back
    barriers: tuple[Barrier, ...]
    loops: tuple[SummarisedLoop, ...]  # each after those inside it
    condition: Formula = TRUE  # on the sizes, for claims that are yet to be drawn from it

    def assumes(self, kind: Kind, site: Site) -> bool:
        """Whether what follows an obligation is judged only where that holds."""
        return not self.unassumed or (kind, site.user_frames()) not in self.unassumed

    def where(self, condition: Formula) -> Trace:
        """The same claims, for the sizes that meet a condition."""
        return replace(
            self,
            obligations=tuple(replace(each, path=each.path.branch(condition)) for each in self.obligations),
            sinks=tuple(replace(each, path=each.path.branch(condition)) for each in self.sinks),
            unsupported=tuple(replace(each, path=each.path.branch(condition)) for each in self.unsupported),
            accepted=self.accepted and self.accepted.branch(condition),
            condition=self.condition & condition,
        )

    def narrowed(self) -> Trace:
        """With its condition on the way to each access, barrier and round of a loop."""
        if (condition := self.condition) is TRUE:
            return self
        return replace(
            self,
            accesses=tuple(replace(each, path=each.path.branch(condition)) for each in self.accesses),
            barriers=tuple(replace(each, path=each.path.branch(condition)) for each in self.barriers),
            loops=tuple(replace(each, back=each.back.branch(condition)) for each in self.loops),
        )


def rejected_at(
    comparisons: Sequence[tuple[PathCondition, Site]], rejection: Rejection, model: Model
) -> Site:
    """The site to name for a rejection. A return says nothing of why, so it is the comparison before it."""
    if rejection.site.fixed is None:
        return rejection.site
    for path, site in reversed(comparisons[: rejection.tests]):
        if all(model.holds(step.fact) for step in path.steps() if step.is_branch):
            return site
    return rejection.site
