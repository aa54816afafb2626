"""A Python entry with its kernels, as a program that the engine runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.frontend.program import Kernel, Program, kernel_in
from verifier.frontend.signatures import Signature
from verifier.frontend.triton.observations import Observations
from verifier.ir.metadata import NOWHERE
from verifier.ir.module import Module
from verifier.results import Place

ENTRY = "entry"  # the symbol of the host's function


@dataclass(frozen=True)
class Selector:
    """The size that stands for the autotuner's choice at one launch: a position among the configurations."""

    name: str
    kernel: str
    configurations: tuple[str, ...]  # a position past the end means the last


@dataclass(frozen=True)
class Lowered:
    """What the process that imported the source hands back."""

    signature: Signature
    host: str
    device: str
    kernels: Mapping[str, str]  # each symbol, with the name for the report
    places: tuple[Place, ...]
    texts: tuple[str, ...]
    data_sources: Mapping[Place, frozenset[Place] | None]
    selectors: tuple[Selector, ...]
    arguments: Mapping[str, object]  # how each parameter is passed, which a replay reads too
    results: Mapping[str, int]  # the spec's tensors that are returned, each with its position
    assumptions: tuple[str, ...]
    dependencies: tuple[Path, ...]
    observations: Observations


class _PlacedModule(Module):
    def __init__(self, text: str, places: Sequence[Place]) -> None:
        super().__init__(text)
        self._listed = places

    def place(self, location: int) -> Place:
        return NOWHERE if location < 0 else self._listed[location]


class PythonProgram(Program):
    has_lanes = True

    def __init__(self, lowered: Lowered) -> None:
        self.lowered, self.dependencies, self.texts = lowered, lowered.dependencies, lowered.texts
        self.host, self.device = (_PlacedModule(x, lowered.places) for x in (lowered.host, lowered.device))
        self.host.function(ENTRY).place = lowered.signature.place
        self.assumptions, self.data_sources = lowered.assumptions, lowered.data_sources
        self.limits = ("whether a kernel fits the shared memory and the registers was not checked",)

    def signature(self, name: str, role: str = "entry") -> Signature:
        return self.lowered.signature

    def has_kernel(self, host_symbol: str) -> bool:
        return host_symbol in self.lowered.kernels

    def kernel(self, host_symbol: str) -> Kernel:
        kernel = kernel_in(self.device, host_symbol)
        kernel.function.name, kernel.function.max_threads = self.lowered.kernels[host_symbol], 1
        return kernel

    def configurations(self, witness: Mapping[str, int]) -> dict[str, str]:
        return {
            each.kernel: each.configurations[min(witness[each.name], len(each.configurations) - 1)]
            for each in reversed(self.lowered.selectors)
            if any(each.configurations)
        }
