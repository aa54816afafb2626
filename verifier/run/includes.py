"""Where the compilation of a spec looks for its files."""

from pathlib import Path

from verifier.flags.includes import IncludeSearch
from verifier.spec import Instance, Spec, on_target
from verifier.spec.model import DATABASE_ENTRY


def search_of(spec: Spec, instance: Instance) -> IncludeSearch:
    """Raises InputError for wrong flags."""
    sources = (spec.source, *spec.sources)
    if not spec.flags and not spec.compile_commands:
        return IncludeSearch(sources, spec.include)
    from verifier.frontend.build import Build  # late: a cached run has no other use for the front end
    from verifier.frontend.compiler import source_flags

    build = Build(
        spec.source,
        on_target(spec, instance).target,
        include=spec.include,
        flags=spec.flags,
        more_sources=spec.sources,
        compile_commands=spec.compile_commands,
        database_entry=int(instance.get(DATABASE_ENTRY, 1)),
    )
    flags = [source_flags(build, source) for source in sources]
    folders = tuple(
        dict.fromkeys(folder for each in flags for folder in (*each.include, *each.system_include))
    )
    # A header of `-include` whose path is still relative is searched for.
    first = (
        folder / header
        for each in flags
        for header in each.first_headers
        for folder in (Path.cwd(), *folders)
    )
    return IncludeSearch(
        tuple(dict.fromkeys((*sources, *first))),
        folders,
        tuple(dict.fromkeys(file for each in flags for file in each.files)),
        tuple(dict.fromkeys(macro for each in flags for macro in each.macros.items())),
        repr(flags),
    )
