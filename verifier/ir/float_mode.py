"""How a GPU compiler may round, as its flags say."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class FloatMode:
    fuses: bool = True  # a product and a sum are rounded once
    estimates_quotients: bool = False
    estimates_roots: bool = False

    def with_flag(self, flag: str) -> "FloatMode":
        name, _, value = flag.lstrip("-").partition("=")
        if name in (
            "use_fast_math",
            "ffast-math",
            "Ofast",
            "cl-fast-relaxed-math",
            "cl-unsafe-math-optimizations",
        ):
            return FloatMode(True, True, True)
        if name == "fno-fast-math":
            return FloatMode(self.fuses)
        if name in ("fmad", "ffp-contract"):
            return replace(self, fuses=value not in ("false", "off"))
        if name == "prec-div":
            return replace(self, estimates_quotients=value == "false")
        return replace(self, estimates_roots=value == "false") if name == "prec-sqrt" else self
