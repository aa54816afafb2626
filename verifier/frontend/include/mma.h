// Warp matrix operations. Loads and stores touch exactly their tile; a product is an arbitrary value.
#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

// Fragments of fewer than 8 bits an element can be named, but are not modelled.
template <class... _Arguments>
__device__ inline void bmma_sync(_Arguments&&...) { __guardproof_unmodelled("wmma::bmma_sync"); }

__device__ inline float __float_to_tf32(float value) { return value; }

template <class _Use, int _M, int _N, int _K, class _Type, class _Layout = void>
struct fragment {
  using element_type = std::conditional_t<std::is_same<_Type, precision::tf32>::value, float, _Type>;
  static constexpr int __rows = std::is_same<_Use, matrix_b>::value ? _K : _M;
  static constexpr int __columns = std::is_same<_Use, matrix_a>::value ? _K : _N;
  static constexpr int num_elements = __rows * __columns / warpSize;
  static constexpr layout_t __layout = std::is_same<_Layout, col_major>::value ? mem_col_major : mem_row_major;
  element_type x[num_elements];

  static __device__ size_t __offset(int element, unsigned stride, layout_t layout) {
    const unsigned index = element * warpSize + __guardproof::lane();
    const unsigned width = layout == mem_row_major ? __columns : __rows;
    return size_t{index / width} * stride + index % width;
  }
};

template <class _Fragment, class _Value>
__device__ inline void fill_fragment(_Fragment& tile, const _Value& value) {
  for (auto& element : tile.x) element = value;
}

template <class _Fragment, class _Type>
__device__ inline void load_matrix_sync(_Fragment& tile, const _Type* from, unsigned stride,
                                        layout_t layout = _Fragment::__layout) {
  for (int i = 0; i < tile.num_elements; ++i) tile.x[i] = from[tile.__offset(i, stride, layout)];
}

template <class _Fragment, class _Type>
__device__ inline void store_matrix_sync(_Type* to, const _Fragment& tile, unsigned stride, layout_t layout) {
  for (int i = 0; i < tile.num_elements; ++i) to[tile.__offset(i, stride, layout)] = tile.x[i];
}

template <class _Result, class _A, class _B, class _C>
__device__ inline void mma_sync(_Result& result, const _A&, const _B&, const _C&, bool = false) {
  for (auto& element : result.x) {
    if constexpr (std::is_integral<typename _Result::element_type>::value) element = __guardproof_any(INT32_MIN, INT32_MAX);
    else element = __uint_as_float(__guardproof_any(0, UINT32_MAX));
  }
}
}  // namespace nvcuda::wmma
