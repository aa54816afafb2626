"""A loaded spec: inheritance resolved, paths absolute, expressions parsed."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verifier.results import Kind

Instance = Mapping[str, int | str]  # one combination of the matrix


@dataclass(frozen=True)
class Expression:
    """A parsed expression, of only the syntax that specs allow."""

    text: str
    tree: ast.expr = field(compare=False, repr=False)
    key: str = ""  # where it stands, such as "buffers.x.size"
    file: str = ""
    line: int = 0


@dataclass(frozen=True)
class Buffer:
    size: Expression | None = None  # in elements; exactly one of size and bytes is set
    bytes: Expression | None = None
    written: bool = False
    read: bool = False
    values: Expression | None = None
    sorted: bool = False
    first: Expression | None = None
    last: Expression | None = None
    align: int = 256
    nullable: bool = False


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
class Spec:
    path: Path  # the spec file, or the source when there is none
    source: Path
    entry: str
    target: str
    guards: tuple[str, ...] = ()
    setup: str | None = None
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
    inferred: bool = False  # no spec file: sizes are at least 1, and buffers have no known size
    files: tuple[Path, ...] = ()  # this spec's file and those that it extends
    origins: Mapping[str, str] = field(default_factory=dict)  # "file:line" of keys such as "buffers.x"
