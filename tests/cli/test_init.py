import tomllib

TWO_LAUNCHERS = """
#include <cuda_runtime.h>
__global__ void kernel(float* y) { y[0] = 1; }
namespace ops {
void fill(float* y, const int* ids, void* work, int n, bool fast, cudaStream_t stream) {
    kernel<<<1, 1, 0, stream>>>(y);
}
}
void fill_one(float* y) { ops::fill(y, nullptr, nullptr, 1, true, nullptr); }
int helper(int n) { return n; }
"""


def test_the_draft_for_the_only_launcher_checks_as_it_stands(scale, guardproof):
    path = scale()
    path.unlink()
    done = guardproof("init", "scale.cu", "--guard", "is_supported")
    assert (done.returncode, "scale(float* x, int rows, int cols)" in done.stdout) == (0, True)
    assert tomllib.loads(path.read_text())["buffers"] == {"x": "cols * rows"}
    assert guardproof("check", path).returncode == 0


def test_no_file_is_overwritten(scale, guardproof):
    path = scale()
    before = path.read_text()
    done = guardproof("init", "scale.cu")
    assert (done.returncode, "exists already" in done.stderr, path.read_text()) == (2, True, before)


def test_several_launchers_are_listed_and_nothing_is_written(write, guardproof, tmp_path):
    done = guardproof("init", write("ops.cu", TWO_LAUNCHERS))
    assert [name in done.stdout for name in ("ops::fill(", "fill_one(", "helper")] == [True, True, False]
    assert not list(tmp_path.glob("*.toml"))


def test_a_draft_names_sizes_and_buffers_but_no_stream(write, guardproof):
    source = write("my src/ops.cu", TWO_LAUNCHERS)
    done = guardproof(
        "init", source, "--entry", "ops::fill", "-I", "my src", "-D", 'TAG="a"', "-DN=4", "-o", "-"
    )
    assert tomllib.loads(done.stdout) == {
        "source": "my src/ops.cu",
        "entry": "ops::fill",
        "target": "sm_90",
        "include": ["my src"],
        "defines": {"TAG": '"a"', "N": 4},
        "memory": 144 * 2**30,
        "free": ["y_count", "ids_count", "work_bytes"],
        "positive": ["y_count", "ids_count", "work_bytes"],
        "buffers": {"y": "y_count", "ids": "ids_count", "work": {"bytes": "work_bytes"}},
    }
