#include <cutlass/gemm/device/gemm.h>

using cutlass::gemm::GemmShape;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;

#if TENSOR_CORES
// Three stages of cp.async into swizzled tiles, read by ldmatrix.
using Element = cutlass::half_t;
using Gemm = cutlass::gemm::device::Gemm<Element, RowMajor, Element, ColumnMajor, Element, RowMajor, float,
                                         cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80, GemmShape<128, 128, 32>,
                                         GemmShape<64, 64, 32>, GemmShape<16, 8, 16>>;
#else
// The defaults, as in CUTLASS's first example: tiles of 128 x 128 x 8, in two stages.
using Element = float;
using Gemm = cutlass::gemm::device::Gemm<Element, RowMajor, Element, ColumnMajor, Element, RowMajor>;
#endif

// d = a * b + c, on packed matrices.
cutlass::Status gemm(const Element* a, const Element* b, const Element* c, Element* d, int m, int n, int k) {
  const Gemm::Arguments problem{{m, n, k}, {a, k}, {b, k}, {c, n}, {d, n}, {1.0f, 1.0f}};
  const cutlass::Status status = Gemm::can_implement(problem);
  return status == cutlass::Status::kSuccess ? Gemm()(problem) : status;
}
