"""Finds the sources under some paths, and works out how each is compiled."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.compile_commands import listed_sources
from verifier.flags.includes import IncludeSearch, reachable, text_of
from verifier.frontend import toolchain
from verifier.frontend.build import DEFAULT_STD
from verifier.run.discovery import files_under, is_source
from verifier.run.includes import search_of
from verifier.scan import tuning
from verifier.scan.targets import on_the_builds_target
from verifier.spec import Spec, for_source, instances
from verifier.spec.build_targets import default_target
from verifier.spec.document import absolute
from verifier.spec.python_sources import is_python
from verifier.spec.schema import STANDARDS, choice_problem, missing
from verifier.targets import TARGETS

GPU_SUFFIXES = (".cu", ".hip")
_SOURCE_SUFFIXES = (*GPU_SUFFIXES, ".c", ".cc", ".cpp", ".cxx")
_NOT_INCLUDED = "it launches kernels, but no scanned source includes it; name it to scan it"
_NOT_LISTED = "it launches kernels, but the compile database does not list it"
_PROJECT_FILES = ("CMakeLists.txt", "setup.py", "pyproject.toml", "Makefile", "meson.build")
_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*([<"])([^>"\r\n\0]+)', re.MULTILINE)
_LAUNCH = re.compile(rb"<< ?<[^<].*>> ?>", re.DOTALL)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|define)\w*(.*)", re.MULTILINE)
BACK_END = re.compile(rb"\b(?:\w+_)?(?:WITH|USE)_(CUDA|HIP|ROCM)\b")
_SM_90A = re.compile(rb"(?<![a-zA-Z\d])9\.?0a\b")
_STANDARD = re.compile(rb"(?:(?:CXX|CUDA|HIP)_STANDARD\W+|-std=(?:c|gnu)\+\+|cxx_std_)(20|23)\b")


@dataclass(frozen=True)
class Settings:
    """What the command line says of the build."""

    include: tuple[Path, ...] = ()
    defines: Mapping[str, int | str] = field(default_factory=dict)
    std: str | None = None
    target: str | None = None
    compile_commands: Path | None = None
    exclude: tuple[str, ...] = ()


def files_in(paths: Sequence[Path], exclude: Sequence[str]) -> list[Path]:
    """Every file that is named, or that lies in a named folder and is not excluded."""
    if not all(Path(pattern).parts for pattern in exclude):
        raise InputError("--exclude: the pattern is empty")
    found = []
    for path in map(absolute, paths):
        if not os.path.exists(path):
            raise InputError(missing("file or folder", path))
        inside = files_under(path) if path.is_dir() else ()
        found += [each for each in inside if not _is_excluded(each, path, exclude)] if inside else [path]
    return list(dict.fromkeys(found))


def _is_excluded(file: Path, top: Path, patterns: Sequence[str]) -> bool:
    places = (file, *(each for each in file.parents if each.is_relative_to(top)))
    return any(place.match(pattern) for pattern in patterns for place in places)


def units_of(
    paths: Sequence[Path], files: Sequence[Path], settings: Settings
) -> tuple[list[Spec], dict[Path, str]]:
    """For each source, a spec with no entry that says how it is compiled, or else what is wrong with it."""
    if problem := settings.std and choice_problem("standard", settings.std, STANDARDS):
        raise InputError(f"--std: {problem}")
    named = set(map(absolute, paths))
    sources = [
        f for f in files if f.suffix in _SOURCE_SUFFIXES or (f in named and is_source(f) and not is_python(f))
    ]
    if settings.compile_commands:
        listed = listed_sources(absolute(settings.compile_commands))
        sources = [each for each in sources if each in named or os.path.realpath(each) in listed]
    tree = Tree(list(named), [absolute(each) for each in settings.include])
    is_cuda = any(each.suffix in (".cu", ".cuh") for each in sources) or not any(map(tree.uses_hip, sources))

    def default_of(source: Path) -> str:
        target = default_target(
            source if source.suffix in GPU_SUFFIXES else Path("a.cu" if is_cuda else "a.hip")
        )
        is_guessed = target == "sm_90" and not settings.compile_commands
        return "sm_90a" if is_guessed and tree.is_built_for_sm_90a(source) else target

    units, problems = [], {}
    for source in sources:
        try:
            unit = for_source(
                source,
                "",
                target=settings.target or (None if settings.compile_commands else default_of(source)),
                include=settings.include,
                defines=settings.defines,
                compile_commands=settings.compile_commands,
            )
        except InputError as error:
            problems[source] = str(error)
            continue
        unit = replace(unit, std=settings.std or DEFAULT_STD)
        if not settings.compile_commands:
            unit = replace(
                unit,
                include=(*unit.include, *tree.folders_for(source)),
                defines={**tree.back_ends(source, TARGETS[unit.target].is_amd), **unit.defines},
                std=settings.std or tree.standard,
            )
        units.append(unit)
    if problems and not units:  # as a wrong option does
        raise InputError(next(iter(problems.values())))
    if settings.compile_commands and not settings.target:
        units = on_the_builds_target(units, [default_of(each.source) for each in units])
    return units, problems


def with_project_headers(unit: Spec) -> Spec:
    """With the include folders that a scan of its source would work out."""
    if unit.compile_commands:
        return unit
    return replace(unit, include=(*unit.include, *Tree([unit.source], unit.include).folders_for(unit.source)))


def unread_launches(files: Sequence[Path], built: Sequence[Spec]) -> dict[str, str]:
    """The files that launch kernels and that no build reads, each with what to do about it."""
    sources = {source for each in built for source in (each.source, *each.sources)}
    others = [each for each in files if each not in sources and is_source(each) and not is_python(each)]
    if not (launching := [each for each in others if has_launch(each)]):
        return {}
    folders: dict[Path, None] = {}
    for each in built:
        with suppress(InputError):  # its check says so
            folders |= dict.fromkeys(search_of(each, instances(each)[0]).folders)
    read = set(map(os.path.realpath, reachable(IncludeSearch(tuple(sources), tuple(folders))).paths))
    return {
        str(each): _NOT_LISTED if each.suffix in _SOURCE_SUFFIXES else _NOT_INCLUDED
        for each in launching
        if os.path.realpath(each) not in read
    }


def has_launch(file: Path) -> bool:
    return bool(_LAUNCH.search(text_of(file)))


class Tree:
    def __init__(self, paths: Sequence[Path], include: Sequence[Path]) -> None:
        self._include = include
        self._folders = sorted({each if each.is_dir() else each.parent for each in paths})
        self._roots = sorted({_project_root(each) for each in self._folders})
        self._text, self._includes = cache(text_of), cache(self._includes_of)
        self.closure, self._macros = cache(self._closure_of), cache(self._macros_of)

    def folders_for(self, source: Path) -> list[Path]:
        found = (folder for file in self.closure(source) for _, folder in self._includes(file))
        return list(dict.fromkeys(folder for folder in found if folder and folder not in self._include))

    def uses_hip(self, source: Path) -> bool:
        return source.suffix == ".hip" or any(b"hip/hip_" in self._text(f) for f in self.closure(source))

    def is_built_for_sm_90a(self, source: Path) -> bool:
        """Whether the build names it, and the code tests for it. Such code traps on plain sm_90."""
        is_named = source.suffix == ".cu" and any(map(_SM_90A.search, self.build_files))
        return is_named and any(b"SM90_ALL" in self._text(each) for each in self.closure(source))

    def back_ends(self, source: Path, is_amd: bool) -> dict[str, int]:
        """Macros such as WITH_CUDA, which the code tests and leaves to its build to define."""
        files = self.closure(source)
        tested, defined = ({name for f in files for name in self._macros(f)[side]} for side in (0, 1))
        wanted = {name for name in tested - defined if is_amd or name.endswith("CUDA")}
        if is_amd:
            wanted.discard("USE_CUDA")
            wanted |= (
                {"USE_ROCM"}
                if any(re.search(rb"[<\"](torch|ATen)/", self._text(f)) for f in files)
                else set()
            )
        return dict.fromkeys(sorted(wanted), 1)

    @cached_property
    def standard(self) -> str:
        """The newest that the project's own build files ask for."""
        years = [year for text in self.build_files for year in _STANDARD.findall(text)]
        return f"c++{max(years).decode()}" if years else DEFAULT_STD

    @cached_property
    def build_files(self) -> list[bytes]:
        return list(map(text_of, self.build_paths))

    @cached_property
    def build_paths(self) -> list[Path]:
        """Also those that are not there."""
        folders = {
            each
            for folder in self._folders
            for each in (folder, *folder.parents)
            if any(map(each.is_relative_to, self._roots))
        }
        modules = (each for folder in folders for each in folder.glob("cmake/*.cmake"))
        return sorted((*(folder / x for folder in folders for x in _PROJECT_FILES), *modules))

    def _macros_of(self, file: Path) -> tuple[set[str], set[str]]:
        tested, defined = set[str](), set[str]()
        for kind, rest in _DIRECTIVE.findall(self._text(file)):
            names = [each[0].decode() for each in BACK_END.finditer(rest)]
            (defined if kind == b"define" else tested).update(names)
        return tested, defined

    def _closure_of(self, source: Path) -> list[Path]:
        files = {source: None}
        waiting = [source]
        for file in waiting:
            fresh = [header for header, _ in self._includes(file) if header not in files]
            files.update(dict.fromkeys(fresh))
            waiting += fresh
        return list(files)

    def _includes_of(self, file: Path) -> list[tuple[Path, Path | None]]:
        """Each header of the tree that a file includes, with the folder that must be searched for it."""
        found: list[tuple[Path, Path | None]] = []
        for quote, raw in _INCLUDE.findall(self._text(file)):
            name = os.fsdecode(raw)
            folders = [file.parent] * (quote == b'"') + list(self._include)
            if near := next((each / name for each in folders if os.path.isfile(each / name)), None):
                found.append((Path(os.path.normpath(near)), None))
            elif not _is_bundled(name):
                rivals = [each for each in self._by_name[Path(name).name] if str(each).endswith(f"/{name}")]
                if header := max(rivals, key=lambda each: nearness(each, file), default=None):
                    found.append((header, header.parents[len(Path(name).parts) - 1]))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in islice((f for root in self._roots for f in _readable(root)), tuning.MOST_LISTED_FILES):
            files[file.name].append(file)
        return files


def nearness(a: Path, b: Path) -> tuple[int, int]:
    """Greater for an `a` that shares more folders with `b`, and then for one that lies less deep."""
    return len(Path(os.path.commonpath([a.parent, b.parent])).parts), -len(a.parts)


def _readable(root: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names
        folders[:] = [] if is_environment else sorted(each for each in folders if not each.startswith("."))
        yield from (Path(parent, name) for name in sorted(names))


def _project_root(folder: Path) -> Path:
    root = folder
    for each in (folder, *folder.parents)[: tuning.LEVELS_TO_THE_PROJECT + 1]:
        if each.name.startswith(".") and each != folder:  # a download, which its repository's files leave out
            break
        if os.path.exists(each / ".git"):
            return each
        root = each if any(os.path.isfile(each / name) for name in _PROJECT_FILES) else root
    return root


@cache
def _is_bundled(name: str) -> bool:
    folders = (toolchain.HEADERS, *toolchain.cccl_folders(), *toolchain.system_folders())
    return name in _forwarded() or any(os.path.isfile(folder / name) for folder in folders)


@cache
def _forwarded() -> set[str]:
    return set(re.findall(r"name: ([^\s}]+)", toolchain.FORWARDERS.read_text()))
