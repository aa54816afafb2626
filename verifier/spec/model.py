"""A loaded spec: inheritance resolved, paths absolute, expressions parsed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verifier.results import Kind
from verifier.spec.declarations import Declared
from verifier.spec.fold import SyntaxTree
from verifier.spec.tensors import DEFAULT_MAX_DIM, Items, Tensor, TensorList, WordChoice
from verifier.targets import DEVICE_FACTS

Instance = Mapping[str, int | str]  # one combination of the matrix
TARGET = "device.target"  # in the matrix of a spec with several targets
DATABASE_ENTRY = "database.entry"  # in an instance: a later entry of the source in its compile database
INSTANCE = "instance"  # the size that holds a position in the list that `instances` names


@dataclass(frozen=True)
class Expression:
    """A parsed expression, of only the syntax that specs allow."""

    text: str
    tree: SyntaxTree = field(compare=False, repr=False)
    key: str = ""  # where it stands, such as "buffers.x.size"
    file: str = ""
    line: int = 0


FULL_ALIGNMENT = 256  # of an allocation
BY_ELEMENT = 0  # the alignment of a buffer that may start at any element of an allocation


@dataclass(frozen=True)
class Buffer:
    size: Expression | None = None  # in elements; exactly one of size and bytes is set
    bytes: Expression | None = None
    written: bool | Expression = False  # or the condition on the sizes under which it must be
    read: bool = False
    values: Expression | None = None
    sorted: bool = False
    unique: bool = False
    first: Expression | None = None
    last: Expression | None = None
    align: int = FULL_ALIGNMENT  # or BY_ELEMENT
    starts: str | int | None = None  # the table with the starts of these lengths, or its own column with them
    limit: Expression | None = None  # the most that a start and its length add up to
    longest: Expression | None = None  # the most by which a sorted table rises from one element to the next
    sum: Expression | None = None  # of its elements, none of which is negative
    nullable: bool = False
    pointee_bytes: Expression | None = None  # of each buffer that its elements point to
    shape: tuple[Expression, ...] = ()  # of a strided view, whose span is then `size`
    strides: tuple[Expression, ...] = ()  # in elements
    element: str = ""  # an integer type such as "int32", in place of the one that the pointer declares

    @property
    def written_if(self) -> Expression | None:
        return self.written if isinstance(self.written, Expression) else None

    @property
    def owed(self) -> list[bool]:
        """For each kind of access that every element must get, whether it is a write."""
        return [True] * bool(self.written) + [False] * self.read

    def alignment(self, element_bytes: int) -> int:
        return self.align or max(element_bytes & -element_bytes, 1)


@dataclass(frozen=True)
class Contract:
    """What a function or a kernel needs and does, in terms of its own parameters."""

    function: str
    reason: str
    parameters: tuple[Declared, ...] | None = None  # for one that has no source
    requires: tuple[Expression, ...] = ()
    reads: tuple[tuple[str, Expression], ...] = ()  # pointers, each with a count of elements
    writes: tuple[tuple[str, Expression], ...] = ()
    returns: Expression | None = None
    ensure: tuple[Expression, ...] = ()
    origin: str = ""  # "file:line"

    @property
    def expressions(self) -> tuple[Expression, ...]:
        sizes = (size for _, size in (*self.reads, *self.writes))
        return (*self.requires, *sizes, *self.ensure, *filter(None, [self.returns]))


@dataclass(frozen=True)
class Allowance:
    kind: Kind
    function: str
    reason: str


@dataclass(frozen=True)
class Waiver:
    """Lets one undecided place pass. Every field that is set must match it."""

    reason: str
    code: str | None = None  # part of the source line; white space is ignored
    line: int | None = None
    file: str | None = None  # how its path ends
    function: str | None = None
    kind: Kind | None = None


@dataclass(frozen=True)
class LaunchArgument:
    type: str  # as NumPy names it
    name: str = ""  # of a buffer or a float
    is_buffer: bool = False
    value: Expression | None = None  # of an integer


@dataclass(frozen=True)
class DeclaredLaunch:
    """Stands in for host code. The spec's `source` and `entry` are then the kernel's."""

    sizes: tuple[str, ...]
    grid: tuple[Expression, ...]
    block: tuple[Expression, ...]
    arguments: tuple[LaunchArgument, ...]
    counts_threads: bool = False  # `grid` is a global size
    guard: Expression | None = None
    shared_bytes: Expression | None = None
    macros: Mapping[str, Expression] = field(default_factory=dict)

    @property
    def expressions(self) -> list[Expression | None]:
        values = (*(each.value for each in self.arguments), *self.macros.values())
        return [self.guard, *self.grid, *self.block, self.shared_bytes, *values]


@dataclass(frozen=True)
class Spec:
    path: Path  # the spec file, or the source when there is none
    source: Path
    entry: str
    target: str
    guards: tuple[str, ...] = ()
    setup: str | None = None
    covers: tuple[str, ...] = ()  # a scan's entries for which this spec stands, besides its own
    std: str = "c++17"
    include: tuple[Path, ...] = ()
    defines: Mapping[str, int | str] = field(default_factory=dict)
    positive: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    assume: tuple[Expression, ...] = ()
    must_accept: Expression | None = None
    ensure: tuple[Expression, ...] = ()
    rejects: Expression | None = None
    reproduce: str | None = None
    let: Mapping[str, Expression] = field(default_factory=dict)  # each names only earlier ones
    buffers: Mapping[str, Buffer] = field(default_factory=dict)
    matrix: Mapping[str, tuple[int | str, ...]] = field(default_factory=dict)
    allow: tuple[Allowance, ...] = ()
    waive: tuple[Waiver, ...] = ()
    expect: tuple[Kind, ...] = ()
    max_bytes: int = 2**40
    memory: int | None = None  # the most bytes that all declared buffers hold together
    max_dim: int = DEFAULT_MAX_DIM
    tensors: Mapping[str, Tensor] = field(default_factory=dict)  # each is among the buffers too
    objects: Mapping[str, WordChoice | Items | TensorList] = field(default_factory=dict)
    derived: Mapping[str, Expression] = field(default_factory=dict)  # 64-bit parameters of an adapter
    flags: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()  # compiled apart, and linked with `source`
    compile_commands: Path | None = None
    later_entries: tuple[Instance, ...] = ()  # the database's other ways to compile it, with their targets
    clang: Path | None = None  # from the command line only: a spec never names a program to run
    host_only: bool = False
    judge_all: bool = False  # a race, a divergence or a hang that is not judged makes the verdict unknown
    instances: str = ""  # a list of C++ types, for each of which `Instance` stands in turn
    fixed: Mapping[str, int | float | str] = field(
        default_factory=dict
    )  # a string is "null" or an enumerator
    contract: tuple[Contract, ...] = ()
    launch: DeclaredLaunch | None = None
    names: Mapping[str, str] = field(default_factory=dict)  # how the user's guard spells each size
    files: tuple[Path, ...] = ()  # this spec's file and those that it extends
    origins: Mapping[str, str] = field(default_factory=dict)  # "file:line" of keys such as "buffers.x"

    @property
    def elements(self) -> dict[str, str]:
        return {name: each.element for name, each in self.buffers.items()}

    @property
    def stated_facts(self) -> set[str]:
        """The device facts that its expressions name."""
        stated = [*self.assume, *self.let.values(), *self.ensure, self.must_accept, self.rejects]
        for buffer in self.buffers.values():
            stated += [buffer.size, buffer.bytes, buffer.pointee_bytes, buffer.written_if]
            stated += [buffer.values, buffer.first, buffer.last, buffer.limit, buffer.longest, buffer.sum]
        return {fact for fact in DEVICE_FACTS for each in stated if each and f"device.{fact}" in each.text}
