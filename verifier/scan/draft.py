"""A spec while it is being inferred, and its text."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from verifier.frontend.build import DEFAULT_STD
from verifier.results import Need, Place
from verifier.spec import Spec
from verifier.spec.loader import from_text
from verifier.spec.model import TARGET


@dataclass
class Operand:
    """A tensor or a pointer. Its sizes are expressions of the draft's free sizes."""

    name: str
    shape: list[str]
    dtype: str | list[str] = "float32"  # or the name of a tensor that has the same
    device: str = "cuda"
    optional: bool | None = None
    align: int | str = 0  # as a spec has it, where the code uses the low bits of its address
    empty_axis: int | None = None  # its size may be 0, and the tensor then stands for none
    is_pointer: bool = False
    in_bytes: bool = False  # a pointer to void
    element: str = ""  # the integers that the code takes a pointer to void to hold
    table: str = ""  # it is no parameter, but any of the buffers that this operand's elements point to
    spelled: str = ""  # how the code reaches its methods, such as "bias->"; default: its name and a dot
    asked: set[int] = field(default_factory=set)  # the axes whose sizes the code can see
    unread: set[int] = field(default_factory=set)  # those of them that only PyTorch's operators see
    in_strides: set[int] = field(default_factory=set)  # the axes whose sizes it can see in a stride
    is_counted: bool = False  # the code reads `numel`
    is_flat: bool = False  # it sees nothing else of the shape
    may_grow: bool = False  # it would not notice more dimensions at the end
    is_copied: bool = False  # it would only pass them on, to what it allocates like it
    pitches: dict[int, str] = field(default_factory=dict)  # axes along which it is a slice, and of what size
    values: str = ""
    is_sorted: bool = False
    longest: str = ""  # of its segments, if it is sorted
    total: str = ""  # what its counts add up to
    segments: tuple[str | int, str] | None = None  # the spec's `starts` and `limit`
    is_result: bool = False  # it is no parameter, and must be written
    allocation: int | None = None  # the number of that, in C++
    returned_if: str = ""  # where not every call returns it
    ends: tuple[str, str] | None = None  # its first and its last value
    last: str = ""  # its last value, where nothing is known of the first
    order: tuple[int, ...] | None = (
        None  # its axes from the slowest, if not in turn; others have a stride of 0
    )

    greatest: str = ""  # the size that it holds sorted offsets into, where recorded calls show that

    def hold_offsets(self, greatest: str) -> None:
        self.greatest, self.values, self.is_sorted = greatest, f"0 <= value <= {greatest}", True
        self.ends = self.ends and ("0", greatest)

    def method(self, call: str) -> str:
        return f"{self.spelled or self.name + '.'}{call}"

    def rank_need(self, rank: int) -> str:
        return f"{self.name} has {rank} dimension{'s' * (rank != 1)}"

    @property
    def slice_need(self) -> str:
        return f"{self.name} is a slice of a contiguous tensor"

    @property
    def strides(self) -> list[str]:
        steps = [self.pitches.get(axis, size) for axis, size in enumerate(self.shape)]
        grouped = [each if re.fullmatch(r"[\w *]+", each) else f"({each})" for each in steps]
        order = range(len(steps)) if self.order is None else self.order
        found = {axis: " * ".join(grouped[x] for x in order[n + 1 :]) or "1" for n, axis in enumerate(order)}
        return [found.get(axis, "0") for axis in range(len(steps))]


@dataclass
class Draft:
    operands: dict[str, Operand] = field(default_factory=dict)
    objects: dict[str, object] = field(default_factory=dict)  # as `[objects]` has them
    fixed: dict[str, object] = field(default_factory=dict)
    free: list[str] = field(default_factory=list)
    sums: list[str] = field(default_factory=list)  # those of them that counts add up to; they may be 0
    items: list[str] = field(default_factory=list)  # of lists of integers; they are free too, and scalars
    positive: list[str] = field(default_factory=list)
    assume: list[str] = field(default_factory=list)
    scalars: dict[str, bool] = field(default_factory=dict)  # the integer parameters, and if each is signed
    sentinels: dict[str, list[int]] = field(default_factory=dict)  # negative values that other drafts have
    wide: set[str] = field(default_factory=set)  # those of them that are meant to pass 32 bits
    names: dict[str, str] = field(default_factory=dict)  # how the code would spell each free size
    label: dict[str, int | str] = field(default_factory=dict)  # what tells it from the entry's other drafts
    switched: dict[str, int | str] = field(
        default_factory=dict
    )  # the part of that which says how a switch is set
    needs: list[Need] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)  # what the spec cannot ask for
    unbounded: set[str] = field(default_factory=set)  # buffers with an access that no need was found for
    loose_tables: set[str] = field(default_factory=set)  # of integers, which may lack the need for such a one
    scratch: list[str] = field(default_factory=list)  # results that the sizes do not tell from scratch
    scattered: set[str] = field(default_factory=set)  # allocations that are written where contents say
    untyped: set[str] = field(default_factory=set)  # tensors whose dtype the code does not check
    indexing: set[str] = field(default_factory=set)  # those of them that turned out to hold indices
    check: str = "TORCH_CHECK({});"  # the statement that enforces a condition

    def add_need(self, text: str, place: Place, condition: str = "", about: Operand | None = None) -> None:
        """`condition` is in the code's own terms. It is owed only where an optional operand is given."""
        if condition and about and about.optional:
            condition = f"{self.is_absent(about)} {self.word('or')} ({condition})"
        if condition and about and about.empty_axis is not None:
            condition = f"{about.method('numel()')} == 0 || ({condition})"
            text = f"{text}, unless {about.name} is empty"
        if all(each.text != text for each in self.needs):
            self.needs.append(
                Need(text, place.file, place.line, place.column, condition and self.check.format(condition))
            )

    def add_emptiness_need(self, operand: Operand, place: Place) -> None:
        self.add_need(self.emptiness(operand.name), place, f"{operand.method('numel()')} > 0", operand)

    @staticmethod
    def emptiness(tensor: str) -> str:
        return f"{tensor} is not empty"

    def fresh(self, wish: str, taken: Collection[str] = ()) -> str:
        """Add a free size."""
        name = re.sub(r"\W+", "_", wish.lstrip("*"), flags=re.ASCII)
        while name in {*taken, *self.free, *self.items, *self.scalars, *self.operands}:
            name += "_"
        self.free.append(name)
        return name

    def leave_out(self, name: str) -> None:
        """Drop an operand, with its sizes and what is needed of it."""
        operand = self.operands.pop(name)
        own = {*operand.shape, *operand.pitches.values()}
        self.free = [each for each in self.free if each not in own]
        self.assume = [each for each in self.assume if own.isdisjoint(re.findall(r"\w+", each))]
        self.needs = [each for each in self.needs if not each.text.startswith(f"{name} ")]

    @property
    def is_python(self) -> bool:
        return not self.check.endswith(";")

    @property
    def multiprocessors(self) -> str:
        """How the code would spell their count."""
        if self.is_python:
            return "torch.cuda.get_device_properties().multi_processor_count"
        has_aten = self.check.startswith("TORCH_CHECK")
        return "at::cuda::getCurrentDeviceProperties()->" * has_aten + "multiProcessorCount"

    def word(self, connective: str) -> str:
        return connective if self.is_python else {"and": "&&", "or": "||"}[connective]

    def is_absent(self, operand: Operand) -> str:
        if self.is_python:
            return f"{operand.name} is None"
        return f"!{operand.name}" if operand.is_pointer or operand.spelled else f"!{operand.name}.defined()"

    def body(self, memory: int | None) -> str:
        """The text of the spec, but for what `header` gives."""
        lines = [f"memory = {memory}"] if memory and self.operands else []
        positive = [each for each in self.positive if each not in self.sums]
        lists = {"free": [*self.free, *self.items], "positive": positive, "assume": self.assume}
        lines += [f"{key} = {_toml(list(dict.fromkeys(each)))}" for key, each in lists.items() if each]
        pointees = {
            each.table: {"pointee_bytes": each.shape[0]} for each in self.operands.values() if each.table
        }
        given = [
            (name, each, pointees.get(name, {})) for name, each in self.operands.items() if not each.table
        ]
        tables: dict[str, dict[str, object]] = {
            "buffers": {name: _buffer(each, more) for name, each, more in given if each.is_pointer},
            "tensors": {name: _tensor(each) | more for name, each, more in given if not each.is_pointer},
            "objects": self.objects,
            "fixed": self.fixed,
            "names": {name: text for name, text in self.names.items() if name in lists["free"]},
        }
        for title, table in tables.items():
            rows = (f"{_key(name)} = {_toml(value)}" for name, value in table.items())
            lines += ["", f"[{title}]", *rows] if table else []
        return "\n".join(lines) + "\n"


def header(built: Spec, folder: Path | None = None) -> str:
    """The keys that say what to compile. Paths start at `folder`, if the spec is to be saved there."""
    path: Callable[[Path], str] = (
        str if folder is None else lambda p: Path(os.path.relpath(p, folder)).as_posix()
    )
    keys: dict[str, object] = {
        "source": path(built.source),
        "entry": built.entry,
        "guard": list(built.guards),
        "sources": list(map(path, built.sources)),
        "target": list(built.matrix[TARGET])
        if TARGET in built.matrix
        else ""
        if _is_per_entry(built)
        else built.target,
        "std": "" if built.std == DEFAULT_STD else built.std,
        "include": list(map(path, built.include)),
        "defines": dict(built.defines),
        "compile_commands": built.compile_commands and path(built.compile_commands),
        "host_only": built.host_only,
    }
    return "".join(f"{key} = {_toml(value)}\n" for key, value in keys.items() if value)


def _is_per_entry(built: Spec) -> bool:
    """Whether its compile database gives the targets."""
    return any(TARGET in each for each in built.later_entries)


def loaded(built: Spec, body: str) -> Spec:
    return replace(from_text(built.path, header(built) + body), clang=built.clang)


def _contents(operand: Operand) -> Iterator[tuple[str, object]]:
    yield from [("values", operand.values)] if operand.values else []
    yield from [("align", operand.align)] if operand.align else []
    yield from [("sorted", True)] if operand.is_sorted else []
    yield from [("longest", operand.longest)] if operand.longest else []
    yield from [("sum", operand.total)] if operand.total else []
    yield from zip(("starts", "limit"), operand.segments or (), strict=False)
    yield from zip(("first", "last"), operand.ends or (), strict=False)
    yield from [("last", operand.last)] if operand.last and not operand.ends else []


def _buffer(operand: Operand, more: Mapping[str, str]) -> object:
    keys = {"bytes" if operand.in_bytes else "size": operand.shape[0], **dict(_contents(operand)), **more}
    keys |= {"element": operand.element} if operand.element else {}
    keys |= {"nullable": True} if operand.optional else {}
    return operand.shape[0] if keys.keys() == {"size"} else keys


def _tensor(operand: Operand) -> dict[str, object]:
    keys: dict[str, object] = {"numel": operand.shape[0]} if operand.is_flat else {"shape": operand.shape}
    keys |= {"strides": operand.strides} if operand.pitches or operand.order is not None else {}
    keys["dtype"] = operand.dtype
    keys |= {} if operand.device == "cuda" else {"device": operand.device}
    keys |= {} if operand.optional is None else {"optional": operand.optional}
    keys |= {"allocation": operand.allocation} if operand.allocation else {}
    keys |= {"written": operand.returned_if or True} if operand.is_result else {}
    return keys | dict(_contents(operand))


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w+", name, re.ASCII) else _toml(name)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(each)}' for key, each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)  # TOML reads JSON's strings, integers and bools
