"""Where the dynamic shared memory of a kernel starts."""

from verifier.frontend import Module
from verifier.targets import WIDEST_ACCESS

_WINDOW_ALIGNMENT = 1024  # a block's shared memory starts at 0, or after as many reserved bytes


def dynamic_alignment(module: Module, kernel: str) -> int:
    """It follows the static variables, as aligned as its arrays ask to be."""
    shared = [each for each in map(module.variable, module.reachable([kernel])) if each and each.shared]
    if all(each.initializer is None for each in shared):
        return _WINDOW_ALIGNMENT
    asked = max((each.align for each in shared if each.initializer is None), default=0)
    return min(max(asked, WIDEST_ACCESS), _WINDOW_ALIGNMENT)
