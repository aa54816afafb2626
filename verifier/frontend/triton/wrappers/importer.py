"""Imports the user's modules so that each of their calls goes through a hook, and notes all that is read."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import marshal
import operator
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

import torch
import triton

from verifier import cache_dir
from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.wrappers.rewriting import HOOK, Rewriter
from verifier.results import Place
from verifier.spec.python_sources import module_of

_INSTALLED = ("site-packages", "dist-packages")
_LIBRARIES = tuple(os.path.dirname(each.__file__ or "") + os.sep for each in (torch, triton, cache_dir))
_STANDARD = sysconfig.get_path("stdlib") + os.sep
_REWRITER = Path(__file__).with_name("rewriting.py").read_bytes()


@cache
def is_users(file: str) -> bool:
    """Whether a file is neither Python's, PyTorch's, Triton's nor ours."""
    is_standard = file.startswith(_STANDARD) and not set(Path(file).parts) & set(_INSTALLED)
    return os.path.isabs(file) and not is_standard and not file.startswith(_LIBRARIES)


@cache
def place_in(code: CodeType, offset: int) -> Place:
    line, _, column, _ = next(islice(code.co_positions(), offset // 2, None))
    name = code.co_qualname.replace("<locals>.", "")
    return Place(code.co_filename, line or code.co_firstlineno, (column or 0) + 1, name)


def current_place(default: Place) -> Place:
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_name != "serve_requests":  # below it lie the frames from before the fork
        if is_users(frame.f_code.co_filename):
            return place_in(frame.f_code, frame.f_lasti)
        frame = frame.f_back
    return default


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        text = self.get_data(self.path)
        key = cache_dir.key_of(self.path, text, sys.version, _REWRITER)
        if found := cache_dir.find_intact("modules", key, ".bin"):
            code: CodeType = marshal.loads(found.content)
            return code
        tree = ast.fix_missing_locations(Rewriter().visit(ast.parse(text, self.path)))
        code = compile(tree, self.path, "exec", dont_inherit=True, optimize=0)
        cache_dir.store_with_checksum("modules", key, ".bin", marshal.dumps(code))
        return code


def is_rewritten(frame: FrameType) -> bool:
    """Any other code sees the stand-ins for what they are, as when it asks for a size's `type`."""
    return isinstance(frame.f_globals.get("__loader__"), _Loader)


class Importer:
    def __init__(self, root: Path, folders: Sequence[Path], hook: Any) -> None:
        """Modules under these folders are rewritten; of installed ones, only the source's package."""
        self._folders, self._packages = [root, *folders], set[str]()
        self.modules: list[str] = []
        self._hook = hook
        self.reads_environment_at: Place | None = None  # the first, in an import
        self._read: dict[str, None] = dict.fromkeys([torch.version.__file__, triton.__file__, "$PYTHONPATH"])
        setattr(builtins, HOOK, hook)
        sys.path[:0] = map(str, self._folders)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        sys.dont_write_bytecode = True
        sys.addaudithook(self._note_file)
        lookup = type(os.environ).__getitem__

        def look_up(table: Any, name: str) -> str:
            if self._is_by_user(2):
                self._read[f"${name}"] = None
                self._note_variable(name, table.encodekey(name) in table._data)
            return lookup(table, name)

        type(os.environ).__getitem__ = look_up  # type: ignore[method-assign]

    @property
    def dependencies(self) -> Iterator[Path]:
        """The files that were read or looked for, and the environment's variables as `$NAME`."""
        return map(Path, list(self._read))

    def _note_variable(self, name: str, is_set: bool) -> None:
        """Its value is not shown, since it may be a secret."""
        place = current_place(Place("", 0))
        if self._hook.is_importing:
            self.reads_environment_at = self.reads_environment_at or place
        else:
            state = "is as in this scan" if is_set else "is not set"
            Observations.current.suppose(f"the environment variable {name} {state}", place)

    def _note_file(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(details[0], str | os.PathLike) and self._is_by_user(2):
            self._read[os.path.abspath(details[0])] = None

    def _is_by_user(self, depth: int) -> bool:
        """Whether the nearest caller outside Python's own library is the user's code."""
        frame: FrameType | None = sys._getframe(depth)
        while (
            frame
            and "importlib" not in (file := frame.f_code.co_filename)
            and not file.startswith(_LIBRARIES)
        ):
            if is_users(file):
                return True
            frame = frame.f_back
        return False

    def load(self, source: Path) -> ModuleType:
        name = module_of(source)[1]
        self._packages.add(name.partition(".")[0])
        if ("." not in name and source.stem != "__init__") or not all(map(str.isidentifier, name.split("."))):
            return self._load_alone(source, name)
        return importlib.import_module(name)

    def _load_alone(self, source: Path, name: str) -> ModuleType:
        """A lone file may have any name, even that of a module which is already there."""
        if getattr(sys.modules.get(name), "__file__", None) == str(source):
            return sys.modules[name]
        name = f"_checked_{name}" if name in sys.modules or name in sys.stdlib_module_names else name
        found = importlib.util.spec_from_file_location(name, source, loader=_Loader(name, str(source)))
        assert found and found.loader
        self._read[str(source)] = None
        self.modules.append(name)
        module = sys.modules[name] = importlib.util.module_from_spec(found)
        try:
            found.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        return module

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        found = PathFinder.find_spec(name, path)
        origin, last = (found and found.origin) or "", name.rpartition(".")[2]
        if is_users(origin) or not origin:  # a new file earlier on the way would be taken instead
            folders = [each for each in path or sys.path if is_users(os.path.join(each, ""))]
            rivals = (os.path.join(x, end) for x in folders for end in (f"{last}.py", f"{last}/__init__.py"))
            self._read.update(dict.fromkeys([*rivals, *filter(None, [origin])]))
        if found and type(found.loader) is SourceFileLoader and self._is_rewritten(name, Path(origin)):
            found.loader = _Loader(name, origin)
            self.modules.append(name)
        return found

    def _is_rewritten(self, name: str, file: Path) -> bool:
        is_near = any(map(file.is_relative_to, self._folders)) and not set(file.parts) & set(_INSTALLED)
        return is_users(str(file)) and (is_near or name.partition(".")[0] in self._packages)


class Snapshot:
    """What some namespaces hold, and the lists, sets, dicts and plain objects in them."""

    def __init__(self, namespaces: Sequence[dict[str, Any]], depth: int = 2) -> None:
        self._copies: dict[int, tuple[Any, Any]] = {}
        for each in namespaces:
            self._take(each, depth)

    def _take(self, value: Any, depth: int) -> None:
        if type(value) not in (dict, list, set) and is_plain_object(value):
            value = value.__dict__
        is_pythons = value is vars(builtins) or value is sys.modules
        if type(value) in (dict, list, set) and id(value) not in self._copies and not is_pythons:
            self._copies[id(value)] = value, value.copy()
            for each in () if not depth else value.values() if type(value) is dict else value:
                self._take(each, depth - 1)

    def changed(self) -> list[tuple[Any, Any]]:
        """Each container that differs, with what it held."""
        return [(live, copy) for live, copy in self._copies.values() if not _holds_the_same(live, copy)]

    def restore(self) -> None:
        for live, copy in self.changed():
            live.clear()
            live.extend(copy) if type(live) is list else live.update(copy)


def is_plain_object(value: Any) -> bool:
    file = getattr(sys.modules.get(type(value).__module__), "__file__", None)
    return bool(file and is_users(file)) and type(getattr(value, "__dict__", None)) is dict


def _holds_the_same(a: Any, b: Any) -> bool:
    if type(a) is set:
        return len(a) == len(b) and set(map(id, a)) == set(map(id, b))
    is_same = len(a) == len(b) and all(map(operator.is_, a, b))
    return is_same and (type(a) is list or all(map(operator.is_, a.values(), b.values())))
