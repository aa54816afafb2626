"""Checks for out-of-bounds and misaligned accesses.

An address that is derived from a variable in the same function is compared with that variable. Any
other goes to the harness, which knows the buffers. An access that fails is diverted, so that the
run goes on and one fault hides no other.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from verifier.replay.native.ir_text import InstructionText, ModuleText, operand, split_list, split_type
from verifier.replay.native.renaming import SUFFIX
from verifier.replay.native.sites import Checker
from verifier.results import Kind
from verifier.targets import WIDEST_ACCESS, Target

READ, WRITE, BULK = 1, 2, 4  # as in harness/checks.h
_PADDING = 256  # around a local array; as in harness/checks.h
_SCRATCH_BYTES = 4096

MEMORY_DECLARATIONS = f"""
@__guardproof_scratch = internal global [{_SCRATCH_BYTES} x i8] zeroinitializer, align 256
declare i32 @__guardproof_allows(ptr, i64, i32, i32, i32)
"""
PROCESSOR_DECLARATIONS = """
@__guardproof_locals = external global ptr
declare void @__guardproof_enter_local(ptr, i64)
declare void @__guardproof_copy(ptr, ptr, i64)
declare void @__guardproof_fill(ptr, i32, i64)
"""

_ACCESS = re.compile(r"(load|store|atomicrmw|cmpxchg) (?:atomic |weak |volatile )*")
_ORDERING = re.compile(r'(?: (?:syncscope\("[^"]*"\)|unordered|monotonic|acquire|release|acq_rel|seq_cst))+$')
_ADDRESS = re.compile(r"getelementptr [a-z ]*?(?:\(|(?=i\d|[%\[{<]|ptr|float|double|half|bfloat))")
TRANSFER = re.compile(r"@(?:llvm\.)?mem(cpy|move|set)(?:\.|$)")


@dataclass(frozen=True)
class _CheckedVariable:
    address: str
    type: str
    description: str


@dataclass(frozen=True)
class CheckedAccess:
    operation: str  # load, store, atomicrmw or cmpxchg
    type: str
    pointer: str
    value: str  # what it stores or combines, if anything
    align: int

    @property
    def is_plain(self) -> bool:
        return self.operation in ("load", "store")


def access_of(step: InstructionText) -> CheckedAccess | None:
    return _access(step.text) if _ACCESS.match(step.text) else None


@lru_cache(maxsize=1 << 16)  # Every pass asks, and unoptimised code repeats itself.
def _access(text: str) -> CheckedAccess:
    match = _ACCESS.match(text)
    assert match is not None
    operands = [_ORDERING.sub("", each) for each in split_list(text[match.end() :])]
    is_plain = match[1] in ("load", "store")
    type_, value = split_type(operands[0 if is_plain else -2])
    pointer = operands[is_plain].partition("ptr ")[2]
    return CheckedAccess(match[1], type_, pointer, value.strip(), _alignment(operands[-1]))


def address_of(text: str) -> tuple[str, str, list[tuple[str, str]]]:
    """The type, the base and the indices of a `getelementptr`."""
    if not (address := _ADDRESS.match(text)):
        return "", "", []
    type_, base, *indices = split_list(text[address.end() :])
    return type_, operand(base)[1], [operand(index) for index in indices]


def check_memory(checker: Checker, on_host: bool) -> None:
    for step in checker.function.body:
        if step.from_sanitizer:
            continue
        if access := access_of(step):
            _check_access(checker, step, access)
        elif transfer := TRANSFER.match(step.call()[0]):
            _check_transfer(checker, step, transfer[1] == "set", on_host)


def _check_access(checker: Checker, step: InstructionText, access: CheckedAccess) -> None:
    pointer, width = access.pointer, checker.module.stored_size(access.type)
    mode = {"load": READ, "store": WRITE}.get(access.operation, READ | WRITE)
    allowed = _allowed(checker, step, pointer, str(width), access.align, mode)
    if allowed != "true":
        diverted = _diverted(checker, step, allowed, pointer)
        head, _, tail = (step.text.rpartition if access.is_plain else step.text.partition)(f"ptr {pointer}")
        step.text = f"{head}ptr {diverted}{tail}"


def _check_transfer(checker: Checker, step: InstructionText, fills: bool, on_host: bool) -> None:
    arguments = step.call()[1]
    (_, to), (source_type, source), (length_type, length) = map(operand, arguments[:3])
    if length_type != "i64" or step.opcode != "call":
        return
    writable = _allowed(checker, step, to, length, _alignment(arguments[0]), WRITE | BULK)
    readable = (
        "true" if fills else _allowed(checker, step, source, length, _alignment(arguments[1]), READ | BULK)
    )
    if writable == readable == "true":
        return
    checked_length = length
    if not on_host and length.isdigit() and int(length) <= _SCRATCH_BYTES:
        # A struct is copied this way. With its length still constant, that is a plain load and store.
        to = to if writable == "true" else _diverted(checker, step, writable, to)
        source = source if readable == "true" else _diverted(checker, step, readable, source)
    else:
        allowed = checker.value(step, f"and i1 {writable}, {readable}")
        checked_length = checker.value(step, f"select i1 {allowed}, i64 {length}, i64 0")
    if on_host:  # Either end may be on the device.
        if fills:
            byte = checker.value(step, f"zext i8 {source} to i32") if source_type == "i8" else source
            call = f"call void @__guardproof_fill(ptr {to}, i32 {byte}, i64 {checked_length})"
        else:
            call = f"call void @__guardproof_copy(ptr {to}, ptr {source}, i64 {checked_length})"
    else:
        if fills and source_type != "i8":
            source = checker.value(step, f"trunc i32 {source} to i8")
        name, middle = ("@llvm.memset.p0.i64", "i8") if fills else ("@llvm.memmove.p0.p0.i64", "ptr")
        checker.module.declarations.setdefault(name, f"declare void {name}(ptr, {middle}, i64, i1)")
        call = f"call void {name}(ptr {to}, {middle} {source}, i64 {checked_length}, i1 false)"
    step.before.append(call)
    step.text = f"bitcast ptr {to} to ptr" if step.result else ""


def _diverted(checker: Checker, step: InstructionText, allowed: str, pointer: str) -> str:
    return checker.value(step, f"select i1 {allowed}, ptr {pointer}, ptr @__guardproof_scratch")


def _alignment(text: str) -> int:
    match = re.search(r"\balign (\d+)", text)
    return int(match[1]) if match else 1


def _allowed(checker: Checker, step: InstructionText, pointer: str, width: str, align: int, mode: int) -> str:
    """Check an access, and return the i1 value that says whether it may happen."""
    root, in_a_member = root_of(checker, pointer)
    variable = _variable(checker, root)
    if variable is None:
        arguments = f"ptr {pointer}, i64 {width}, i32 {align}, i32 {mode}, i32 {checker.site(step)}"
        answer = checker.value(step, f"call i32 @__guardproof_allows({arguments})")
        return checker.value(step, f"icmp ne i32 {answer}, 0")
    size = checker.module.size(variable.type)
    if in_a_member and width.isdigit() and int(width) <= size:
        return "true"

    address = checker.value(step, f"ptrtoint ptr {pointer} to i64")
    offset = checker.value(step, f"sub i64 {address}, {checker.value(step, f'ptrtoint ptr {root} to i64')}")
    past = checker.value(step, f"icmp ugt i64 {offset}, {size}")
    too_wide = checker.value(
        step, f"icmp ugt i64 {width}, {checker.value(step, f'sub i64 {size}, {offset}')}"
    )
    outside = checker.value(step, f"or i1 {past}, {too_wide}")
    access = f"a {'write' if mode & WRITE else 'read'} of %u bytes at offset %d of {variable.description}"
    checker.check(step, outside, Kind.OUT_OF_BOUNDS, f"{access}, which has {size} bytes", width, offset)
    askew = checker.value(step, f"icmp ne i64 {checker.value(step, f'and i64 {address}, {align - 1}')}, 0")
    checker.check(step, askew, Kind.MISALIGNED, f"{access} is not aligned to {align}", width, offset)
    if root in checker.module.shared and align > 1:  # It could also lie at an aligned address.
        odd = checker.value(step, f"icmp ne i64 {checker.value(step, f'and i64 {offset}, {align - 1}')}, 0")
        message = f"{access} is aligned to {align} in only some layouts"
        checker.check(step, odd, Kind.MISALIGNED, message, width, offset, certain=False)
    return checker.value(step, f"xor i1 {checker.value(step, f'or i1 {outside}, {askew}')}, true")


def root_of(checker: Checker, pointer: str) -> tuple[str, bool]:
    """Follow an address back through its offsets. Also say whether they only select struct members."""
    members_only = True
    while True:
        text = checker.definitions[pointer].text if pointer in checker.definitions else pointer
        if address := _ADDRESS.match(text):
            type_, base, *indices = split_list(text[address.end() :])
            members_only &= type_[0] in "%{" and indices[0] == "i32 0" and len(indices) == 2
            pointer = operand(base)[1]
        elif cast := re.fullmatch(r"bitcast ptr (\S+) to ptr", text):
            pointer = cast[1]
        else:
            return pointer, members_only


def _variable(checker: Checker, address: str) -> _CheckedVariable | None:
    module = checker.module
    if address in module.globals:
        if module.globals[address].startswith("external "):
            return None
        kind = "shared memory" if address in module.shared else "the global"
        return _CheckedVariable(address, module.global_type(address), f"{kind} '{source_name(address)}'")
    type_ = local_type(checker.definitions.get(address))
    name = checker.debug.field(checker.function.variables.get(address, ""), "name")
    for parameter in checker.function.parameters:
        if parameter.endswith(f" {address}") and (copied := re.search(r"\bby(?:val|ref)\((.*)", parameter)):
            type_ = split_type(copied[1])[0]
    return (
        _CheckedVariable(address, type_, f"the local '{name}'" if name else "a temporary") if type_ else None
    )


def source_name(symbol: str) -> str:
    """Return the last identifier of a mangled name."""
    name = rest = SUFFIX.sub("", symbol.strip('@"'))
    while symbol.startswith("@_Z") and (length := re.search(r"[1-9]\d*(?=[A-Za-z_])", rest)):
        name, rest = rest[length.end() :][: int(length[0])], rest[length.end() + int(length[0]) :]
    return name


def local_type(step: InstructionText | None) -> str:
    """Return the type of a local variable of fixed size, or nothing for any other instruction."""
    operands = split_list(step.text.removeprefix("alloca ")) if step and step.opcode == "alloca" else []
    return operands[0] if len(operands) == 2 else ""


def align_locals(module: ModuleText, target: Target) -> None:
    """As the device's compiler would. The CPU's keeps the alignment that a local was declared with."""
    for step in (step for function in module.functions.values() for step in function.body):
        type_, align = local_type(step), _alignment(step.text)
        if type_ and align < WIDEST_ACCESS and target.aligns_local(module.has_array(type_), align):
            step.text = f"alloca {type_}, align {WIDEST_ACCESS}"


def pad_local_arrays(checker: Checker) -> None:
    """List each local array with the harness, so that a pointer to it is checked in other functions too."""
    body, function = checker.function.body, checker.function
    arrays = [step for step in body if checker.module.has_array(local_type(step))]
    if not arrays and not any(step.opcode == "landingpad" for step in body):
        return
    innermost = outer = function.define(body[0].before, "load ptr, ptr @__guardproof_locals")
    for step in arrays:
        size, align = checker.module.size(local_type(step)), max(_alignment(step.text), 8)
        innermost = checker.value(step, f"alloca [{size + 2 * _PADDING} x i8], align {align}")
        step.before.append(f"call void @__guardproof_enter_local(ptr {innermost}, i64 {size})")
        step.text = f"getelementptr i8, ptr {innermost}, i64 {_PADDING}"
    for step in body:
        if step.opcode == "ret":
            step.before.append(f"store ptr {outer}, ptr @__guardproof_locals")
        elif step.opcode == "landingpad":
            step.after.append(f"store ptr {innermost}, ptr @__guardproof_locals")
