"""Instances that the baseline has and the inference no longer gives, such as a dtype.

One that the code now rejects is gone. One that it still accepts is no longer checked, which fails the gate.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from verifier.errors import InputError
from verifier.results import Result, Verdict
from verifier.run.baseline import Baseline
from verifier.run.job import JobResult
from verifier.run.known_entries import KnownEntry
from verifier.scan.draft import loaded
from verifier.scan.entries import Entry
from verifier.scan.results import undecided_entry
from verifier.spec import Instance, Spec, instances
from verifier.spec.model import DATABASE_ENTRY, TARGET
from verifier.spec.python_sources import is_python
from verifier.spec.tensors import WordChoice

Check = Callable[[Sequence[tuple[Entry, Spec, Instance]]], Sequence[JobResult]]
_Traits = dict[tuple[str, str], object]  # by a parameter's name, and what is said of it


def follow_labels(entries: Sequence[Entry], answers: Sequence[JobResult], baseline: Baseline) -> None:
    """A label names only what varies, so it changes when another instance comes or goes."""
    for entry, known, present in _known(entries, answers, baseline):
        if all(each.instance != known.instance for each in present):
            twin = next((each for each in present if _is_same(entry, known, each)), None)
            if twin:
                baseline.relabel(entry.label, known.instance, twin.instance)


def unchecked(
    entries: Sequence[Entry], answers: Sequence[JobResult], baseline: Baseline, check: Check
) -> list[JobResult]:
    """An undecided result for each that the spec in the baseline does not show to be rejected."""
    lost, asked = [], []
    for entry, known, present in _known(entries, answers, baseline):
        present = sorted(present, key=lambda each: each.instance != known.instance)  # the likely one first
        if known.has_verdict and not any(_is_same(entry, known, each) for each in present):
            try:
                asked += [(known, (entry, *each)) for each in _stated(entry, known.inferred, known.instance)]
            except InputError:
                lost.append((entry, known, False))
    for (known, (entry, _, _)), answer in zip(asked, check([job for _, job in asked]), strict=True):
        result = answer.result
        # A fault before the rejection refutes even an instance that launches nothing.
        is_idle = result.verdict is Verdict.REFUTED and not result.kernels and not result.undecided
        if result.verdict is not Verdict.VACUOUS and not (is_idle and answer.finished):
            lost.append((entry, known, bool(result.kernels or result.accepted)))
    return [JobResult(_lost(*each)) for each in lost]


def _lost(entry: Entry, known: KnownEntry, is_accepted: bool) -> Result:
    doubt = "still accepts" if is_accepted else "may still accept"
    reason = f"the code {doubt} this instance of the baseline, but it is no longer inferred"
    return replace(undecided_entry(entry, reason), instance=known.instance)


def _known(
    entries: Sequence[Entry], answers: Sequence[JobResult], baseline: Baseline
) -> Iterator[tuple[Entry, KnownEntry, list[Result]]]:
    """Each instance of the baseline, with the results that its entry has now."""
    present: dict[str, list[Result]] = defaultdict(list)
    for answer in answers:
        present[answer.result.spec].append(answer.result)
    for entry in entries:
        yield from ((entry, each, present[entry.label]) for each in baseline.instances_of(entry.label))


def _is_same(entry: Entry, known: KnownEntry, result: Result) -> bool:
    """Under one label the ranks may differ: the code's use of a shape decides which one stands for all."""
    has_label = known.instance == result.instance
    if not known.inferred or not result.inferred or (has_label and known.inferred == result.inferred):
        return has_label
    try:
        then, now = (_traits(entry, each.inferred, each.instance) for each in (known, result))
    except InputError:
        return has_label
    shared = (key for key in then.keys() & now.keys() if key[1] != "rank" or not has_label)
    return bool(then and now) and all(then[key] == now[key] for key in shared)


def _traits(entry: Entry, body: str, label: Instance) -> _Traits:
    traits: _Traits = {}
    for spec, instance in _stated(entry, body, label):
        traits["", "build"] = instance.get(TARGET), instance.get(DATABASE_ENTRY)
        for name, tensor in spec.tensors.items():
            traits |= {(name, "dtype"): tensor.dtype.made_in(instance), (name, "rank"): len(tensor.shape)}
        traits |= {(name, "case"): value for name, value in label.items()}
        words = ((name, each) for name, each in spec.objects.items() if isinstance(each, WordChoice))
        traits |= {(name, "word"): each.made_in(instance) for name, each in words}
    return traits


def _stated(entry: Entry, body: str, label: Instance) -> list[tuple[Spec, Instance]]:
    """The spec with the instance that a label means, or nothing if the build no longer has its target."""
    spec = loaded(replace(entry.spec, host_only=not is_python(entry.spec.source)), body)
    return [(spec, each) for each in instances(spec) if each.items() <= label.items()][-1:]
