"""How many blocks of a kernel one multiprocessor holds. replay/harness/occupancy.h does the same natively."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

from verifier.execute.machine import Machine
from verifier.execute.memory import accesses
from verifier.execute.numbers.wraps import read_bits
from verifier.frontend import Kernel
from verifier.frontend.registers import Registers, Uncounted
from verifier.ir.types import IntType
from verifier.targets import DEVICE_FACTS, MAX_BLOCK_THREADS, MAX_THREAD_REGISTERS, warps_that_fit
from verifier.terms.atoms import ceiling_divide, choose, divide, maximum, minimum
from verifier.terms.formulas import Formula, at_most, equal
from verifier.terms.polynomial import Poly, constant
from verifier.trace.regions import Contents, Region
from verifier.trace.values import Pointer

WORD = IntType(64, 8, 8)


def setting(m: Machine, name: str, start: int) -> Pointer:
    """The cell of a setting of the runtime. It depends on the path, so it lives in memory."""
    key = (False, name)
    if key not in m.objects.globals:

        @cache
        def initial() -> Contents:
            contents = Contents()
            contents.put(0, 8, start)
            return contents

        m.objects.globals[key] = Region("a setting of the runtime", 8, 8, initial=initial)
    return Pointer(m.objects.globals[key])


def read_setting(m: Machine, cell: Pointer) -> Poly:
    return read_bits(m, accesses.load_integer(m, cell, WORD, 8), 64, True).actual


def cache_preference(m: Machine) -> Pointer:
    """It is 1 once the code has asked for L1 cache in place of shared memory."""
    return setting(m, "preference for the L1 cache", 0)


def device_fact(m: Machine, name: str) -> Poly:
    m.caveats.asked_facts.add(name)
    return m.environment.device_facts[name].poly


@dataclass
class Residency:
    m: Machine
    kernel: Kernel | None  # None where it has no source

    @cached_property
    def registers(self) -> Registers | None:
        m, kernel = self.m, self.kernel
        if kernel is None or m.environment.target.is_amd:
            return None
        try:
            counted = m.environment.program.registers(kernel)
        except Uncounted as problem:
            m.unsupported(f"the registers of {kernel.function.name}, which could not be counted: {problem}")
            return None
        if counted is None:
            m.caveats.limits["registers were not counted, since NVIDIA's ptxas is not installed"] = None
        return counted

    @property
    def static_shared(self) -> int:
        return self.kernel.static_shared if self.kernel else 0

    @property
    def bound(self) -> int:
        return min((self.kernel and self.kernel.function.max_threads) or MAX_BLOCK_THREADS, MAX_BLOCK_THREADS)

    def threads_with(self, registers: int) -> int:
        return min(warps_that_fit(registers) * self.m.environment.target.warp, MAX_BLOCK_THREADS)

    def assume_count(self) -> None:
        assert self.kernel and self.registers
        self.m.caveats.assumptions[
            f"your compiler gives {self.kernel.function.name} few enough registers for its launches: "
            f"ptxas counts {self.registers.counted} a thread, which is near a limit"
        ] = None

    def most_threads(self, threads: Poly) -> int:
        """The largest block that the registers allow. Where compilers may differ, that is assumed."""
        if (
            self.m.path.proves(at_most(threads, self.threads_with(MAX_THREAD_REGISTERS)))
            or not self.registers
        ):
            return MAX_BLOCK_THREADS
        sure, possible = self.threads_with(self.registers.most), self.threads_with(self.registers.least)
        if sure < possible and not self.m.shows(at_most(threads, sure) | ~at_most(threads, possible)):
            self.assume_count()
        return possible

    def limit(self, threads: Poly, dynamic: Poly, registers: int | None) -> Poly:
        """The occupancy of a block that fits, with so many registers a thread."""
        target = self.m.environment.target
        warps = target.resident_threads // target.warp
        warps = min(warps, warps_that_fit(registers)) if registers else warps
        by_shared = self._by_shared(dynamic, target.resident_shared_bytes)
        return maximum(1, minimum(minimum(self._by_warps(threads, warps), target.resident_blocks), by_shared))

    def _by_warps(self, threads: Poly, warps: int) -> Poly:
        return divide(warps, maximum(1, ceiling_divide(threads, self.m.environment.target.warp)))

    def _by_shared(self, dynamic: Poly, room: int) -> Poly:
        target = self.m.environment.target
        needed = dynamic + self.static_shared + target.reserved_shared_bytes
        return divide(
            room // target.shared_granule, maximum(1, ceiling_divide(needed, target.shared_granule))
        )

    def has_all_shared_memory(self) -> Formula:
        return equal(read_setting(self.m, cache_preference(self.m)), 0)

    def _least(self, threads: Poly, dynamic: Poly) -> Poly:
        target = self.m.environment.target
        if self.kernel and target.is_amd:  # the compiler leaves room for one block of the largest size
            by_warps = self._by_warps(threads, -(-self.bound // target.warp))
            return minimum(by_warps, self._by_shared(dynamic, target.shared_bytes))
        if not self.registers:
            return constant(1)
        return choose(self.has_all_shared_memory(), self.limit(threads, dynamic, self.registers.most), 1)

    def occupancy(self, threads: Poly, dynamic: Poly) -> Poly:
        """For a block that fits. `device.resident_blocks` picks among the answers that are possible."""
        most = self.limit(threads, dynamic, self.registers.least if self.registers else None)
        is_stated = "resident_blocks" in self.m.environment.stated_facts
        least = constant(1) if is_stated else self._least(threads, dynamic)
        if least is most:
            return most
        picked, top = device_fact(self.m, "resident_blocks"), DEVICE_FACTS["resident_blocks"][1]
        if most.range[1] > top and not is_stated:
            picked = choose(equal(picked, top), most, picked)
        return minimum(maximum(picked, least), most)

    def cooperating_blocks(self, blocks: Poly, threads: Poly, dynamic: Poly) -> Poly:
        """The largest grid of a cooperative launch."""
        m, count = self.m, device_fact(self.m, "multiprocessors")
        each = self.occupancy(threads, dynamic)
        if not self.registers or m.shows(at_most(blocks, count * each)):
            return count * each
        possible = self.limit(threads, dynamic, self.registers.least)
        if possible is not self.limit(threads, dynamic, self.registers.most):
            self.assume_count()
        return count * choose(self.has_all_shared_memory(), possible, each)
