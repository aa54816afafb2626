"""Reads a source with many small programs, so that one compilation serves them all. See ../README.md."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from soundness.judging import isolated
from verdicts import SECONDS, Expectation, assert_met, read_expectation

from verifier.engine.verification import Verification
from verifier.entry.builds import build_of, compile_spec
from verifier.entry.run import run_program
from verifier.frontend import Build, Program, compile_program
from verifier.results import Result
from verifier.spec import Spec, load
from verifier.spec.python_sources import is_python
from verifier.terms.arena import arena

_HEADER = re.compile(r"(?:(?://|#)[=~:!?] .*\n)+(?:@.*\n)*(?:(?:namespace|class) (\w+)|[\w:<>]+ (\w+)\()")
_BUILDS_KEPT = 4
_programs: dict[str, Program] = {}


@dataclass(frozen=True)
class Example:
    source: Path
    line: int
    name: str
    entry: str
    expected: Expectation
    settings: str
    slip: str = ""  # a mark for what is found when WRONG is defined

    def spec(self, folder: Path, is_wrong: bool = False) -> Spec:
        path = folder / f"{self.name}.toml"
        path.write_text(f'source = "{self.source}"\nentry = "{self.entry}"\n{self.settings}')
        spec = load(path)
        if is_wrong and is_python(self.source):
            return replace(spec, fixed={**spec.fixed, "wrong": 1})
        return replace(spec, defines={**spec.defines, "WRONG": 1}) if is_wrong else spec

    def verify_within_bounds(
        self, folder: Path, is_wrong: bool = False, enough: Expectation | None = None
    ) -> Result | str:
        spec = self.spec(folder, is_wrong)
        program = compile_spec(spec, {}) if is_python(self.source) else _shared(build_of(spec, {}))
        return isolated(partial(_conclude, spec, program, enough), SECONDS)

    def test(self, folder: Path, is_wrong: bool = False, stops_early: bool = False) -> Result:
        expected = read_expectation(f"//= refuted\n//? {self.slip}") if is_wrong else self.expected
        result = self.verify_within_bounds(folder, is_wrong, expected if stops_early else None)
        assert isinstance(result, Result), result
        assert_met(expected, [result])
        return result


@cache
def examples_in(source: Path) -> list[Example]:
    """Each reaches from its `//=` to the next."""
    before, *parts = re.split(r"^(?=(?://|#)= )", source.read_text(), flags=re.MULTILINE)
    examples, line = {}, before.count("\n") + 1
    for text in parts:
        header = _HEADER.match(text)
        if not header or (name := header[1] or header[2]) in examples:
            raise ValueError(f"{source}:{line}: a namespace or function with a new name must follow")
        settings = "".join(re.findall(r"^(?://|#): (.*\n)", header[0], re.MULTILINE))
        (slip,) = re.findall(r"^(?://|#)~ (.*)", header[0], re.MULTILINE) or [""]
        entry = header[2] or (f"{name}.backward" if is_python(source) else f"{name}::run")
        examples[name] = Example(source, line, name, entry, read_expectation(text, line), settings, slip)
        line += text.count("\n")
    return list(examples.values())


class _Met(Exception):
    """Ends a check with its result so far."""


def _conclude(spec: Spec, program: Program, enough: Expectation | None) -> Result:
    """A slip asks only for some finding, so its check ends there. The rest of it can be a long search."""

    def stop_if_met(_: str, result: Result | None) -> None:
        if enough and result and not any(enough.objections([result])):
            raise _Met(result)

    with arena():
        try:
            return Verification(run_program(spec, {}, program), {}, stop_if_met).conclude()
        except _Met as met:
            return met.args[0]


def _shared(build: Build) -> Program:
    """One program for all the examples of a file whose builds differ only in the entry."""
    if build.stand_ins:  # generated code is part of its build
        return compile_program(build)
    entries = (example.entry for example in examples_in(build.source))
    build = replace(build, keep=tuple(dict.fromkeys((*entries, *build.keep))))
    key = repr(build)
    _programs[key] = _programs.pop(key, None) or compile_program(build)
    if len(_programs) > _BUILDS_KEPT:
        del _programs[next(iter(_programs))]
    return _programs[key]
