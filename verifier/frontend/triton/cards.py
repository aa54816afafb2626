"""What PyTorch and Triton say about a target's card."""

from typing import Any

from verifier.targets import Target

_REGISTERS = 65536  # of a multiprocessor
_CARDS = {"sm_70": "V100", "sm_75": "T4", "sm_80": "A100", "sm_86": "A10", "sm_89": "L40", "sm_90": "H100"}
_CARDS |= {"sm_100": "B200", "gfx90a": "MI250X", "gfx942": "MI300X", "gfx950": "MI355X"}


def target_words(target: Target) -> tuple[str, int | str, int]:
    """The arguments of Triton's `GPUTarget`."""
    major, minor = target.version
    return ("hip", target.name, target.warp) if target.is_amd else ("cuda", 10 * major + minor, target.warp)


def triton_properties(target: Target, multiprocessors: object) -> dict[str, Any]:
    return {
        "max_shared_mem": target.opt_in_shared_bytes,
        "multiprocessor_count": multiprocessors,
        "max_num_regs": _REGISTERS,
        "warpSize": target.warp,
    }


def torch_properties(target: Target, multiprocessors: object) -> dict[str, Any]:
    card = _CARDS.get(target.name if target.is_amd else target.name.removesuffix("a"), target.name)
    name = f"AMD Instinct {card}" if target.is_amd else f"NVIDIA {card}"
    return {
        "name": name,
        "major": target.version[0],
        "minor": target.version[1],
        "multi_processor_count": multiprocessors,
        "warp_size": target.warp,
        "gcnArchName": target.name if target.is_amd else name,
        "max_threads_per_multi_processor": target.resident_threads,
        "regs_per_multiprocessor": _REGISTERS,
        "shared_memory_per_block": target.shared_bytes,
        "shared_memory_per_block_optin": target.opt_in_shared_bytes,
        "shared_memory_per_multiprocessor": target.resident_shared_bytes,
    }
