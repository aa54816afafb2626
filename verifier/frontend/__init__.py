"""Compiles CUDA and HIP source, with no SDK, into the IR that the executor reads."""

from verifier.flags.compile_commands import flags_for
from verifier.frontend.build import Build
from verifier.frontend.c_types import CType, Field
from verifier.frontend.clang_program import ClangProgram, compile_program
from verifier.frontend.program import Kernel, Program
from verifier.frontend.signatures import Parameter, Signature
from verifier.frontend.toolchain import is_bundled, standard_header
from verifier.ir.module import Module

__all__ = [
    "Build",
    "CType",
    "ClangProgram",
    "Field",
    "Kernel",
    "Module",
    "Parameter",
    "Program",
    "Signature",
    "compile_program",
    "flags_for",
    "is_bundled",
    "standard_header",
]
