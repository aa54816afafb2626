"""Asks clang for many integer facts about a set of headers at once.

Each fact instantiates a template that has no definition, so its value is in the error message. A fact
that does not compile has another error, and no value.
"""

import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from verifier.frontend import toolchain

# A type's code is 1000 times its size, plus 10 times its alignment, plus its class.
_CPP = """
template <long long> struct __fact;
template <class T> constexpr int __code() {
  if constexpr (__is_void(T)) return 0;
  else if constexpr (__is_reference(T)) return __code<__remove_cvref(T)>();
  else return 1000 * sizeof(T) + 10 * alignof(T) + (__is_same(const T, const bool) ? 1
    : __is_floating_point(T) ? 2 : __is_enum(T) ? 3 : __is_signed(T) ? 4 : __is_unsigned(T) ? 5
    : __is_pointer(T) ? 6 : 7);
}
template <class T> __attribute__((host, device)) T __some();
"""
_CPP_VALUE = re.compile(
    r"^facts:(\d+):\d+: error: implicit instantiation of undefined .*'__fact<(-?\d+)", re.M
)
_OPENCL_VALUE = re.compile(r"^facts:(\d+):\d+: error: .*'(?:__private )?char\[(\d+)\]'", re.M)
_ERROR_LINE = re.compile(r"^facts:(\d+):\d+: error", re.M)
_NOT_PUBLIC = re.compile(
    r"^facts:(\d+):\d+: error: .*(?:no member named|private|protected|namespace name)", re.M
)
_QUIET = ("-ferror-limit", "0", "-fno-spell-checking", "-fno-caret-diagnostics", "-fshow-overloads=best")
_OPENCL_TYPES = "char uchar short ushort int uint long ulong half float double"


@dataclass(frozen=True, order=True)
class Fact:
    expression: str
    side: str = "device"


def value_of(name: str) -> Fact:
    return Fact(f"(long long)({name})")


def layout_of(type_: str) -> Fact:
    return Fact(f"__code<{type_}>()")


def result_of(function: str, types: Sequence[str] = (), side: str = "device") -> Fact:
    arguments = ", ".join(f"__some<{each}>()" for each in types)
    return Fact(f"__code<decltype({function}({arguments}))>()", side)


def opencl_results(functions: Iterable[str]) -> list[Fact]:
    """Which scalar type each function returns, for one to three arguments of each type."""
    types = _OPENCL_TYPES.split()
    codes = ", ".join(f"{name}: {number}" for number, name in enumerate(types, 1))
    return [
        Fact(f"_Generic({function}({', '.join([f'({type_})1'] * count)}), {codes})")
        for function, type_, count in product(functions, types, (1, 2, 3))
    ]


@dataclass(frozen=True)
class Headers:
    flags: Sequence[str]
    text: str  # the includes

    def names(self, pattern: str) -> list[str]:
        """The identifiers and macros of this form in the bundled stand-ins."""
        pieces = re.split(r'^# \d+ "(.*)".*', self._run(["-E", "-dD"], "").stdout, flags=re.M)
        files = zip(pieces[1::2], pieces[2::2], strict=True)
        own = "".join(text for file, text in files if file.startswith(str(toolchain.HEADERS)))
        return sorted({name for name in re.findall(r"\w+", own) if re.fullmatch(pattern, name)})

    def macros(self, pattern: str) -> dict[str, str]:
        """The defined macros of this form that take no arguments. One that names another takes its text."""
        defined = dict(re.findall(r"^#define (\w+) (.*)", self._run(["-E", "-dM"], "").stdout, flags=re.M))
        chosen = (name for name in defined if re.fullmatch(pattern, name))
        return {name: defined.get(defined[name], defined[name]).strip("()") for name in chosen}

    def answers(self, facts: Sequence[Fact]) -> dict[Fact, int]:
        if "cl" in self.flags:
            start, value = "", _OPENCL_VALUE
            lines = (
                f"void __ask{at}(void) {{ char a[{each.expression}]; a = 0; }}"
                for at, each in enumerate(facts)
            )
        else:
            start, value = _CPP, _CPP_VALUE
            lines = (
                f"__attribute__(({each.side})) void __ask{at}() {{ __fact<({each.expression})> a; }}"
                for at, each in enumerate(facts)
            )
        said = self._run(["-fsyntax-only", *_QUIET], f'{start}#line 1 "facts"\n' + "\n".join(lines)).stderr
        spoilt = set(_ERROR_LINE.findall(value.sub("", said)))
        return {facts[int(line) - 1]: int(found) for line, found in value.findall(said) if line not in spoilt}

    def public(self, names: Sequence[str]) -> set[str]:
        """Those of these qualified names that a user can write, be they types, functions or templates."""
        lines = (
            f"__attribute__((device)) void __ask{at}() {{ (void)&{each}; }}" for at, each in enumerate(names)
        )
        said = self._run(["-fsyntax-only", *_QUIET], '#line 1 "facts"\n' + "\n".join(lines)).stderr
        return set(names) - {names[int(line) - 1] for line in _NOT_PUBLIC.findall(said)}

    def _run(self, action: list[str], rest: str) -> subprocess.CompletedProcess[str]:
        command = [*toolchain.clang(), *self.flags, *action, "-"]
        return subprocess.run(command, input=f"{self.text}\n{rest}\n", capture_output=True, text=True)


def differences(own: Mapping[Fact, int], real: Mapping[Fact, int]) -> str:
    """A line for each fact that both know, and on which they disagree."""
    wrong = (fact for fact in own if own[fact] != real.get(fact, own[fact]))
    return "\n".join(f"{each.side} {each.expression}: {own[each]}, not {real[each]}" for each in wrong)
