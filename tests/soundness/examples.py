"""Reads a source with many small programs, so that one compilation serves them all.

    //= refuted out-of-bounds        the verdict, then the kinds of its findings
    //: positive = ["n"]             lines of the spec
    namespace name { ... void run(...) ... }

The verdict `fails` is for a wrong program on which `unknown` is acceptable too.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from verifier.engine.program_run import run_program
from verifier.engine.verification import Verification
from verifier.frontend import Build, Program, compile_program
from verifier.results import Result
from verifier.spec import load

_EXAMPLE = re.compile(r"^//= (\w+)(.*)\n((?://:.*\n)*)namespace (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    source: Path
    name: str
    verdict: str
    kinds: frozenset[str]
    settings: str

    def verify(self, folder: Path) -> Result:
        path = folder / f"{self.name}.toml"
        path.write_text(f'source = "{self.source}"\nentry = "{self.name}::run"\n{self.settings}')
        spec = load(path)
        program = compiled(self.source)
        return Verification(run_program(spec, {}, program), {}, program).decide()

    def is_met_by(self, result: Result) -> bool:
        if self.verdict == "fails":
            return result.verdict in ("refuted", "unknown")
        kinds = {finding.kind for finding in result.findings}
        return result.verdict == self.verdict and kinds == self.kinds and not result.undecided


@cache
def examples_in(source: Path) -> list[Example]:
    return [
        Example(source, name, verdict, frozenset(kinds.split()), settings.replace("//: ", ""))
        for verdict, kinds, settings, name in _EXAMPLE.findall(source.read_text())
    ]


@cache
def compiled(source: Path) -> Program:
    entries = tuple(f"{example.name}::run" for example in examples_in(source))
    return compile_program(Build(source, "sm_90", keep=entries))
