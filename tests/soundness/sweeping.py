"""Looks natively for a fault in code that was proved."""

import re
from collections.abc import Iterator
from random import Random

from soundness.judging import Agreement, can_exist, sweep

from verifier.errors import InputError
from verifier.replay.cases import Limits, ReplayCase
from verifier.replay.native.observations import Ending, Observation
from verifier.replay.oracle import Oracle
from verifier.results import Verdict

_LIMITS = (2**15, 46341, 2**16, 2**24, 2**30, 2**31, 2**32)
_SWEPT = 80
_SWEPT_WITH_A_BUILD_EACH = 16
_MOST_SLOW_RUNS = 2
Size = dict[str, int]


class Sweeper:
    """Runs sizes on either side of the guard's clauses, the source's constants and the types' limits."""

    def __init__(self, oracle: Oracle, text: str, known: list[Size], limits: Limits) -> None:
        self._oracle, self._known, self._slow_runs = oracle, [size for size in known if size], 0
        self._constants = sorted({32, 256, *map(int, re.findall(r"\b[1-9]\d{0,9}\b", text))})
        self._random = Random(text)
        self._limits = limits
        builds_each = oracle.subject.spec.launch or "guardproof/jit.h" in text
        self._count = _SWEPT_WITH_A_BUILD_EACH if builds_each else _SWEPT

    def _candidate(self, is_large: bool) -> Size:
        random, names = self._random, list(self._oracle.subject.size_ranges)
        size = dict(random.choice(self._known[:2])) if self._known else dict.fromkeys(names, 1)
        for name in random.sample(names, random.randint(1, len(names))):
            size[name] = random.choice(
                (size[name], size[name] * 2, random.randint(-1, 9), random.randint(1, 4))
            )
        for name in random.sample(names, min(random.randint(0, 2), len(names))):
            size[name] = random.choice(_LIMITS if is_large else self._constants) + random.randint(-1, 1)
        return size

    def _is_allowed(self, size: Size) -> bool:
        try:
            self._oracle.subject.check_size(size)
        except InputError:
            return False
        return can_exist(self._oracle.subject, size)

    def _cases(self) -> Iterator[ReplayCase]:
        candidates = (*self._known, *(self._candidate(number % 4 == 3) for number in range(10 * _SWEPT)))
        distinct = {tuple(sorted(size.items())): size for size in candidates}
        sizes = list(filter(self._is_allowed, distinct.values()))[: self._count]
        for size in sorted(sizes, key=lambda size: sum(abs(value).bit_length() for value in size.values())):
            if self._slow_runs < _MOST_SLOW_RUNS:
                yield ReplayCase(size, limits=self._limits)

    def _run(self, case: ReplayCase) -> Observation:
        seen = self._oracle.run_case(case)
        self._slow_runs += seen.ending is Ending.NOT_RUN and "memory" not in seen.reason
        return seen

    def judge(self, verdict: Verdict) -> tuple[Agreement, str]:
        seen = sweep(self._run, self._cases(), None)
        if seen.fault:
            return Agreement.DISAGREES, f"false proof? {seen.fault}"
        if verdict is Verdict.VACUOUS:
            return (Agreement.DISAGREES, "a size is accepted") if seen.accepted else (Agreement.VACUOUS, "")
        return (Agreement.PROVED, "") if seen.accepted else (Agreement.NOT_RUN, f"proved, but {seen.not_run}")
