#include <ck/tensor_operation/gpu/device/impl/device_gemm_xdl_cshuffle.hpp>

#include "convolution.hpp"

using ck::tensor_layout::gemm::ColumnMajor;
using ck::tensor_layout::gemm::RowMajor;

// One of CK's fp16 instances: tiles of 64 x 64 x 32 for one wave, padded in each dimension.
using Operation = DeviceGemm_Xdl_CShuffle<
    RowMajor, ColumnMajor, RowMajor, F16, F16, F16, float, F16, PassThrough, PassThrough, PassThrough,
    GemmSpecialization::MNKPadding, 1, 64, 64, 64, 32, 8, 8, 32, 32, 2, 2,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 8, 8, 1,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 8, 8, 1, 1, 1, S<1, 16, 1, 4>, 8>;

bool gemm(const F16* a, const F16* b, F16* c, int m, int n, int k) {
  return run_if_supported<Operation>(Operation::MakeArgument(a, b, c, m, n, k, k, k, n, {}, {}, {}));
}
