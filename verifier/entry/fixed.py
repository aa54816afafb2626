"""The parameters that a spec fixes to one value."""

from __future__ import annotations

from verifier.errors import InputError, nearest
from verifier.execute.calling_convention import float_name
from verifier.frontend import CType, Signature
from verifier.frontend.leaves import is_wide_integer
from verifier.spec import Spec
from verifier.trace.values import limits

_FREE = CType("int", "a free size", 8, True)


def fixed_values(spec: Spec, entry: Signature) -> dict[str, int | float]:
    """Each as a number: an enumerator's value, and 0 for a null pointer."""
    types = {each.name: each.type for each in entry.parameters} | dict.fromkeys(spec.free, _FREE)
    values = {}
    for name, stated in spec.fixed.items():
        where = spec.origins.get(f"fixed.{name}", spec.path)
        if name not in types:
            raise InputError(
                f"{where}: '{name}' in 'fixed' is no parameter of {spec.entry}{nearest(name, types)}"
            )
        value, takes = _value(stated, types[name])
        if value is None:
            raise InputError(f"{where}: '{name}' is {types[name].spelling}, so it can be fixed to {takes}")
        if name in spec.buffers or (name in spec.positive and value < 1):
            other = "buffers" if name in spec.buffers else "positive"
            raise InputError(f"{where}: '{name}' is fixed to {stated}, so it cannot be in '{other}' too")
        values[name] = value
    return values


def _value(stated: int | float | str, type: CType) -> tuple[int | float | None, str]:
    """None where the type cannot hold it; and what it can hold."""
    if type.kind == "pointer" or (stated == "null" and is_wide_integer(type)):
        return 0 if stated in ("null", "nullptr", 0) else None, '"null"'
    if type.kind == "float" and float_name(type):
        is_number = isinstance(stated, float) or (isinstance(stated, int) and stated.bit_length() <= 64)
        return float(stated) if is_number else None, "a number"
    if type.kind not in ("int", "bool", "enum"):
        return None, "nothing; fix its fields, or write a short adapter function"
    low, high = (0, 1) if type.kind == "bool" else limits(8 * type.size, type.signed)
    named = dict(type.enumerators)
    value = named.get(stated.rpartition("::")[2]) if isinstance(stated, str) else stated
    takes = "true or false" if type.kind == "bool" else ", ".join(named) or f"an integer from {low} to {high}"
    return value if isinstance(value, int) and low <= value <= high else None, takes
