// AMD's extended launches.
#pragma once

#include <hip/hip_runtime.h>

// The grid is a global size: it counts threads, not blocks.
inline hipError_t hipExtModuleLaunchKernel(hipFunction_t kernel, uint32_t gx, uint32_t gy, uint32_t gz, uint32_t bx,
                                           uint32_t by, uint32_t bz, size_t shared_bytes, hipStream_t, void** args,
                                           void** extra, hipEvent_t = nullptr, hipEvent_t = nullptr,
                                           uint32_t = 0) noexcept {
  return __guardproof::launch_function(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, extra, 1);
}

inline hipError_t hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                                     hipStream_t, hipEvent_t, hipEvent_t, int) noexcept {
  return hipError_t(__guardproof::launch(kernel, grid, block, shared_bytes, args));
}

template <class... _Arguments, class _Kernel = void (*)(_Arguments...)>
inline void hipExtLaunchKernelGGL(_Kernel kernel, const dim3& grid, const dim3& block, uint32_t shared_bytes,
                                  hipStream_t, hipEvent_t, hipEvent_t, uint32_t, _Arguments... arguments) {
  __guardproof::launch_with(kernel, grid, block, shared_bytes, false, arguments...);
}
