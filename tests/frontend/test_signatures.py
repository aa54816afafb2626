from pathlib import Path

import pytest
from ir.support import compiled

from verifier.errors import InputError
from verifier.frontend import ClangProgram, Signature

OVERLOADS = """
    namespace lib {
    static int pick(int n) { return n; }
    inline int pick(int n, float* x) { return n; }
    namespace { bool hidden(long n) { return n; } }
    template <int N> int tiled(int n) { return N; }
    }
    int absent(int);
    __global__ void kernel(int n) {}
"""


def looked_up(folder: Path, name: str, target: str = "sm_90") -> Signature:
    return compiled(folder, OVERLOADS, target, keep=(name,)).signature(name, "guard")


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> ClangProgram:
    text = """
        #include <cublas_v2.h>
        enum class Mode : unsigned char { fast, exact = 200 };
        struct Base { int rank; };
        struct Shape : Base { long size; float* data; static int unused; };
        struct Empty {};
        struct Three { int x, y, z; };
        struct Owner { ~Owner(); int x; };
        struct Node { Node* next; };
        Mode scalars(bool flag, size_t n, short, const float* __restrict__ x, Mode mode, void* work) {
          return mode;
        }
        void handles(cudaStream_t stream, cublasHandle_t blas, Node* node) {}
        Shape records(Shape big, Empty none, Three small, Owner owner, const std::array<int, 3>& sides) {
          return {{sides[0]}};
        }
    """
    return compiled(tmp_path_factory.mktemp("types"), text, host_only=True)


def test_scalars_have_their_c_types(program: ClangProgram) -> None:
    signature = program.signature("scalars")
    assert [
        (each.name, each.type.kind, each.type.size, each.type.signed) for each in signature.parameters
    ] == [
        ("flag", "bool", 1, False),
        ("n", "int", 8, False),
        ("arg3", "int", 2, True),
        ("x", "pointer", 8, False),
        ("mode", "enum", 1, False),
        ("work", "pointer", 8, False),
    ]
    element = signature.parameters[3].type.element
    assert element is not None and (element.spelling, element.const) == ("const float", True)
    assert signature.result.enumerators == (("fast", 0), ("exact", 200))


def test_only_opaque_pointers_are_handles(program: ClangProgram) -> None:
    assert [each.type.is_handle for each in program.signature("handles").parameters] == [True, True, False]


def test_a_struct_lists_the_fields_of_its_bases_too(program: ClangProgram) -> None:
    shape, *_, sides = (each.type for each in program.signature("records").parameters)
    assert [(field.name, field.offset) for field in shape.fields] == [("rank", 0), ("size", 8), ("data", 16)]
    assert sides.element is not None
    assert [(field.type.kind, field.type.count) for field in sides.element.fields] == [("array", 3)]


def test_each_parameter_knows_its_ir_arguments(program: ClangProgram) -> None:
    assert [
        (each.positions, each.offsets, each.by_address) for each in program.signature("records").parameters
    ] == [
        ((1,), (0,), True),
        ((), (), False),
        ((2, 3), (0, 8), False),
        ((4,), (0,), True),
        ((5,), (0,), False),
    ]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("lib::hidden", "lib::hidden(long)"),
        ("hidden", "lib::hidden(long)"),
        ("lib::pick(int)", "lib::pick(int)"),
        ("lib::pick(int32_t n, float *)", "lib::pick(int, float*)"),
        ("pick(int, float *)", "lib::pick(int, float*)"),
        ("lib::tiled<4>", "lib::tiled<4>(int)"),
    ],
)
def test_unused_functions_are_found_by_any_usual_spelling(tmp_path: Path, name: str, found: str) -> None:
    assert str(looked_up(tmp_path, name)) == found


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lib::pick", r"guard 'lib::pick' is ambiguous.*lib::pick\(int\); lib::pick\(int, float\*\)"),
        ("lib::pick(char)", "matches no overload"),
        ("hiden", "not a host function.*did you mean 'hidden'"),
        ("a b\n#error", "not a host function"),
        ("absent", "no source file defines it"),
        ("kernel", "is a kernel"),
    ],
)
def test_a_name_that_picks_no_function_says_why(tmp_path: Path, target: str, name: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        looked_up(tmp_path, name, target)
