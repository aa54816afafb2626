// A tensor's pointer, sizes and strides, as a kernel's argument.
#pragma once

#include <ATen/ATen.h>

#define MAX_TENSORINFO_DIMS 25

namespace at::cuda::detail {
template <class Element, class Index>
struct TensorInfo {
  TensorInfo() = default;
  TensorInfo(Element* data, int dims, const Index* sizes, const Index* strides) : data(data), dims(dims) {
    TORCH_CHECK(dims < MAX_TENSORINFO_DIMS);
    for (int dim = 0; dim < dims; ++dim) this->sizes[dim] = sizes[dim], this->strides[dim] = strides[dim];
  }

  void reduceDim(int dim) {
    TORCH_CHECK(0 <= dim && dim < dims);
    sizes[dim] = 1;
  }
  int collapseDims(int = -1) GUARDPROOF_TORCH_UNMODELLED(collapseDims)
  C10_HOST_DEVICE bool isContiguous() const { return dims == 1 && strides[0] == 1; }

  Element* data = nullptr;
  Index sizes[MAX_TENSORINFO_DIMS], strides[MAX_TENSORINFO_DIMS];
  int dims = 0;
};

// With a rank of -1, the tensor's own.
template <class Element, class Index, int rank>
struct IndexToOffset {
  static C10_HOST_DEVICE Index get(Index number, const TensorInfo<Element, Index>& info) {
    Index offset = 0;
    for (int dim = (rank < 0 ? info.dims : rank) - 1; dim > 0; --dim) {
      offset += number % info.sizes[dim] * info.strides[dim];
      number /= info.sizes[dim];
    }
    return offset + number * info.strides[0];
  }
};

template <class Element, class Index>
TensorInfo<Element, Index> getTensorInfo(const Tensor& tensor) {
  TensorInfo<Element, Index> info;
  info.data = tensor.data_ptr<Element>(), info.dims = tensor.dim();
  for (int dim = 0; dim < info.dims; ++dim) info.sizes[dim] = tensor.size(dim), info.strides[dim] = tensor.stride(dim);
  return info;
}
}  // namespace at::cuda::detail
