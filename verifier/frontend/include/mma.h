// Warp matrix operations. Loads and stores touch exactly their tile; a product is an arbitrary value.
#pragma once

#include <cuda_bf16.h>

#include <algorithm>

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
struct alignas(8) fragment {
  using element_type = std::conditional_t<std::is_same<_Type, precision::tf32>::value, float, _Type>;
  using storage_element_type = element_type;
  static constexpr int __rows = std::is_same<_Use, matrix_b>::value ? _K : _M;
  static constexpr int __columns = std::is_same<_Use, matrix_a>::value ? _K : _N;
  // A lane holds 16 halves of a factor whatever its shape, so lanes repeat each other's.
  static constexpr bool __repeats = std::is_same<_Type, __half>::value && !std::is_same<_Use, accumulator>::value;
  static constexpr int __distinct = __rows * __columns / warpSize;
  enum { num_elements = __repeats ? 16 : __distinct, num_storage_elements = num_elements };
  static constexpr layout_t __layout = std::is_same<_Layout, col_major>::value ? mem_col_major : mem_row_major;
  element_type x[num_elements];

  static __device__ size_t __offset(int element, unsigned stride, layout_t layout) {
    const unsigned index = element * warpSize + __guardproof::lane();
    const unsigned width = layout == mem_row_major ? __columns : __rows;
    return size_t{index / width} * stride + index % width;
  }
};

// An element whose address must be a multiple of so many bytes.
template <class _Type, int _Bytes>
struct __placed {
  using bits = std::conditional_t<sizeof(_Type) == 1, uint8_t,
      std::conditional_t<sizeof(_Type) == 2, uint16_t, std::conditional_t<sizeof(_Type) == 4, uint32_t, uint64_t>>>;
  typedef bits aligned __attribute__((aligned(_Bytes)));

  static __device__ void read(const _Type* at) { [[maybe_unused]] const bits seen = *(const aligned*)at; }
  static __device__ void write(_Type* at, const _Type& value) { *(aligned*)at = __builtin_bit_cast(bits, value); }
};

// A tile starts at a multiple of 32 bytes, and its rows lie a multiple of 16 apart. A tile with a side of
// just 16 bytes may start at any multiple of that, as in NVIDIA's samples.
template <class _Fragment, class _Type>
using __first_row = __placed<_Type, std::min(_Fragment::__rows, _Fragment::__columns) * sizeof(_Type) < 32 ? 16 : 32>;
template <class _Type>
using __second_row = __placed<_Type, 16>;

template <class _Fragment, class _Value>
__device__ inline void fill_fragment(_Fragment& tile, const _Value& value) {
  for (auto& element : tile.x) element = value;
}

template <class _Fragment, class _Type>
__device__ inline void load_matrix_sync(_Fragment& tile, const _Type* from, unsigned stride,
                                        layout_t layout = _Fragment::__layout) {
  __syncwarp();
  __first_row<_Fragment, _Type>::read(from);
  __second_row<_Type>::read(from + stride);
  for (int i = 0; i < tile.num_elements; ++i)
    tile.x[i] = i < tile.__distinct ? from[tile.__offset(i, stride, layout)] : tile.x[i - tile.__distinct];
  __syncwarp();
}

template <class _Fragment, class _Type>
__device__ inline void store_matrix_sync(_Type* to, const _Fragment& tile, unsigned stride, layout_t layout) {
  const unsigned lane = __guardproof::lane(), width = layout == mem_row_major ? tile.__columns : tile.__rows;
  __syncwarp();
  if (lane == 0) __first_row<_Fragment, _Type>::write(to, tile.x[0]);
  if (lane == width % warpSize) __second_row<_Type>::write(to + stride, tile.x[width / warpSize]);
  for (int i = 0; i < tile.num_elements; ++i) to[tile.__offset(i, stride, layout)] = tile.x[i];
  __syncwarp();
}

template <class _Result, class _A, class _B, class _C>
__device__ inline void mma_sync(_Result& result, const _A&, const _B&, const _C& sum, bool = false) {
  // Each element is any value, but is unwritten where the accumulator's is.
  for (int i = 0; i < result.num_elements; ++i) {
    if constexpr (std::is_integral<typename _Result::element_type>::value)
      result.x[i] = int(__guardproof_any(INT32_MIN, INT32_MAX)) ^ sum.x[i];
    else result.x[i] = __uint_as_float(__guardproof_any(0, UINT32_MAX)) + float(sum.x[i]);
  }
}
}  // namespace nvcuda::wmma
