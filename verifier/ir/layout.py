"""Sizes and alignments, as a module's `target datalayout` gives them."""

from collections.abc import Sequence

from verifier.ir.types import ArrayType, FloatType, IntType, PointerType, StructType, Type, VectorType

FLOATS = {
    name: FloatType(name, size, size)
    for name, size in {"half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 16, "fp128": 16}.items()
}


def round_up(size: int, align: int) -> int:
    return -(-size // align) * align


class Layout:
    def __init__(self, description: str) -> None:
        self._integers = {8: 1, 16: 2, 32: 4, 64: 4}
        self._vectors: dict[int, int] = {}
        self._pointers = {0: PointerType()}
        for entry in description.split("-"):
            kind, (key, *numbers) = entry[:1], entry[1:].split(":")
            if kind == "i":
                self._integers[int(key)] = int(numbers[0]) // 8
            elif kind == "v":
                self._vectors[int(key)] = int(numbers[0]) // 8
            elif kind == "p" and (key.isdigit() or not key):
                size, align = int(numbers[0]) // 8, int(numbers[1]) // 8
                self._pointers[int(key or 0)] = PointerType(round_up(size, align), align)

    def integer(self, bits: int) -> IntType:
        listed = min((width for width in self._integers if width >= bits), default=max(self._integers))
        align = self._integers[listed]
        return IntType(bits, -(-bits // 8), align)  # an i24 is stored in 3 bytes, and padded where it lies

    def pointer(self, address_space: int) -> PointerType:
        return self._pointers.get(address_space, self._pointers[0])

    def vector(self, element: Type, count: int) -> VectorType:
        bits = count * (element.bits if isinstance(element, IntType) else 8 * element.size)
        size = -(-bits // 8)
        align = self._vectors.get(bits) or 1 << (size - 1).bit_length()
        return VectorType(element, count, round_up(size, align), align)

    def array(self, element: Type, count: int) -> ArrayType:
        return ArrayType(element, count, count * round_up(element.size, element.align), element.align)

    def struct(self, fields: Sequence[Type], packed: bool = False) -> StructType:
        offsets, size = [], 0
        for field in fields:
            size = size if packed else round_up(size, field.align)
            offsets.append(size)
            size += round_up(field.size, field.align)
        align = 1 if packed else max((field.align for field in fields), default=1)
        return StructType(tuple(fields), tuple(offsets), round_up(size, align), align)
