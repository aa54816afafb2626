"""Reduces an nvcc, hipcc or clang command line to the flags that change what a source means."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.architectures import Architectures
from verifier.ir.float_mode import FloatMode
from verifier.paths import absolute_name

MAX_REGISTERS = "__GUARDPROOF_MAX_REGISTERS"  # a macro, so that it goes wherever the flags go

_VALUED = {
    **dict.fromkeys(("-I", "--include-path", "--include-directory", "-iquote"), "-I"),
    **dict.fromkeys(("-isystem", "--system-include", "-idirafter"), "-isystem"),
    **dict.fromkeys(("-include", "--pre-include", "--include"), "-include"),
    **dict.fromkeys(("-D", "--define-macro"), "-D"),
    **dict.fromkeys(("-U", "--undefine-macro"), "-U"),
    **dict.fromkeys(("-std", "--std"), "-std"),
    **dict.fromkeys(("-Xcompiler", "--compiler-options"), "-Xcompiler"),
    **dict.fromkeys(("-optf", "--options-file"), "@"),
    **dict.fromkeys(("-ftemplate-depth", "--ftemplate-depth"), "-ftemplate-depth"),
    **dict.fromkeys(("-arch", "--gpu-architecture"), "-arch"),
    **dict.fromkeys(("--offload-arch", "--cuda-gpu-arch", "--amdgpu-target"), "-arch"),
    **dict.fromkeys(("-gencode", "--generate-code"), "-gencode"),
    **dict.fromkeys(("-code", "--gpu-code"), "-code"),
    **dict.fromkeys(("-maxrregcount", "--maxrregcount"), "-maxrregcount"),
    **dict.fromkeys(("-Xptxas", "--ptxas-options", "-Xcuda-ptxas"), "-Xptxas"),
    **dict.fromkeys(("--cuda-path", "--rocm-path", "--hip-path"), "--sdk"),
    **dict.fromkeys(
        """-o --output-file -x --x -MF -MT -MQ -ccbin --compiler-bindir
        -Xlinker -Xnvlink -Xfatbin -Xcudafe -mllvm -rdc
        --relocatable-device-code -t --threads --default-stream -default-stream -diag-suppress --diag-suppress
        -cudart --cudart --sysroot -isysroot -target --target -include-pch --dependency-output
        --split-compile -split-compile -parallel-jobs --gcc-toolchain --gcc-install-dir --keep-dir
        --compress-mode -static-global-template-stub --rocm-device-lib-path""".split(),  # noqa: SIM905
        "",
    ),
}
_JOINED = ("-isystem", "-iquote", "-idirafter", "-I", "-D", "-U")
_PATHS = ("-I", "-isystem", "-include")

# These change the language, and clang's front end takes them under the same names.
_DIALECT = re.compile(
    r"-f(?:short-enums|short-wchar|ms-extensions|no-signed-char|no-operator-names|(?:no-)?char8_t"
    r"|delayed-template-parsing|(?:constexpr-steps|constexpr-depth|pack-struct)=\d+"
    r"|experimental-max-bitint-width=\d+)"
)
# These change only warnings, code generation or linking. -fwrapv is among them: to wrap is a fault too.
_HARMLESS = re.compile(
    r"-(?:[OWgGlLM].*|[cwv]|dc|dlto|pipe|pthread|shared|pedantic.*|m(?:64|arch=.*|tune=.*|cpu=.*|(?:no-)?cumode)"
    r"|munsafe-fp-atomics|X(?:arch_\w+)|f(?:PI[CE]|pi[ce]|wrapv|signed-char|openmp.*|visibility.*|sanitize.*"
    r"|diagnostics.*|color-diagnostics|fp-contract=.*|stack-protector.*|lto.*|template-backtrace-limit=.*"
    r"|(?:no-)?(?:fast-math|exceptions|rtti|strict-aliasing|omit-frame-pointer|gpu-rdc|offload-uniform-block"
    r"|gpu-flush-denormals-to-zero|unroll-loops|function-sections|data-sections))"
    r"|-?(?:use_fast_math|expt-.*|extended-lambda|forward-unknown-to-host-.*|generate-line-info|compile"
    r"|device-c|device-debug|debug|hip-link|(?:no-)?offload-compress|keep|save-temps|resource-usage|"
    r"allow-unsupported-compiler|generate-dependencies-with-compile|(?:ftz|fmad|prec-div|prec-sqrt)=.*))"
)
_COMMA = re.compile(r"""(?<!\\),(?=[^"]*(?:"[^"]*"[^"]*)*$)""")  # not escaped, and not in a string
_MOST_NESTED_FILES = 16


@dataclass
class Flags:
    include: list[Path] = field(default_factory=list)
    system_include: list[Path] = field(default_factory=list)
    first_headers: list[Path] = field(default_factory=list)  # from -include
    macros: dict[str, str | None] = field(default_factory=dict)  # None undefines
    std: str | None = None
    dialect: list[str] = field(default_factory=list)
    architectures: Architectures = field(default_factory=Architectures)
    sdk_roots: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # what was read to learn all this
    float_mode: FloatMode = field(default_factory=FloatMode)  # of device code
    unknown: list[str] = field(default_factory=list)

    def spelled(self) -> tuple[str, ...]:
        """The flags in a form that does not depend on the working folder."""
        words = [f"-I{folder}" for folder in self.include]
        words += [word for folder in self.system_include for word in ("-isystem", str(folder))]
        words += [word for header in self.first_headers for word in ("-include", str(header))]
        words += [f"-U{name}" if text is None else f"-D{name}={text}" for name, text in self.macros.items()]
        return (*words, *([f"-std={self.std}"] if self.std else []), *self.dialect)

    def read(self, arguments: Iterable[str], folder: Path, is_nvcc: bool = False, depth: int = 0) -> None:
        """Add arguments whose paths start at `folder`. nvcc takes commas as separators."""
        words = (word for word in arguments if word != "-Xclang")
        for word in words:
            option, value = _split(word, words)
            if option is None:
                self._read_plain(word)
            elif option == "-Xcompiler":
                device_mode = self.float_mode
                self.read(split_command(value.replace(",", " "), word), folder, depth=depth)
                self.float_mode = device_mode
            elif option == "@":
                self.read(self._response(folder / value, depth), folder, is_nvcc, depth + 1)
            elif option in ("-arch", "-gencode", "-code"):
                self._read_architectures(option, value)
            elif option in ("-maxrregcount", "-Xptxas"):
                for count in re.findall(r"-maxrregcount[=, ](\d+)", f"{option}={value}"):
                    self.macros[MAX_REGISTERS] = count
            elif option:
                for item in _COMMA.split(value) if is_nvcc else [value]:
                    self._set(option, item.replace("\\,", ",") if is_nvcc else item, folder)

    def _read_architectures(self, option: str, value: str) -> None:
        self.architectures.read(option, value)
        for name in re.findall(r"(?:compute|sm)_(\d+[af])\b", value):  # sm_90a has macros of its own
            self.macros[f"__GUARDPROOF_SM_{name.upper()}"] = "1"

    def _read_plain(self, word: str) -> None:
        word = "-fno-signed-char" if word == "-funsigned-char" else word
        self.float_mode = self.float_mode.with_flag(word)
        if _DIALECT.fullmatch(word):
            self.dialect.append(word)
        elif not _HARMLESS.fullmatch(word):
            self.unknown.append(word)

    def _set(self, option: str, value: str, folder: Path) -> None:
        if option in _PATHS:
            path = Path(absolute_name(folder / value))
            if option == "-include":  # one that is not there is searched for, as any header is
                self.first_headers.append(path if path.exists() else Path(value))
            else:
                (self.include if option == "-I" else self.system_include).append(path)
        elif option == "-D":
            name, equals, text = value.partition("=")
            self.macros[name] = text if equals else "1"
        elif option == "-U":
            self.macros[value] = None
        elif option == "--sdk":
            self.sdk_roots.insert(0, Path(absolute_name(folder / value)))
        elif option == "-std":
            self.std = value
        else:
            self.dialect.append(f"{option}={value}")

    def _response(self, path: Path, depth: int) -> list[str]:
        if depth == _MOST_NESTED_FILES:
            raise InputError(f"the options file {path} includes itself")
        try:
            text = os.fsdecode(path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read the options file {path}: {error.strerror}") from None
        self.files.append(Path(absolute_name(path)))
        return split_command(text, str(path))


def split_command(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"{origin}: cannot split the command into words: {str(error).lower()}") from None


def _split(word: str, rest: Iterator[str]) -> tuple[str | None, str]:
    """An option that takes a value, under its usual name or "" if it is harmless, and that value."""
    if word.startswith("@"):
        return "@", word[1:]
    name, equals, value = word.partition("=")
    if name in _VALUED:
        following = value if equals else next(rest, None)
        if following is None:
            raise InputError(f"the flag '{word}' needs a value")
        return _VALUED[name], following
    prefix = next((prefix for prefix in _JOINED if word.startswith(prefix)), None)
    return (_VALUED[prefix], word[len(prefix) :]) if prefix else (None, "")
