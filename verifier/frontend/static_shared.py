"""The bytes that a kernel's static shared variables take from its limit."""

from verifier.ir.layout import round_up
from verifier.ir.module import Module

_NVIDIA_DYNAMIC_ALIGNMENT = 16


def static_shared(module: Module, symbol: str) -> int:
    """They end where dynamic shared memory may start.

    ptxas keeps their order, and pads every kernel of a file that declares any dynamic array. AMD's compiler
    packs them, and pads only for the kernel's own dynamic arrays.
    """
    unit, reached = module.home(symbol), module.reachable([symbol])
    is_amd = 'target triple = "amdgcn' in unit.text
    shared = [each for each in map(module.variable, reached) if each and each.shared]
    static = [each for each in shared if each.initializer is not None]
    if not static:
        return 0
    order, end = {name: position for position, name in enumerate(unit.variables)}, 0
    for each in sorted(
        static, key=lambda each: -each.align if is_amd else order.get(each.symbol, len(order))
    ):
        end = round_up(end, each.align) + each.type.size
    if not is_amd:
        declared = (module.variable(name) for name in unit.variables if not unit.strength(name))
        shared += [each for each in declared if each and each.shared]
    dynamic = [each.align for each in shared if each.initializer is None]
    return round_up(end, max(*dynamic, 1 if is_amd else _NVIDIA_DYNAMIC_ALIGNMENT)) if dynamic else end
