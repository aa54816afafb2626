// at::Tensor: a handle, whose copies share their sizes as PyTorch's do.
#pragma once

#include <guardproof/torch/accessors.h>
#include <guardproof/torch/storage.h>

#include <guardproof/torch/operations.h>

namespace at {
// What the old Tensor::type() returns.
struct DeprecatedTypeProperties {
  TensorOptions options_;
  bool is_cuda() const { return options_.device().is_cuda(); }
  ScalarType scalarType() const { return options_.dtype().toScalarType(); }
  operator TensorOptions() const { return options_; }
  bool operator==(const DeprecatedTypeProperties& other) const {
    return scalarType() == other.scalarType() && is_cuda() == other.is_cuda();
  }
  bool operator!=(const DeprecatedTypeProperties& other) const { return !(*this == other); }
};
inline DeprecatedTypeProperties CPU(ScalarType dtype) { return {TensorOptions(dtype).device(kCPU)}; }
inline DeprecatedTypeProperties CUDA(ScalarType dtype) { return {TensorOptions(dtype).device(kCUDA)}; }

class Tensor {
  using Body = __guardproof::torch::Body;
  using Shape = __guardproof::torch::Shape;

 public:
  Tensor() = default;
  explicit Tensor(Body* body) : __tensor_(body) {}
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) & = default;
  // `x[0] = y` stores elements.
  const Tensor& operator=(const Tensor& source) && { return copy_(source); }
  const Tensor& operator=(const Scalar& value) && { return fill_(value); }

  Body& body() const {
    TORCH_CHECK(defined());
    return *__tensor_;
  }

  // Sizes

  bool defined() const { return __tensor_ != nullptr; }
  void reset() { __tensor_ = nullptr; }
  bool is_same(const Tensor& other) const { return __tensor_ == other.__tensor_; }
  int64_t dim() const { return defined() ? shape().rank : 1; }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return defined() ? shape().count : 0; }
  int64_t size(int64_t dim) const { return sizes()[maybe_wrap_dim(dim, this->dim(), false)]; }
  int64_t stride(int64_t dim) const { return shape().strides[shape().wrapped(dim)]; }
  IntArrayRef sizes() const { return defined() ? shape().all_sizes() : IntArrayRef(no_size); }
  IntArrayRef strides() const { return shape().all_strides(); }
  int64_t sym_size(int64_t dim) const { return size(dim); }
  int64_t sym_stride(int64_t dim) const { return stride(dim); }
  int64_t sym_numel() const { return numel(); }
  IntArrayRef sym_sizes() const { return sizes(); }
  IntArrayRef sym_strides() const { return strides(); }
  bool is_same_size(const Tensor& other) const { return sizes() == other.sizes(); }
  bool is_non_overlapping_and_dense() const { return shape().is_dense(); }
  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    return !defined() || shape().is_contiguous(format);
  }
  int64_t storage_offset() const { return body().offset; }
  MemoryFormat suggest_memory_format(bool = false) const;

  // Dtype and device

  ScalarType scalar_type() const { return defined() ? body().dtype : ScalarType::Undefined; }
  caffe2::TypeMeta dtype() const { return scalarTypeToTypeMeta(scalar_type()); }
  int64_t element_size() const { return body().width(); }
  size_t itemsize() const { return elementSize(body().dtype); }
  size_t nbytes() const { return numel() * itemsize(); }
  bool is_floating_point() const { return isFloatingType(scalar_type()); }
  bool is_complex() const { return isComplexType(scalar_type()); }
  Device device() const { return Device(body().device, is_cuda() ? 0 : -1); }
  DeviceIndex get_device() const { return device().index(); }
  int32_t get_device_index() const { return get_device(); }
  const void* get() const { return __tensor_; }  // the handle of the stable ABI
  bool is_cuda() const { return defined() && body().device == kCUDA; }
  bool is_cpu() const { return defined() && body().device == kCPU; }
  bool is_hip() const { return false; }
  bool is_meta() const { return false; }
  bool is_mkldnn() const { return false; }
  bool is_nested() const { return false; }
  bool is_xpu() const { return false; }
  bool is_mps() const { return false; }
  bool is_conj() const { return false; }
  bool is_neg() const { return false; }
  bool is_privateuseone() const { return false; }
  bool is_sparse_csr() const { return false; }
  bool is_xla() const { return false; }
  bool is_leaf() const { return __guardproof_any(0, 1); }
  bool has_storage() const { return defined(); }
  bool is_sparse() const { return false; }
  bool is_quantized() const { return false; }
  bool is_pinned() const { return is_cpu() && __guardproof_any(0, 1); }
  bool requires_grad() const { return __guardproof_any(0, 1); }
  Layout layout() const { return kStrided; }
  TensorOptions options() const { return TensorOptions(scalar_type()).device(device()); }
  DeprecatedTypeProperties type() const { return {options()}; }
  const Tensor& set_requires_grad(bool) const { return *this; }
  const Tensor& requires_grad_(bool = true) const { return *this; }
  void record_stream(__guardproof::torch::Any) const {}

  // Elements

  void* data_ptr() const { return shape().count == 0 ? nullptr : body().data; }
  void* mutable_data_ptr() const { return data_ptr(); }
  const void* const_data_ptr() const { return data_ptr(); }
  template <class Element>
  Element* data_ptr() const {
    TORCH_CHECK(scalar_type() == CppTypeToScalarType<std::remove_cv_t<Element>>::value);
    return static_cast<Element*>(data_ptr());
  }
  template <class Element>
  Element* mutable_data_ptr() const { return data_ptr<Element>(); }
  template <class Element>
  const Element* const_data_ptr() const { return data_ptr<Element>(); }
  template <class Element>
  Element* data() const { return data_ptr<Element>(); }
  Scalar item() const { return __guardproof::torch::only_element(body()); }
  template <class Number>
  Number item() const { return item().to<Number>(); }

  template <class Element, size_t rank>
  TensorAccessor<Element, rank> accessor() const {
    TORCH_CHECK(dim() == rank);
    return {data_ptr<Element>(), shape().sizes, shape().strides};
  }
  template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
  GenericPackedTensorAccessor<Element, rank, Traits, Index> generic_packed_accessor() const {
    TORCH_CHECK(dim() == rank);
    return {data_ptr<Element>(), shape().sizes, shape().strides};
  }
  template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
  auto packed_accessor() const { return generic_packed_accessor<Element, rank, Traits, Index>(); }
  template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits>
  auto packed_accessor64() const { return generic_packed_accessor<Element, rank, Traits, int64_t>(); }
  template <class Element, size_t rank, template <class> class Traits = DefaultPtrTraits>
  auto packed_accessor32() const {
    TORCH_CHECK(numel() <= INT32_MAX);
    return generic_packed_accessor<Element, rank, Traits, int32_t>();
  }

  Tensor& zero_() const { return __guardproof::torch::set_bytes(body(), 0), self(); }
  Tensor& fill_(const Scalar& value) const { return __guardproof::torch::fill(body(), value), self(); }
  Tensor& copy_(const Tensor& source, bool = false) const {
    return __guardproof::torch::copy(body(), source.body()), self();
  }

  // Views, which views.h defines

  Tensor detach() const { return Tensor(new Body(body())); }
  Tensor alias() const { return detach(); }
  Tensor data() const { return detach(); }
  Tensor view(IntArrayRef sizes) const;
  Tensor view(ScalarType dtype) const;
  Tensor view_as(const Tensor& other) const { return view(other.sizes()); }
  Tensor reshape(IntArrayRef sizes) const;
  Tensor reshape_as(const Tensor& other) const { return reshape(other.sizes()); }
  Tensor flatten(int64_t first = 0, int64_t last = -1) const;
  Tensor permute(IntArrayRef dims) const;
  Tensor transpose(int64_t a, int64_t b) const { return detach().transpose_(a, b); }
  Tensor swapaxes(int64_t a, int64_t b) const { return transpose(a, b); }
  Tensor mT() const { return transpose(-2, -1); }
  Tensor t() const;
  Tensor unsqueeze(int64_t dim) const { return detach().unsqueeze_(dim); }
  Tensor squeeze(int64_t dim) const { return detach().squeeze_(dim); }
  Tensor squeeze() const;
  Tensor select(int64_t dim, int64_t index) const;
  Tensor operator[](int64_t index) const { return select(0, index); }
  Tensor operator[](const Tensor& index) const {
    TORCH_CHECK(index.defined() && index.dim() == 0 && isIntegralType(index.scalar_type(), false));
    return select(0, index.item<int64_t>());
  }
  Tensor slice(int64_t dim = 0, optional<int64_t> start = {}, optional<int64_t> end = {}, int64_t step = 1) const;
  Tensor narrow(int64_t dim, int64_t start, int64_t length) const;
  Tensor expand(IntArrayRef sizes, bool = false) const;
  Tensor as_strided(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> offset = {}) const;
  Tensor broadcast_to(IntArrayRef sizes) const { return expand(sizes); }
  Tensor expand_as(const Tensor& other) const { return expand(other.sizes()); }
  Tensor& transpose_(int64_t a, int64_t b) const;
  Tensor& unsqueeze_(int64_t dim) const;
  Tensor& squeeze_(int64_t dim) const;
  const Tensor& resize_(IntArrayRef sizes, optional<MemoryFormat> format = {}) const;
  Tensor& set_(const Tensor& source) const {
    TORCH_CHECK(scalar_type() == source.scalar_type());
    return body() = source.body(), self();
  }
  const Tensor& resize_as_(const Tensor& other) const { return resize_(other.sizes()); }

  // Copies and new tensors, which factories.h defines

  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  MaybeOwned<Tensor> expect_contiguous() const { return {contiguous()}; }
  Tensor clone(optional<MemoryFormat> format = {}) const { return to(options(), false, true, format); }
  Tensor to(TensorOptions options, bool = false, bool copies = false, optional<MemoryFormat> format = {}) const;
  Tensor to(Device device, ScalarType dtype, bool = false, bool copies = false) const {
    return to(TensorOptions(dtype).device(device), false, copies);
  }
  Tensor to(const Tensor& other) const { return to(other.options()); }
  Tensor toType(ScalarType dtype) const { return to(dtype); }
  Tensor type_as(const Tensor& other) const { return to(other); }
  Tensor cpu() const { return to(kCPU); }
  Tensor pin_memory() const {
    Tensor copy = clone();
    __guardproof_lies_in(copy.body().data, __guardproof_pinned_memory);
    return copy;
  }
  Tensor cuda() const { return to(kCUDA); }
  Tensor new_empty(IntArrayRef sizes, TensorOptions options = {}) const;
  Tensor new_empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {}) const;
  Tensor new_empty_symint(IntArrayRef sizes, TensorOptions options = {}) const { return new_empty(sizes, options); }
  Tensor new_zeros(IntArrayRef sizes, TensorOptions options = {}) const { return new_empty(sizes, options).zero_(); }
  Tensor new_ones(IntArrayRef sizes, TensorOptions options = {}) const { return new_full(sizes, 1, options); }
  Tensor new_full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {}) const {
    return new_empty(sizes, options).fill_(value);
  }

  // Operators, which operators.h defines

#define GUARDPROOF_ROW(name)                                                                                  \
  template <class... Arguments>                                                                               \
  auto name(const Arguments&... arguments) const {                                                            \
    return __guardproof::torch::call_##name(*this, arguments...);                                             \
  }                                                                                                           \
  template <class... Arguments>                                                                               \
  auto name(std::initializer_list<int64_t> first, const Arguments&... rest) const {                           \
    return name(IntArrayRef(first), rest...);                                                                 \
  }                                                                                                           \
  template <class... Arguments>                                                                               \
  Tensor& name##_(const Arguments&... arguments) const {                                                      \
    return __guardproof::torch::stored_in(*this, false, [&] { return name(arguments...); });                  \
  }
  GUARDPROOF_TORCH_MODELLED(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW

  // Indexing, which indexing.h defines

  Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Tensor& source) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Scalar& value) const;
  Tensor nonzero() const;
  Tensor& scatter_(int64_t dim, const Tensor& indices, const Tensor& source) const;
  Tensor& scatter_(int64_t dim, const Tensor& indices, const Scalar& value) const;
  Tensor& scatter_add_(int64_t dim, const Tensor& indices, const Tensor& source) const;
  template <class Source>
  Tensor scatter(int64_t dim, const Tensor& indices, const Source& source) const {
    return clone(MemoryFormat::Contiguous).scatter_(dim, indices, source);
  }
  Tensor scatter_add(int64_t dim, const Tensor& indices, const Tensor& source) const {
    return clone(MemoryFormat::Contiguous).scatter_add_(dim, indices, source);
  }

  // Not modelled

#define GUARDPROOF_ROW(name)                                                      \
  Tensor name(GUARDPROOF_TORCH_ARGUMENTS) const GUARDPROOF_TORCH_UNMODELLED(name) \
  Tensor& name##_(GUARDPROOF_TORCH_ARGUMENTS) const GUARDPROOF_TORCH_UNMODELLED(name##_)
  GUARDPROOF_TORCH_OPERATIONS(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
#define GUARDPROOF_ROW(name) \
  std::tuple<Tensor, Tensor> name(GUARDPROOF_TORCH_ARGUMENTS) const GUARDPROOF_TORCH_UNMODELLED(name)
  GUARDPROOF_TORCH_PAIR_OPERATIONS(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
  std::vector<Tensor> unbind(int64_t = 0) const GUARDPROOF_TORCH_UNMODELLED(unbind)
  Tensor& grad() const GUARDPROOF_TORCH_UNMODELLED(grad)
  struct Storage {
    void* data() const GUARDPROOF_TORCH_UNMODELLED(storage)
    void* data_ptr() const { return data(); }
    size_t nbytes() const GUARDPROOF_TORCH_UNMODELLED(storage)
  };
  Storage storage() const { return {}; }
  void set_data(const Tensor&) const GUARDPROOF_TORCH_UNMODELLED(set_data)
  bool allclose(GUARDPROOF_TORCH_ARGUMENTS) const GUARDPROOF_TORCH_UNMODELLED(allclose)
  size_t use_count() const { return __guardproof_any(1, INT32_MAX); }
  const void* unsafeGetTensorImpl() const { return __tensor_; }
  bool equal(const Tensor&) const GUARDPROOF_TORCH_UNMODELLED(equal)
  std::string toString() const GUARDPROOF_TORCH_UNMODELLED(toString)
  bool is_alias_of(const Tensor&) const GUARDPROOF_TORCH_UNMODELLED(is_alias_of)
  friend std::ostream& operator<<(std::ostream& stream, const Tensor&) { return stream; }

 private:
  static constexpr int64_t no_size = 0;
  Shape& shape() const { return body().shape; }
  Tensor& self() const { return const_cast<Tensor&>(*this); }

  Body* __tensor_ = nullptr;
};

using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;
using ITensorListRef = TensorList;

inline MaybeOwned<Tensor> borrow_from_optional_tensor(const optional<Tensor>& tensor) { return {tensor.value_or(Tensor())}; }

inline optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? optional<Device>(tensor.device()) : nullopt;
}

inline optional<Device> device_of(const optional<Tensor>& tensor) { return tensor ? device_of(*tensor) : nullopt; }
}  // namespace at
