"""Converts a kernel's floats to integers as PTX's `cvt` does, which clamps where x86 does not."""

import re

from verifier.replay.native.ir_text import integer_bits
from verifier.replay.native.sites import Checker

_CAST = re.compile(r"(fpto[su]i) (half|float|double) (%\S+) to (i32|i64)")
_SUFFIXES = {"half": "f16", "float": "f32", "double": "f64"}


def saturate_casts(checker: Checker) -> None:
    for step in checker.function.body:
        if cast := _CAST.fullmatch(step.text):
            operation, source, value, target = cast.groups()
            clamp = f"@llvm.{operation}.sat.{target}.{_SUFFIXES[source]}"
            checker.module.declarations.setdefault(clamp, f"declare {target} {clamp}({source})")
            clamped = checker.value(step, f"call {target} {clamp}({source} {value})")
            is_nan = checker.value(step, f"fcmp uno {source} {value}, {value}")
            is_wide = source == "double" or target == "i64"
            of_nan = -(2 ** (integer_bits(target) - 1)) if is_wide else 0
            step.text = f"select i1 {is_nan}, {target} {of_nan}, {target} {clamped}"
