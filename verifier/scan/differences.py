"""Where code starts at one argument less another, or launches for that, the first is taken to be larger."""

from verifier.decide.path import PathCondition, branches
from verifier.results import Place
from verifier.scan.accesses import Accesses
from verifier.scan.reach import is_size, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Quotient, Variable
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ZERO, Poly, polynomial

_Ends = tuple[Variable, Variable]  # the larger first


def order_differences(sizes: Sizes, accesses: Accesses) -> None:
    """As `end - begin` in a grid, and `keys.size(0) - queries.size(0)` in an offset."""

    def is_tested(path: PathCondition, least: int, term: Poly) -> bool:
        return sizes.holds(sizes.run.domain.path.branch(branches(path.steps())), at_most(least, term))

    for dispatch in sizes.run.trace.dispatches:
        for blocks in map(accesses.plain, dispatch.grid):
            count = blocks.atom.dividend if isinstance(blocks.atom, Quotient) else blocks
            ends = range_in(sizes, count if count is blocks else count - count.offset)
            if ends and not is_tested(dispatch.path, 1, ends[0].poly - ends[1].poly):
                _order(sizes, ends, 1, dispatch.site.user_frames()[0])
    shapes = [variables_in(*sizes.shape(each)) for each in sizes.draft.operands.values()]
    for access in (x for each in accesses.by_buffer.values() for x in each if x.dispatch):
        offset = accesses.plain(access.offset)
        ends = _ends_of(offset.replace(lambda x: x.poly if is_size(x) else ZERO))
        if ends and not any({*ends} <= each for each in shapes) and not is_tested(access.path, 0, offset):
            _order(sizes, ends, 0, access.site.user_frames()[0])


def range_in(sizes: Sizes, count: Poly) -> _Ends | None:
    """The two integers of `(end - begin) * step`."""
    ends = _ends_of(count)
    return ends if ends and all(each.name in sizes.draft.scalars for each in ends) else None


def _ends_of(count: Poly) -> _Ends | None:
    span = count.divide(polynomial({count.common_factor(): count.content()}))[0] if count.top else ZERO
    match [each for each in span.atoms() if isinstance(each, Variable)]:
        case [a, b] if span in (a.poly - b.poly, b.poly - a.poly):
            return (a, b) if span is a.poly - b.poly else (b, a)
    return None


def _order(sizes: Sizes, ends: _Ends, least: int, place: Place) -> None:
    a, b = (each.poly for each in ends)
    if sizes.is_spellable(a - b) and sizes.order(a, b + least):
        need = f"{{}} {'>' if least else '>='} {{}}"
        sizes.need(need, need, [a, b], place, None)
