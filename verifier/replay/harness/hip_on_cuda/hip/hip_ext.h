// AMD's launch by global size, on CUDA.
#pragma once

#include <hip/hip_runtime.h>

inline hipError_t hipExtModuleLaunchKernel(hipFunction_t kernel, uint32_t gx, uint32_t gy, uint32_t gz,
                                           uint32_t bx, uint32_t by, uint32_t bz, size_t shared_bytes,
                                           hipStream_t stream, void** arguments, void** extra,
                                           hipEvent_t = nullptr, hipEvent_t = nullptr, uint32_t = 0) {
  uint32_t grid[] = {gx, gy, gz}, block[] = {bx, by, bz};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] == 0 || block[axis] == 0) continue;
    block[axis] = std::min(block[axis], grid[axis]);
    if (grid[axis] % block[axis])
      guardproof::note_emulation("AMD's dispatch, which drops a last block that is not full");
    grid[axis] /= block[axis];
  }
  return hipModuleLaunchKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
                               stream, arguments, extra);
}
