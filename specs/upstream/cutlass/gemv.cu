#include <cutlass/epilogue/thread/linear_combination.h>
#include <cutlass/gemm/device/gemv.h>
#include <cutlass/gemm/kernel/gemv.h>

using Epilogue = cutlass::epilogue::thread::LinearCombination<float, 1, float, float>;
using Kernel = cutlass::gemm::kernel::Gemv<float, cutlass::layout::ColumnMajor, float, float, float, Epilogue>;
using Gemv = cutlass::gemm::device::Gemv<Kernel>;

// d = a * b + c, for each matrix of a packed batch.
static Gemv::Arguments arguments(float* a, float* b, float* c, float* d, int m, int k, int batch_count) {
  return {{m, k}, batch_count, {1.0f, 1.0f}, {a, m}, b, c, d, int64_t{m} * k, k, m, m};
}

bool can_implement(int m, int k, int batch_count) {
  const Gemv::Arguments problem = arguments(nullptr, nullptr, nullptr, nullptr, m, k, batch_count);
  return Gemv::can_implement(problem) == cutlass::Status::kSuccess;
}

cutlass::Status gemv(float* a, float* b, float* c, float* d, int m, int k, int batch_count) {
  return Gemv()(arguments(a, b, c, d, m, k, batch_count));
}
