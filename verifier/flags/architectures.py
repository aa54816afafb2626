"""The GPUs that a compiler's architecture flags build for."""

import re
from dataclasses import dataclass, field

from verifier.targets import TARGETS

_NAME = re.compile(r"[\w-]+(?::[\w+-]+)*")


@dataclass
class Architectures:
    """nvcc compiles for a virtual architecture, and then for each GPU that `code` lists."""

    stated: list[str] = field(default_factory=list)  # by -arch or --offload-arch
    code: list[str] = field(default_factory=list)  # by -code, which narrows -arch
    generated: list[str] = field(default_factory=list)  # by -gencode

    def read(self, option: str, value: str) -> None:
        if option == "-gencode":
            self.generated += _names(re.sub(r"arch=\w+|code=", "", value) if "code=" in value else "")
        else:
            (self.code if option == "-code" else self.stated).extend(_names(value))

    @property
    def targets(self) -> tuple[str, ...]:
        """Their names, of which some may be no known target."""
        return tuple(dict.fromkeys((*(self.code or self.stated), *self.generated)))


def _names(text: str) -> list[str]:
    return [target for word in _NAME.findall(text) for target in _meant_by(word.partition(":")[0])]


def _meant_by(word: str) -> list[str]:
    if word in ("all", "all-major"):
        return [each.name for each in TARGETS.values() if not each.is_amd and not each.is_specific]
    if word == "native":  # the GPU of the machine that builds
        return []
    found = re.fullmatch(r"(?:sm|compute|lto)_(\d+a?)f?", word)
    return [f"sm_{found[1]}" if found else word]
