"""Finds the subscripts of rows, of arrays that are members of a struct, and of references to arrays.

An index past such an array lands in the next row or member, so the bounds of the whole object miss it.
Row 0 stands for all rows: kernels walk `tile[0][i]` across them on purpose.
"""

from collections.abc import Callable, Sequence

from verifier.ir.draft import Draft
from verifier.ir.model import Extent, IntConstant, Operand, Symbol
from verifier.ir.row_pointers import RowStart, mark_row_pointers
from verifier.ir.types import ArrayType, StructType, Type


def mark_subscripts(draft: Draft, type_of: Callable[[str], Type | None]) -> None:
    """`type_of` gives the type of a global."""
    members: dict[Operand, Type] = {}
    whole_structs: set[Operand] = set()  # members that are all of their struct, as a std::array's is
    rows: dict[Operand, RowStart] = {}
    row_starts: dict[Operand, RowStart] = {}
    references = {each.result for block in draft.blocks for each in block.instructions if each.op == "load"}
    elements: set[Operand] = set()
    for instruction, (type, indices) in draft.addresses.items():
        base = instruction.args[0]
        if isinstance(type, StructType) and len(indices) == 2 and isinstance(indices[1], IntConstant):
            field = members[instruction.result] = _bounded_field(type, indices[1].value)
            whole_structs.update([instruction.result] if field.size == type.size else [])
        picked = type.element if isinstance(type, ArrayType) and _is_subscript(indices) else type
        if (
            isinstance(picked, ArrayType)
            and len(indices) == 1 + (picked is not type)
            and not _is_zero(indices[-1])
        ):
            rows[instruction.result] = RowStart(picked, instruction.args[-1])
        if isinstance(type, ArrayType) and _is_subscript(indices):
            whole = type_of(base.name) if isinstance(base, Symbol) else None
            is_member = members.get(base) == type or (
                isinstance(base, Symbol) and _has_member(whole, base.offset, type)
            )
            index = instruction.args[1] if len(instruction.args) > 1 else indices[1]
            is_row = base in rows and rows[base].row == type
            if is_row and _is_zero(index):
                row_starts[instruction.result] = rows[base]
            is_row |= isinstance(base, Symbol) and _has_later_row(whole, base.offset, type)
            is_row |= base in references and type.count > 1
            if _is_zero(index) and members.get(base) == type and base not in whole_structs:
                instruction.op, instruction.args, instruction.detail = "decay", (base,), type.size
            elif base in elements or ((is_member or is_row) and not _is_within(index, type)):
                instruction.op, instruction.args = "subscript", (base, index)
                instruction.detail = Extent(type.element.size, type.count if is_member or is_row else None)
        if instruction.op == "subscript" or base in elements:
            elements.add(instruction.result)
    if row_starts:
        mark_row_pointers(draft, row_starts)


def _is_zero(index: Operand) -> bool:
    return isinstance(index, IntConstant) and index.value == 0


def _has_later_row(whole: Type | None, offset: int, row: ArrayType) -> bool:
    """Whether the offset is that of a row after the first, as clang folds it into a global's address."""
    if not isinstance(whole, ArrayType) or not whole.element.size:
        return False
    if whole.element == row:
        return offset > 0 and offset % row.size == 0
    return _has_later_row(whole.element, offset % whole.element.size, row)


def _is_subscript(indices: Sequence[Operand]) -> bool:
    return len(indices) == 2 and _is_zero(indices[0])


def _is_within(index: Operand, array: ArrayType) -> bool:
    return isinstance(index, IntConstant) and 0 <= index.value < array.count


def _bounded_field(struct: StructType, number: int) -> Type:
    """A field's type. An array of at most one element has no bound: more may follow the struct."""
    field = struct.fields[number]
    return field.element if isinstance(field, ArrayType) and field.count <= 1 else field


def _has_member(whole: Type | None, offset: int, array: ArrayType) -> bool:
    if isinstance(whole, ArrayType) and whole.element.size:
        return _has_member(whole.element, offset % whole.element.size, array)
    if not isinstance(whole, StructType):
        return False
    return any(
        (start == offset and _bounded_field(whole, number) == array)
        or _has_member(field, offset - start, array)
        for number, (start, field) in enumerate(zip(whole.offsets, whole.fields, strict=True))
        if start <= offset < start + field.size
    )
