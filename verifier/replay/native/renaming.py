"""Gives a module's own names and numbers a suffix, so that its text can follow another's."""

import re
from collections.abc import Collection

from verifier.replay.native.ir_text import GLOBAL, LOCAL

SUFFIX = re.compile(r"_\d+own$")

_NUMBERS_A_MODULE = 10**7
_NAME = re.compile(rf'{GLOBAL}|{LOCAL}|"[^"]*"|[!#]\d+')
_KNOWN_BY_NAME = re.compile(r"@(?:llvm\..*|__assert.*|__guardproof_.*|abort|v?printf|malloc|free)")


def set_apart(ir: str, number: int, own: Collection[str]) -> str:
    def renamed(match: re.Match[str]) -> str:
        name = match[0]
        if name[0] in "!#":
            return f"{name[0]}{int(name[1:]) + number * _NUMBERS_A_MODULE}"
        return own_name(name, number) if name in own else name

    return _NAME.sub(renamed, ir)


def own_name(name: str, number: int) -> str:
    if _KNOWN_BY_NAME.fullmatch(name):
        return name
    if name[1:].isdigit():
        return f"{name[0]}unnamed_{name[1:]}_{number}own"
    return f'{name[:-1]}_{number}own"' if name.endswith('"') else f"{name}_{number}own"
