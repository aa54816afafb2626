"""Compiles a source after one of our preludes, which is precompiled and cached for each user.

The cache only saves time: without it the prelude is read as text.
"""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from verifier import cache_dir
from verifier.frontend import toolchain
from verifier.frontend.clang import ToolOutput, run_clang

_EMIT_IMAGE = ("-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp")


@dataclass(frozen=True)
class Prelude:
    header: str
    language: str
    flags: Sequence[str]  # all that can change how the header is read; the source gets them too
    own_clang: Path | None = None
    may_precompile: bool = True

    def compile(
        self, text: str, flags: Sequence[str], replaced: Mapping[Path, bytes], errors: Sequence[str] = ()
    ) -> ToolOutput:
        """Compile `text` with more flags. `errors` names the warnings that are to stop it."""
        flags = [*self.flags, *flags]
        if errors:  # -w would silence them too
            flags = [*(flag for flag in flags if flag != "-w"), "-Wno-everything"]
            flags += [f"-Werror={name}" for name in errors]

        def run(first: Sequence[str], source: str) -> ToolOutput:
            return run_clang(
                [*first, *flags],
                self.language,
                os.fsencode(source),
                own_clang=self.own_clang,
                replaced=replaced,
            )

        if image := self.may_precompile and self._image():
            output = run(["-include-pch", str(image), "-fno-validate-pch"], text)
            if output.status == 0 or image.exists():  # another run may have pruned it
                return output
        return run([], f"#include <{self.header}>\n{text}")

    def _image(self) -> Path | None:
        """The precompiled header, or None when it cannot be built or stored."""
        program = toolchain.clang(self.own_clang)[0]
        key = cache_dir.key_of(list(self.flags), self.language, self.header, fingerprint(program))
        if found := cache_dir.find_intact("headers", key, ".pch"):
            return found.path
        if not cache_dir.is_writable("headers"):
            return None
        header = toolchain.HEADERS / self.header
        built = run_clang([*self.flags, *_EMIT_IMAGE], self.language, header, own_clang=self.own_clang)
        return None if built.status else cache_dir.store_with_checksum("headers", key, ".pch", built.content)


@cache
def fingerprint(program: str) -> tuple[str, int, int, bytes]:
    """Identify the compiler and the content of our headers."""
    digest = hashlib.sha256()
    for path in sorted(toolchain.HEADERS.rglob("*")):
        if path.is_file():
            digest.update(path.name.encode() + path.read_bytes())
    compiler = os.stat(program)
    return program, compiler.st_size, compiler.st_mtime_ns, digest.digest()
