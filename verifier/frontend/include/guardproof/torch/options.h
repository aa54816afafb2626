// Devices, and the options that a new tensor is made with. There is one GPU, whose index is 0.
#pragma once

#include <guardproof/device_choice.h>
#include <guardproof/torch/scalar_type.h>

namespace c10 {
enum class DeviceType : int8_t {
  CPU = 0, CUDA = 1, HIP = 6, XLA = 8, Meta = 9, XPU = 12, MPS = 13, PrivateUse1 = 20, COMPILE_TIME_MAX_DEVICE_TYPES
};
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kHIP = DeviceType::HIP;
constexpr DeviceType kMeta = DeviceType::Meta, kXPU = DeviceType::XPU, kPrivateUse1 = DeviceType::PrivateUse1;
using DeviceIndex = int8_t;

inline std::string DeviceTypeName(DeviceType type, bool is_lower_case = false) {
  if (type != kCPU && type != kCUDA) __guardproof::torch::unmodelled("the name of this device");
  return type == kCPU ? (is_lower_case ? "cpu" : "CPU") : is_lower_case ? "cuda" : "CUDA";
}
inline std::ostream& operator<<(std::ostream& stream, DeviceType) { return stream; }

enum class Layout : int8_t { Strided, Sparse };
constexpr Layout kStrided = Layout::Strided, kSparse = Layout::Sparse;

enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
#define LEGACY_CONTIGUOUS_MEMORY_FORMAT ::c10::MemoryFormat::Contiguous

class Device {
 public:
  using Type = DeviceType;

  Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}
  Device(const char* name) : type_(named(name, "cpu") ? kCPU : kCUDA), index_(named(name, "cuda:0") ? 0 : -1) {
    if (is_cuda() && !has_index() && !named(name, "cuda")) __guardproof::torch::unmodelled("this device name");
  }
  Device(const std::string& name) : Device(name.c_str()) {}

  DeviceType type() const { return type_; }
  DeviceIndex index() const { return index_ == 0 && is_cuda() ? __guardproof_device_number() : index_; }
  bool has_index() const { return index_ != -1; }
  bool is_cuda() const { return type_ == kCUDA; }
  bool is_cpu() const { return type_ == kCPU; }
  bool is_hip() const { return type_ == kHIP; }  // never so for a tensor: on ROCm too it is "cuda"
  bool is_meta() const { return type_ == kMeta; }
  std::string str() const { return is_cpu() ? "cpu" : has_index() ? "cuda:0" : "cuda"; }
  bool operator==(const Device& other) const { return type_ == other.type_ && index_ == other.index_; }
  bool operator!=(const Device& other) const { return !(*this == other); }
  friend std::ostream& operator<<(std::ostream& stream, const Device&) { return stream; }

 private:
  static bool named(const char* name, const char* wanted) { return __builtin_strcmp(name, wanted) == 0; }

  DeviceType type_;
  DeviceIndex index_;
};

class TensorOptions {
 public:
  TensorOptions() = default;
  TensorOptions(ScalarType dtype) : dtype_(dtype) {}
  TensorOptions(caffe2::TypeMeta dtype) : dtype_(dtype.toScalarType()) {}
  TensorOptions(Device device) : device_(device), has_device_(true) {}
  TensorOptions(const char* device) : TensorOptions(Device(device)) {}
  TensorOptions(DeviceType device) : TensorOptions(Device(device)) {}
  TensorOptions(MemoryFormat format) : format_(format) {}
  TensorOptions(Layout layout) {
    if (layout != kStrided) __guardproof::torch::unmodelled("a sparse tensor");
  }

  TensorOptions dtype(ScalarType dtype) const { return merge_in(dtype); }
  TensorOptions dtype(caffe2::TypeMeta dtype) const { return merge_in(dtype); }
  TensorOptions dtype(optional<ScalarType> dtype) const {
    TensorOptions changed = *this;
    changed.dtype_ = dtype.value_or(ScalarType::Undefined);
    return changed;
  }
  template <class Type>
  TensorOptions dtype() const { return merge_in(CppTypeToScalarType<Type>::value); }
  TensorOptions device(Device device) const { return merge_in(device); }
  TensorOptions device(DeviceType type, DeviceIndex index) const { return merge_in(Device(type, index)); }
  TensorOptions device_index(DeviceIndex index) const { return device(kCUDA, index); }
  TensorOptions layout(Layout layout) const { return merge_in(layout); }
  TensorOptions memory_format(MemoryFormat format) const { return merge_in(format); }
  TensorOptions requires_grad(bool) const { return *this; }
  TensorOptions pinned_memory(bool is_pinned) const {
    TensorOptions changed = *this;
    changed.is_pinned_ = is_pinned;
    return changed;
  }

  caffe2::TypeMeta dtype() const { return scalarTypeToTypeMeta(dtype_ == ScalarType::Undefined ? kFloat : dtype_); }
  bool has_dtype() const { return dtype_ != ScalarType::Undefined; }
  Device device() const { return device_; }
  bool pinned_memory() const { return is_pinned_; }
  Layout layout() const { return kStrided; }
  MemoryFormat memory_format() const { return format_; }

  friend std::ostream& operator<<(std::ostream& stream, const TensorOptions&) { return stream; }

  TensorOptions merge_in(TensorOptions other) const {
    if (other.dtype_ == ScalarType::Undefined) other.dtype_ = dtype_;
    if (other.format_ == MemoryFormat::Preserve) other.format_ = format_;
    if (!other.has_device_) other.device_ = device_, other.has_device_ = has_device_;
    other.is_pinned_ |= is_pinned_;
    return other;
  }

 private:
  ScalarType dtype_ = ScalarType::Undefined;
  MemoryFormat format_ = MemoryFormat::Preserve;
  Device device_ = kCPU;
  bool has_device_ = false, is_pinned_ = false;
};

inline TensorOptions dtype(ScalarType dtype) { return dtype; }
inline TensorOptions dtype(caffe2::TypeMeta dtype) { return dtype; }
template <class Type>
TensorOptions dtype() { return CppTypeToScalarType<Type>::value; }
inline TensorOptions device(Device device) { return device; }
inline TensorOptions memory_format(MemoryFormat format) { return format; }
inline TensorOptions layout(Layout layout) { return layout; }
inline TensorOptions requires_grad(bool = true) { return {}; }

// Counts as the choice of a device for as long as it lives.
class DeviceGuard {
 public:
  DeviceGuard() = default;
  template <class First, class... Rest>
  explicit DeviceGuard(const First&, const Rest&...) { choose(); }
  ~DeviceGuard() { __guardproof::device_choices -= has_chosen_; }
  void set_device(Device) { choose(); }
  void reset_device(Device) { choose(); }
  void set_index(DeviceIndex) { choose(); }

 private:
  void choose() { __guardproof::device_choices += !std::exchange(has_chosen_, true); }
  bool has_chosen_ = false;
};
using OptionalDeviceGuard = DeviceGuard;
using StreamGuard = DeviceGuard;

// The other guards change nothing that is checked.
struct IdleGuard {
  IdleGuard() = default;
  template <class... Arguments>
  explicit IdleGuard(const Arguments&...) {}
};
using InferenceMode = IdleGuard;
using NoGradGuard = IdleGuard;
using AutoGradMode = IdleGuard;
namespace impl {
using ExcludeDispatchKeyGuard = IdleGuard;
}
using AutoDispatchBelowADInplaceOrView = IdleGuard;
using AutoDispatchBelowAutograd = IdleGuard;
using AutoNonVariableTypeMode = IdleGuard;
}  // namespace c10
