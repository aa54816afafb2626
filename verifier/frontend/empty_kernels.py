"""Takes the bodies out of the kernels, which clang instantiates in full for the host too.

Each body becomes a call of UNCOMPILED, so a host function that is mistaken for a kernel is `unknown` where it
is reached.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from verifier.flags.includes import text_of
from verifier.frontend.omissions import stopped
from verifier.frontend.outline import functions_in

_KEYWORD = b"__global__"
_MACRO = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+(\w+)[^;{\n]*\b__global__\b[^;{\n]*$", re.MULTILINE)


def without_kernel_bodies(files: Iterable[str]) -> dict[Path, bytes]:
    """The texts that clang is to read in place of those files that define a kernel."""
    texts = {Path(each).resolve(): text for each in sorted(files) if (text := text_of(each))}
    macros = {name for text in texts.values() if _KEYWORD in text for name in _MACRO.findall(text)}
    marker = re.compile(rb"\b(?:%b)\b" % b"|".join(sorted({_KEYWORD, *macros})))
    return {path: _emptied(path.read_bytes(), marker) for path, text in texts.items() if marker.search(text)}


def _emptied(text: bytes, marker: re.Pattern[bytes]) -> bytes:
    for each in reversed(functions_in(text)):
        if each.body and not each.shapes_callers and marker.search(text, each.start, each.name_start):
            start, end, stop = stopped(text, each.body, each.body.start, f"{each.name}, taken for a kernel")
            text = text[:start] + stop + text[end:]
    return text
