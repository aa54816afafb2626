"""The stand-ins agree with the vendors' headers on every constant, layout and result type that both have.

CUDA's come from NVIDIA's wheels. `HIP_HEADERS` lists the folders with HIP's and with clang's wrappers.
`CUDA_LIBRARY_HEADERS` is the folder with cuBLAS's, cuRAND's and NVRTC's.
OpenCL's declarations are built into clang.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import pytest
from frontend.facts import Fact, Headers, differences, layout_of, opencl_results, result_of, value_of
from frontend.header_names import forwarders

from verifier.frontend import toolchain
from verifier.frontend.prelude import Prelude
from verifier.frontend.repairs import compile_repaired
from verifier.frontend.sdk import find_sdk
from verifier.frontend.vendor_declarations import declarations
from verifier.targets import TARGETS

INTEGERS = ["short", "int", "unsigned", "long", "unsigned long", "long long", "unsigned long long"]
NUMBERS = [*INTEGERS, "float", "double"]
SIDES = ("host", "device")
UNARY = "abs labs llabs ceil floor round lround sqrt rsqrt log2"
FEATURES = r"__HIP(?!_DEFINE_)\w*__|__CUDA_(?!FP6)(\w+_EXIST__|ARCH\w*|(FP|BF)\d+_H__)"
VECTORS = r"(u?(char|short|int|long|longlong)|float|double)[1-4](_\d+a)?|dim3"
GROUPS = ["grid_group", "thread_block", "thread_group", "coalesced_group", "thread_block_tile<16>"]
QUERIES = "thread_rank size num_threads num_blocks block_rank meta_group_rank meta_group_size"
NO_PUBLIC_NAME = r"""(?x) \w+_(base|impl) | align(as|of) | asm | decltype | for | if | noexcept | operator
    | return | sizeof | static_assert | switch | volatile | while"""
CUDA_FILES = """cuda_runtime.h cuda.h cuda_fp16.h cuda_bf16.h cuda_fp8.h cuda_fp4.h cooperative_groups.h mma.h
    cuComplex.h library_types.h"""
HIP_FILES = """hip/hip_runtime.h hip/hip_fp16.h hip/hip_bf16.h hip/hip_bfloat16.h hip/hip_fp8.h
    hip/hip_cooperative_groups.h hip/hiprtc.h"""
# nvcc lets the device call the standard maths. Where clang refuses a declaration, its facts are left out.
AS_NVCC = """#pragma clang force_cuda_host_device begin
#include <math.h>
#include <cmath>
#pragma clang force_cuda_host_device end
#undef __CUDA__"""


def pair(target_name: str, files: str, folders: list[Path], first: str) -> tuple[Headers, Headers]:
    """Our headers and the real ones, at the same version. The real ones start with `first`."""
    target = TARGETS[target_name]
    common = [*toolchain.side_flags(target, True), *toolchain.language_flags(target, "c++17")]
    common += ["-x", toolchain.language(target)]
    sdk = find_sdk(folders, target.is_amd)
    ours = [*toolchain.header_flags(target), *toolchain.define_flags(sdk.macros)]
    theirs = [flag for flag in ours if not flag.startswith("-I")]
    theirs += [word for each in (*folders, *toolchain.cccl_folders()) for word in ("-isystem", str(each))]
    text = "".join(f"#include <{name}>\n" for name in files.split())
    return (
        Headers([*common, *ours], f"#include <{toolchain.PRELUDE}>\n{text}"),
        Headers([*common, *theirs], f"{first}\n{text}"),
    )


def cuda_folders() -> list[Path]:
    folders = [each.parent for each in toolchain.cccl_folders() if (each.parent / "crt").is_dir()]
    if not folders:
        pytest.skip("NVIDIA has no wheels for this system")
    return folders


@pytest.fixture(scope="module")
def cuda() -> tuple[Headers, Headers]:
    return pair("sm_90", CUDA_FILES, cuda_folders(), AS_NVCC)


@pytest.fixture(scope="module")
def hip() -> tuple[Headers, Headers]:
    if not os.environ.get("HIP_HEADERS"):
        pytest.skip("HIP_HEADERS is not set; .ci/run fetches them")
    folders = [Path(each) for each in os.environ["HIP_HEADERS"].split(os.pathsep)]
    return pair("gfx942", HIP_FILES, folders, "#include <__clang_hip_runtime_wrapper.h>")


@pytest.fixture(params=["cuda", "hip"])
def vendor(request: pytest.FixtureRequest) -> tuple[Headers, Headers]:
    return request.getfixturevalue(request.param)


def constants_and_layouts(names: list[str]) -> list[Fact]:
    public = re.compile(rf"(cu|CU|hip|HIP|nvrtc|NVRTC|__nv_|__NV_|__hip_|__half|half)\w*|{VECTORS}")
    return [ask(name) for name in names if public.fullmatch(name) for ask in (value_of, layout_of)]


def device_functions(names: list[str]) -> list[Fact]:
    facts = []
    for name in names:
        if re.fullmatch(r"atomic[A-Z]\w+|__ld\w+", name):
            facts += [result_of(name, [f"{each}*", *[each] * more]) for each in NUMBERS for more in range(3)]
        elif name.startswith(("__shfl", "__reduce", "__match")):
            for each in NUMBERS:
                lists = ([each, "int"], ["unsigned long", each], ["unsigned long", each, "int"])
                facts += [result_of(name, types) for types in lists]
        elif re.fullmatch(r"__(?!guardproof|builtin|attribute|declspec|asm)[a-z]\w*[a-z\d]", name):
            facts += [result_of(name, ["int"] * count) for count in range(4)]
    return facts


def overloads(binary: list[str], unary: list[str]) -> list[Fact]:
    facts = [result_of(*each) for each in product(binary, product(NUMBERS, NUMBERS), SIDES)]
    return facts + [result_of(name, [each], side) for name, each, side in product(unary, NUMBERS, SIDES)]


def group_counts() -> list[Fact]:
    members = product(GROUPS, QUERIES.split())
    return [result_of(f"__some<cooperative_groups::{group}>().{name}") for group, name in members]


def fragments() -> list[Fact]:
    uses = [
        "matrix_a, {}, nvcuda::wmma::row_major",
        "matrix_b, {}, nvcuda::wmma::col_major",
        "accumulator, {}",
    ]
    shapes = ["16, 16, 16", "32, 8, 16", "8, 32, 16", "16, 16, 8", "8, 8, 4"]
    types = [
        "__half",
        "__nv_bfloat16",
        "signed char",
        "int",
        "float",
        "double",
        "nvcuda::wmma::precision::tf32",
    ]
    tiles = [
        f"nvcuda::wmma::fragment<nvcuda::wmma::{use.format(f'{shape}, {type_}')}>"
        for use, shape, type_ in product(uses, shapes, types)
    ]
    return [*map(layout_of, tiles), *(value_of(f"{each}::num_elements") for each in tiles)]


def test_cuda_and_hip(vendor):
    ours, theirs = vendor
    names, extremes = ours.names(r"\w+"), overloads(["min", "max"], [])
    kinds = [
        (constants_and_layouts(names), 200),
        (device_functions(names), 400),
        (extremes, 80),
        (overloads(["pow", "fmin"], UNARY.split()), 400),
        (group_counts(), 10),
        (fragments() if "nvcuda" in names else [], 60 * ("nvcuda" in names)),
    ]
    own = ours.answers([fact for facts, _ in kinds for fact in facts])
    real = theirs.answers(list({*own, *extremes}))
    assert not (wrong := differences(own, real)), wrong
    assert [fact for fact in extremes if fact in real and fact not in own] == []
    for facts, at_least in kinds:
        assert len(own.keys() & real.keys() & set(facts)) >= at_least


def test_the_macros_that_select_code(vendor):
    own, real = (headers.macros(FEATURES) for headers in vendor)
    assert len(real) >= 8
    assert own == real


def test_the_constants_of_cudas_libraries():
    if not os.environ.get("CUDA_LIBRARY_HEADERS"):
        pytest.skip("CUDA_LIBRARY_HEADERS is not set; .ci/run fetches them")
    folders = [*cuda_folders(), Path(os.environ["CUDA_LIBRARY_HEADERS"])]
    ours, theirs = pair("sm_90", "cublas_v2.h cublasLt.h curand.h nvrtc.h", folders, AS_NVCC)
    own = ours.answers(constants_and_layouts(ours.names(r"(?i:cublas|curand|nvrtc)\w*")))
    real = theirs.answers(list(own))
    assert not (wrong := differences(own, real)), wrong
    assert len(real) >= 100


def test_opencl_scalar_overloads():
    flags = ["-triple", "amdgcn-amd-amdhsa", "-target-cpu", "gfx942", "-cl-std=CL2.0", "-w", "-x", "cl"]
    ours = Headers([*flags, f"-I{toolchain.HEADERS}"], "#include <guardproof/opencl_library.h>")
    unsigned = "".join(f"typedef unsigned {each} u{each};" for each in ("char", "short", "int", "long"))
    theirs = Headers(
        [*flags, "-fdeclare-opencl-builtins"], f"#pragma OPENCL EXTENSION all : enable\n{unsigned}"
    )
    facts = opencl_results(ours.names(r"(?!as_)[a-z][a-z\d_]+"))
    own = ours.answers(facts)
    real = theirs.answers(list(own))
    assert not (wrong := differences(own, real)), wrong
    assert len(real) >= 1000


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_the_macros_that_nvcc_defines(cuda, write):
    command = ["nvcc", "--dryrun", "-arch=sm_90", "-c", str(write("empty.cu", ""))]
    steps = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = set(re.findall(r" -D(__\w+)", steps))
    assert "__NVCC__" in names
    defined = {fact.expression for fact in cuda[0].answers([Fact(name) for name in (*names, "__CUDA__")])}
    assert defined == names


def lacking(names: list[str], includes: str) -> list[str]:
    """The names that a CUDA source cannot use, with what the front end takes from NVIDIA's wheel."""
    target = TARGETS["sm_90"]
    prelude = Prelude(toolchain.PRELUDE, "cuda", toolchain.gpu_source_flags(target, False, "c++17", ()))
    uses = "".join(f"#ifndef {name}\nnamespace __uses {{ using ::{name}; }}\n#endif\n" for name in names)
    flags = ["-fsyntax-only", "-ferror-limit", "0", "-fno-spell-checking", "-fno-caret-diagnostics"]
    done = compile_repaired(lambda text, files: prelude.compile(text, flags, files), includes + uses, target)
    return [str(each) for each in done.output.errors]


def test_every_name_of_the_runtime_and_the_driver_is_declared():
    folder = cuda_folders()[0]
    headers = ("cuda_runtime_api.h", "driver_types.h", "cuda.h")
    code = without_comments(folder / each for each in headers)
    functions = set(re.findall(r"(?:CUDARTAPI|CUDAAPI) (cu[A-Za-z\d]+)\(", code))
    constants = set(re.findall(r"^ +((?:cuda[A-Z]|CU_|CUDA_)\w+) +=", code, re.M))
    assert len(functions) > 700 and len(constants) > 1000
    assert len((functions | constants) - declarations().keys()) < 5  # those of other systems
    assert lacking(list(declarations()), "#include <cuda.h>\n") == []


def test_every_function_of_cublas_is_declared():
    if not os.environ.get("CUDA_LIBRARY_HEADERS"):
        pytest.skip("CUDA_LIBRARY_HEADERS is not set; .ci/run fetches them")
    code = Path(os.environ["CUDA_LIBRARY_HEADERS"], "cublas_api.h").read_text()
    names = {*re.findall(r"CUBLASWINAPI\s+(cublas\w+)", code), *re.findall(r"^ +(CUBLAS_\w+) =", code, re.M)}
    assert len(names) > 500
    assert lacking(sorted(names), "#include <cublas_v2.h>\n") == []


def without_comments(files: Iterable[Path]) -> str:
    return re.sub(r"(?s)/\*.*?\*/|//.*?\n", "", "".join(each.read_text() for each in files))


def test_every_name_and_call_of_cooperative_groups_is_declared():
    folder = cuda_folders()[0]
    parts = [f"cooperative_groups/{each.name}" for each in (folder / "cooperative_groups").glob("*.h")]
    ours, theirs = pair("sm_90", " ".join(["cooperative_groups.h", *parts]), [folder], AS_NVCC)
    code = without_comments([folder / "cooperative_groups.h", *(folder / "cooperative_groups").rglob("*.h")])
    words = {*re.findall(r"\b([a-z]\w+)\(", code), *re.findall(r"(?:class|struct|using) ([a-z]\w+)", code)}
    words = sorted(each for each in words if not re.fullmatch(NO_PUBLIC_NAME, each))
    groups = [f"cooperative_groups::{each}" for each in (*GROUPS, "cluster_group")]
    members = [f"{group}::{word}" for group in groups for word in words if not word.endswith("_group")]
    real = theirs.public([*members, *(f"cooperative_groups::{word}" for word in words)])
    assert len(real) > 120
    assert sorted(real - ours.public(sorted(real))) == []

    add, to, source = "cooperative_groups::plus<int>", "int*", "const int*"
    lists = [[], ["bool"], ["int"], ["int", add], [to, source, "int"], [to, "int", source, "int"]]
    calls = [
        result_of(name, [group, *rest])
        for name, group, rest in product(sorted(real - set(members)), groups, lists)
        # NVIDIA's refuse the other groups only in their bodies.
        if not name.endswith(("reduce", "scan")) or re.search("tile|coalesced", group)
    ]
    accepted = theirs.answers(calls)
    assert len(accepted) > 50
    own = ours.answers(list(accepted))
    assert not (absent := "\n".join(each.expression for each in accepted if each not in own)), absent


def test_every_device_wide_call_of_cub_is_declared():
    names = []
    for header in (cuda_folders()[0] / "cccl/cub/device").glob("*.cuh"):
        code = without_comments([header])
        (owner,) = re.findall(r"^struct (Device\w+)", code, re.M)
        public = "".join(re.split(r"(?m)^private:", part)[0] for part in re.split(r"(?m)^public:", code))
        names += [f"cub::{owner}::{each}" for each in re.findall(r"cudaError_t\s+([A-Z]\w+)\(", public)]
        assert f"guardproof/nvidia/cub/device/{header.name}" in forwarders()
    names = sorted({each for each in names if not each.endswith("NoNVTX")})
    ours, _ = pair("sm_90", "cub/cub.cuh", cuda_folders(), "")
    assert len(names) > 60
    assert sorted(set(names) - ours.public(names)) == []
