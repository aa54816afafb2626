"""Code that picks a branch by the SDK's version or the architecture gets the branch of its own build."""

import json
from pathlib import Path

import pytest
from ir.support import compiled

from verifier.errors import InputError
from verifier.flags.compile_commands import read_flags
from verifier.frontend import Build
from verifier.frontend.compiler import source_flags


def sdk(folder: Path, header: str, text: str) -> Path:
    path = folder / "sdk/include" / header
    path.parent.mkdir(parents=True)
    path.write_text(f"{text}\n#error only its version is read\n")
    return path


def test_cuda_takes_its_version_and_its_architecture_from_the_build(tmp_path: Path) -> None:
    header = sdk(tmp_path, "cuda_runtime_api.h", "#define CUDART_VERSION  13010")
    entry = {"file": "source.cu", "command": f"{tmp_path}/sdk/bin/nvcc -arch=sm_90a -c source.cu"}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    text = """
    #include <cuda.h>
    static_assert(CUDA_VERSION == 13010 && __CUDACC_VER_MAJOR__ == 13 && __CUDACC_VER_MINOR__ == 1);
    #if defined(__CUDA_ARCH__) != (defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDA_ARCH_SPECIFIC__ == 900)
    #error the features of sm_90a belong to the device side
    #endif
    """
    assert header in compiled(tmp_path, text, "sm_90", compile_commands=tmp_path).dependencies


def test_a_plain_build_has_the_bundled_version_and_no_specific_features(tmp_path: Path) -> None:
    text = "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n#error\n#endif\nstatic_assert(CUDART_VERSION == 12080);"
    compiled(tmp_path, text, "sm_90")


def test_hip_takes_its_version_from_an_include_folder(tmp_path: Path) -> None:
    sdk(tmp_path, "hip/hip_version.h", "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 4")
    text = "#include <hip/hip_version.h>\nstatic_assert(HIP_VERSION == 60400000);"
    compiled(tmp_path, text, "gfx942", flags=("-isystem", "sdk/include"), host_only=True)


@pytest.mark.parametrize(
    "command",
    ["/sdk/bin/hipcc", "ccache /sdk/lib/llvm/bin/clang++", "/sdk/llvm/bin/clang++", "c++ --rocm-path=/sdk"],
)
def test_the_sdk_is_looked_for_around_the_compiler(tmp_path: Path, command: str) -> None:
    (tmp_path / "compile_commands.json").write_text(json.dumps([{"file": "a.hip", "command": command}]))
    assert Path("/sdk") in read_flags(tmp_path, tmp_path / "a.hip").sdk_roots


def test_a_librarys_own_header_is_read_and_keeps_out_of_the_runtimes(tmp_path: Path) -> None:
    folder = tmp_path / "sdk"
    folder.mkdir()
    (folder / "driver_types.h").write_text("#ifndef __DRIVER_TYPES_H__\n#error a second runtime\n#endif\n")
    (folder / "cudnn.h").write_text('#include "driver_types.h"\nint cudnnSetStream(void*, cudaStream_t);\n')
    text = "#include <cudnn.h>\nint f() { return cudnnSetStream(nullptr, nullptr); }"
    compiled(tmp_path, text, "sm_90", flags=("-isystem", "sdk"), host_only=True)


@pytest.mark.parametrize("name", ["CUDA_VERSION", "CUDART_VERSION"])
def test_a_define_chooses_the_version(tmp_path, name):
    flags = source_flags(Build(tmp_path / "a.cu", "sm_90", defines={name: 13010}), tmp_path / "a.cu")
    assert flags.macros == {
        "__GUARDPROOF_CUDART": "13010",
        "__GUARDPROOF_CUDA_MAJOR": "13",
        "__GUARDPROOF_CUDA_MINOR": "1",
    }
    with pytest.raises(InputError, match="such as 13000 for CUDA"):
        source_flags(Build(tmp_path / "a.cu", "sm_90", defines={name: "13.1"}), tmp_path / "a.cu")
