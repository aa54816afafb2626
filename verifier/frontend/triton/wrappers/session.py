"""The process that imports the user's code, and answers requests about it."""

from __future__ import annotations

import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from verifier.decide.path import PathCondition
from verifier.errors import InputError
from verifier.frontend.triton.inputs import InputsOf
from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.paths import Explorer, unmodelled
from verifier.frontend.triton.program import Lowered
from verifier.frontend.triton.wrappers import autograd, loops
from verifier.frontend.triton.wrappers.calls import Substitutes
from verifier.frontend.triton.wrappers.device import Device
from verifier.frontend.triton.wrappers.entries import Entry, Lowering
from verifier.frontend.triton.wrappers.exceptions import Watch
from verifier.frontend.triton.wrappers.importer import Importer, current_place, is_users
from verifier.results import Place
from verifier.spec import Instance, Spec
from verifier.targets import TARGETS


class Session:
    def __init__(self, root: Path, folders: Sequence[Path], target: str) -> None:
        warnings.simplefilter("ignore")
        Observations.current = Observations()
        self._device = Device(TARGETS[target])
        self._device.install()
        autograd.install()
        self._hook = Substitutes(self._device.models())
        self._hook.loop = loops.loop  # type: ignore[attr-defined]
        self._hook.watch = lambda: nullcontext() if self._hook.is_importing else Watch()  # type: ignore[attr-defined]
        self._importer = Importer(root, folders, self._hook)

    def module(self, source: Path) -> ModuleType:
        found: list[ModuleType] = []

        def refuse(error: BaseException) -> NoReturn:
            raise InputError(_import_problem(source, error)) from None

        def load() -> None:
            try:
                found.append(self._importer.load(source))
            except SystemExit as error:
                refuse(error)
            if Explorer.current.path.depth:
                unmodelled("a branch on the number of multiprocessors")

        Explorer.current = Explorer(PathCondition(), lambda: current_place(Place(str(source), 1)), refuse)
        self._hook.is_importing = True
        stops = Explorer.current.explore(load)
        self._hook.is_importing = False
        if stops:
            place, what = (
                stops[0].place,
                getattr(stops[0], "what", "a branch on the number of multiprocessors"),
            )
            raise InputError(
                f"{place.file}:{place.line}: importing {source.name} runs what is not modelled: {what}"
            )
        return found[0]

    def lower(
        self,
        spec: Spec,
        instance: Instance,
        inputs_of: InputsOf,
        seen: Observations,
        asserted: tuple[str, str] | None,
    ) -> Lowered:
        Observations.current = seen
        lowering = Lowering(
            Entry(self.module(spec.source), spec.entry), spec, instance, inputs_of, self._device
        )
        lowering.asserted = asserted
        if place := self._importer.reads_environment_at:
            seen.suppose("the environment variables that the import reads are as in this scan", place)
        return lowering.lower(self._namespaces, lambda: self._importer.dependencies)

    def _namespaces(self) -> list[dict[str, object]]:
        return [vars(sys.modules[name]) for name in self._importer.modules if name in sys.modules]


def _import_problem(source: Path, error: BaseException) -> str:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if is_users(each.filename)]
    where = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {source.name} does not compile: {error.msg}"
    advice = "; install it, or name its folder in 'include'" if isinstance(error, ModuleNotFoundError) else ""
    return (
        f"{where}importing {source.name} raises {type(error).__name__}: {error}".partition("\n")[0] + advice
    )
