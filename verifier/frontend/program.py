"""What the engine needs of a program, whichever front end made it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Protocol

from verifier.frontend.registers import Registers, Uncounted
from verifier.frontend.signatures import Signature
from verifier.frontend.static_shared import static_shared
from verifier.ir.model import Function
from verifier.ir.module import Module
from verifier.results import Place


@dataclass(frozen=True)
class Kernel:
    function: Function
    host_positions: tuple[int, ...]  # for each IR argument, its index in the launch's `args`
    static_shared: int  # bytes, those of its callees included
    module: Module


def kernel_in(module: Module, symbol: str) -> Kernel:
    function = module.function(symbol)
    # On both vendors each parameter of a kernel is one IR argument, even an empty struct.
    return Kernel(function, tuple(range(len(function.arguments))), static_shared(module, symbol), module)


class Program(Protocol):
    """A host, which the entry runs on, and the kernels that it launches by symbol.

    A front end that subclasses this gives the attributes and the abstract methods. The others
    have the answers of a program with no templates, no device variables and no kernels without a body.
    """

    host: Module
    device: Module
    dependencies: tuple[Path, ...]  # the files that a verdict depends on
    host_only: bool = False  # kernels are not run, and the report says so
    has_lanes: bool = False  # as in Triton: a block is one thread, whose loops stand for the lanes
    # For a store of floats that are not computed, where those that go into it are loaded, if that is known.
    data_sources: Mapping[Place, frozenset[Place] | None] = MappingProxyType({})
    texts: Sequence[str] = ()  # that the primitives of Python's front end name by number
    assumptions: Sequence[str] = ()  # that the front end made, for the report, as are its limits
    limits: Sequence[str] = ()

    @abstractmethod
    def signature(self, name: str, role: str = "entry") -> Signature:
        """The host function that a spec means by `name`. Raises InputError, with the role, if none."""

    @abstractmethod
    def has_kernel(self, host_symbol: str) -> bool:
        """Whether the address that a launch passes is that of a kernel with a body."""

    @abstractmethod
    def kernel(self, host_symbol: str) -> Kernel:
        """The kernel at such an address."""

    @property
    def searched(self) -> Sequence[Path]:
        """The folders in which a new file could change a verdict."""
        return ()

    def configurations(self, witness: Mapping[str, int]) -> dict[str, str]:
        """For each autotuned kernel, the configuration that a witness chooses."""
        return {}

    def is_system(self, file: str) -> bool:
        """Whether a file is a library's, so that a finding is better shown at its caller."""
        return False

    def instances(self, name: str) -> list[str]:
        """The symbols of an entry that is a template, one for each of the spec's `instances`."""
        return []

    def of_instance(self, number: int) -> Program:
        """The same program, in which the entry is the instance at this position."""
        return self

    def registers(self, kernel: Kernel) -> Registers | None:
        """How many registers a thread uses. None where ptxas is missing; raises Uncounted where it fails."""
        raise Uncounted("this front end does not count them")

    def kernel_name(self, host_symbol: str) -> str:
        """For the report, and for contracts. The kernel need have no body."""
        return self.host.source_name(host_symbol)

    def kernel_signature(self, host_symbol: str) -> Signature | None:
        """The parameters that a contract on the kernel may name."""
        return None

    def kernel_handle(self, stub: str) -> str:
        """The address by which the runtime knows a kernel that is only declared."""
        return stub

    @property
    def declared_kernels(self) -> Collection[str]:
        """The host's variables that stand for kernels which are only declared."""
        return ()

    @property
    def device_variables(self) -> Collection[str]:
        """The host's names for variables that lie on the device."""
        return ()

    def device_symbol(self, host_symbol: str) -> str | None:
        """The device's name for a kernel or a variable that the host names too."""
        return None
