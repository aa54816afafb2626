"""Finds the operands that hold indices or addresses, where no type says so.

Each function changes a draft, and returns an `unsized` run of what it has become.
"""

from collections.abc import Callable

from verifier.entry.domain import holds_addresses
from verifier.entry.run import Run
from verifier.scan.draft import Draft, Operand
from verifier.spec.names import pointee_name
from verifier.terms.atoms import Application, FunctionSymbol
from verifier.terms.traversal import atoms_in
from verifier.trace.regions import Storage


def with_cast_indices(draft: Draft, run: Run, rerun: Callable[[], Run]) -> Run:
    """An operand that only a cast gives a type, and whose elements go into addresses, holds integers."""
    loads = indexing_loads(run)
    for name, buffer in run.domain.buffers.items():
        elements = buffer.region.elements
        operand = draft.operands[name]
        is_open = elements and not elements.is_integer and (name in draft.untyped or operand.in_bytes)
        for width, reader in elements.readers.items() if elements and is_open else ():
            if reader in loads and not reader.likely and width in (4, 8):
                operand.dtype = f"int{8 * width}"
                draft.indexing.add(name)
        if name in draft.indexing and operand.in_bytes:
            operand.element, operand.in_bytes = str(operand.dtype), False
            operand.shape = [draft.fresh(f"{name}_count")]
    return rerun() if draft.indexing else run


def indexing_loads(run: Run) -> set[FunctionSymbol]:
    offsets = (each.offset for each in run.trace.accesses)
    return {each.function for each in atoms_in(offsets) if isinstance(each, Application)}


def with_pointer_tables(draft: Draft, run: Run, rerun: Callable[[], Run]) -> Run:
    """Where a pointer is not tracked, try each operand that may have given it, and keep those that did."""
    tables = _candidates(draft, run)
    while tables:
        for name in tables:
            _add(draft, name)
        found = rerun()
        reached = {each.region.key for each in found.trace.accesses}
        if all(pointee_name(name) in reached for name in tables):
            draft.indexing |= draft.untyped & tables.keys()
            return found
        for name in tables:
            draft.operands[name].dtype = tables[name]
            draft.leave_out(pointee_name(name))
        tables = {name: dtype for name, dtype in tables.items() if pointee_name(name) in reached}
    return run


def _candidates(draft: Draft, run: Run) -> dict[str, str | list[str]]:
    """With their dtypes: those that are only read, in whole words, and give no index."""
    accesses = run.trace.accesses
    if not any(each.region.storage is Storage.FOREIGN and not each.region.key for each in accesses):
        return {}
    indexing, found = indexing_loads(run), {}
    for name, buffer in run.domain.buffers.items():
        own, elements = [each for each in accesses if each.region is buffer.region], buffer.region.elements
        is_read = own and all(not each.is_write and each.width.value == 8 for each in own)
        is_typed = holds_addresses(buffer.element) or name in draft.untyped
        if is_read and is_typed and elements and elements.readers.get(8) not in indexing:
            found[name] = draft.operands[name].dtype
    return found


def _add(draft: Draft, table: str) -> None:
    size, name = draft.fresh(f"{table}_pointee_bytes"), pointee_name(table)
    draft.operands[name] = Operand(name, [size], is_pointer=True, in_bytes=True, is_flat=True, table=table)
    if table in draft.untyped:
        draft.operands[table].dtype = "int64"
