"""Compiles each source of a scan alone, and links those that an entry needs."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from verifier.entry.builds import build_of
from verifier.frontend import Build, ClangProgram, Kernel
from verifier.frontend.compiler import Compiled, compile_sides
from verifier.frontend.lambdas import KEEP_BLOCKS
from verifier.frontend.registers import Registers
from verifier.frontend.torch.parameters import takes_objects
from verifier.scan.entries import Entry
from verifier.spec import Instance, Spec
from verifier.spec.model import DATABASE_ENTRY, TARGET

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")


class LinkedProgram(ClangProgram):
    """`symbols` says which function each name in a spec means.

    `idle` lists initialisers, by unit, that cannot change anything which those functions read.
    """

    def __init__(
        self,
        builds: Sequence[Build],
        symbols: Mapping[str, str],
        idle: Collection[tuple[int, str]] = (),
    ) -> None:
        super().__init__(builds[0], _joined([compile_sides(x, in_turn=not x.keep) for x in builds]))
        skipped = {self.host.units[unit].symbol(symbol) for unit, symbol in idle}
        self.host.initializers = tuple(each for each in self._single_initialisers() if each not in skipped)
        self._symbols, self._counts_registers, self._reads_kernels = symbols, True, True
        self._skipped: Collection[str] = ()

    def _single_initialisers(self) -> Iterator[str]:
        """clang gathers those of a file in one function, which only calls them."""
        for symbol in self.host.initializers:
            is_list = symbol.startswith("_GLOBAL__sub_I")
            yield from (
                (each for each in self.host.references(symbol) if each != symbol) if is_list else [symbol]
            )

    def _kept_symbol(self, name: str) -> str | None:
        return self._symbols.get(name) or super()._kept_symbol(name)

    def registers(self, kernel: Kernel) -> Registers | None:
        return super().registers(kernel) if self._counts_registers else None

    def has_kernel(self, host_symbol: str) -> bool:
        return super().has_kernel(host_symbol) and not (
            self._skipped and self.device.head(self._device_names[host_symbol]).name in self._skipped
        )

    def kernel(self, host_symbol: str) -> Kernel:
        if self._reads_kernels:
            return super().kernel(host_symbol)
        head = self.device.head(self._device_names[host_symbol])
        return Kernel(head, tuple(range(len(head.arguments))), 0, self.device)

    def for_guessing(self, skipped: Collection[str] = ()) -> "LinkedProgram":
        """The same program without some kernels, whose launches are judged without running ptxas."""
        quick = copy.copy(self)
        quick._counts_registers, quick._skipped = False, skipped
        return quick

    def for_probing(self) -> "LinkedProgram":
        """The same again, for runs of the host alone. Its kernels have their parameters and no bodies."""
        quick = self.for_guessing()
        quick._reads_kernels = False
        return quick


def program_of(entry: Entry, instance: Instance, host_only: bool = False) -> LinkedProgram:
    host_only |= entry.spec.host_only
    builds = [replace(build_for(unit, instance), host_only=host_only) for unit in entry.units]
    with_tensors = entry.takes_objects
    if entry.is_named:
        with_tensors = takes_objects(LinkedProgram(builds, {}).signature(entry.name))
    builds[-1] = replace(builds[-1], with_tensors=with_tensors)
    return LinkedProgram(builds, dict(entry.symbols), entry.idle)


def build_for(unit: Spec, instance: Instance) -> Build:
    """Only the target and the database's entry of an instance bear on it."""
    build = build_of(unit, {key: instance[key] for key in (TARGET, DATABASE_ENTRY) if key in instance})
    if unit.entry:
        return build
    is_header = unit.source.suffix in _HEADER_SUFFIXES
    return replace(build, defines={**build.defines, **KEEP_BLOCKS}, with_unused=is_header)


def _joined(parts: Sequence[Compiled]) -> Compiled:
    return replace(
        parts[0],
        host=tuple(text for each in parts for text in each.host),
        device=tuple(text for each in parts for text in each.device),
        dependencies=tuple(dict.fromkeys(file for each in parts for file in each.dependencies)),
        omissions=tuple(omission for each in parts for omission in each.omissions),
        folders={folder: is_system for each in parts for folder, is_system in each.folders.items()},
        register_limits=tuple(limit for each in parts for limit in each.register_limits),
    )
