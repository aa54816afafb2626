"""What was inferred for one entry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from verifier.results import Need, Place, Result
from verifier.scan.draft import Draft

FIRST_FORM = "only the first ranks and dtypes that got this far were checked, on contiguous tensors"


@dataclass(frozen=True)
class Inferred:
    """One spec of an entry."""

    body: str
    label: Mapping[str, int | str] = field(default_factory=dict)  # what tells it from the others
    needs: tuple[Need, ...] = ()
    unbounded: tuple[str, ...] = ()  # buffers with an access for which no need was found
    host_only: bool = False  # its kernels could not be run, so nothing is known of its buffers' sizes
    seen: tuple[Mapping[str, int], ...] = ()  # the sizes of the recorded calls
    limits: tuple[str, ...] = ()
    loose_tables: tuple[str, ...] = ()  # whose contents may be the cause of that
    scratch: tuple[str, ...] = ()  # results that the sizes do not tell from scratch
    is_too_long: bool = False  # only the start of its host code can be checked
    refusal: Place | None = None  # the check that ends the furthest call, if none was accepted

    @staticmethod
    def of(draft: Draft, memory: int, host_only: bool = False) -> Inferred:
        needs, unbounded = tuple(draft.needs), tuple(sorted(draft.unbounded))
        return Inferred(
            draft.body(memory),
            draft.label,
            needs,
            unbounded,
            host_only,
            limits=tuple(draft.limits),
            loose_tables=tuple(sorted(draft.loose_tables)),
            scratch=tuple(draft.scratch),
        )


@dataclass(frozen=True)
class Plan(Result):
    """A result, so that the workers and the cache carry it."""

    specs: tuple[Inferred, ...] = ()
    left_out: int = 0  # instances
    gaps: tuple[str, ...] = ()  # why other calls, or some claims on them, are in no spec
