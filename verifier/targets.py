"""The GPUs that a spec can name, and the launches that each of them takes."""

from dataclasses import dataclass, replace

WIDEST_ACCESS = 16  # in bytes
MAX_BLOCK_THREADS = 1024
MAX_THREAD_REGISTERS = 255
MAX_GRID = (2**31 - 1, 65535, 65535)
MAX_AMD_GLOBAL_SIZE = 2**32 - 1

ONE_DEVICE = "the code runs on one GPU, whose number is 0"

# What the code may learn about its device at run time, as inclusive ranges.
DEVICE_FACTS = {"multiprocessors": (1, 512), "resident_blocks": (1, 32)}

_KIB = 1024


@dataclass(frozen=True)
class Target:
    name: str
    shared_bytes: int
    opt_in_shared_bytes: int
    warp: int
    memory_gib: int  # of the largest card
    resident_threads: int  # this and the next two are what one multiprocessor holds
    resident_blocks: int
    resident_shared_bytes: int

    @property
    def is_amd(self) -> bool:
        return self.name.startswith("gfx")

    @property
    def version(self) -> tuple[int, int]:
        if self.is_amd:
            return int(self.name[3:-2]), int(self.name[-2])
        return divmod(int(self.name.removeprefix("sm_").removesuffix("a")), 10)

    @property
    def is_specific(self) -> bool:
        """Whether it has the instructions of one architecture alone, as sm_90a does."""
        return not self.is_amd and self.name.endswith("a")

    @property
    def ptx_version(self) -> int:
        """Ten times the version of PTX that its device code is read as."""
        return {(10, 3): 88, (11, 0): 90, (12, 1): 88}.get(self.version, 87)

    @property
    def resource_count_bits(self) -> int:
        """The width of the byte count in AMD's buffer resource."""
        return 45 if self.name.startswith("gfx125") else 32

    def aligns_local(self, is_array: bool, align: int) -> bool:
        """Whether a thread may use vectors on a local of this alignment.

        Optimising compilers align an array as its accesses need, and AMD's private memory needs only words.
        """
        return is_array or (self.is_amd and align >= 4)

    @property
    def max_block(self) -> tuple[int, int, int]:
        return (1024, 1024, 1024 if self.is_amd else 64)

    @property
    def reserved_shared_bytes(self) -> int:
        """What the driver adds to each block's shared memory."""
        return 0 if self.is_amd else self.resident_shared_bytes - self.opt_in_shared_bytes

    @property
    def shared_granule(self) -> int:
        """Occupancy counts a block's shared memory in multiples of this."""
        return 1 if self.is_amd else 256 if self.version < (8, 0) else 128


def warps_that_fit(registers: int) -> int:
    """On NVIDIA, each quarter of a multiprocessor has 16384 registers, which a warp takes in units of 256."""
    return 16384 // (-(-registers // 8) * 256) * 4


def registers_that_fit(threads: int, blocks: int) -> int:
    """The most that a thread can have while so many blocks are resident."""
    warps = -(-threads // 32) * blocks
    fitting = (count for count in range(MAX_THREAD_REGISTERS, 0, -1) if warps_that_fit(count) >= warps)
    return next(fitting, MAX_THREAD_REGISTERS)


def _nvidia(version: int, shared_kib: int, threads: int, blocks: int, memory_gib: int) -> list[Target]:
    shared = shared_kib * _KIB
    opt_in = shared - (_KIB if version >= 80 else 0)
    plain = Target(f"sm_{version}", 48 * _KIB, opt_in, 32, memory_gib, threads, blocks, shared)
    return [plain, replace(plain, name=f"{plain.name}a")] if version >= 90 else [plain]


def _amd(name: str, shared_kib: int, resident_kib: int, warp: int, memory_gib: int) -> Target:
    shared = shared_kib * _KIB
    return Target(name, shared, shared, warp, memory_gib, 2048, 2048 // warp, resident_kib * _KIB)


TARGETS = {
    target.name: target
    for target in (
        *_nvidia(70, 96, 2048, 32, memory_gib=32),
        *_nvidia(75, 64, 1024, 16, memory_gib=48),
        *_nvidia(80, 164, 2048, 32, memory_gib=80),
        *_nvidia(86, 100, 1536, 16, memory_gib=48),
        *_nvidia(87, 164, 1536, 16, memory_gib=64),
        *_nvidia(89, 100, 1536, 24, memory_gib=48),
        *_nvidia(90, 228, 2048, 32, memory_gib=144),
        *_nvidia(100, 228, 2048, 32, memory_gib=192),
        *_nvidia(103, 228, 2048, 32, memory_gib=288),
        *_nvidia(110, 228, 1536, 24, memory_gib=128),
        *_nvidia(120, 100, 1536, 24, memory_gib=96),
        *_nvidia(121, 100, 1536, 24, memory_gib=128),
        _amd("gfx908", 64, 64, warp=64, memory_gib=32),
        _amd("gfx90a", 64, 64, warp=64, memory_gib=64),
        _amd("gfx942", 64, 64, warp=64, memory_gib=256),
        _amd("gfx950", 160, 160, warp=64, memory_gib=288),
        _amd("gfx1030", 64, 128, warp=32, memory_gib=32),
        _amd("gfx1100", 64, 128, warp=32, memory_gib=48),
        _amd("gfx1151", 64, 128, warp=32, memory_gib=128),
        _amd("gfx1201", 64, 128, warp=32, memory_gib=32),
        _amd("gfx1250", 320, 320, warp=32, memory_gib=432),
    )
}


def target_problem(name: str) -> str | None:
    """Why a name is no target. It offers none by spelling, since a near name is another GPU."""
    return None if name in TARGETS else f"unknown target {name!r}. The choices are {', '.join(TARGETS)}"
