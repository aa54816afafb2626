"""A strided view in the form that harness/checks.h searches."""

from collections.abc import Sequence

_MOST_AXES = 8  # The gaps between any further, shorter ones count as elements.


def gapped_view(shape: Sequence[int], strides: Sequence[int], width: int) -> list[int]:
    """Return the bytes of a run, then each axis's size, stride and reach; or nothing if there is no gap."""
    if any(size < 1 for size in shape):
        return []
    run = reach = width
    axes: list[int] = []
    for stride, size in sorted(zip((stride * width for stride in strides), shape, strict=True)):
        if size == 1 or stride <= 0:
            continue
        if not axes and stride <= run:
            run += (size - 1) * stride
        else:
            axes[:0] = size, stride, reach
        reach += (size - 1) * stride
    if len(axes) > 3 * _MOST_AXES:
        axes, run = axes[: 3 * _MOST_AXES], axes[3 * _MOST_AXES - 1]
    return [run, *axes] if axes else []
