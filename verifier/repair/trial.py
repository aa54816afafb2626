"""Compiles clauses into the user's program and checks all of it again. No file of the user's changes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from verifier.decide.ladder import decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.engine.instances import Progress
from verifier.entry.builds import build_of, python_program
from verifier.entry.run import run_program
from verifier.frontend import ClangProgram, Signature
from verifier.frontend.compiler import compile_sides
from verifier.questions.hazards import Survey
from verifier.repair.sizes import Spelling, Spellings
from verifier.terms.formulas import Formula
from verifier.terms.traversal import Substitution

_FUNCTION = "guardproof_repair"
_FILE = "<repair>"


def conjunction(clauses: Sequence[str]) -> str:
    return " && ".join(f"({text})" if "||" in text and len(clauses) > 1 else text for text in clauses)


def stand_ins(sizes: Spellings) -> Spellings:
    """A size such as `shape.rows` cannot name a parameter, so the compiled clauses use these."""
    return {
        variable: Spelling(f"guardproof_size_{number}", size.type, size.is_bool)
        for number, (variable, size) in enumerate(sizes.items())
    }


class _Repaired(ClangProgram):
    """Tells the engine which size each stand-in name means."""

    sizes: Mapping[str, str]

    def signature(self, name: str, role: str = "entry") -> Signature:
        found = super().signature(name, role)
        renamed = (replace(each, name=self.sizes.get(each.name, each.name)) for each in found.parameters)
        return replace(found, parameters=tuple(renamed))


def try_clauses(
    survey: Survey, condition: str, sizes: Spellings, goes_first: bool, report: Progress
) -> Survey:
    spec, instance, names = survey.run.domain.spec, survey.instance, stand_ins(sizes)
    parameters = [f"{'bool' if each.is_bool else each.type} {each.text}" for each in names.values()]
    if spec.guards:
        guards = (_FUNCTION, *spec.guards) if goes_first else (*spec.guards, _FUNCTION)
        result, body, changed = "bool", f"return {condition};", replace(spec, guards=guards)
    else:
        # A guard would make each of the entry's own refusals a fault, and a setup function does not.
        result, body, changed = "void", f"if (!({condition})) exit(1);", replace(spec, setup=_FUNCTION)
        if spec.setup:
            setup = survey.program.signature(spec.setup, "setup")
            parameters += (f"{each.type.spelling} {each.name}" for each in setup.parameters)
            body = f"{setup.name}({', '.join(each.name for each in setup.parameters)}); {body}"
    build = build_of(spec, instance)
    lines = (
        build.appended,
        "#include <stdint.h>",
        "#include <stdlib.h>",
        f'#line 1 "{_FILE}"',
        f"{result} {_FUNCTION}({', '.join(parameters)}) {{ {body} }}",
    )
    build = replace(build, appended="\n".join(lines), keep=(*build.keep, _FUNCTION))
    program = _Repaired(build, compile_sides(build))
    program.sizes = {stand_in.text: variable.name for variable, stand_in in names.items()}
    return Survey(run_program(changed, instance, program), instance, report)


def try_assert(survey: Survey, condition: str, report: Progress) -> Survey:
    spec, instance = survey.run.domain.spec, survey.instance
    program = python_program(spec, instance, asserted=(_FILE, condition))
    return Survey(run_program(spec, instance, program), instance, report)


def rejects_no_more(trial: Survey, survey: Survey, accepted: PathCondition, guard: Formula) -> bool:
    """Whether the compiled clauses accept all that was accepted and that the formula accepts."""
    old, new = survey.run.domain, trial.run.domain
    renaming = Substitution({a: b.poly for a, b in zip(new.chosen, old.chosen, strict=True)})
    return all(
        decide(accepted.branch(guard), ~renaming.formula(rejected)) is PROVED
        for rejected in rejected_by_clauses(trial)
    )


def rejected_by_clauses(trial: Survey) -> Iterator[Formula]:
    for rejection in trial.run.trace.rejections:
        if any(place.file.endswith(_FILE) for place in rejection.site.frames()):
            yield branches(rejection.path.steps())
