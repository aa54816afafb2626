"""The lambdas that a module registers as operators, each as a function with a name of its own.

guardproof/torch/bindings.h gives each a thunk. `m.def("scale", [](Tensor x) {...})` is then `scale_lambda`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from verifier.frontend.signatures import Signature, read_signature
from verifier.ir.module import Module
from verifier.ir.unit import Unit

SUFFIX = "_lambda"
# Has clang emit each block of PYBIND11_MODULE and TORCH_LIBRARY.
KEEP_BLOCKS = {
    "GUARDPROOF_TORCH_KEEP(block)": "[[gnu::used]] static void (*const C10_CONCATENATE(block, _kept))"
    "(::__guardproof::torch::Registry&) = block;"
}
_REGISTRY = "_ZN12__guardproof5torch8Registry"
_CAPTURES = "_ZN12__guardproof5torch10unmodelled"
_THUNK = "_ZN12__guardproof5torch5thunkI"


def registered_lambdas(module: Module) -> dict[str, Signature]:
    """By symbol. One that holds captured values is a method: its first parameter is `this`."""
    found: dict[str, Signature] = {}
    for unit in module.units:
        taken = set[str]()
        for thunk, operator in dict(_thunks(module, unit)).items():
            names = (f"{operator}{number if number > 1 else ''}{SUFFIX}" for number in count(1))
            taken.add(name := next(each for each in names if each not in taken))
            signature = _signature(module, thunk)
            found[signature.symbol] = replace(signature, name=name)
    return found


def declaration(signature: Signature) -> str:
    """C++ that gives the thunk its name, after the source that registers it."""
    symbol = signature.symbol.partition("#")[0]
    return f'{signature.result.spelling} {signature} __asm__("{symbol}");\n'


def _thunks(module: Module, unit: Unit) -> Iterator[tuple[str, str]]:
    """Each with the operator's name, which is the next text after the call that takes it."""
    if not any(each.startswith(_THUNK) for each in unit.functions):
        return
    for function in unit.functions:
        mentions = [] if function.startswith(_REGISTRY) else unit.mentions(function)
        for number, callee in enumerate(mentions):
            if callee.startswith(_REGISTRY):
                texts = (
                    unit.string(x) for x in mentions[number:] if x in unit.variables and unit.is_string(x)
                )
                name = re.search(r"(?:\w+::)?([A-Za-z_]\w*)", next(texts, ""), re.ASCII)
                thunks = (each for each in module.reachable([callee]) if each.startswith(_THUNK))
                yield from ((each, name[1] if name else "operator") for each in thunks)


def _signature(module: Module, thunk: str) -> Signature:
    """The thunk's, with the place of the lambda and the names of its parameters."""
    symbol = next(
        each for each in module.references(thunk) if module.source_name(each).endswith("operator()")
    )
    own, outer = read_signature(module, symbol), read_signature(module, thunk)
    if any(each.startswith(_CAPTURES) for each in module.references(thunk)):
        return own
    parameters = zip(outer.parameters, own.parameters[1:], strict=True)
    return replace(outer, place=own.place, parameters=tuple(replace(a, name=b.name) for a, b in parameters))
