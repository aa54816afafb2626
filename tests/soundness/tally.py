"""Prints judgements as they come, and then their counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from soundness.judging import Agreement, Judgement


def tally(judgements: Iterable[Judgement], heading: str) -> int:
    """Return the exit status: 1 for a disagreement, 3 for anything undecided."""
    counts: dict[str, Counter[Agreement]] = defaultdict(Counter)
    for each in judgements:
        counts[each.group.partition(":")[0]][each.agreement] += 1
        if each.detail:
            print(f"{each.name} [{each.group}] {each.agreement}: {each.detail}", flush=True)
    everything = sum(counts.values(), Counter())
    print(f"\n| {heading} | count | {' | '.join(Agreement)} |\n|---|{'---:|' * (len(Agreement) + 1)}")
    for group, row in (*sorted(counts.items()), ("all", everything)):
        print(f"| {group} | {row.total()} | {' | '.join(str(row[each]) for each in Agreement)} |")
    if everything[Agreement.DISAGREES]:
        return 1
    return 3 if everything[Agreement.UNKNOWN] or everything[Agreement.NOT_RUN] else 0
