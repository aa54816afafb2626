#include <cuda_runtime.h>

extern "C" int tiles_for(int n);

__global__ void pitched_kernel(float* out, const float* x, int cols, int pitch) {
  const long row = blockIdx.y, col = blockIdx.x * 128l + threadIdx.x;
  if (col < cols) out[row * pitch + col] = x[row * cols + col];
}

static void launch_pitched(float* out, const float* x, int rows, int cols, int pitch) {
  pitched_kernel<<<dim3(tiles_for(cols), rows), 128>>>(out, x, cols, pitch);
}

bool pitched_is_supported(int rows) { return rows <= 65535; }

void pitched_copy(float* out, const float* x, int rows, int cols, int pitch) {
  launch_pitched(out, x, rows, cols, pitch);
}

struct Problem {
  float* data;
  int n;
};

__global__ void clear_kernel(float* data, int n) {
  const long i = blockIdx.x * 128l + threadIdx.x;
  if (i <= n) data[i] = 0;
}

void clear(const Problem* problem) {
  if (problem->n > 0) clear_kernel<<<tiles_for(problem->n), 128>>>(problem->data, problem->n);
}
