import pytest

SOURCE = """
#include <cuda_runtime.h>

__global__ void scale_kernel(float* x, int cols) {
    const int row = blockIdx.x, col = threadIdx.x;
    if (col < cols) x[row * cols + col] *= 2.0f;
}

bool is_supported(int rows, int cols) { return cols <= 1024 && rows <= 1 << LOG_ROWS; }

void scale(float* x, int rows, int cols) { scale_kernel<<<rows, 1024>>>(x, cols); }
"""
SPEC = """
source = "scale.cu"
entry = "scale"
guard = "is_supported"
positive = ["rows", "cols"]
reproduce = "bench {rows} {cols}"

[buffers]
x = "rows * cols"
"""


@pytest.fixture
def scale(write):
    """Write a source and its spec. The guard is complete up to 2**21 rows; beyond, an index overflows."""

    def scale(log_rows: int = 21, folder: str = "."):
        write(f"{folder}/scale.cu", SOURCE.replace("LOG_ROWS", str(log_rows)))
        return write(f"{folder}/scale.toml", SPEC)

    return scale
