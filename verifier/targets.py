"""The GPUs that a spec can name, and the launches that each of them takes."""

from dataclasses import dataclass

WIDEST_ACCESS = 16  # in bytes
MAX_BLOCK_THREADS = 1024
MAX_GRID = (2**31 - 1, 65535, 65535)
MAX_AMD_GLOBAL_SIZE = 2**32 - 1

# What the code may learn about its device at run time, as inclusive ranges.
DEVICE_FACTS = {"multiprocessors": (1, 512), "resident_blocks": (1, 32)}


@dataclass(frozen=True)
class Target:
    name: str
    shared_bytes: int
    opt_in_shared_bytes: int
    warp: int
    memory_gib: int  # of the largest card

    @property
    def is_amd(self) -> bool:
        return self.name.startswith("gfx")

    def aligns_local(self, is_array: bool, align: int) -> bool:
        """Whether a thread may use vectors on a local of this alignment.

        Optimising compilers align an array as its accesses need, and AMD's private memory needs only words.
        """
        return is_array or (self.is_amd and align >= 4)

    @property
    def max_block(self) -> tuple[int, int, int]:
        return (1024, 1024, 1024 if self.is_amd else 64)


TARGETS = {
    target.name: target
    for target in (
        Target("sm_80", 49152, 166912, 32, 80),
        Target("sm_86", 49152, 101376, 32, 48),
        Target("sm_89", 49152, 101376, 32, 48),
        Target("sm_90", 49152, 232448, 32, 144),
        Target("sm_100", 49152, 232448, 32, 192),
        Target("sm_120", 49152, 101376, 32, 96),
        Target("gfx90a", 65536, 65536, 64, 64),
        Target("gfx942", 65536, 65536, 64, 256),
        Target("gfx950", 163840, 163840, 64, 288),
        Target("gfx1100", 65536, 65536, 32, 48),
        Target("gfx1250", 327680, 327680, 32, 432),
    )
}
