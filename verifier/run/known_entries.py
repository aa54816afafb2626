"""What a baseline holds of a scan besides findings: each entry's needs, and what was left open in it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from verifier.results import Verdict
from verifier.run.excerpts import code_of
from verifier.run.outcome import Outcome, split_name

_NO_VERDICT = "no verdict"  # the widest gap: any other may lie within it


@dataclass(frozen=True)
class KnownEntry:
    """One instance of an entry, or a file that does not compile."""

    spec: str
    instance: Mapping[str, int | str]
    needs: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()  # empty if it was decided
    limits: tuple[str, ...] = ()
    inferred: str = ""  # its spec, with which a later scan can ask whether the code still accepts it

    @property
    def has_verdict(self) -> bool:
        return _NO_VERDICT not in self.gaps


class KnownEntries:
    def __init__(self, entries: Iterable[KnownEntry]) -> None:
        self._instances: dict[str, list[KnownEntry]] = defaultdict(list)
        for entry in entries:
            self._instances[entry.spec].append(entry)

    def __iter__(self) -> Iterator[KnownEntry]:
        for _, instances in sorted(self._instances.items()):
            yield from sorted(instances, key=lambda entry: repr(sorted(entry.instance.items())))

    def record(self, name: str, outcome: Outcome) -> None:
        source, entry = split_name(name)
        if entry:
            self._instances.pop(source, None)  # its file compiles
        now = _described(name, outcome)
        then = self._instance(name, outcome)
        if then and _NO_VERDICT in now.gaps:  # the check stopped, perhaps before it came to a need
            now = replace(now, needs=tuple(sorted({*now.needs, *then.needs})))
        self._instances[name] = [*(each for each in self._instances[name] if each is not then), now]

    def of(self, name: str) -> list[KnownEntry]:
        return self._instances.get(name, [])

    def put(self, name: str, instances: Iterable[KnownEntry]) -> None:
        self._instances[name] = list(instances)

    def forget(self, names: Collection[str]) -> None:
        for name in names:
            self._instances.pop(name, None)

    def apply(self, name: str, outcome: Outcome) -> Outcome:
        now, then = _described(name, outcome), self._instance(name, outcome)
        # A new dtype may rely on what the entry's other dtypes rely on.
        peers = [then] if then else self._instances.get(name, [])
        known = {text for peer in peers for text in peer.needs}
        outcome = replace(outcome, needs=tuple(replace(n, known=n.text in known) for n in outcome.needs))
        if loss := self._loss(now, then):
            return replace(outcome, weakened=True, notes=(*outcome.notes, loss))
        return replace(outcome, excuse="baseline") if then and now.gaps else outcome

    def _instance(self, name: str, outcome: Outcome) -> KnownEntry | None:
        return next((e for e in self._instances.get(name, ()) if e.instance == outcome.instance), None)

    def _loss(self, now: KnownEntry, then: KnownEntry | None) -> str:
        """Say what was decided then and is not now."""
        if then is None:
            lost = [name for name in self._instances if name.startswith(f"{now.spec}::")]
            entries = ", ".join(split_name(name)[1] for name in lost)
            return f"the baseline has entries in this file, which are no longer checked: {entries}" * bool(
                lost
            )
        if _NO_VERDICT in then.gaps:
            return ""
        if now.gaps and not then.gaps:
            return "it is decided in the baseline, and no longer"
        if opened := Counter(now.gaps) - Counter(then.gaps):
            return f"more is left open than in the baseline: {'; '.join(opened)}"
        added = [limit for limit in now.limits if limit not in then.limits]
        return f"less is checked than in the baseline: {'; '.join(added)}" * bool(added)


def _described(name: str, outcome: Outcome) -> KnownEntry:
    needs = tuple(sorted({need.text for need in outcome.needs}))
    return KnownEntry(name, outcome.instance, needs, _gaps(outcome), outcome.limits, outcome.inferred)


def _gaps(outcome: Outcome) -> tuple[str, ...]:
    """What is not decided, in words that stay the same after lines move."""
    if not outcome.finished or outcome.verdict in (Verdict.ERROR, Verdict.VACUOUS):
        return (_NO_VERDICT,)
    places = {(p.file, p.line, p.kind or "not modelled", code_of(p.source_line)) for p in outcome.undecided}
    if not places and not outcome.conclusive:
        return (_NO_VERDICT,)
    return tuple(sorted(f"{kind} at {code}" for _, _, kind, code in places))
