"""The PTX that Hopper adds: `mbarrier`, bulk and tensor copies, `wgmma`, and `elect`."""

from __future__ import annotations

import re
from collections.abc import Callable

from verifier.execute.clusters import reach_block
from verifier.execute.memory import accesses, pointers, spans, taint
from verifier.execute.memory.cells import pointer
from verifier.execute.models import tensor_copies
from verifier.execute.models.lanes import lane_of
from verifier.execute.models.ptx import RESULT, Ptx
from verifier.execute.numbers.wraps import Use, read_bits, used
from verifier.ir.ptx import Statement, Unmodelled, items
from verifier.ir.types import IntType, VoidType
from verifier.results import Kind
from verifier.terms import arena
from verifier.terms.atoms import FunctionSymbol, Nature, modulo
from verifier.terms.formulas import TRUE, equal, within
from verifier.terms.polynomial import Poly
from verifier.trace.control import Group
from verifier.trace.records import Fault
from verifier.trace.regions import Storage
from verifier.trace.values import Pointer, Value, as_bool, boolean, number

_BARRIER = IntType(64, 8, 8)
_MOST_COUNT = (1 << 20) - 1  # of arrivals, and of bytes in flight
_BULK_UNIT = 16
_LABEL, _JUMP = r"(?<![\w.:])[A-Za-z_$%][\w$%=]*:(?!:)", r"(?:@!?\s*\S+\s+)?bra(?:\.uni)?\s+\S+?\s*;"
_WAIT = r"(?:mbarrier\.(?:try|test)_wait|nanosleep)[^;]*;"
_SPIN = re.compile(rf"{_LABEL}(?:\s*(?:{_WAIT}|{_JUMP}|{_LABEL}))+")


class HopperPtx(Ptx):
    def run(self, text: str) -> None:
        """A loop that does nothing but wait accesses the same as one round of it."""
        text = text.replace("${:uid}", "")
        spin = next((each for each in _SPIN.finditer(text) if "mbarrier" in each[0]), None)
        if spin and all(f"{to}:" in spin[0] for to in re.findall(r"bra(?:\.uni)?\s+(\S+?)\s*;", spin[0])):
            text = text.replace(spin[0], re.sub(f"{_LABEL}|{_JUMP}", "", spin[0]))
        super().run(text)

    def _execute(self, statement: Statement) -> None:
        handler = next((each for name, each in _HANDLERS.items() if re.match(name, statement.name)), None)
        if handler is None:
            return super()._execute(statement)
        try:
            return handler(self, statement)
        except IndexError:  # an operand is missing
            raise Unmodelled(statement.name) from None

    def _count(self, operand: str, least: int, what: str) -> Poly:
        count = used(self._m, self._integer(operand, 4), 32, False, Use.ALLOCATION)
        self._m.oblige(
            Kind.ASSERTION,
            within(least, count, _MOST_COUNT),
            lambda model: Fault(f"{what} is {model.value(count)}, which is not from {least} to 2^20 - 1"),
        )
        return count

    def _require_shared(self, address: Value, what: str) -> None:
        def check(each: Pointer) -> None:
            if each.region.storage is not Storage.SHARED:
                self._m.give_up(f"{what} that is not known to be in shared memory")

        pointers.through(self._m, address, check, VoidType())

    def _use_barrier(self, address: Value) -> None:
        self._require_shared(address, "an mbarrier")
        self._m.synchronise(Group.SOME)
        with self._m.qualified("atomic"):
            taint.used(self._m, accesses.move(self._m, address, _BARRIER, 8), "an mbarrier")

    def barrier(self, statement: Statement) -> None:
        at = next((n for n, each in enumerate(statement.operands) if each.startswith("[")), 0)
        address, counts, parts = self._address(statement, at), statement.operands[at + 1 :], statement.parts

        def act() -> None:
            if parts[1] == "init":
                self._count(counts[0], 1, "the count of an mbarrier")
                self._require_shared(address, "an mbarrier")
                with self._m.qualified("atomic"):
                    return accesses.store(self._m, address, RESULT, _BARRIER, 8)
            if {"expect_tx", "complete_tx"} & set(parts):
                self._count(counts[0], 0, "the count of bytes for an mbarrier")
            elif parts[1].startswith("arrive") and counts:
                self._count(counts[0], 1, "the count of an arrival")
            return self._use_barrier(address)

        self._guarded(act)
        self.registers.update(dict.fromkeys(statement.operands[:at], RESULT))

    def bulk_copy(self, statement: Statement) -> None:
        m, to, source = self._m, self._address(statement, 0), self._address(statement, 1)
        if "multicast::cluster" in statement.parts or "cp_mask" in statement.parts:
            raise Unmodelled(statement.name)

        def act() -> None:
            size = used(m, self._integer(statement.operands[2], 4), 32, False, Use.ALLOCATION)
            m.oblige(
                Kind.MISALIGNED,
                equal(modulo(size, _BULK_UNIT), 0),
                lambda model: Fault(f"a bulk copy of {model.value(size)} bytes, which is no multiple of 16"),
            )
            tensor_copies.require_aligned(m, source, _BULK_UNIT, "the source of a bulk copy")
            tensor_copies.require_aligned(m, to, _BULK_UNIT, "the destination of a bulk copy")
            spans.read_span(m, source, size, is_sure=False)
            with m.qualified("atomic" if "reduce" in statement.parts else ""):
                tensor_copies.write_copied(m, to, size)
            if "mbarrier::complete_tx::bytes" in statement.parts:
                self._use_barrier(self._address(statement, 3))

        self._guarded(act)

    def tensor_copy(self, statement: Statement) -> None:
        m, is_load = self._m, "mbarrier::complete_tx::bytes" in statement.parts
        found = re.fullmatch(r"\[\s*([$%\w]+)\s*,\s*(\{.*\})\s*\]", statement.operands[is_load], re.DOTALL)
        if not found or re.search("multicast|im2col|tile::|cta_group", statement.name):
            raise Unmodelled(statement.name)
        tile, operation = self._address(statement, 1 - is_load), statement.parts[1]

        def act() -> None:
            corner = [read_bits(m, self._integer(each, 4), 32, True).actual for each in items(found[2])]
            tensor = tensor_copies.read_map(m, pointer(m, self.registers.get(found[1], RESULT)), len(corner))
            self._require_shared(tile, "a tile")
            kind = "load" if is_load else "reduce" if operation == "reduce" else "store"
            tensor_copies.copy_tile(m, tensor, corner, tile, kind)
            if is_load:
                self._use_barrier(self._address(statement, 2))

        self._guarded(act)

    def multiply(self, statement: Statement) -> None:
        """The last operands say which matrices are transposed, if they have 16-bit elements."""
        shape, (result, a, b, *modes) = re.search(r"\.m64n(\d+)k(\d+)\.", statement.name), statement.operands
        if not shape or "sp" in statement.parts:
            raise Unmodelled(statement.name)
        matrices = [(b, int(shape[1]))] if a.startswith("{") else [(a, 64), (b, int(shape[1]))]
        flags = [self._value(each, 4) for each in modes[3:]] if shape[2] == "16" else [0] * len(matrices)
        if len(flags) != len(matrices) or not all(each in (0, 1) for each in flags):
            raise Unmodelled(statement.name)

        def act() -> None:
            for (descriptor, rows), flag in zip(matrices, flags, strict=True):
                tensor_copies.read_matrix(self._m, self._integer(descriptor, 8), rows, flag == 1)

        self._guarded(act)
        self.registers.update(dict.fromkeys(items(result), RESULT))

    def elect(self, statement: Statement) -> None:
        """A whole warp elects the same lane each time, which may be any."""
        lane, is_elected = items(statement.operands[0])
        self.registers.update(dict.fromkeys((lane, is_elected), RESULT))
        if self._when is TRUE and self._value(statement.operands[1], 4) == -1:
            leader = _leader()
            self._set(lane, number(32, leader, 0), 4)
            self.registers[is_elected] = as_bool(boolean(equal(lane_of(self._m), leader)))

    def map_address(self, statement: Statement) -> None:
        m, (result, address, rank) = self._m, statement.operands
        self._guarded(lambda: reach_block(m, read_bits(m, self._integer(rank, 4), 32, False).actual))
        self._set(result, self._value(address, statement.size), statement.size)

    def ignore(self, statement: Statement) -> None:
        """A prefetch cannot fault."""


@arena.memoised
def _leader() -> Poly:
    return FunctionSymbol("the elected lane", (0, 31), Nature.INPUT)()


_HANDLERS: dict[str, Callable[[HopperPtx, Statement], None]] = {
    r"mbarrier\.(init|inval|arrive|expect_tx|complete_tx|try_wait|test_wait)": HopperPtx.barrier,
    r"cp\.async\.mbarrier\.arrive": HopperPtx.barrier,
    r"cp\.async\.bulk\.prefetch": HopperPtx.ignore,
    r"cp\.(reduce\.)?async\.bulk\.tensor": HopperPtx.tensor_copy,
    r"cp\.(reduce\.)?async\.bulk\.(shared|global)": HopperPtx.bulk_copy,
    r"wgmma\.mma_async": HopperPtx.multiply,
    r"elect\.sync": HopperPtx.elect,
    r"mapa\.": HopperPtx.map_address,
}
