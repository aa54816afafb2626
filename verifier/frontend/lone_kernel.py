"""One kernel of a unit's IR, alone and without the verifier's checks, as a real build would compile it."""

import re
from dataclasses import dataclass
from functools import lru_cache

_NAME = r'@(?:"[^"]*"|[\w.$-]+)'
_DEFINITION = re.compile(
    rf"^(?:define [^@\n]*({_NAME})\(.*\n(?:[^}}\n].*\n|\n)*}}|declare [^@\n]*({_NAME})\(.*|({_NAME}) = .*)",
    re.M,
)
_COMMON = re.compile(r"^(?:target |%.* = type ).*", re.M)
_ATTRIBUTES = re.compile(r"^attributes (#\d+) = \{(.*)\}", re.M)
_LINKAGE = re.compile(r"(?:(?:internal|private|linkonce\w*|weak\w*|available_externally|dso_local|hidden) )*")
_NOISE = re.compile(
    r"\n *(?:#dbg_|call void @__ubsan_|call void @__guardproof_require).*"
    r'|,? !(?!llvm\.loop)[\w.]+ !\d+|,? comdat(?:\(\$(?:"[^"]*"|[^)]*)\))?(?=[, \n]|$)'
)
_LOOP = re.compile(r", !llvm\.loop (!\d+)")
_KEPT_ATTRIBUTES = re.compile(r'\b(?:convergent|noinline|alwaysinline|noreturn)\b|"nvvm\.[\w.]+"="[^"]*"')
_OVERFLOW = re.compile(r"@llvm\.s(add|sub|mul)\.with\.overflow\.(i\d+)")
_PARAMETER = re.compile(r"(?:^|, )(ptr(?: addrspace\(\d+\))?|i\d+|half|bfloat|float|double|<[^>]*>)")
_SCALAR = re.compile(r"(void|ptr|i\d+|half|bfloat|float|double|<[^>]*>|\{.*\}|%\S+) $")
_FLOATS = ("half", "bfloat", "float", "double")
# NVPTX has no instruction for these, and a real build takes them from a library.
_LIBRARY = re.compile(
    r"@llvm\.(?=(?:pow|exp(?!e)|log|a?sin|a?cos|a?tan|ldexp|frexp|modf|ll?r(?:ound|int))\w*\.)"
)

_INDICES = [f"{group}.{axis}" for group in ("tid", "ctaid", "ntid", "nctaid") for axis in "xyz"]
_INDEX = "\n".join(
    [
        "define internal i32 @__guardproof_index(i32 %which) alwaysinline {",
        "%v0 = add i32 0, 0",
        *(
            f"%r{n} = call i32 @llvm.nvvm.read.ptx.sreg.{name}()\n%is{n} = icmp eq i32 %which, {n}\n"
            f"%v{n + 1} = select i1 %is{n}, i32 %r{n}, i32 %v{n}"
            for n, name in enumerate(_INDICES)
        ),
        f"ret i32 %v{len(_INDICES)}\n}}",
    ]
)
_SHUFFLE = "call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %word, i32 %lane, i32 31)"
_PRIMITIVES = {
    "@__guardproof_index": _INDEX,
    "@__guardproof_barrier": """define internal void @__guardproof_barrier() alwaysinline convergent {
call void asm sideeffect "bar.sync 0;", "~{memory}"() convergent
ret void\n}""",
    "@__guardproof_shuffle": f"""\
define internal i64 @__guardproof_shuffle(i64 %bits, i32 %lane) alwaysinline {{
%word = trunc i64 %bits to i32\n%got = {_SHUFFLE}\n%wide = zext i32 %got to i64
ret i64 %wide\n}}""",
    "@__guardproof_shuffle_float": f"""\
define internal double @__guardproof_shuffle_float(double %value, i32 %lane) alwaysinline {{
%float = fptrunc double %value to float\n%word = bitcast float %float to i32\n%got = {_SHUFFLE}
%back = bitcast i32 %got to float\n%wide = fpext float %back to double
ret double %wide\n}}""",
}


@dataclass(frozen=True)
class _Index:
    common: list[str]
    definitions: dict[str, str]
    attributes: dict[str, str]


@lru_cache(4)
def _index(text: str) -> _Index:
    code = text.partition("\n!0 = ")[0]
    definitions = {found[1] or found[2] or found[3]: found[0] for found in _DEFINITION.finditer(code)}
    return _Index(_COMMON.findall(code), definitions, dict(_ATTRIBUTES.findall(code)))


def lone_kernel(text: str, symbol: str) -> str:
    """The result has no debug information, so it stays the same when other code changes."""
    index = _index(text)
    kernel = next(name for name in (f"@{symbol}", f'@"{symbol}"') if name in index.definitions)
    names, parts, loops = [kernel], list(index.common), list[str]()
    for name in names:
        body = _NOISE.sub("", index.definitions[name])
        names += [
            n for n in dict.fromkeys(re.findall(_NAME, body)) if n in index.definitions and n not in names
        ]
        if body.startswith("declare "):
            body = _supplied(name, body)
        elif body.startswith("define ") and name != kernel:
            body = "define internal " + _LINKAGE.sub("", body.removeprefix("define "), count=1)
        parts.append(body)

    def with_hint(loop: re.Match[str]) -> str:
        if hints := _unroll_hints(text, loop[1]):
            loops.append(f"!{len(loops)} = distinct !{{!{len(loops)}, {hints}}}")
        return f", !llvm.loop !{len(loops) - 1}" if hints else ""

    def attributes(group: re.Match[str]) -> str:
        return " ".join(["", *_KEPT_ATTRIBUTES.findall(index.attributes.get(group[1], ""))])

    code = re.sub(r" (#\d+)(?=[ ,\n]|$)", attributes, _LOOP.sub(with_hint, "\n".join(parts)))
    code = _LIBRARY.sub("@own.", _OVERFLOW.sub(r"@own.\1.\2", code))
    code = re.sub(r"@(?=\d)", "@numbered.", code)  # numbers would have to be in order
    code = re.sub(r"= (fadd|fsub|fmul) ", r"= \1 contract ", code)
    return "\n".join([code, "@sink = addrspace(1) global [64 x i8] zeroinitializer, align 64", *loops, ""])


def _unroll_hints(text: str, loop: str) -> str:
    nodes = (_metadata(text).get(name, "") for name in re.findall(r"!\d+", _metadata(text).get(loop, "")))
    return ", ".join(node for node in nodes if node.startswith('!{!"llvm.loop.unroll.'))


@lru_cache(4)
def _metadata(text: str) -> dict[str, str]:
    return dict(re.findall(r"^(!\d+) = (?:distinct )?(!\{.*)", text, re.M))


def _supplied(name: str, declaration: str) -> str:
    """A body for a function that has none, with the least that it could cost."""
    if name in _PRIMITIVES:
        return _PRIMITIVES[name]
    if checked := _OVERFLOW.fullmatch(name):
        operation, type = checked.groups()
        pair = f"{{{type}, i1}}"
        return (
            f"define internal {pair} {name}({type} %a, {type} %b) alwaysinline {{\n"
            f"%c = {operation} nsw {type} %a, %b\n%d = insertvalue {pair} zeroinitializer, {type} %c, 0\n"
            f"ret {pair} %d\n}}"
        )
    head, _, tail = declaration.partition(f"{name}(")
    returned = _SCALAR.search(head)
    if (name.startswith("@llvm.") and not _LIBRARY.match(name)) or not returned:
        return declaration
    result, types = returned[1], _PARAMETER.findall(tail.rpartition(")")[0])
    if result in _FLOATS and result in types:  # maths, which touches no memory
        steps = [f"%p0 = fadd {result} 0.0, 1.0"]
        for n, position in enumerate(at for at, type in enumerate(types) if type == result):
            steps.append(f"%p{n + 1} = fmul {result} %p{n}, %a{position}")
        steps.append(f"%result = fmul {result} %p{len(steps) - 1}, %p{len(steps) - 1}")
    else:
        steps = [f"store volatile {type} %a{n}, ptr addrspace(1) @sink" for n, type in enumerate(types)]
        steps += [] if result == "void" else [f"%result = load volatile {result}, ptr addrspace(1) @sink"]
    parameters = [f"{type} %a{n}" for n, type in enumerate(types)] + ["..."] * ("..." in tail)
    head = f"{result} {name}({', '.join(parameters)}) {'noinline' if '...' in tail else 'alwaysinline'}"
    end = "ret void" if result == "void" else f"ret {result} %result"
    return "\n".join([f"define internal {head} {{", *steps, end, "}"])
