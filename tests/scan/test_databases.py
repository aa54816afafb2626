"""Scans with a compile database, as CMake and ninja write one: the host's files name no GPU."""

import json

import pytest

BINDING = """
#include <torch/extension.h>
void launch(float* x, int n);
void run(at::Tensor x) { TORCH_CHECK(x.numel() < 9999); launch(x.data_ptr<float>(), x.numel()); }
PYBIND11_MODULE(lib, m) { m.def("run", &run); }
"""
KERNEL = """
__global__ void fill(float* x, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
#if __CUDA_ARCH__ >= 800 || defined(__HIP__)
  if (i < n)
#endif
    x[i] = 0;
}
void launch(float* x, int n) { fill<<<(n + 255) / 256, 256>>>(x, n); }
"""


@pytest.fixture
def verdicts(scanned, write, tmp_path):
    def verdicts(*commands, **settings):
        """The last word of a command is its file."""
        entries = [{"directory": str(tmp_path), "file": x.split()[-1], "command": x} for x in commands]
        database = write("compile_commands.json", json.dumps(entries))
        found = scanned(tmp_path, compile_commands=database, **settings)
        return {(entry, each.target): each.verdict for entry, results in found.items() for each in results}

    return verdicts


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("nvcc -arch=sm_80 -c fill.cu", {"sm_80": "proved"}),
        ("nvcc -c fill.cu", {"sm_90": "proved"}),
        (
            "nvcc -gencode arch=compute_75,code=sm_75 -gencode arch=compute_86,code=sm_86 -c fill.cu",
            {"sm_75": "refuted", "sm_86": "proved"},
        ),
        ("hipcc --offload-arch=gfx90a -c fill.hip", {"gfx90a": "proved"}),
    ],
)
def test_a_binding_is_linked_with_its_kernels_for_each_of_their_targets(verdicts, write, command, expected):
    write("binding.cpp", BINDING)
    write(command.split()[-1], "#include <hip/hip_runtime.h>" * ("hipcc" in command) + KERNEL)
    assert verdicts("g++ -c binding.cpp", command) == {("run", target): x for target, x in expected.items()}


def test_an_entry_takes_no_target_from_a_file_that_it_does_not_reach(verdicts, write):
    write("binding.cpp", BINDING)
    write("fill.cu", KERNEL)
    write("other.cu", "__global__ void idle() {}\nvoid other() { idle<<<1, 1>>>(); }")
    found = verdicts("g++ -c binding.cpp", "nvcc -arch=sm_75 -c fill.cu", "nvcc -arch=sm_100 -c other.cu")
    assert found == {("run", "sm_75"): "refuted", ("other", "sm_100"): "proved"}


def test_each_way_in_which_the_kernels_are_built_is_checked(verdicts, write):
    write("binding.cpp", BINDING)
    write("fill.cu", KERNEL)
    found = verdicts("g++ -c binding.cpp", "nvcc -arch=sm_80 -DA -c fill.cu", "nvcc -arch=sm_75 -c fill.cu")
    assert found == {("run", "sm_80"): "proved", ("run", "sm_75"): "refuted"}


def test_a_source_that_is_not_built_and_one_for_an_unknown_gpu_are_each_named_once(
    write, guardproof, tmp_path
):
    write("old.cu", KERNEL)
    write("spare.cu", KERNEL)
    write("binding.cpp", BINDING)
    commands = {"binding.cpp": "g++", "old.cu": "nvcc -arch=sm_61"}
    entries = [
        {"directory": str(tmp_path), "file": x, "command": f"{cc} -c {x}"} for x, cc in commands.items()
    ]
    write("compile_commands.json", json.dumps(entries))
    lines = guardproof("scan", ".", "--compile-commands", ".").stdout.splitlines()
    assert [each for each in lines if each.startswith("not checked")] == [
        "not checked: spare.cu: it launches kernels, but the compile database does not list it"
    ]
    assert any(each.startswith("error: old.cu") and "--target" in each for each in lines)


def test_a_given_target_wins(verdicts, write):
    write("binding.cpp", BINDING)
    write("fill.cu", KERNEL)
    found = verdicts("g++ -c binding.cpp", "nvcc -arch=sm_75 -c fill.cu", target="sm_80")
    assert found == {("run", "sm_80"): "proved"}
