"""What to compile."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Build:
    source: Path
    target: str
    std: str = "c++17"
    include: tuple[Path, ...] = ()
    defines: Mapping[str, int | str] = field(default_factory=dict)
    keep: tuple[str, ...] = ()  # host functions to emit even if unused; with none, all of them are
