// Accessors: `a[i][j]` on the host, and packed for a kernel. They check no bounds, as in PyTorch.
#pragma once

#include <guardproof/torch/basics.h>

namespace at {
template <class Element>
struct DefaultPtrTraits {
  using PtrType = Element*;
};

template <class Element>
struct RestrictPtrTraits {
  using PtrType = Element* __restrict__;
};

template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
class TensorAccessor {
 public:
  C10_HOST_DEVICE TensorAccessor(Element* data, const Index* sizes, const Index* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}
  IntArrayRef sizes() const { return {sizes_, rank}; }
  IntArrayRef strides() const { return {strides_, rank}; }
  C10_HOST_DEVICE Index size(Index dim) const { return sizes_[dim]; }
  C10_HOST_DEVICE Index stride(Index dim) const { return strides_[dim]; }
  C10_HOST_DEVICE Element* data() const { return data_; }

  C10_HOST_DEVICE decltype(auto) operator[](Index index) const {
    Element* start = data_ + strides_[0] * index;
    if constexpr (rank == 1) return *start;
    else return TensorAccessor<Element, rank - 1, Traits, Index>(start, sizes_ + 1, strides_ + 1);
  }

 private:
  Element* data_;
  const Index *sizes_, *strides_;
};

template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
class GenericPackedTensorAccessor {
 public:
  template <class Source>
  GenericPackedTensorAccessor(Element* data, const Source* sizes, const Source* strides) : data_(data) {
    for (size_t dim = 0; dim < rank; ++dim) sizes_[dim] = sizes[dim], strides_[dim] = strides[dim];
  }
  C10_HOST_DEVICE Index size(Index dim) const { return sizes_[dim]; }
  C10_HOST_DEVICE Index stride(Index dim) const { return strides_[dim]; }
  C10_HOST_DEVICE Element* data() const { return data_; }

  C10_HOST_DEVICE decltype(auto) operator[](Index index) const {
    return TensorAccessor<Element, rank, Traits, Index>(data_, sizes_, strides_)[index];
  }

 private:
  Element* data_;
  Index sizes_[rank], strides_[rank];
};

template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<Element, rank, Traits, Index>;
template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<Element, rank, Traits, int32_t>;
template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<Element, rank, Traits, int64_t>;
}  // namespace at
