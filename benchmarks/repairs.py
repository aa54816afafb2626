"""Counts the repairs that `guardproof suggest` finds for the refuted variants of the shipped cases.

    python benchmarks/repairs.py [FOLDER...] [--timeout SECONDS]

A case's real fix counts as a guard when its fixed variant rejects a size that the refuted one does not.
A variant with a matrix counts only if every instance does.
"""

import argparse
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from verifier.decide.ladder import satisfiable
from verifier.decide.outcomes import PROVED
from verifier.engine.verification import Progress
from verifier.questions.difference import moved, shared_inputs
from verifier.questions.hazards import Survey, survey
from verifier.questions.replies import ask
from verifier.repair.suggestion import Cure, suggest_for
from verifier.repair.trial import conjunction, rejected_by_clauses
from verifier.run.job import Observer
from verifier.spec import Instance, Spec, instances, load
from verifier.terms.traversal import Substitution

SPECS = Path(__file__).parents[1] / "specs"


@dataclass(frozen=True)
class Row:
    cure: str
    text: str
    seconds: float = 0
    is_exact: bool = False
    has_advice: bool = False
    fix_is_guard: bool = False
    matches_fix: bool = False  # at most three clauses, which reject nothing that the fixed variant accepts
    old_clauses_lose: bool = False  # the guard that they join rejects something that the fixed one accepts


def measure(spec: Spec, instance: Instance, report: Progress) -> Row:
    started = time.process_time()
    before = survey(spec, instance, report)
    suggestion, proof = suggest_for(before, report)
    seconds, repair = time.process_time() - started, suggestion.repair
    fixed = survey(load(spec.path.with_name("after.toml")), instance, report)
    fix_is_guard = moved(fixed, before).size is not None
    cures = ", ".join(dict.fromkeys(advice.cure for advice in suggestion.advice))
    return Row(
        suggestion.cure,
        (conjunction(repair.clauses) if repair else suggestion.reason) + f" [{cures}]" * bool(cures),
        seconds,
        bool(repair and repair.is_exact),
        bool(cures),
        fix_is_guard,
        bool(fix_is_guard and repair and proof and len(repair.clauses) <= 3 and keeps_all_of(fixed, proof)),
        fix_is_guard and moved(before, fixed).size is not None,
    )


def keeps_all_of(fixed: Survey, proof: Survey) -> bool:
    assert fixed.run.accepted
    renaming = Substitution({old: new.poly for old, new in shared_inputs(fixed.run, proof.run).items()})
    return all(
        satisfiable(fixed.run.accepted, renaming.formula(rejected)) is PROVED
        for rejected in rejected_by_clauses(proof)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[SPECS / "seeds", SPECS / "field"])
    parser.add_argument("--timeout", type=float, default=600)
    options = parser.parse_args()
    paths = [
        p for each in options.folders for p in sorted(each.rglob("*.toml")) if p.stem in ("before", "partial")
    ]
    variants: dict[str, list[Row]] = defaultdict(list)
    for spec in map(load, paths):
        name = f"{spec.path.parent.name}/{spec.path.stem}"
        for reply in ask([(spec, each, measure) for each in instances(spec)], options.timeout, Observer(), 1):
            row = reply.answer or Row("stopped", reply.stopped)
            variants[name].append(row)
            label = "exact" if row.is_exact else "inexact" if row.cure == Cure.GUARD else row.cure
            print(f"{name:42} {label:12} {row.seconds:5.1f} s  {row.text}", flush=True)

    every = list(variants.values())
    guards = [rows for rows in every if any(row.fix_is_guard for row in rows)]
    uncurable = [rows for rows in every if all(row.cure == Cure.NOT_A_GUARD for row in rows)]
    print(f"\nrefuted variants: {len(every)}")
    print(f"  with a proved repair: {sum(all(row.cure == Cure.GUARD for row in rows) for rows in every)}")
    print(f"  with an exact one: {sum(all(row.is_exact for row in rows) for rows in every)}")
    print(f"  that no guard can cure: {len(uncurable)}")
    print(f"    with a named cure in the code: {sum(rows[0].has_advice for rows in uncurable)}")
    print(f"variants whose real fix is a guard: {len(guards)}")
    matching = sum(all(row.matches_fix for row in rows) for rows in guards)
    print(f"  with at most three clauses that accept all that the fixed variant does: {matching}")
    losing = sum(any(row.old_clauses_lose for row in rows) for rows in guards)
    print(f"  whose own old clauses reject something that the fixed variant accepts: {losing}")


if __name__ == "__main__":
    main()
