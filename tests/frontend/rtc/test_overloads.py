"""An ambiguous call is a finding only where the bundled overloads equal clang's own for OpenCL C."""

import itertools
import re
import subprocess

from verifier.frontend import toolchain
from verifier.frontend.rtc.compiler import FULLY_OVERLOADED_IN_OPENCL

TYPES = ("char", "short", "int", "unsigned", "long", "unsigned long", "float", "double", "four", "four_longs")
VECTORS = """\
typedef int four __attribute__((ext_vector_type(4)));
typedef long four_longs __attribute__((ext_vector_type(4)));"""
CALLS = [
    f"{name}({', '.join(f'({type})1' for type in types)});"
    for name in FULLY_OVERLOADED_IN_OPENCL
    for count in (2, 3)
    for types in itertools.product(TYPES, repeat=count)
]


def failing_calls(message: str, *flags: str) -> set[str]:
    source = "\n".join([VECTORS, "void f(void) {", "#line 1", *CALLS, "}"])
    command = [*toolchain.clang(None), "-triple", "amdgcn-amd-amdhsa", "-cl-std=CL2.0", "-w", *flags]
    command += ["-fsyntax-only", "-fno-caret-diagnostics", "-fshow-overloads=best", "-x", "cl", "-"]
    messages = subprocess.run(command, input=source, capture_output=True, text=True).stderr
    return {CALLS[int(line) - 1] for line in re.findall(rf"<stdin>:(\d+):\d+: error: {message}", messages)}


def test_what_is_ambiguous_with_the_bundled_overloads_does_not_compile_with_clangs():
    ours = failing_calls(".* ambiguous", f"-I{toolchain.HEADERS}", "-include", "guardproof/opencl_library.h")
    theirs = failing_calls("", "-fdeclare-opencl-builtins")
    assert "max((long)1, (int)1);" in ours
    assert "max((long)1, (long)1);" not in theirs
    assert ours <= theirs
