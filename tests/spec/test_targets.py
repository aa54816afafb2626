import json

import pytest

import verifier
from verifier.errors import InputError
from verifier.spec import instances, load, on_target
from verifier.targets import TARGETS

STAGE = """
__global__ void k(int n) {}
void run(int n) {
  if (n < 0 || n > 160 * 1024) return;
  cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n);
  k<<<1, 32, n>>>(n);
}
"""


@pytest.fixture
def spec_with(write):
    def spec_with(lines, source=STAGE):
        write("a.cu", source)
        return write("a.toml", f'source = "a.cu"\nentry = "run"\n{lines}')

    return spec_with


def targets_of(path):
    spec = load(path)
    return [on_target(spec, each).target for each in instances(spec)]


@pytest.mark.parametrize(
    ("flags", "targets"),
    [
        ("-O2", "sm_90"),
        ("-arch=native", "sm_90"),
        ("-arch=sm_86", "sm_86"),
        ("-arch sm_90a", "sm_90a"),
        ("--gpu-architecture=compute_75", "sm_75"),
        ("-arch=sm_100f", "sm_100"),
        ("-arch=compute_80 -code=sm_86,sm_89", "sm_86 sm_89"),
        ("-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=sm_87", "sm_80 sm_87"),
        ("--generate-code=arch=compute_120,code=[compute_120,sm_121]", "sm_120 sm_121"),
        ("--offload-arch=gfx90a:xnack+ --offload-arch=gfx1030,gfx1201", "gfx90a gfx1030 gfx1201"),
    ],
)
def test_the_flags_set_the_targets(spec_with, flags, targets):
    assert targets_of(spec_with(f"flags = {json.dumps(flags.split())}")) == targets.split()


def test_the_spec_wins_over_its_flags_and_they_over_the_database(spec_with, write):
    entry = {"directory": ".", "file": "a.cu", "command": "nvcc -arch=sm_75 -c a.cu"}
    write("compile_commands.json", json.dumps([entry]))
    lines = 'compile_commands = "."\n'
    assert targets_of(spec_with(lines)) == ["sm_75"]
    lines += 'flags = ["-arch=sm_86"]\n'
    assert targets_of(spec_with(lines)) == ["sm_86"]
    assert targets_of(spec_with(lines + 'target = ["sm_70", "sm_80"]')) == ["sm_70", "sm_80"]


def test_each_target_is_checked(spec_with):
    results = verifier.check(spec_with('flags = ["-arch=compute_80", "-code=sm_80,sm_86"]')).results
    assert [(each.target, each.verdict) for each in results] == [("sm_80", "proved"), ("sm_86", "refuted")]


@pytest.mark.parametrize("lines", ['target = "sm_72"', 'flags = ["-arch=sm_72"]'])
def test_an_unknown_target_is_refused_and_none_is_offered(spec_with, lines):
    with pytest.raises(InputError, match=r"a\.toml:3: .*sm_72") as error:
        load(spec_with(lines))
    assert "did you mean" not in str(error.value)


@pytest.mark.parametrize("name", TARGETS)
def test_every_target_compiles(spec_with, name):
    source = """
    #include <hip/hip_runtime.h>
    __global__ void k(int* out) {
    #ifdef __CUDA_ARCH_FEAT_SM90_ALL
      out[1] = 0;
    #endif
      out[0] = warpSize;
    }
    void run(int* out) { k<<<1, 1024>>>(out); }
    """
    (result,) = verifier.check(spec_with(f'target = "{name}"\nbuffers.out = "1"', source)).results
    assert result.verdict == ("refuted" if name == "sm_90a" else "proved"), result
