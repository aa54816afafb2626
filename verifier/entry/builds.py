"""What has to be compiled for one instance of a spec."""

from __future__ import annotations

from verifier.entry.domain import Domain
from verifier.frontend import Build, Program, compile_program, lambdas
from verifier.frontend.rtc.declared import declared
from verifier.frontend.triton import process
from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.program import PythonProgram
from verifier.spec import Instance, Spec, on_target
from verifier.spec.model import DATABASE_ENTRY, TARGET
from verifier.spec.python_sources import is_python
from verifier.targets import TARGETS


def build_of(spec: Spec, instance: Instance) -> Build:
    spec = on_target(spec, instance)
    called = tuple(filter(None, (spec.entry, *spec.guards, spec.setup)))
    # An instance's dtypes and other choices reach the entry's arguments, and are no macros.
    choices = {TARGET, DATABASE_ENTRY, *(each.dtype.key for each in spec.tensors.values()), *spec.objects}
    defines = {name: value for name, value in {**spec.defines, **instance}.items() if name not in choices}
    with_tensors = bool(spec.tensors or spec.objects)
    if with_tensors and TARGETS[spec.target].is_amd:  # as PyTorch's own build of an extension does
        defines.setdefault("USE_ROCM", 1)
    if spec.entry.endswith(lambdas.SUFFIX):
        defines |= lambdas.KEEP_BLOCKS
    build = Build(
        spec.source,
        spec.target,
        spec.std,
        spec.include,
        defines,
        called,
        flags=spec.flags,
        more_sources=spec.sources,
        compile_commands=spec.compile_commands,
        clang=spec.clang,
        host_only=spec.host_only,
        empties_kernels=spec.host_only,
        instances=spec.instances,
        database_entry=int(instance.get(DATABASE_ENTRY, 1)),
        with_tensors=with_tensors,
    )
    return declared(build, spec, instance)


def python_program(
    spec: Spec, instance: Instance, seen: Observations | None = None, asserted: tuple[str, str] | None = None
) -> PythonProgram:
    """`seen` may ask for less than a proof needs. `asserted` is a file, and a condition on the arguments."""
    spec = on_target(spec, instance)
    return PythonProgram(process.ask(spec, "lower", spec, instance, Domain, seen or Observations(), asserted))


def compile_spec(spec: Spec, instance: Instance) -> Program:
    if is_python(spec.source):
        return python_program(spec, instance)
    return compile_program(build_of(spec, instance))
