"""Takes the names that our CUDA headers lack from NVIDIA's own, one declaration at a time.

Ours hold the models. What comes from NVIDIA's has no body, so a call is unknown where it is reached.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from verifier.frontend import toolchain
from verifier.frontend.clang import ClangMessage, run_clang

_API_HEADERS = ("cuda_runtime_api.h", "library_types.h", "math_constants.h", "cuda.h", "cudaTypedefs.h")
_PUBLIC = re.compile(r"(?:cuda|cu(?=[A-Z]|uint)|CU|PFN_cu)\w+")
_LACKING = re.compile(
    r"(?:undeclared identifier|unknown type name|incomplete type|no (?:member|type) named) "
    r"'(?:const |struct |enum |union )*(\w+)'"
)
_PROBE = "#ifndef {0}\nnamespace __guardproof {{ using ::{0}; }}\n#endif\n"
_MACRO = re.compile(r"^#define (\w+)(.*)\n", re.MULTILINE)
_ENUM = re.compile(r"(?:typedef )?enum ?(\w*) ?{(.*)} ?(\w*)")
_DECLARED = re.compile(
    r"(?:struct|union) (\w+) ?{.*"
    r"|typedef [^{(]*\( ?\* ?(\w+)\).*"  # a pointer to a function
    r"|typedef .*?(\w+)(?:\[\w+\])?"
    r"|[^{(]*?(\w+) ?\(.*"
)
_TYPEDEF_WITH_TAG = re.compile(r"typedef (?P<definition>(?:struct|union) (?P<tag>\w+) ?{.*}) ?(?P<name>\w+)")


@dataclass(frozen=True, order=True)
class _Declaration:
    position: int  # in NVIDIA's headers, which declare a name before they use it; -1 for a macro
    text: str
    header: str  # ours, with the names that it builds on
    enumeration: str = ""  # of a constant, which is needed only if that enumeration is ours


class VendorDeclarations:
    def __init__(self) -> None:
        self._wanted: set[str] = set()
        self._taken: set[_Declaration] = set()

    @property
    def text(self) -> str:
        """What goes before the source."""
        includes = sorted({toolchain.include_line(declarations()[name].header) for name in self._wanted})
        return "".join(f"{line}\n" for line in (*includes, *(each.text for each in sorted(self._taken))))

    def learn(self, errors: Iterable[ClangMessage], errors_in: Callable[[str], list[ClangMessage]]) -> bool:
        """Take each name that the errors miss, and all that it builds on. True if there is a new one."""
        new = _missed(errors) - self._wanted
        self._wanted |= new
        while new:
            words = {word for each in self._taken if each.position < 0 for word in _PUBLIC.findall(each.text)}
            probes = (_PROBE.format(name) for name in sorted(self._wanted | words))
            lacking = {declarations()[name] for name in _missed(errors_in(self.text + "".join(probes)))}
            if lacking <= self._taken:
                break
            owners = {each.enumeration for each in lacking if each.enumeration} - self._wanted
            self._wanted |= owners
            others = {each for each in lacking if not each.enumeration} - self._taken
            self._taken |= others if others or owners else lacking
        return bool(new)


def _missed(errors: Iterable[ClangMessage]) -> set[str]:
    names = (name for each in errors for name in _LACKING.findall(each.text))
    return {name for name in names if _PUBLIC.fullmatch(name) and name in declarations()}


@cache
def declarations() -> Mapping[str, _Declaration]:
    """Those of the runtime and the driver, by name. Empty on a system for which NVIDIA has no wheel."""
    found, macros = dict[str, _Declaration](), dict[str, _Declaration]()
    for header, text in _preprocessed():
        for name, body in _MACRO.findall(text):
            macros[name] = _Declaration(-1, f"#define {name}{body}", header)
        for statement in _statements(re.sub(r"^#.*", "", text, flags=re.MULTILINE)):
            for name, restated, enumeration in _restated(statement):
                found.setdefault(name, _Declaration(len(found), restated, header, enumeration))
    for name, macro in macros.items():
        # `cuMemcpyDtoD` stands for `__CUDA_API_PTDS(cuMemcpyDtoD_v2)`.
        meant = re.findall(r"\w+", macro.text)[-1]
        function = found.get(meant) if meant.startswith(name) else None
        found[name] = (
            _Declaration(len(found), function.text.replace(meant, name), macro.header) if function else macro
        )
    return {name: each for name, each in found.items() if _PUBLIC.fullmatch(name)}


def _preprocessed() -> Iterator[tuple[str, str]]:
    """The pieces of NVIDIA's headers, each with the header of ours that stands for it."""
    for folder in (each.parent for each in toolchain.cccl_folders()):
        flags = [*toolchain.c_source_flags(None), "-std=c++17", "-E", "-dD", f"-I{folder}"]
        source = "".join(f"#include <{name}>\n" for name in _API_HEADERS)
        pieces = re.split(r'^# \d+ "(.*)".*', run_clang(flags, "c++", source.encode()).text, flags=re.M)
        texts = dict[str, str]()
        for file, text in zip(pieces[1::2], pieces[2::2], strict=True):
            name = re.split(r"[/\\]", file)[-1]
            if re.match(r"cuda|math_constants|\w+_types\.h", name) and not name.startswith("vector"):
                ours = "cuda.h" if name in ("cuda.h", "cudaTypedefs.h") else "library_types.h"
                texts[ours] = texts.get(ours, "") + text
        yield from texts.items()


def _statements(text: str) -> Iterator[str]:
    """The declarations at the top level, on one line each. Functions that have a body are passed over."""
    text = " ".join(
        re.sub(r'extern "C"\s*{?|\bextern\b|__attribute__\(\(deprecated.*?\)\)', "", text).split()
    )
    start = depth = 0
    for mark in re.finditer(r"[{};]", text):
        depth = max(0, depth + (mark[0] == "{") - (mark[0] == "}"))
        statement = text[start : mark.start()].strip()
        if depth == 0 and (mark[0] == ";" or "{" not in statement or re.match(r"[^{]*\) ?{", statement)):
            start = mark.end()
            if mark[0] == ";":
                yield statement


def _restated(statement: str) -> Iterator[tuple[str, str, str]]:
    """Each name that a statement declares, with C++ that declares it alone, and its enumeration if any.

    An enumerator is also a constant of its own, since our enumeration of that name may lack it.
    """
    if enum := _ENUM.fullmatch(statement):
        name, previous = enum[3] or enum[1], "-1"
        yield name, f"enum {name} {{{enum[2]}}};", ""
        if enum[1] and enum[1] != name:
            yield enum[1], f"typedef {name} {enum[1]};", ""
        for item in filter(str.strip, enum[2].split(",")):
            constant, _, value = map(str.strip, item.partition("="))
            yield constant, f"constexpr {name} {constant} = {name}({value or f'{previous} + 1'});", name
            previous = constant
        return
    # Without its keyword, a type that is missing is an error and no new declaration.
    plain = re.sub(
        r"\benum (?=\w)|(?<!^)(?<!^typedef )\b(?:struct|union) (?=\w+ ?[^\w{ ]|\w+ \w)", "", statement
    )
    plain = re.sub(r"^typedef (?:struct|union) (?=\w+ \w+$)", "typedef ", plain)
    if (both := _TYPEDEF_WITH_TAG.fullmatch(plain)) and both["tag"] != both["name"]:
        yield both["tag"], f"{both['definition']};", ""
        yield both["name"], f"typedef {both['tag']} {both['name']};", ""
    elif declared := _DECLARED.fullmatch(plain):
        yield next(filter(None, declared.groups())), f'extern "C" {{ {plain}; }}', ""
