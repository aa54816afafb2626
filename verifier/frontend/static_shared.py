"""The layout of a kernel's static shared variables."""

from math import gcd, inf

from verifier.ir.layout import round_up
from verifier.ir.model import Global
from verifier.ir.module import Module
from verifier.targets import WIDEST_ACCESS

_NVIDIA_DYNAMIC_ALIGNMENT = 16
_MOST_ORDERED = 10  # variables whose every order is tried


def static_shared(module: Module, symbol: str) -> int:
    """They end where dynamic shared memory may start.

    ptxas keeps their order, and pads every kernel of a file that declares any dynamic array. AMD's compiler
    packs them, and pads only for the kernel's own dynamic arrays.
    """
    unit, reached = module.home(symbol), module.reachable([symbol])
    shared = [each for each in map(module.variable, reached) if each and each.shared]
    static = [each for each in shared if each.initializer is not None]
    if not static:
        return 0
    is_amd, end = unit.is_amd, 0
    for each in sorted(
        static, key=lambda each: -each.align if is_amd else unit.variables.get(each.symbol, inf)
    ):
        end = round_up(end, each.align) + each.type.size
    if not is_amd:
        declared = (module.variable(name) for name in unit.external_variables)
        shared += [each for each in declared if each and each.shared]
    dynamic = [each.align for each in shared if each.initializer is None]
    return round_up(end, max(*dynamic, 1 if is_amd else _NVIDIA_DYNAMIC_ALIGNMENT)) if dynamic else end


def shared_alignment(module: Module, kernel: str, variable: Global) -> int:
    """What every order of the kernel's shared variables gives this one. The first of them is at 0."""
    reached = filter(None, map(module.variable, module.reachable([kernel])))
    others = [each for each in reached if each.shared and each.initializer and each is not variable]
    if len(others) > _MOST_ORDERED:
        return max(variable.align, gcd(WIDEST_ACCESS, *(each.type.size for each in others)))
    layouts, ends = {(frozenset[Global](), 0)}, {0}
    while layouts:
        layouts = {
            (placed | {each}, (round_up(end, each.align) + each.type.size) % WIDEST_ACCESS)
            for placed, end in layouts
            for each in others
            if each not in placed
        }
        ends |= {end for _, end in layouts}
    return max(variable.align, gcd(WIDEST_ACCESS, *(round_up(end, variable.align) for end in ends)))
