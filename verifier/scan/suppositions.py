"""States as needs what the code asks about and no spec can vary, such as whether two tensors are one."""

from collections.abc import Sequence

from verifier.entry.probe import Probe, Supposition
from verifier.results import Place
from verifier.scan.draft import Draft, Operand
from verifier.terms.formulas import less


def add_supposed_needs(draft: Draft, probe: Probe) -> None:
    for supposition, (variable, site) in probe.supposed.items():
        is_given = all(each in draft.operands for each in supposition.buffers)
        if is_given and probe.may_launch(less(0, variable.poly)):
            operands = [draft.operands[each] for each in supposition.buffers]
            text, condition = _worded(supposition, operands)
            if not any(each.align for each in operands if supposition.subject == "unshifted"):
                is_checkable = not any(each.optional for each in operands)
                draft.add_need(text, site.user_frames()[0], condition * is_checkable)


def add_assert_need(draft: Draft, failed_asserts: Sequence[Place]) -> None:
    """A release build drops them, and then takes the calls that they reject."""
    if failed_asserts:
        draft.add_need("the build does not define NDEBUG", failed_asserts[0])


def _worded(supposition: Supposition, operands: list[Operand]) -> tuple[str, str]:
    """A need, and the condition that enforces it."""
    if supposition.subject == "distinct":
        a, b = (each.name if each.is_pointer else each.method("data_ptr()") for each in operands)
        return f"{' and '.join(supposition.buffers)} do not share memory", f"{a} != {b}"
    if supposition.subject == "unshifted":
        condition = f"{operands[0].method('storage_offset()')} == 0"
        return condition, condition
    return "no Scalar is a bool", ""
