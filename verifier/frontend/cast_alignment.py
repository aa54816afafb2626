"""Gives back the alignment that an access through a cast needs.

For `*(float4*)&tile[i]` clang asks only for the alignment that `tile` was declared with, whereas nvcc
emits one 16-byte access. Only clang's type-based alias tags still name the type, so device code is
compiled with them; they are read here and then removed.
"""

import re
from functools import cache

FLAG = "-new-struct-path-tbaa"
_WIDEST = 16
_TAGS = re.compile(r", !tbaa(?:\.struct)? !\d+")
_ACCESS = re.compile(r"^  (?:%\S+ = load |store |call void @llvm\.memcpy\.).*?, !tbaa (!\d+)", re.MULTILINE)
_PLAIN_TAG = re.compile(r"^(!\d+) = !\{(!\d+), \2, i64 0, i64 (\d+)\}", re.MULTILINE)
_STRUCT_TAG = re.compile(r'^(!\d+) = !\{!\d+, i64 \d+, !"(_ZTS\w+)"', re.MULTILINE)
_ALIGNED_STRUCT = re.compile(r'DICompositeType\(.*?, align: (\d+), .*identifier: "(\w+)"')
_COPIED = re.compile(r"\balign (\d+) ((?:[^,()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))+)")
_MOVED = re.compile(r"(.*), align (\d+)")
_VALUE = re.compile(r'[@%](?:"[^"]*"|[-\w.$]+)')
_BASE = re.compile(rf"\bptr(?: addrspace\(\d+\))? ({_VALUE.pattern})")


def restore(ir: str) -> str:
    """Raise each such access to its type's alignment, and its variable too, unless that is shared memory."""
    sizes, structs = _needs(ir)
    raised = dict[int, tuple[int, int]]()  # for the start of each number, its end and its new value

    def need(start: int, end: int, align: int) -> None:
        if int(ir[start:end]) < align:
            raised[start] = end, max(align, raised.get(start, (0, 0))[1])

    @cache
    def definition(name: str, function: int) -> re.Match[str] | None:
        start = ir.find(f"\n  {name} = ", function) if name[0] == "%" else ir.find(f"\n{name} = ")
        is_inside = name[0] == "@" or start < ir.find("\n}", function)
        return re.compile(r"\n.*").match(ir, start) if start >= 0 and is_inside else None

    def variable(pointer: str, function: int) -> re.Match[str] | None:
        """The alignment in the declaration that a pointer is an offset from."""
        names = _VALUE.findall(pointer)
        line = definition(names[-1], function) if names else None
        while line and re.search(" = (?:getelementptr|addrspacecast) ", line[0]):
            line = definition(base[1], function) if (base := _BASE.search(line[0])) else None
        if line is None or not (line[0].startswith("\n@") or " = alloca " in line[0]):
            return None
        return None if " addrspace(3) " in line[0] else re.compile(r", align (\d+)").search(ir, *line.span())

    for access in _ACCESS.finditer(ir):
        if "@llvm.memcpy." in access[0][:30]:
            align = structs.get(access[1], 0)
            operands = (
                [(each.span(1), each[2]) for each in _COPIED.finditer(ir, *access.span())] if align else []
            )
        else:
            align, found = sizes.get(access[1], 0), _MOVED.match(ir, *access.span())
            operands = [(found.span(2), found[1])] if found else []
        for (start, end), pointer in operands:
            if int(ir[start:end]) < align:
                need(start, end, align)
                if declared := variable(pointer, ir.rfind("\ndefine ", 0, start)):
                    need(*declared.span(1), align)

    parts, done = [], 0
    for start, (end, align) in sorted(raised.items()):
        parts += [ir[done:start], str(align)]
        done = end
    return _TAGS.sub("", "".join([*parts, ir[done:]]))


def _needs(ir: str) -> tuple[dict[str, int], dict[str, int]]:
    """By tag, the alignment of a number or a vector, and that of a struct. Members have other tags."""
    start = max(ir.find("\n!"), 0)
    declared = {name: min(int(bits) // 8, _WIDEST) for bits, name in _ALIGNED_STRUCT.findall(ir, start)}
    names, tags = dict(_STRUCT_TAG.findall(ir, start)), _PLAIN_TAG.findall(ir, start)
    sizes = {tag: int(size) for tag, type, size in tags if int(size) in (2, 4, 8, 16) and type not in names}
    return sizes, {tag: declared.get(names.get(type, ""), 0) for tag, type, _ in tags}
