"""Which of a list of instances a spec means."""

from __future__ import annotations

from verifier.errors import InputError
from verifier.spec import Spec
from verifier.spec.model import INSTANCE


def chosen(spec: Spec, count: int) -> list[int]:
    """Every position in the list, unless the spec fixes one."""
    numbers = [number for number in range(count) if spec.fixed.get(INSTANCE, number) == number]
    if not numbers:
        raise InputError(f"{spec.origins[f'fixed.{INSTANCE}']}: '{INSTANCE}' must be from 0 to {count - 1}")
    return numbers
