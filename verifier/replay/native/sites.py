"""The places that are checked. Machine code reports a place by its number."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from verifier.frontend import toolchain
from verifier.replay.native.debug_info import DebugInfo
from verifier.replay.native.ir_text import FunctionText, InstructionText, ModuleText, integer_bits
from verifier.results import Kind, Place

HARNESS = Path(__file__).resolve().parent.parent / "harness"
DRIVER_FILE = "<driver>"
VALUE_CHANGES = (Kind.WRAP, Kind.NARROWING)
# A report of these may be harmless.
JUDGED_BY_USE = (
    *VALUE_CHANGES,
    Kind.OUT_OF_BOUNDS,
    Kind.MISALIGNED,
    Kind.UNINITIALISED,
    Kind.INVALID_CALL,
    Kind.RACE,
)
CHANGES_SIGN = "changes its sign as"  # in a message, between a value and a type of the same width
UNMODELLED = "unmodelled"

# Inlined, so that code without a fault pays for one branch.
CHECK_DEFINITION = """
declare void @__guardproof_report(i32, i64, i64)
define internal void @__guardproof_check(i1 %failed, i32 %site, i64 %a, i64 %b) alwaysinline {
  br i1 %failed, label %report, label %done
report:
  call void @__guardproof_report(i32 %site, i64 %a, i64 %b) cold
  br label %done
done:
  ret void
}
"""


@dataclass(frozen=True)
class CheckSite:
    place: Place  # with line 0 in a bundled header: the user's call is reported instead
    kind: str = ""  # empty for a call or an access, where the harness names the fault
    message: str = ""  # %d and %u stand for the two numbers that the check passes
    certain: bool = True  # False where the IR does not say if a value is signed, or an address is accessed
    in_runtime: bool = False  # it lies in a bundled runtime header, or calls into one


@dataclass
class Sites:
    allowed: Collection[tuple[Kind, str]] = ()  # a kind, and a function in which it is intended
    table: list[CheckSite] = field(default_factory=lambda: [CheckSite(Place("", 0))])
    lines: dict[Place, int] = field(default_factory=dict)  # one site for each line

    def add(self, site: CheckSite) -> int:
        self.table.append(site)
        return len(self.table) - 1

    def allows(self, kind: str, function: str) -> bool:
        return any(kind == allowed and _bare(name) == _bare(function) for allowed, name in self.allowed)


def _bare(function: str) -> str:
    return function.partition("<")[0].rpartition("::")[2]


def is_driver(file: str) -> bool:
    return file.endswith(DRIVER_FILE) or file.startswith(str(HARNESS))


def is_users(file: str) -> bool:
    return bool(file) and not is_driver(file) and not toolchain.is_bundled(file)


@cache
def is_runtime(file: str) -> bool:
    return toolchain.is_bundled(file) and toolchain.standard_header(file) is None


class Checker:
    """Adds checks to one function."""

    def __init__(self, module: ModuleText, function: FunctionText, sites: Sites) -> None:
        self.module, self.function, self.sites = module, function, sites
        self.debug = DebugInfo(module.metadata)
        self.file = self.file_of(function)
        self.definitions = {step.result: step for step in function.body if step.result}

    def file_of(self, function: FunctionText) -> str:
        """clang's stub for a kernel has the kernel's line, but stands for the launch: it is in no file."""
        return "" if "__device_stub__" in function.name else self.debug.place("", function.subprogram).file

    def site(self, step: InstructionText, kind: str = "", message: str = "", certain: bool = True) -> int:
        place = self.debug.place(step.location, self.function.subprogram)
        in_runtime = is_runtime(place.file)
        if not self.file or not is_users(place.file):
            place, certain = Place("", 0), certain and kind not in VALUE_CHANGES
        return self.sites.add(CheckSite(place, kind, message, certain, in_runtime))

    def line_site(self, step: InstructionText) -> int:
        """A site that stands for all of a line of the user's, or 0 elsewhere."""
        place = replace(self.debug.place(step.location, self.function.subprogram), column=0)
        if not self.file or not place.line or not is_users(place.file):
            return 0
        if place not in self.sites.lines:
            self.sites.lines[place] = self.sites.add(CheckSite(place))
        return self.sites.lines[place]

    def check(
        self, step: InstructionText, failed: str, kind: str, message: str, *numbers: str, certain: bool = True
    ) -> None:
        """Report before `step` when the i1 value `failed` is true. `numbers` are up to two i64 values."""
        if is_driver(self.file) or self.sites.allows(
            kind, self.debug.field(self.function.subprogram, "name")
        ):
            return
        a, b = (*numbers, "0", "0")[:2]
        site = self.site(step, kind, message, certain)
        step.before.append(f"call void @__guardproof_check(i1 {failed}, i32 {site}, i64 {a}, i64 {b})")

    def value(self, step: InstructionText, expression: str) -> str:
        """Compute a value just before `step`."""
        return self.function.define(step.before, expression)

    def as_i64(self, step: InstructionText, type_: str, value: str, signed: bool) -> str:
        bits = integer_bits(type_)
        if bits == 64:
            return value
        conversion = "trunc" if bits > 64 else "sext" if signed else "zext"
        return self.value(step, f"{conversion} {type_} {value} to i64")
