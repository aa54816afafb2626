// Streams, guards and device queries, under their CUDA and HIP names.
#pragma once

#include <guardproof/torch/factories.h>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#define GUARDPROOF_TORCH_RUNTIME(name) hip##name
#else
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#define GUARDPROOF_TORCH_RUNTIME(name) cuda##name
#endif

#define C10_CUDA_CHECK(status)     \
  do {                             \
    TORCH_CHECK((status) == 0);    \
  } while (false)
#define C10_CUDA_CHECK_WARN(status) ((void)(status))
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(GUARDPROOF_TORCH_RUNTIME(GetLastError)())
#define C10_HIP_CHECK C10_CUDA_CHECK
#define C10_HIP_CHECK_WARN C10_CUDA_CHECK_WARN
#define C10_HIP_KERNEL_LAUNCH_CHECK C10_CUDA_KERNEL_LAUNCH_CHECK
#define THCudaCheck C10_CUDA_CHECK
struct THCState;
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define AT_CUDA_DRIVER_CHECK C10_CUDA_CHECK
#define TORCH_CUDABLAS_CHECK C10_CUDA_CHECK

namespace c10::cuda {
// Launches are checked in program order, so one stream stands for all.
class CUDAStream {
  using Handle = GUARDPROOF_TORCH_RUNTIME(Stream_t);

 public:
  Handle stream() const { return nullptr; }
  operator Handle() const { return stream(); }
  DeviceIndex device_index() const { return __guardproof_device_number(); }
  Device device() const { return Device(kCUDA, 0); }
  int64_t id() const { return 0; }
  void synchronize() const {}
};

inline CUDAStream getCurrentCUDAStream(DeviceIndex = -1) { return {}; }
inline CUDAStream getDefaultCUDAStream(DeviceIndex = -1) { return {}; }
inline CUDAStream getStreamFromPool(bool = false, DeviceIndex = -1) { return {}; }
inline CUDAStream getStreamFromExternal(const void*, DeviceIndex) { return {}; }
inline void setCurrentCUDAStream(CUDAStream) {}
inline DeviceIndex current_device() { return __guardproof_device_number(); }
inline bool check_device(ArrayRef<at::Tensor> tensors) {
  for (const at::Tensor& each : tensors)
    if (!each.is_cuda() || each.get_device() != current_device()) return false;
  return true;
}
inline DeviceIndex device_count() { return static_cast<DeviceIndex>(__guardproof_any(1, 16)); }
inline void set_device(DeviceIndex) { __guardproof::choose_device(); }
inline void device_synchronize() {}
inline void stream_synchronize(const void*) {}
inline auto GetDevice(DeviceIndex* device) { return *device = current_device(), GUARDPROOF_TORCH_RUNTIME(Success); }

inline auto SetDevice(DeviceIndex) { return __guardproof::choose_device(), GUARDPROOF_TORCH_RUNTIME(Success); }

// A launch is checked alike whether or not a graph captures it.
enum class CaptureStatus { None, Active, Invalidated };
inline CaptureStatus currentStreamCaptureStatus() { return static_cast<CaptureStatus>(__guardproof_any(0, 1)); }
inline CaptureStatus currentStreamCaptureStatusMayInitCtx() { return currentStreamCaptureStatus(); }

using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;
using OptionalCUDAStreamGuard = DeviceGuard;
using CUDAStreamCaptureModeGuard = IdleGuard;
}  // namespace c10::cuda

namespace at::cuda {
using namespace c10::cuda;

#ifdef __HIP__
using DeviceProperties = hipDeviceProp_t;
inline hipblasHandle_t getCurrentCUDABlasHandle() { return static_cast<hipblasHandle_t>(__guardproof_allocate(1)); }
#else
using DeviceProperties = cudaDeviceProp;
inline cublasHandle_t getCurrentCUDABlasHandle() { return static_cast<cublasHandle_t>(__guardproof_allocate(1)); }
#endif

inline DeviceProperties* getDeviceProperties(DeviceIndex = 0) {
  auto* properties = new DeviceProperties;
  GUARDPROOF_TORCH_RUNTIME(GetDeviceProperties)(properties, 0);
  return properties;
}

inline DeviceProperties* getCurrentDeviceProperties() { return getDeviceProperties(); }
inline int warp_size() { return GUARDPROOF_WARP; }
inline bool is_available() { return true; }
inline int64_t getNumGPUs() { return device_count(); }

struct CUDAEvent : IdleGuard {
  using IdleGuard::IdleGuard;
  void record(CUDAStream = {}) {}
  void block(CUDAStream) {}
  void synchronize() const {}
};
}  // namespace at::cuda

namespace torch::cuda {
using namespace at::cuda;
inline void synchronize(int64_t = -1) {}
}  // namespace torch::cuda

namespace c10::hip {
using namespace c10::cuda;

#define GUARDPROOF_TORCH_HIP_NAMES(suffix)                                   \
  using HIPStream##suffix = CUDAStream;                                      \
  using HIPGuard##suffix = DeviceGuard;                                      \
  using OptionalHIPGuard##suffix = DeviceGuard;                              \
  using HIPStreamGuard##suffix = DeviceGuard;                                \
  using OptionalHIPStreamGuard##suffix = DeviceGuard;                        \
  inline CUDAStream getCurrentHIPStream##suffix(DeviceIndex = -1) { return {}; } \
  inline CUDAStream getDefaultHIPStream##suffix(DeviceIndex = -1) { return {}; } \
  inline void setCurrentHIPStream##suffix(CUDAStream) {}
GUARDPROOF_TORCH_HIP_NAMES()
GUARDPROOF_TORCH_HIP_NAMES(MasqueradingAsCUDA)
}  // namespace c10::hip

namespace at::hip {
using namespace c10::hip;
}
