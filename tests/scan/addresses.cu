// Bindings that take addresses as integers.
#include <torch/extension.h>

__global__ void shift_kernel(const float* x, float* y, const float* bias, long n) {
  const long i = blockIdx.x * 256L + threadIdx.x;
  if (i < n) y[i] = x[i] + (bias ? bias[0] : 0);
}

void shift(uintptr_t x, int64_t y, uintptr_t bias, int n, uintptr_t stream) {
  shift_kernel<<<(n + 255L) / 256, 256, 0, (cudaStream_t)stream>>>((float*)x, (float*)y, (float*)bias, n);
}

void shift_into(at::Tensor x, int64_t y, int64_t start) {
  TORCH_CHECK(x.numel() < 9999);
  shift_kernel<<<(x.numel() + 255) / 256, 256>>>(x.data_ptr<float>(), (float*)y + start, nullptr, x.numel());
}

__global__ void clear_kernel(uintptr_t y) { reinterpret_cast<double*>(y)[blockIdx.x * 256L + threadIdx.x] = 0; }

void clear(uintptr_t y, int n) { clear_kernel<<<(n + 255L) / 256, 256>>>(y); }

void clear_either(uintptr_t first, uintptr_t second) {
  if (first) clear_kernel<<<1, 1>>>(first);
  else clear_kernel<<<1, 2048>>>(second);
}

struct Plan {
  int n;
  float* y;
};

void planned(int64_t handle) {
  const Plan* plan = reinterpret_cast<Plan*>(handle);
  shift_kernel<<<1, plan->n>>>(plan->y, plan->y, nullptr, plan->n);
}

__global__ void gather_kernel(const float* table, const int* ids, float* y, int rows, int past) {
  const int id = ids[blockIdx.x];
  y[blockIdx.x] = past && id > rows ? 0 : table[id];
}

void gather(const void* table, const void* ids, uintptr_t y, int rows, int n) {
  if (rows > 0) gather_kernel<<<n, 1>>>((const float*)table, (const int*)ids, (float*)y, rows, 0);
}

void gather_one_too_far(const float* table, uintptr_t ids, float* y, int rows, int n) {
  gather_kernel<<<n, 1>>>(table, (const int*)ids, y, rows, 1);
}

void threads_by_null(uintptr_t y, uintptr_t bias) {
  shift_kernel<<<1, 32 + 2048 * (bias == 0)>>>((float*)bias, (float*)y, nullptr, 1);
}

void threads_by_alignment(uintptr_t y) { clear_kernel<<<1, y % 64 ? 2048 : 1>>>(y); }

void threads_by_overlap(uintptr_t x, uintptr_t y) {
  shift_kernel<<<1, x == y ? 2048 : 1>>>((float*)x, (float*)y, nullptr, 1);
}

__global__ void copy_kernel(const void* x, void* y, int n, int extra) {
  if (reinterpret_cast<uintptr_t>(y) % 16 == 0) *(float4*)y = {};
  else ((float*)y)[threadIdx.x / extra] = 0;
}

void fallback(void* y, int n) { copy_kernel<<<1, 1>>>(y, y, n, 1); }

void faulty_fallback(void* y, int n) { copy_kernel<<<1, 1>>>(y, y, n, 0); }

void faulty_vector_way(void* y) { copy_kernel<<<1, (uintptr_t)y % 64 ? 1 : 2048>>>(y, y, 0, 1); }

void enforced_alignment(uintptr_t y) {
  TORCH_CHECK(y % 16 == 0);
  clear_kernel<<<1, 1>>>(y);
}

__global__ void lane_kernel(double* y, int lane) { __shared__ float lanes[4]; lanes[lane] = 0; *y = 0; }

void index_by_address(uintptr_t y) { lane_kernel<<<1, 1>>>((double*)y, y / 8 % 8); }

void shared_by_address(double* y) { lane_kernel<<<1, 1, (uintptr_t)y % 16 * 99999>>>(y, 0); }

__global__ void pointee_kernel(const int64_t* table) { *(float*)(*table + 4 / (*table % 16 == 0)) = 0; }

void tested_pointee(const int64_t* table) { pointee_kernel<<<1, 1>>>(table); }
