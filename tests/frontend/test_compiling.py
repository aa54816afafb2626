import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ir.support import compiled, instructions_of, named

from verifier.errors import InputError
from verifier.frontend import Build, ClangProgram, compile_program, is_bundled, toolchain
from verifier.ir.model import IntConstant, Symbol

ANSWER = "int f() { return 7; }"


def returned(program: ClangProgram, name: str = "f") -> int:
    value = instructions_of(named(program.host, name), "ret")[0].args[0]
    assert isinstance(value, IntConstant)
    return value.value


def script(path: Path, body: str) -> Path:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_compile_error_leads_with_clangs_message(tmp_path: Path) -> None:
    with pytest.raises(InputError) as error:
        compiled(tmp_path, "\nint f() { return missing; }", keep=("f",))
    assert str(error.value).splitlines()[0].endswith("source.cu:2:18: use of undeclared identifier 'missing'")


def test_an_error_on_the_device_alone_is_reported(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="only here"):
        compiled(tmp_path, "#ifdef __CUDA_ARCH__\n#error only here\n#endif")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "sm90"}, "unknown target 'sm90'. The choices"),
        ({"defines": {"A": "1\n2"}}, "spans several lines"),
        ({"defines": {"A B": 1}}, "not a macro name"),
        ({"flags": ("-fplugin=x.so",)}, "'-fplugin=x.so' is not supported"),
        ({"std": "c++71"}, "c\\+\\+71"),
        ({"more_sources": (Path("absent.cu"),)}, "source file not found"),
        ({"clang": Path("/absent/clang")}, "clang not found"),
        ({"clang": Path(sys.executable)}, "is not clang"),
    ],
)
def test_a_wrong_build_names_its_cause(tmp_path: Path, options: dict[str, str], message: str) -> None:
    with pytest.raises(InputError, match=message):
        compiled(tmp_path, ANSWER, **options)


def test_odd_paths_and_encodings_keep_their_places(tmp_path: Path) -> None:
    source = tmp_path / 'my "größe" (1), x' / "a b.cu"
    source.parent.mkdir()
    source.write_bytes(b"\xef\xbb\xbf// \xc3\xa9 \xff\r\nint f(int n) {\r\n  return n * 2;\r\n}\r\n")
    program = compile_program(Build(source, "sm_90", keep=("f",)))
    place = program.host.place(instructions_of(named(program.host, "f"), "mul")[0].location)
    assert (place.file, place.line, place.column, place.function) == (str(source), 3, 12, "f")
    assert program.dependencies == (source,)


def test_dependencies_are_the_users_files_of_both_sides(tmp_path: Path) -> None:
    for name in ("both.h", "device.h", "unused.h"):
        (tmp_path / name).touch()
    text = '#include <set>\n#include "both.h"\n#ifdef __CUDA_ARCH__\n#include <device.h>\n#endif'
    program = compiled(tmp_path, text, include=(tmp_path,))
    assert [path.name for path in program.dependencies] == ["source.cu", "both.h", "device.h"]


def test_the_runtime_and_the_standard_library_are_bundled(tmp_path: Path) -> None:
    host = compiled(tmp_path, "int f(int n) { return std::min(n, min(n, 1)); }", keep=("f",)).host
    assert [is_bundled(named(host, name).place.file) for name in ("f", "min", "std::min<int>")] == [
        False,
        True,
        True,
    ]


def test_defines_outrank_flags(tmp_path: Path) -> None:
    (tmp_path / "first.h").write_text("#define C 100")
    flags = ("-O3", "-DA=1", "-D", "B=20", "-include", "first.h")
    assert (
        returned(compiled(tmp_path, "int f() { return A ^ B ^ C; }", flags=flags, defines={"A": 3}))
        == 3 ^ 20 ^ 100
    )


def test_sources_link_by_symbol_and_keep_their_statics_apart(tmp_path: Path) -> None:
    other = tmp_path / "other.cu"
    other.write_text("static int own() { return 2; }\nint g() { return own(); }\n")
    text = "int g(); static int own() { return 1; } int f() { return own() ^ g(); }"
    program = compiled(tmp_path, text, more_sources=(other,), keep=("f", "g"))
    f, g = (program.host.function(program.signature(name).symbol) for name in "fg")
    callees = [call.args[0] for function in (f, g) for call in instructions_of(function, "call")]
    places = [program.host.function(each.name).place for each in callees if isinstance(each, Symbol)]
    assert [(Path(place.file).name, place.function) for place in places] == [
        ("source.cu", "own"),
        ("other.cu", "g"),
        ("other.cu", "own"),
    ]
    assert program.host.place(instructions_of(g, "call")[0].location).file == str(other)


def test_each_source_launches_its_own_static_kernel(tmp_path: Path) -> None:
    text = "static __global__ void kernel() {}\nvoid* NAME() { return (void*)kernel; }"
    other = tmp_path / "other.cu"
    other.write_text(text.replace("NAME", "g"))
    program = compiled(tmp_path, text.replace("NAME", "f"), more_sources=(other,))
    addresses = [instructions_of(named(program.host, name), "ret")[0].args[0] for name in "fg"]
    files = [program.kernel(each.name).function.place.file for each in addresses if isinstance(each, Symbol)]
    assert files == [str(tmp_path / "source.cu"), str(other)]


def test_keywords_that_nvcc_does_not_need_are_supplied(tmp_path: Path) -> None:
    text = """
        template <class T> struct Cast {
          using type = T;
          template <int N> static int to(T a, T b) { return N; }
        };
        template <class T, int N> int use(T x, Cast<T> cast) {
          Cast<T>::type copy = x;
          int sum = Cast<T>::to<N>(copy, x);
          return sum + cast.to<N>(x, x);
        }
        int f() { return use<float, 4>(1, {}); }
    """
    program = compiled(tmp_path, text, keep=("f",))
    assert len(instructions_of(named(program.host, "use<float, 4>"), "call")) == 2
    assert named(program.host, "f").place.file == str(tmp_path / "source.cu")
    assert (tmp_path / "source.cu").read_text() == text


def test_the_users_own_clang_is_run(tmp_path: Path) -> None:
    clang = script(tmp_path / "clang", f'touch "{tmp_path}/ran$1"; exec "{toolchain.zig()}" clang "$@"')
    assert returned(compiled(tmp_path, ANSWER, clang=clang, host_only=True)) == 7
    assert (tmp_path / "ran-cc1").exists()


def test_an_old_clang_is_refused(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="is clang 14; version"):
        compiled(tmp_path, ANSWER, clang=script(tmp_path / "clang", "echo clang version 14.0.6"))


def test_precompiled_headers_survive_races_and_damage(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("GUARDPROOF_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.cu").write_text(ANSWER)
    build = Build(tmp_path / "a.cu", "sm_90", host_only=True)
    with ThreadPoolExecutor() as pool:
        assert [returned(program) for program in pool.map(compile_program, [build] * 2)] == [7, 7]
    images = list((tmp_path / "cache").rglob("*.pch"))
    assert images
    for image in images:
        image.write_bytes(image.read_bytes()[:-5000] + bytes(5000))
    assert returned(compile_program(build)) == 7


def test_a_cache_that_cannot_be_written_is_done_without(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "file").touch()
    monkeypatch.setenv("GUARDPROOF_CACHE", str(tmp_path / "file"))
    assert returned(compiled(tmp_path, ANSWER, host_only=True)) == 7


def test_an_unused_function_that_has_no_host_code_does_not_stop_the_build(tmp_path: Path) -> None:
    text = "__host__ __device__ inline void wait() { __builtin_amdgcn_s_barrier(); }" + ANSWER
    assert returned(compiled(tmp_path, text, "gfx942")) == 7


def test_a_function_that_is_left_out_is_listed_with_clangs_message(tmp_path: Path) -> None:
    program = compiled(tmp_path, "\nint g() {\r\n return missing; }" + ANSWER, keep=("f",), host_only=True)
    assert returned(program) == 7
    assert [(each.function, each.line, each.reason) for each in program.omissions] == [
        ("g", 2, f"{tmp_path / 'source.cu'}:3:9: use of undeclared identifier 'missing'")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "struct Sized { Missing x; };",
        "constexpr int size() { return missing; }",
        "int limit = missing;",
        "#include <missing.h>\n",
    ],
)
def test_an_error_that_may_change_a_type_or_a_constant_stops_the_file(tmp_path: Path, text: str) -> None:
    with pytest.raises(InputError, match=r"(?i)missing"):
        compiled(tmp_path, text + ANSWER, keep=("f",), host_only=True)


def test_a_c_source_is_read_as_c(tmp_path: Path) -> None:
    source = tmp_path / "plain.c"
    includes = "#include <assert.h>\n#ifdef WITH_CUDA\n#include <cuda_fp16.h>\n#endif\n"
    source.write_text(includes + "int f(void) { void* p = 0; int* class = p; return sizeof 'a'; }")
    assert returned(compile_program(Build(source, "sm_90", keep=("f",), std="c++20"))) == 4


def test_a_c_source_that_uses_the_runtime_is_read_as_cpp(tmp_path: Path) -> None:
    source = tmp_path / "runtime.c"
    source.write_text("#include <cuda_runtime.h>\nint f(void) { return cudaSuccess + sizeof 'a'; }")
    assert returned(compile_program(Build(source, "sm_90", keep=("f",)))) == 1


def test_a_cpp_file_has_a_device_side_only_if_it_has_kernels(tmp_path: Path) -> None:
    (tmp_path / "kernel.h").write_text("__global__ void k() {}")
    sources = {"host.cpp": ANSWER, "both.cpp": '#include "kernel.h"'}
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    program = compile_program(Build(tmp_path / "host.cpp", "gfx942", more_sources=(tmp_path / "both.cpp",)))
    assert [bool(unit.text) for unit in program.device.units] == [False, True]


def test_pytorchs_names_are_free_where_its_include_is_skipped(tmp_path: Path) -> None:
    text = "#if 0\n#include <torch/extension.h>\n#endif\nint torch, at;" + ANSWER
    assert returned(compiled(tmp_path, text, keep=("f",), host_only=True)) == 7


def test_cub_may_be_wrapped_in_a_namespace(tmp_path: Path) -> None:
    text = """
    #define CUB_NS_PREFIX namespace own {
    #define CUB_NS_POSTFIX }
    #define CUB_NS_QUALIFIER ::own::cub
    #include <cub/device/device_scan.cuh>
    void scan(size_t bytes, int* x) { own::cub::DeviceScan::InclusiveSum(nullptr, bytes, x, x, 4); }
    int f() { return own::cub::Max()(3, 7); }
    """
    assert named(compiled(tmp_path, text, keep=("f", "scan")).host, "scan")
