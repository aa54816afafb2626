"""Checks for assertions, and what becomes of calls that cannot run as they are."""

import re
from dataclasses import replace

from verifier.replay.native.inline_ptx import ZEROED_FLOATS
from verifier.replay.native.ir_text import ASSEMBLY, GLOBAL, InstructionText, operand, split_type, unescape
from verifier.replay.native.sites import UNMODELLED, Checker, is_runtime, is_users
from verifier.results import Kind

CALL_DECLARATIONS = "declare void @__guardproof_halt()"
CALLER_DECLARATION = "@__guardproof_caller = external global i32"

_TRAPS = ("@llvm.trap", "@llvm.debugtrap", "@abort", "@__assert_fail", "@__assertfail")
_WITHOUT_EFFECT = re.compile(
    r"@(?:v?printf|puts|llvm\.amdgcn\.(?:sched\.|iglp\.|s\.waitcnt|s\.setprio|s\.sleep).*)$"
)
_WAITING_ASSEMBLY = re.compile(r"\s*((s_waitcnt|s_nop|s_setprio)[\w.() ]*;?)?\s*")
_BIT_COUNT = re.compile(r"@llvm\.ct[lt]z\.i\d+\((i\d+) (\S+), i1 true\)")
_FLOAT_INTRINSIC = re.compile(r"@llvm\.amdgcn\.(exp2|log|rsq|sqrt|sin|cos|fmed3)\.f")


def check_assumptions(checker: Checker) -> None:
    for step in checker.function.body:
        callee, arguments = step.call()
        if callee == "@llvm.assume":
            failed = checker.value(step, f"xor i1 {operand(arguments[0])[1]}, true")
            checker.check(step, failed, Kind.ASSERTION, "an assumption is false")
            step.remove()
        elif callee == "@__guardproof_require":
            failed = checker.value(step, f"xor i1 {operand(arguments[0])[1]}, true")
            rule = _string(checker, arguments[1]) or "a rule of this call is broken"
            checker.check(step, failed, Kind.INVALID_CALL, rule.replace("%", "% "))
            step.remove()
        elif step.opcode == "unreachable":
            _halt(checker, step, Kind.ASSERTION, "code that is marked unreachable is reached")


def check_bit_counts(checker: Checker) -> None:
    body = checker.function.body
    for position, step in enumerate(body):
        if count := _BIT_COUNT.search(step.text):
            is_zero = f"icmp eq {count[1]} {count[2]}, 0"
            # `__builtin_clzg` and `ffs` count first, and then select their answer for 0.
            if all(later.text != is_zero for later in body[position + 1 : position + 5]):
                failed = checker.value(step, is_zero)
                checker.check(step, failed, Kind.ASSERTION, "this bit count is undefined for 0")
                step.text = step.text.replace("i1 true)", "i1 false)")


def check_device_calls(checker: Checker, native_prefix: str | None) -> None:
    """`native_prefix` starts the intrinsics of the GPU that will run the code, if it is the code's own."""
    for step in checker.function.body:
        callee, arguments = step.call()
        if assembly := ASSEMBLY.match(step.text):
            if native_prefix is None:
                if step.result or not _WAITING_ASSEMBLY.fullmatch(assembly[2]):
                    _halt(checker, step, UNMODELLED, "inline assembly")
                _replace_with_zero(step)
        elif callee == ZEROED_FLOATS:
            checker.check(step, "true", "emulated", "floats from inline assembly, taken as 0")
            step.remove()
        elif callee in _TRAPS:
            condition = _string(checker, arguments[0]) if arguments else ""
            _halt(checker, step, Kind.ASSERTION, f"assert({condition}) fails" if condition else "a trap")
            step.remove()
        elif _WITHOUT_EFFECT.match(callee):
            _replace_with_zero(step)
        elif callee == "@__guardproof_unmodelled":
            _halt(checker, step, UNMODELLED, _string(checker, arguments[0]))
            _replace_with_zero(step)
        elif callee.startswith("@llvm.amdgcn.readfirstlane"):  # Its argument is the same in every lane.
            step.text = "freeze " + " ".join(operand(arguments[0]))
        elif callee.startswith("@llvm.amdgcn.rcp.f"):
            type_, divisor = operand(arguments[0])
            step.text = f"fdiv {type_} 1.0, {divisor}"
        elif _FLOAT_INTRINSIC.match(callee):
            checker.check(step, "true", "emulated", "floats from AMD's approximate functions, taken as 0")
            _replace_with_zero(step)
        elif callee == "@llvm.amdgcn.s.barrier":
            barrier = "@__guardproof_barrier"
            checker.module.declarations.setdefault(barrier, f"declare void {barrier}() convergent")
            step.text = f"call void {barrier}()"
        elif callee == "@llvm.amdgcn.ballot.i64":
            ballot = "@__guardproof_ballot"
            checker.module.declarations.setdefault(ballot, f"declare i64 {ballot}(i32) convergent")
            vote = checker.value(step, f"zext i1 {operand(arguments[0])[1]} to i32")
            step.text = f"call i64 {ballot}(i32 {vote})"
        elif callee.startswith(("@llvm.amdgcn.", "@llvm.nvvm.")) and not callee.startswith(
            native_prefix or "\n"
        ):
            _halt(checker, step, UNMODELLED, callee[1:])
            _replace_with_zero(step)


def record_callers(checker: Checker) -> None:
    """Note each call that leaves the user's code, so that a fault in a bundled header gets its line."""
    if not is_users(checker.file):
        return
    for step in checker.function.body:
        callee = step.call()[0]
        if not callee or callee.startswith(("@llvm.", "@__guardproof_index")):
            continue
        body = checker.module.functions.get(callee)
        if body is None or not is_users(checker.file_of(body)):
            site, table = checker.site(step), checker.sites.table
            if body is not None and is_runtime(checker.file_of(body)):
                table[site] = replace(table[site], in_runtime=True)
            step.before.append(f"store i32 {site}, ptr @__guardproof_caller")


def _halt(checker: Checker, step: InstructionText, kind: str, message: str) -> None:
    checker.check(step, "true", kind, message.replace("%", "% "))
    step.before.append("call void @__guardproof_halt()")


def _replace_with_zero(step: InstructionText) -> None:
    if step.result:
        returned = re.sub(r"^call (?:(?:noundef|contract|signext|zeroext|range\(.*?\)) )*", "", step.text)
        step.text = f"freeze {split_type(returned)[0]} zeroinitializer"
    else:
        step.remove()


def _string(checker: Checker, argument: str) -> str:
    names = re.findall(GLOBAL, argument)
    constant = re.search(r'c"(.*?)\\00', checker.module.globals.get(names[0], "")) if names else None
    return unescape(constant[1]) if constant else ""
