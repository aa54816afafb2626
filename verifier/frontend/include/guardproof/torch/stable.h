// PyTorch's stable ABI. Its Tensor is at::Tensor here, and only the functions whose parameters differ are new.
#pragma once

#include <ATen/cuda/CUDAContext.h>
#include <guardproof/torch/bindings.h>

#define STD_CUDA_CHECK C10_CUDA_CHECK
#define STD_CUDA_KERNEL_LAUNCH_CHECK C10_CUDA_KERNEL_LAUNCH_CHECK
#define TORCH_ERROR_CODE_CHECK(status) TORCH_CHECK((status) == 0)
#define STABLE_TORCH_ERROR_CODE_CHECK TORCH_ERROR_CODE_CHECK
#define STABLE_TORCH_LIBRARY TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY_FRAGMENT
#define STABLE_TORCH_LIBRARY_IMPL TORCH_LIBRARY_IMPL
#define TORCH_BOX TORCH_FN
#define THO_DISPATCH_CASE AT_DISPATCH_CASE
#define THO_DISPATCH_SWITCH AT_DISPATCH_SWITCH
#define THO_DISPATCH_V2 AT_DISPATCH_V2
#define THO_PRIVATE_CASE_TYPE_USING_HINT AT_PRIVATE_CASE_TYPE_USING_HINT
#define AOTI_TORCH_SUCCESS 0
#ifdef TORCH_TARGET_VERSION
#define TORCH_FEATURE_VERSION TORCH_TARGET_VERSION
#else
#define TORCH_FEATURE_VERSION TORCH_ABI_VERSION
#endif

using AOTITorchError = int32_t;
using AtenTensorHandle = const void*;
using StableIValue = uint64_t;

inline AOTITorchError aoti_torch_get_current_cuda_stream(int32_t, void** stream) { return *stream = nullptr, 0; }
inline AOTITorchError aoti_torch_get_storage_size(AtenTensorHandle, int64_t*) GUARDPROOF_TORCH_UNMODELLED(storage)
inline AOTITorchError torch_get_current_cuda_blas_handle(void** handle) { return *handle = at::cuda::getCurrentCUDABlasHandle(), 0; }
inline AOTITorchError torch_call_dispatcher(GUARDPROOF_TORCH_ARGUMENTS) GUARDPROOF_TORCH_UNMODELLED(dispatcher)

namespace torch::headeronly {
using namespace at;
template <class Item>
using HeaderOnlyArrayRef = ArrayRef<Item>;
using IntHeaderOnlyArrayRef = IntArrayRef;
}  // namespace torch::headeronly

namespace torch::stable {
using namespace at;
using at::Device, at::Tensor;

namespace accelerator {
using at::DeviceGuard;
using DeviceIndex = int32_t;

struct Stream {
  int64_t id() const { return 0; }
  void* nativeHandle() const { return nullptr; }
};

inline Stream getCurrentStream(DeviceIndex) { return {}; }
inline DeviceIndex getCurrentDeviceIndex() { return 0; }
}  // namespace accelerator

namespace detail {
inline StableIValue from(::__guardproof::torch::Any) { return 0; }
template <class Type>
Type to(StableIValue) GUARDPROOF_TORCH_UNMODELLED(StableIValue)

inline TensorOptions options(optional<ScalarType> dtype, optional<Layout> layout, optional<Device> device) {
  const TensorOptions options = TensorOptions(layout.value_or(kStrided)).dtype(dtype);
  return device ? options.device(*device) : options;
}
}  // namespace detail

#define GUARDPROOF_OPTIONS \
  optional<ScalarType> dtype = {}, optional<Layout> layout = {}, optional<Device> device = {}, optional<bool> = {}

inline Tensor empty(IntArrayRef sizes, GUARDPROOF_OPTIONS, optional<MemoryFormat> format = {}) {
  return at::empty(sizes, detail::options(dtype, layout, device), format);
}

inline Tensor new_empty(const Tensor& x, IntArrayRef sizes, GUARDPROOF_OPTIONS) {
  return x.new_empty(sizes, detail::options(dtype, layout, device));
}

inline Tensor new_zeros(const Tensor& x, IntArrayRef sizes, GUARDPROOF_OPTIONS) {
  return x.new_zeros(sizes, detail::options(dtype, layout, device));
}

inline Tensor full(IntArrayRef sizes, const Scalar& value, GUARDPROOF_OPTIONS) {
  return stable::empty(sizes, dtype, layout, device).fill_(value);
}

inline Tensor to(const Tensor& x, GUARDPROOF_OPTIONS, bool = false, bool copies = false, optional<MemoryFormat> format = {}) {
  return x.to(detail::options(dtype, layout, device), false, copies, format);
}
#undef GUARDPROOF_OPTIONS

inline Tensor to(const Tensor& x, Device device, bool = false, bool copies = false) { return x.to(device, false, copies); }
inline Tensor contiguous(const Tensor& x, MemoryFormat format = MemoryFormat::Contiguous) { return x.contiguous(format); }
inline Tensor view(const Tensor& x, IntArrayRef sizes) { return x.view(sizes); }
inline Tensor fill_(const Tensor& x, const Scalar& value) { return x.fill_(value); }
inline Tensor zero_(const Tensor& x) { return x.zero_(); }
inline Tensor copy_(const Tensor& x, const Tensor& source, optional<bool> = {}) { return x.copy_(source); }

inline Tensor pad(const Tensor& x, IntArrayRef pads, std::string_view mode = "constant", double = 0) {
  if (mode != "constant") GUARDPROOF_TORCH_UNMODELLED(pad with a mode)
  return constant_pad_nd(x, pads);
}

inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, Device device, ScalarType dtype, int64_t offset = 0) {
  Tensor made = at::from_blob(data, sizes, strides, TensorOptions(dtype).device(device));
  return made.body().advance(offset), made;
}

inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, Device device, ScalarType dtype,
                        const std::function<void(void*)>&, int64_t offset = 0) {
  return from_blob(data, sizes, strides, device, dtype, offset);
}
}  // namespace torch::stable
