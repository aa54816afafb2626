"""The macro in which a tensor entry writes its checks."""

import re
from pathlib import Path

from verifier.flags.includes import text_of


def is_stable(source: str | Path) -> bool:
    """Whether a source uses PyTorch's stable ABI."""
    return bool(re.search(rb"torch::stable|STD_TORCH_CHECK", text_of(source)))


def check_macro(source: str | Path) -> str:
    return "STD_TORCH_CHECK" if is_stable(source) else "TORCH_CHECK"
