"""The files of a spec that mutation may change, and a copy of them with one change."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from soundness.judging import isolated
from soundness.mutations import Mutation, library_mutations, mutations

from verifier.engine import instances
from verifier.entry.builds import compile_spec
from verifier.entry.caller import Caller
from verifier.entry.domain import Domain
from verifier.entry.run import environment_of, run_program
from verifier.execute.interpreter import Interpreter
from verifier.frontend import Program, is_bundled
from verifier.spec import Instance, Spec, load
from verifier.spec.model import INSTANCE

_TRACING_SECONDS = 600


@dataclass(frozen=True)
class Code:
    root: Path
    files: Mapping[str, str]  # by their paths from the root
    reached: Mapping[str, set[int]] = field(default_factory=dict)  # of a library: the lines that run

    @property
    def changeable_text(self) -> str:
        if not self.reached:
            return "".join(self.files.values())
        lines = {file: self.files[file].split("\n") for file in self.reached}
        return "\n".join(lines[file][n - 1] for file in lines for n in sorted(self.reached[file]))


def code_of(spec: Spec, instance: Instance) -> Code:
    """A spec with `include` folders checks a library, most of which it never calls."""
    return _library_code(spec, instance) if spec.include else own_code(spec.source)


def own_code(source: Path) -> Code:
    """The source, and the neighbours that it names in quotes: a solver that it includes, or a kernel file."""
    files, pending = {}, [source]
    while pending:
        file = pending.pop()
        files[file.name] = file.read_text()
        named = set(re.findall(r'"(\w+\.\w+)"', files[file.name])) - set(files)
        pending += filter(Path.is_file, (source.with_name(name) for name in sorted(named)))
    return Code(source.parent, files)


def _library_code(spec: Spec, instance: Instance) -> Code:
    program = compile_spec(spec, instance)
    # The spec is copied too, since one that extends it could only add to its `include`.
    read = (*program.dependencies, *spec.files)
    paths = sorted({_absolute(path) for path in read if not is_bundled(str(path))})
    root = Path(os.path.commonpath([*(path.parent for path in paths), *map(_absolute, spec.include)]))
    traced = isolated(lambda: _reached_lines(spec, instance, program), _TRACING_SECONDS)
    if isinstance(traced, str):
        raise RuntimeError(f"{spec.path}: {traced}")
    files = {str(path.relative_to(root)): path.read_text() for path in paths}
    return Code(root, files, {file: traced[str(root / file)] for file in files if str(root / file) in traced})


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _reached_lines(spec: Spec, instance: Instance, program: Program) -> dict[str, set[int]]:
    blocks = {}

    class Tracer(Interpreter):
        def _run_block(self, block, phis, pending):
            blocks[block] = self.frame.module
            super()._run_block(block, phis, pending)

    changing = run_program(spec, instance, program).changing
    program = program.of_instance(spec.fixed[INSTANCE]) if spec.instances else program
    domain = Domain(spec, instance, program.signature(spec.entry))
    Caller(domain, Tracer(environment_of(domain, program, set(changing)), domain.path)).call()
    lines = defaultdict(set)
    for block, module in blocks.items():
        for place in (module.place(each.location) for each in block.instructions):
            lines[place.file] |= {place.line} - {0}
    return dict(lines)


def with_one_type(spec: Spec, instance: Instance, seed: int) -> Spec:
    """Of a list of instances, keep one."""
    if not spec.instances or INSTANCE in spec.fixed:
        return spec
    return instances.narrowed(spec, seed % len(compile_spec(spec, instance).instances(spec.entry)))


def mutations_of(code: Code, spec: Spec, instance: Instance) -> Iterator[tuple[str, Mutation]]:
    if code.reached:
        for file, lines in code.reached.items():
            yield from ((file, mutation) for mutation in library_mutations(code.files[file], lines))
        return
    entry = compile_spec(spec, instance).signature(spec.entry)
    as_macro = {value.text: name for name, value in spec.launch.macros.items()} if spec.launch else {}
    sizes = [as_macro.get(each.name, each.name) for each in entry.parameters if each.type.kind == "int"]
    options = re.findall(r'[" ]-D(\w+)(="?)?', code.changeable_text)
    passed_sizes = [name for name, value in options if value == '="']  # the value is computed
    macros = {**{name: 1 for name, _ in options}, **spec.defines, **instance}
    for file, text in code.files.items():
        yield from ((file, mutation) for mutation in mutations(text, macros, sizes, passed_sizes))


def write_mutant(code: Code, spec: Spec, changed: Mapping[str, str], folder: Path) -> Spec:
    for name, text in {**code.files, **changed}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if code.reached:
        for include in spec.include:  # the spec may read no header from it
            (folder / _absolute(include).relative_to(code.root)).mkdir(parents=True, exist_ok=True)
        keys = {"extends": _absolute(spec.path).relative_to(code.root)}
    else:
        keys = {"extends": spec.path, "source": spec.source.name, "include": [spec.source.parent]}
    keys |= {f"fixed.{INSTANCE}": spec.fixed[INSTANCE]} if spec.instances else {}
    lines = (f"{key} = {json.dumps(value, default=str)}\n" for key, value in keys.items())
    (folder / "mutant.toml").write_text("".join(lines))
    return load(folder / "mutant.toml")
