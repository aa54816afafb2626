"""Tells which calls and instructions make threads wait for each other."""

from __future__ import annotations

import re
from functools import cache

from verifier.trace.control import Group

_CALLS = {
    Group.GRID: r"__guardproof_join_grid",
    Group.BLOCK: r"__guardproof_barrier(_count)?|llvm\.amdgcn\.s\.barrier(\.wait)?"
    r"|llvm\.nvvm\.(bar\.sync|barrier0|barrier\.sync|barrier\.cta\.sync(\.aligned)?\.all)",
    Group.SOME: r"__guardproof_partial_barrier|llvm\.nvvm\.barrier(\.cta)?\.sync\..*(cnt|count)",
    Group.WARP: r"__guardproof_(ballot|shuffle.*)"
    r"|llvm\.nvvm\.(bar\.warp\.sync|(shfl|vote|match|redux|mma)\..*)",
}
_PTX_BARRIER = re.compile(r"(?:bar|barrier)(?:\.(cta|warp|cluster))?\.(sync|arrive|wait).*")
_PTX_COLLECTIVES = ("shfl", "vote", "match", "redux", "mma", "ldmatrix", "stmatrix", "movmatrix")


@cache
def group_of_call(symbol: str) -> Group | None:
    return next((group for group, pattern in _CALLS.items() if re.fullmatch(pattern, symbol)), None)


def group_of_ptx(name: str, operands: int) -> Group | None:
    """A second operand of a barrier counts its threads."""
    if not (found := _PTX_BARRIER.fullmatch(name)):
        return Group.WARP if name.partition(".")[0] in _PTX_COLLECTIVES else None
    if found[1] == "warp":
        return Group.WARP
    return Group.BLOCK if found[2] == "sync" and operands == 1 else Group.SOME
