"""What to compile."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_STD = "c++17"


@dataclass(frozen=True)
class Build:
    source: Path
    target: str
    std: str = DEFAULT_STD  # a `-std` among the flags overrides only the default
    include: tuple[Path, ...] = ()
    defines: Mapping[str, int | str] = field(default_factory=dict)
    keep: tuple[str, ...] = ()  # host functions to emit even if unused; with none, all of them are
    flags: tuple[str, ...] = ()  # as nvcc, hipcc or clang spells them; paths start at the source's folder
    more_sources: tuple[Path, ...] = ()  # compiled apart, and linked with `source`
    compile_commands: Path | None = None  # a database, or its folder, that has flags for each source
    clang: Path | None = None  # instead of the bundled one
    host_only: bool = False  # skip the device side, so that no kernel has a body
    empties_kernels: bool = False  # for the host's side too, which saves most of the time and memory
    appended: str = ""  # generated C++ that follows `source`
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # a kept name, and the adapter to call for it
    instances: str = ""  # a list of types; a kept name that mentions `Instance` is kept for each of them
    database_entry: int = 1  # which of a source's entries in `compile_commands`
    with_tensors: bool = False  # link what builds PyTorch's objects for the entry
    with_unused: bool = True  # with no `keep`, also emit the static and inline functions that nothing calls
