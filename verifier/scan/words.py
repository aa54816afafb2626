"""The words that a text parameter may be compared with."""

import re
from collections import defaultdict
from collections.abc import Iterable

from verifier.entry.probe import Probe
from verifier.frontend import Module
from verifier.results import Place

_WORD = re.compile(r"[\w.+-]{1,32}", re.ASCII)
_COMPILERS_OWN = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "_ZT")  # the last is type information


def words_in(host: Module, functions: Iterable[str]) -> list[str]:
    """Those that the functions name, also through constants and tables. The shortest come first."""
    texts, seen, pending = set[str](), set[str](), list(functions)
    while pending:
        for symbol in set(host.references(pending.pop())) - seen:
            seen.add(symbol)
            if symbol.startswith(_COMPILERS_OWN) or not host.variable(symbol):
                continue
            if host.home(symbol).is_string(symbol):
                texts.add(host.home(symbol).string(symbol).partition("\0")[0])
            else:
                pending.append(symbol)
    return sorted(filter(_WORD.fullmatch, texts), key=lambda each: (len(each), each))


def unmet_tests(probes: Iterable[Probe], is_one_text: bool) -> list[Place]:
    """The tests of text that some outcome was never seen of. A word that was tried needs no second test."""
    tests, seen = {}, defaultdict[object, set[int]](set)
    for key, test in (each for probe in probes for each in probe.text_tests.found.items()):
        if not (is_one_text and _WORD.fullmatch(test.literal or "")):
            tests[key] = test
            seen[key] |= test.seen
    return [test.place for key, test in tests.items() if len(seen[key]) < test.count]
