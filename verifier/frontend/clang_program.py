"""A program that clang has compiled from CUDA or HIP source: both sides, and what joins them."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.frontend.build import Build
from verifier.frontend.compiler import INSTANCE_WORD, KEEP_PREFIX, Compiled, compile_sides, split_overload
from verifier.frontend.lambdas import registered_lambdas
from verifier.frontend.program import Kernel, Program, kernel_in
from verifier.frontend.registers import Registers, count_registers
from verifier.frontend.signatures import Signature, read_signature
from verifier.frontend.toolchain import is_bundled
from verifier.ir.model import AggregateConstant, Instruction, Symbol
from verifier.ir.module import Module
from verifier.ir.unit import Unit
from verifier.targets import TARGETS

_LAUNCH = "__guardproof_launch"
_REGISTRATION = re.compile(r"__(?:cuda|hip)Register(?:Function|Var|ManagedVar)")
_KEEPERS_OWN = (KEEP_PREFIX, "_ZN12__guardproof8overload")
STUB = "__device_stub__"


def compile_program(build: Build) -> "ClangProgram":
    return ClangProgram(build, compile_sides(build))


class ClangProgram(Program):
    def __init__(self, build: Build, compiled: Compiled) -> None:
        self.build = build
        self.host = Module(*compiled.host)
        self.device = Module(*compiled.device)
        self.device.float_mode = compiled.float_mode
        self.dependencies: tuple[Path, ...] = compiled.dependencies
        self._searched: list[Path] = []
        self.omissions = compiled.omissions
        self.host_only = compiled.host_only
        self._kept, self._has_instances = compiled.kept, compiled.has_instances
        self._folders = compiled.folders
        self._register_limits = compiled.register_limits
        self._instance = 0
        self._kernels: dict[str, Kernel] = {}

    @property
    def searched(self) -> list[Path]:
        """The include folders of kernels that are compiled at run time."""
        return self._searched

    def is_system(self, file: str) -> bool:
        """Whether the nearest include or source folder around a file was given with `-isystem`."""
        return next((self._folders[each] for each in Path(file).parents if each in self._folders), False)

    def of_instance(self, number: int) -> "ClangProgram":
        """The same program, in which `Instance` stands for the type at this position in its list."""
        chosen = copy.copy(self)
        chosen._instance = number
        return chosen

    def instances(self, name: str) -> list[str]:
        """The symbol that a kept name has for each type in the list, if it mentions `Instance`."""
        if not (self._has_instances and name in self._kept and INSTANCE_WORD.search(name)):
            return []
        keeper = self.host.units[0].symbol(f"{KEEP_PREFIX}{self._kept.index(name)}")
        for lister in self.host.references(keeper):
            for table in filter(None, map(self.host.variable, self.host.references(lister))):
                if table.initializer and isinstance(listed := table.initializer(), AggregateConstant):
                    return [each.name for each in listed.items if isinstance(each, Symbol)]
        raise InputError("the list of instances is empty, so nothing would be checked")

    def signature(self, name: str, role: str = "entry") -> Signature:
        """The host function that a spec means by `name`, such as `ns::f` or `f(int, float*)`."""
        listed = self.instances(name)
        symbol = listed[self._instance] if listed else self._kept_symbol(name)
        if symbol is None:
            symbol = self._search(name, role)
        if symbol in self._device_names or STUB in symbol:
            raise InputError(f"the {role} '{name}' is a kernel; name the host function that launches it")
        if not self.host.has_function(symbol):
            raise InputError(f"the {role} '{name}' is declared, but no source file defines it")
        return self.lambdas.get(symbol) or read_signature(self.host, symbol)

    @cached_property
    def lambdas(self) -> dict[str, Signature]:
        """Those that are registered as operators, by symbol."""
        return registered_lambdas(self.host)

    def source_naming(self, name: str, signature: Signature) -> int:
        """The position of a source that can name a function: the first, or else the one that defines it."""
        is_in_first = self.instances(name) or self._kept_symbol(name)
        return 0 if is_in_first else self.host.units.index(self.host.home(signature.symbol))

    def is_overloaded(self, name: str, signature: Signature) -> bool:
        """Whether its address needs the types of its parameters. The other overloads may be only declared."""
        is_own = (
            name.removeprefix("::") == signature.name and signature.symbol in self.host.units[0].functions
        )
        is_unresolved = not self.instances(name) and not self._kept_symbol(name)
        return split_overload(name)[1] is not None or (is_own and is_unresolved)

    def _kept_symbol(self, name: str) -> str | None:
        """Follow the address that clang's own lookup gave for a name."""
        if name not in self._kept:
            return None
        for unit in self.host.units:
            keeper = unit.symbol(f"{KEEP_PREFIX}{self._kept.index(name)}")
            if keeper in unit.functions:
                named = [symbol for symbol in unit.references(keeper) if not symbol.startswith(_KEEPERS_OWN)]
                if named and (named[0] in self._device_names or self.host.variable(named[0]) is None):
                    return named[0]
        return None

    def _search(self, name: str, role: str) -> str:
        plain, types = split_overload(name.removeprefix("::"))
        names = self._user_functions
        found = [symbol for symbol in names if _squeezed(names[symbol]) == _squeezed(plain)]
        found = found or [symbol for symbol in names if _is_short_for(plain, names[symbol])]
        if not found:
            if symbol := next((each for each, own in self.lambdas.items() if own.name == plain), None):
                return symbol
            if any(
                _is_short_for(plain, self.device.source_name(each)) for each in self._device_names.values()
            ):
                raise InputError(f"the {role} '{name}' is a kernel; name the host function that launches it")
            if any(_is_short_for(plain, each) for each in self._functions_of_user(is_method=True).values()):
                raise InputError(
                    f"the {role} '{name}' needs an object; write a short adapter function that calls it"
                )
            known = {*names.values(), *(each.rpartition("::")[2] for each in names.values())}
            raise InputError(
                f"the {role} '{name}' is not a host function of the source{nearest(plain, sorted(known))}"
            )
        signatures = [read_signature(self.host, symbol) for symbol in found]
        chosen = [each for each in signatures if types is None or _takes(each, types)]
        if len(chosen) == 1:
            return chosen[0].symbol
        problem = "is ambiguous" if chosen else "matches no overload"
        raise InputError(
            f"the {role} '{name}' {problem}; write one of: {'; '.join(map(str, chosen or signatures))}"
        )

    @cached_property
    def _user_functions(self) -> dict[str, str]:
        """The names of the host functions in the user's files that can be called with no object."""
        return self._functions_of_user(is_method=False)

    def _functions_of_user(self, is_method: bool) -> dict[str, str]:
        names = {}
        for symbol in self.host.function_symbols():
            unit = self.host.home(symbol)
            node = unit.debug_node(symbol)
            if node is None or STUB in symbol or symbol.startswith(KEEP_PREFIX):
                continue
            if "DIFlagArtificial" in node.word("flags") or is_bundled(unit.metadata.file(node)):
                continue
            if is_method == any(
                each and "DIFlagObjectPointer" in each.word("flags")
                for each in node.children("retainedNodes")
            ):
                names[symbol] = unit.source_name(symbol)
        return names

    def launchers(self) -> list[Signature]:
        """The user's host functions that launch a kernel, directly or not, in source order."""
        users = defaultdict(list)
        for symbol in self.host.reachable(self._user_functions):
            for other in self.host.references(symbol):
                users[other].append(symbol)
        launching, waiting = set(), [_LAUNCH]
        while waiting:
            fresh = [symbol for symbol in users[waiting.pop()] if symbol not in launching]
            launching.update(fresh)
            waiting += fresh
        signatures = [
            read_signature(self.host, symbol) for symbol in self._user_functions if symbol in launching
        ]
        return sorted(signatures, key=lambda each: (each.place.file, each.place.line, each.name))

    def has_kernel(self, host_symbol: str) -> bool:
        return self.device.has_function(self.device_symbol(host_symbol) or "")

    def kernel(self, host_symbol: str) -> Kernel:
        """The kernel behind the address that a launch passes. KeyError when it has no source."""
        if host_symbol not in self._kernels:
            self._kernels[host_symbol] = kernel_in(self.device, self._device_names[host_symbol])
        return self._kernels[host_symbol]

    def registers(self, kernel: Kernel) -> Registers | None:
        """Raises Uncounted when the kernel cannot be compiled for ptxas."""
        symbol = kernel.function.symbol
        unit = kernel.module.home(symbol)
        limit = dict(zip(self.device.units, self._register_limits, strict=False)).get(unit)
        return count_registers(unit.text, symbol.partition("#")[0], TARGETS[self.build.target], limit)

    def _stub(self, host_symbol: str) -> str:
        """HIP launches a handle, which points to the stub. CUDA launches the stub itself."""
        return (
            host_symbol if STUB in host_symbol else next(iter(self.host.references(host_symbol)), host_symbol)
        )

    def kernel_name(self, host_symbol: str) -> str:
        return self.host.source_name(self._stub(host_symbol)).partition(" (_Z")[0].replace(STUB, "")

    def kernel_signature(self, host_symbol: str) -> Signature | None:
        if self.has_kernel(host_symbol):
            return read_signature(self.device, self._device_names[host_symbol])
        stub = self._stub(host_symbol)  # HIP's has no names for its parameters
        return read_signature(self.host, stub) if self.host.has_function(stub) else None

    def kernel_handle(self, stub: str) -> str:
        """The address by which the runtime knows a kernel that is only declared."""
        return next((handle for handle, each in self.declared_kernels.items() if each == stub), stub)

    @cached_property
    def declared_kernels(self) -> dict[str, str]:
        """HIP's handles of the kernels that are only declared, each with its stub."""
        handles = {}
        for stub in (name for unit in self.host.units for name in unit.declarations if STUB in name):
            handle = re.sub(rf"(\d*){STUB}", lambda x: str(int(x[1]) - len(STUB)) if x[1] else "", stub)
            if self.host.variable(handle):
                handles[handle] = stub
        return handles

    @cached_property
    def device_variables(self) -> set[str]:
        """The host's names for `__device__` and `__constant__` variables."""
        calls = (call.args for unit in self.host.units for call in self._registrations(unit))
        return {
            args[2].name
            for args in calls
            if isinstance(args[0], Symbol) and args[0].name.endswith("Var") and isinstance(args[2], Symbol)
        }

    def device_symbol(self, host_symbol: str) -> str | None:
        """The device's name for a kernel, or for a `__device__` or `__constant__` variable."""
        return self._device_names.get(host_symbol)

    @cached_property
    def _device_names(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for host, device in zip(self.host.units, self.device.units, strict=True):
            names = {}
            for call in self._registrations(host):
                address, name = call.args[2], call.args[4]
                if isinstance(address, Symbol) and isinstance(name, Symbol):
                    names[address.name] = device.symbol(host.string(name.name))
            found |= names | (
                {} if TARGETS[self.build.target].is_amd else self._other_overloads(names, device)
            )
        return found

    def _other_overloads(self, names: Mapping[str, str], device: Unit) -> dict[str, str]:
        """The kernels for which `__CUDA_ARCH__` makes the two sides pick different overloads.

        nvcc joins the sides by a kernel's name, template arguments and parameters, and clang by its symbol.
        """
        lost = [stub for stub, name in names.items() if STUB in stub and name not in device.functions]
        if not lost:
            return {}
        unclaimed = [
            each for each in device.functions if each not in names.values() and device.is_ptx_kernel(each)
        ]
        on_host = [_identity(self.host, stub, self.kernel_name(stub)) for stub in lost]
        on_device = [_identity(self.device, each, device.source_name(each)) for each in unclaimed]
        return {
            stub: unclaimed[on_device.index(identity)]
            for stub, identity in zip(lost, on_host, strict=True)
            if on_host.count(identity) == on_device.count(identity) == 1
        }

    def _registrations(self, unit: Unit) -> Iterator[Instruction]:
        for symbol in map(unit.symbol, ("__cuda_register_globals", "__hip_register_globals")):
            if symbol in unit.functions:
                for instruction in unit.function(symbol).entry.instructions:
                    callee = instruction.args[0] if instruction.op == "call" else None
                    if isinstance(callee, Symbol) and _REGISTRATION.fullmatch(callee.name):
                        yield instruction


def _identity(module: Module, symbol: str, name: str) -> tuple[object, ...]:
    parameters = read_signature(module, symbol).parameters if module.has_function(symbol) else ()
    return (name, *((each.type.spelling, each.type.size) for each in parameters))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_short_for(name: str, qualified: str) -> bool:
    """Whether a name is another without some of its namespaces, or without its template arguments."""
    name, qualified = f"::{_squeezed(name)}", f"::{_squeezed(qualified)}"
    return qualified.endswith(name) or (
        qualified.partition("<")[0].endswith(name) and qualified.endswith(">")
    )


def _takes(signature: Signature, types: str) -> bool:
    return _squeezed(",".join(parameter.type.spelling for parameter in signature.parameters)) == _squeezed(
        types
    )
