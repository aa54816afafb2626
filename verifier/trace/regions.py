"""The objects that pointers point into, and the state that a path through the code carries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from verifier.terms import arena
from verifier.terms.atoms import FunctionSymbol, Variable
from verifier.terms.formulas import FALSE, Formula
from verifier.terms.polynomial import Poly
from verifier.trace.sites import Site
from verifier.trace.values import UNDEFINED, Value

_serials = arena.Counter()
_bases: dict[Region, Variable] = arena.table({})
_ADDRESS_SPACE = 1 << 56
_SHARED_SPACE = 1 << 24  # PTX keeps such addresses in 32 bits


class Storage(Enum):
    CELLS = auto()  # belongs to one thread, so its contents are tracked exactly
    BUFFER = auto()  # the caller's
    POINTEE = auto()  # the caller's too, reached through a table of pointers
    WORKSPACE = auto()  # the code's own, and open to many threads
    SHARED = auto()
    CODE = auto()
    FOREIGN = auto()  # defined where there is no source


class Space(Enum):
    """Where an object lies. The values are those of guardproof/primitives.h."""

    DEVICE = 0  # only kernels and the runtime's own calls may access it
    MANAGED = 1
    PINNED = 2
    HOST = 3  # no kernel may access it
    ANY = 4


@dataclass(eq=False)
class Elements:
    """What the spec and the signature say of a buffer's contents."""

    size: int  # 1 for void
    is_integer: bool = False
    signed: bool = False
    allowed: Callable[[Poly], Formula] | None = None  # the spec's `values`
    # In its place for floats and columns: what holds of the bits that the caller put at an offset.
    initially: Callable[[Poly, Poly], Formula] | None = None
    is_sorted: bool = False
    is_unique: bool = False
    first: Poly | None = None
    last: Poly | None = None
    longest: Poly | None = None  # of the segments of a sorted table
    sums: Region | None = None  # of a table of counts: its running sums, which lie in no memory
    pointee: tuple[str, Poly | None] | None = None  # of a table of pointers: a name, and each buffer's bytes
    readers: dict[int, FunctionSymbol] = field(default_factory=dict)  # its first contents, by width
    offsets: list[Poly] = field(default_factory=list)  # where a sorted or unique buffer has been read
    view: tuple[tuple[Poly, Poly], ...] = ()  # of a strided buffer: each extent, with its stride in elements
    strictest_use: tuple[int, Site] | None = None  # an access that needs more alignment than an element
    pointee_use: tuple[int, Site] | None = None  # the same of the buffers that it points to, beyond a byte
    padding: frozenset[int] = frozenset()  # the bytes of an element that belong to no member
    is_whole: bool = False  # a store owes every other byte, which one to a union does not


@dataclass(eq=False, slots=True)
class Region:
    name: str  # for the report
    size: Poly | int | None  # in bytes; None when it is not known
    align: int = 1
    storage: Storage = Storage.CELLS
    key: str = ""  # the same from one run of the program to the next
    initial: Callable[[], Contents] | None = None
    elements: Elements | None = None
    serial: int = field(default_factory=lambda: _serials.next())
    is_aligned_on_demand: bool = False  # its base suits any vector, though code cannot rely on its address
    is_returned: bool = False  # a framework allocated it, so the caller may get it
    space: Space = Space.ANY
    variables: tuple[Poly, ...] = ()  # the thread, block or loop counters that have one such object each
    is_inherited: bool = False  # an earlier call allocated it, so it may hold anything
    is_blurred: bool = False  # its cells no longer show which of them are written
    allocator: str = ""  # what may free it: "runtime", "pinned", "heap" or "device heap"
    table: Elements | None = None  # the caller's pointers, one of which leads to it

    @property
    def is_output(self) -> bool:
        return self.storage in (Storage.BUFFER, Storage.POINTEE) or self.is_returned

    @property
    def with_sums(self) -> tuple[Region, ...]:
        return (self, self.elements.sums) if self.elements and self.elements.sums else (self,)

    @property
    def starts_unwritten(self) -> bool:
        return (
            self.storage in (Storage.CELLS, Storage.WORKSPACE, Storage.SHARED)
            and self.initial is None
            and not self.is_inherited
        )

    @property
    def base(self) -> Variable:
        """Its address, in units of its alignment."""
        if self not in _bases:
            space = _SHARED_SPACE if self.storage is Storage.SHARED else _ADDRESS_SPACE
            _bases[self] = Variable(f"address of {self.name}", (1, space // self.align))
        return _bases[self]

    @property
    def is_address_taken(self) -> bool:
        return self in _bases

    def address(self) -> Poly:
        return self.base.poly * self.align


NULL = Region("a null pointer", 0, 1 << 12, serial=-1)


def next_serial() -> int:
    return _serials.next()


class Contents:
    """Cells that do not overlap, by offset. Only the state that is its `owner` may change it."""

    __slots__ = ("cells", "freed", "owner", "widest")

    def __init__(self, owner: object = None) -> None:
        self.cells: dict[int, tuple[int, Value]] = {}
        self.widest = 1
        self.freed: Formula = FALSE
        self.owner = owner

    def copy(self, owner: object) -> Contents:
        other = Contents(owner)
        other.cells, other.widest, other.freed = self.cells.copy(), self.widest, self.freed
        return other

    def overlapping(self, offset: int, size: int) -> Iterator[tuple[int, int, Value]]:
        cells, end = self.cells, offset + size
        first = offset - self.widest + 1
        starts = (
            [start for start in range(first, end) if start in cells]
            if end - first < len(cells)
            else sorted(cells)
        )
        for start in starts:
            width, value = cells[start]
            if start < end and offset < start + width:
                yield start, width, value

    def put(self, offset: int, size: int, value: Value) -> None:
        """Fill bytes that no other cell overlaps."""
        if value is UNDEFINED:
            self.cells.pop(offset, None)
        else:
            self.cells[offset] = size, value
            self.widest = max(self.widest, size)
