"""Chooses the sizes that become tests: each finding's witness, or the boundary of a proved guard."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verifier import engine
from verifier.regression.runner import code_at
from verifier.replay.cases import Limits, ReplayCase, case_text, cases_for
from verifier.replay.native.sites import JUDGED_BY_USE
from verifier.replay.outcomes import Claim, hardware_shows, needs_cpu
from verifier.replay.python.cases import PythonSubject, case_data, load_python_subject
from verifier.replay.subject import Subject, load_subject
from verifier.results import THREAD_KINDS, Finding, Kind, Result, Verdict
from verifier.spec import Spec
from verifier.spec.python_sources import is_python

_LIMITS = Limits(stop_at_fault=True)
_LONGEST_NAME = 100
_DOUBTFUL_IN_TRITON = (Kind.WRAP, Kind.NARROWING, Kind.DIV_ZERO, Kind.UNINITIALISED, Kind.RACE)


@dataclass
class RegressionTest:
    name: str
    subject: Subject | PythonSubject
    size: Mapping[str, int]
    cases: list[str] = field(default_factory=list)
    watched: list[dict[str, Any]] = field(default_factory=list)  # reports that count only as a finding's
    hardware_shows: bool = True  # whether a pass without the checks says anything
    needs_cpu: bool = False  # whether even the checks may miss the fault on a GPU


def tests_for(spec: Spec, results: Iterable[Result]) -> list[RegressionTest]:
    tests: list[RegressionTest] = []
    load = load_python_subject if is_python(spec.source) else load_subject
    for result in results:
        if result.findings:
            tests += _from_findings(load(spec, result.instance), result.findings)
        elif result.verdict is Verdict.PROVED:
            tests += _from_boundary(load(spec, result.instance))
    return tests


def _from_findings(subject: Subject | PythonSubject, findings: Sequence[Finding]) -> Iterable[RegressionTest]:
    tests: dict[str, RegressionTest] = {}
    for finding in findings:
        name = _name(finding.kind, subject, finding.witness)
        test = tests.setdefault(name, RegressionTest(name, subject, finding.witness))
        if finding.kind in THREAD_KINDS and isinstance(subject, Subject):
            test.subject = replace(subject, unit=replace(subject.unit, watches_threads=True))
        # A line number would go stale, so no line ends the run.
        for case in cases_for(subject, replace(finding, line=0), _LIMITS):
            if (text := _text(subject, case)) not in test.cases:
                test.cases.append(text)
        test.hardware_shows &= hardware_shows(subject.spec.target, Claim.of(finding))
        test.needs_cpu |= needs_cpu(Claim.of(finding))
        if finding.kind in (JUDGED_BY_USE if isinstance(subject, Subject) else _DOUBTFUL_IN_TRITON):
            operands = list(finding.arithmetic.operands) if finding.arithmetic else []
            code = code_at(finding.file, finding.line)
            test.watched.append({"kind": finding.kind, "code": code, "operands": operands})
    return tests.values()


def _from_boundary(subject: Subject | PythonSubject) -> Iterator[RegressionTest]:
    named = {
        _name("accepted" if accepted else "rejected", subject, size): size
        for size, accepted in engine.boundary_sizes(subject.spec, subject.instance)
    }
    for name, size in named.items():
        yield RegressionTest(name, subject, size, [_text(subject, ReplayCase(size, limits=_LIMITS))])


def _text(subject: Subject | PythonSubject, case: ReplayCase) -> str:
    return case_text(subject, case) if isinstance(subject, Subject) else json.dumps(case_data(subject, case))


def _name(label: str, subject: Subject | PythonSubject, size: Mapping[str, int]) -> str:
    """Depends only on the kind, the instance and the size, so that it survives edits to the source."""
    values = [*sorted(subject.instance.items()), *size.items()]
    words = (f"{name}_{value}".replace("-", "minus") for name, value in values)
    return identifier("_".join([label.replace("-", "_"), *words]))


def identifier(text: str) -> str:
    """Return a name that is safe in Python, C++ and a path, and differs for different texts."""
    if re.fullmatch(rf"[A-Za-z][A-Za-z0-9_]{{0,{_LONGEST_NAME}}}", text):
        return text
    plain = re.sub(r"^[^A-Za-z]+", "", re.sub(r"[^A-Za-z0-9_]+", "_", text)) or "x"
    return f"{plain[:_LONGEST_NAME]}_{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"
