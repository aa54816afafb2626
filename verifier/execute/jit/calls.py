"""Picks out the calls that build text, compile it or launch it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from verifier.execute.jit import compiled_launches, keys, numerals, streams, strings
from verifier.execute.jit.splits import COMPILE, is_splitting
from verifier.execute.machine import Machine
from verifier.execute.models.registry import CallModel
from verifier.frontend.rtc.specialisation import NUMBER
from verifier.trace.values import Value

Watcher = Callable[[Machine, str, list[Value]], CallModel | None]


def _always(model: CallModel) -> Watcher:
    return lambda *_: model


_WATCHERS: dict[str, Watcher] = {
    strings.PREFIXING_CALL: _always(strings.prefixed),
    keys.COMPARING_CALL: lambda *call: keys.comparing_model(*call) or strings.watch_string(*call),
    keys.HASHING_CALL: keys.hashing_model,
    strings.STRING_CALL: strings.watch_string,
    strings.VECTOR_CALL: strings.watch_vector,
    "strlen": strings.length_model,
    "_ZNSt3__19to_stringE[ijlmxyfd]": _always(numerals.to_string),
    "sn?printf": lambda m, *_: numerals.print_to_buffer if is_splitting(m) else None,
    streams.OWN_CALL: _always(streams.own_call),
    streams.WRITING_CALL: streams.writing_model,
    COMPILE: _always(compiled_launches.compile_kernel),
    rf"{NUMBER}\w+": _always(compiled_launches.number_in_kernel),
    "__guardproof_launch": compiled_launches.launch_model,
    "__guardproof_launch_with": _always(compiled_launches.launch_with),
}


@cache
def _watcher(symbol: str) -> Watcher | None:
    return next((each for pattern, each in _WATCHERS.items() if re.fullmatch(pattern, symbol)), None)


def is_watched(symbol: str) -> bool:
    return _watcher(symbol) is not None


def intercept(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    """The model that is to run in place of the usual one or the body, if any."""
    watcher = _watcher(symbol)
    return watcher(m, symbol, arguments) if watcher else None
