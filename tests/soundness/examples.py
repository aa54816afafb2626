"""Reads a source with many small programs, so that one compilation serves them all.

//= refuted out-of-bounds        the verdict, then the kinds of its findings
//~ overflow                    optional: a kind that is found when WRONG is defined
//: positive = ["n"]             lines of the spec
namespace name { ... void run(...) ... }
"""

import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from soundness.judging import isolated

from verifier.engine.verification import Verification
from verifier.entry.run import run_program
from verifier.frontend import Build, Program, compile_program
from verifier.results import Result
from verifier.spec import load

_SECONDS = 120
_EXAMPLE = re.compile(r"^//= (\w+)(.*)\n(?://~ (.*)\n)?((?://:.*\n)*)namespace (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    source: Path
    name: str
    verdict: str
    kinds: frozenset[str]
    settings: str
    slip: str = ""

    def verify(self, folder: Path, is_wrong: bool = False) -> Result:
        path = folder / f"{self.name}.toml"
        path.write_text(f'source = "{self.source}"\nentry = "{self.name}::run"\n{self.settings}')
        spec = load(path)
        program = compiled(self.source, is_wrong)
        return Verification(run_program(spec, {}, program), {}).conclude()

    def is_met_by(self, result: Result) -> bool:
        kinds = {finding.kind for finding in result.findings}
        return (
            result.verdict == self.verdict
            and kinds == self.kinds
            and bool(result.undecided) == (self.verdict == "unknown")
        )


@cache
def examples_in(source: Path) -> list[Example]:
    return [
        Example(source, name, verdict, frozenset(kinds.split()), settings.replace("//: ", ""), slip)
        for verdict, kinds, slip, settings, name in _EXAMPLE.findall(source.read_text())
    ]


@cache
def compiled(source: Path, is_wrong: bool) -> Program:
    entries = tuple(f"{example.name}::run" for example in examples_in(source))
    return compile_program(Build(source, "sm_90", defines={"WRONG": 1} if is_wrong else {}, keep=entries))


def results_of(source: Path, folder: Path, is_wrong: bool) -> list[tuple[Example, Result | str]]:
    compiled(source, is_wrong)
    chosen = (each for each in examples_in(source) if each.slip or not is_wrong)
    return [(each, isolated(partial(each.verify, folder, is_wrong), _SECONDS)) for each in chosen]
