"""What has to be compiled for one instance of a spec."""

from __future__ import annotations

from verifier.frontend import Build, ClangProgram, compile_program
from verifier.frontend.rtc.declared import declared
from verifier.frontend.torch.adapter import adapted
from verifier.spec import Instance, Spec, on_target
from verifier.spec.model import DATABASE_ENTRY, TARGET


def build_of(spec: Spec, instance: Instance) -> Build:
    spec = on_target(spec, instance)
    called = tuple(filter(None, (spec.entry, *spec.guards, spec.setup)))
    build = Build(
        spec.source,
        spec.target,
        spec.std,
        spec.include,
        {k: v for k, v in {**spec.defines, **instance}.items() if k not in (TARGET, DATABASE_ENTRY)},
        called,
        flags=spec.flags,
        more_sources=spec.sources,
        compile_commands=spec.compile_commands,
        clang=spec.clang,
        host_only=spec.host_only,
        instances=spec.instances,
        database_entry=int(instance.get(DATABASE_ENTRY, 1)),
    )
    return adapted(declared(build, spec, instance), spec, instance)


def compile_spec(spec: Spec, instance: Instance) -> ClangProgram:
    return compile_program(build_of(spec, instance))
