"""A spec instance that is built once and then run at many sizes, with no symbolic reasoning."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Self

from verifier.replay.cases import Limits, ReplayCase, case_text
from verifier.replay.native.cpu_program import CpuProgram
from verifier.replay.native.observations import Observation
from verifier.replay.native.unit import Unrunnable
from verifier.replay.subject import load_subject
from verifier.spec import Instance, Spec

_QUICK = Limits(seconds=10, threads=2**16, stop_at_fault=True)


class Oracle:
    """Runs the real source on the CPU.

        with Oracle(spec) as oracle:
            seen = oracle.run({"n": 65})
            seen.ending, seen.faults, seen.value_changes, seen.left_out

    Building raises InputError for a wrong spec or source, and Unrunnable where this machine cannot.
    A size is not held to the spec's assumptions: `subject.check_size` does that.
    """

    def __init__(
        self,
        spec: Spec,
        instance: Instance | None = None,
        limits: Limits = _QUICK,
        watches_threads: bool = False,
    ) -> None:
        self.subject = load_subject(spec, instance or {})
        self._limits = limits
        self._program = CpuProgram(replace(self.subject.unit, watches_threads=watches_threads))

    def run(self, size: Mapping[str, int]) -> Observation:
        return self.run_case(ReplayCase(size, limits=self._limits))

    def run_case(self, case: ReplayCase) -> Observation:
        """Also choose buffer contents, null buffers, device facts and limits."""
        try:
            return self._program.run(case_text(self.subject, case))
        except Unrunnable as problem:
            return Observation(reason=str(problem))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._program.close()
