"""The compiled parts of libc++ that host code needs.

Sources are read with the bundled libc++, but linked by a system compiler that has libstdc++. The two
share exceptions and `new`. The rest is built from the sources that come with the bundled clang.
"""

import re
from concurrent.futures import ThreadPoolExecutor

from verifier.frontend import toolchain
from verifier.frontend.clang import run_clang
from verifier.replay.native.object_cache import cached_object
from verifier.replay.native.unit import Unrunnable
from verifier.targets import TARGETS

# What libstdc++ has only inline, or only for its own strings.
_EXCEPTIONS = """
#include <new>
#include <stdexcept>
#include <string>
#include <typeinfo>
namespace std {
bad_alloc::bad_alloc() noexcept {}
bad_array_new_length::bad_array_new_length() noexcept {}
bad_cast::bad_cast() noexcept {}
logic_error::logic_error(const string& what) : logic_error(what.c_str()) {}
runtime_error::runtime_error(const string& what) : runtime_error(what.c_str()) {}
[[noreturn]] void __throw_bad_alloc() { throw bad_alloc(); }
inline namespace __1 {
[[noreturn]] void __throw_runtime_error(const char* what) { throw runtime_error(what); }
}
}
"""
_BASICS = "verbose_abort hash memory functional optional variant string algorithm"
_STREAMS = "ios ios.instantiations iostream locale system_error error_category call_once"
_USES_BASICS = re.compile(r"^declare .*@_ZNK?St", re.MULTILINE)
_USES_STREAMS = re.compile(
    r"^(?:declare |@).*_ZN?K?St3__1\d+(?:ios_base|locale|basic_\w*stream|cout|cerr)", re.M
)


def library_objects(host_ir: str) -> dict[str, bytes]:
    """Return the object files that the code needs, by name."""
    if not _USES_BASICS.search(host_ir):
        return {}
    names = f"{_BASICS} {_STREAMS if _USES_STREAMS.search(host_ir) else ''}".split()
    sources = {"exceptions": _EXCEPTIONS} | {name: f'#include "{name}.cpp"' for name in names}
    with ThreadPoolExecutor(2) as pool:
        return dict(
            zip((f"libcxx-{name}.o" for name in sources), pool.map(_compiled, sources.values()), strict=True)
        )


def _compiled(source: str) -> bytes:
    library = toolchain.zig().parent / "lib" / "libcxx"
    headers = toolchain.header_flags(TARGETS["sm_90"])
    flags = [
        *("-triple", toolchain.HOST_TRIPLE, "-mrelocation-model", "pic", "-funwind-tables=2", "-std=c++23"),
        *(
            "-fgnuc-version=4.2.1",
            "-fcxx-exceptions",
            "-fexceptions",
            "-ffunction-sections",
            "-fdata-sections",
        ),
        *(flag for flag in headers if not flag.startswith(("-D__CUDA", "-I"))),
        *("-D_LIBCPP_BUILDING_LIBRARY", "-DNDEBUG", f"-I{library / 'src'}", f"-I{library / 'libc'}"),
        *("-w", "-emit-obj"),
    ]

    def build() -> bytes:
        done = run_clang(flags, "c++", source.encode())
        if done.status:
            raise Unrunnable(f"clang cannot build libc++: {done.complaint}")
        return done.content

    return cached_object(str(toolchain.zig()), (flags, source), build)
