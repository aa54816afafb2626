"""Refuses a name of the matrix that nothing reads, as every instance would then check the same code."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.flags.includes import reachable, text_of
from verifier.frontend import toolchain
from verifier.run.includes import search_of
from verifier.spec import Instance, Spec

_COMMENT = re.compile(rb"""("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_TOML_COMMENT = re.compile(rb"""("(?:\\.|[^"\\\n])*"|'[^'\n]*')|#[^\n]*""")
_WORD = re.compile(rb"(?:-[DU])?([A-Za-z_]\w*)")
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif\w*|endif|define)\b[ \t]*(.*)", re.MULTILINE)
_PASTED = re.compile(rb"\b(\w+)[ \t]*##|##[ \t]*(\w+)")


def check_matrix_is_read(spec: Spec, instance: Instance, read: Sequence[Path]) -> None:
    """Goes by the text, whatever the conditions around it, so a name that some instance reads passes."""
    names = [name for name in spec.matrix if name.isidentifier() and name not in spec.objects]
    if not names:
        return
    search = search_of(spec, instance)
    files = reachable(search, map(str, read), guess=True).paths - {str(file) for file in search.settings}
    texts = [_COMMENT.sub(rb"\1 ", text_of(file)) for file in files if os.path.isfile(file)]
    words = _words([*texts, *(os.fsencode(text or "") for _, text in search.macros)])
    for name in names:
        where = spec.origins.get(f"matrix.{name}", spec.path)
        if _is_in_spec(name, spec):
            continue
        if name not in words and not _may_be_pasted(name, texts) and not _is_in_our_headers(name):
            hint = nearest(name, sorted(word for word in words if word.isupper() == name.isupper()))
            raise InputError(f"{where}: no source and no expression reads '{name}' of 'matrix'{hint}")
        if _is_overridden(name, texts):
            raise InputError(
                f"{where}: the source defines '{name}' itself, so the values in 'matrix' are never read; "
                f"put its #define under '#ifndef {name}'"
            )


def _words(texts: Iterable[bytes]) -> set[str]:
    return {word.decode() for text in texts for word in set(_WORD.findall(text))}


def _is_in_spec(name: str, spec: Spec) -> bool:
    """Whether it stands in a value. To be shown by `reproduce` or listed as `positive` is not to be read."""
    idle = re.compile(rb"""^[ \t]*(?:reproduce|positive)[ \t]*=.*|\w+["']?[ \t]*=(?!=)""", re.MULTILINE)
    return name in _words(idle.sub(b"", _TOML_COMMENT.sub(rb"\1", text_of(file))) for file in spec.files)


def _may_be_pasted(name: str, texts: Sequence[bytes]) -> bool:
    parts = {pair for text in texts if b"##" in text for pair in _PASTED.findall(text)}
    spelled = name.encode()
    return any(
        spelled.startswith(head) if head else spelled.endswith(tail)
        for head, tail in parts
        if len(head + tail) > 1  # a single letter is a parameter
    )


def _is_in_our_headers(name: str) -> bool:
    """The standard library's own switches are NDEBUG and reserved names."""
    if toolchain.configures_library(name):
        return True
    files = toolchain.HEADERS.rglob("*")
    return name in _words(line for file in files for _, line in _DIRECTIVE.findall(text_of(file)))


def _is_overridden(name: str, texts: Sequence[bytes]) -> bool:
    """Whether a file defines it under no condition and before any use, and no condition tests it."""
    word, is_defined = re.compile(rb"\b%s\b" % name.encode()), False
    for text in texts:
        if first := word.search(text):
            depth = 0
            for directive in _DIRECTIVE.finditer(text):
                if directive[1] != b"define" and word.search(directive[2]):
                    return False
                depth += directive[1].startswith(b"if") - (directive[1] == b"endif")
                is_defined |= directive[1] == b"define" and not depth and directive.start(2) == first.start()
    return is_defined
