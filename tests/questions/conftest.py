import pytest

SOURCE = """
#include <cuda_runtime.h>

__global__ void scale_kernel(float* x, int cols) {
    const int row = blockIdx.x, col = threadIdx.x;
    if (col < cols) x[row * cols + col] *= 2.0f;
}

bool is_supported(int rows, int cols) {
    if (cols > 1024) return false;
    if (cols % 4 != 0) return false;
    return rows <= MOST_ROWS;
}

void scale(float* x, int rows, int cols) { scale_kernel<<<rows, 1024>>>(x, cols); }
"""
SPEC = """
source = "scale.cu"
entry = "scale"
guard = "is_supported"
positive = ["rows", "cols"]
assume = ["cols != 12"]
reproduce = "Driver scale -n {rows} -h {cols} -m fast"

[buffers]
x = "rows * cols"
"""


@pytest.fixture
def scale(write):
    """Write a source and its spec. Beyond 2**21 rows, an index can overflow."""

    def scale(most_rows: int = 2**21):
        write("scale.cu", SOURCE.replace("MOST_ROWS", str(most_rows)))
        return write("scale.toml", SPEC)

    return scale
