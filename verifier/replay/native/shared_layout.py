"""Where a shared variable lies: as far from aligned as some order of its kernel's variables puts it."""

import re
from collections.abc import Collection, Iterable

from verifier.replay.native.ir_text import ModuleText
from verifier.targets import WIDEST_ACCESS


def shared_skews(module: ModuleText, kernels: Iterable[Collection[str]]) -> dict[str, int]:
    """Return how far each static variable lies past an aligned address. `kernels` has the variables of each.

    A variable has one address, so where several kernels have it, the one that aligns it best decides.
    """
    alignments: dict[str, int] = {}
    for variables in kernels:
        static = [name for name in sorted(variables) if not module.globals[name].startswith("external ")]
        for name in static:
            others = [other for other in static if other != name]
            ends = _ends(module, others) | _ends(module, others[::-1])
            starts = [end + -end % _alignment(module, name) for end in ends if end]
            least = min([WIDEST_ACCESS, *(start & -start for start in starts)])
            alignments[name] = max(alignments.get(name, 1), least)
    return {name: alignment % WIDEST_ACCESS for name, alignment in alignments.items()}


def _ends(module: ModuleText, variables: Iterable[str]) -> set[int]:
    """Where any choice of these variables ends, in this order, within the widest access."""
    ends = {0}
    for name in variables:
        size, alignment = module.size(module.global_type(name)), _alignment(module, name)
        ends |= {(end + -end % alignment + size) % WIDEST_ACCESS for end in ends}
    return ends


def _alignment(module: ModuleText, name: str) -> int:
    return int(re.findall(r", align (\d+)", module.globals[name])[-1])
