#include <cuda_runtime.h>

#include <cstdint>

__global__ void convert(int which, int n, int* x) {
  const float large = n * 1e30f, nan = large * large * (n - 1);
  bool as_on_gpu = false;
  if (which == 0) as_on_gpu = int(large) == INT32_MAX && int(-large) == INT32_MIN;
  if (which == 1) as_on_gpu = unsigned(large) == UINT32_MAX && unsigned(-large) == 0;
  if (which == 2) as_on_gpu = int64_t(large) == INT64_MAX && int(double(large)) == INT32_MAX;
  if (which == 3) as_on_gpu = int(nan) == 0 && int(double(nan)) == INT32_MIN && int64_t(nan) == INT64_MIN;
  if (which == 4) as_on_gpu = int(n * 2.5f) == 2 && int(n * -2.5f) == -2;
  x[0] = n / !as_on_gpu;
}

bool run(int which, int n, int* x) {
  convert<<<1, 1>>>(which, n, x);
  return true;
}
