// Goes before the source when the vendor's compiler builds it as it is.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#else
#include <cuda_runtime.h>
#endif

namespace guardproof {
// Reports the status of a launch, which the source may take and drop.
int seen_status(int status);
void note_emulation(const char* what);
}  // namespace guardproof

#ifdef __HIP__
#define hipGetLastError() hipError_t(guardproof::seen_status(hipGetLastError()))
#else
#define cudaGetLastError() cudaError_t(guardproof::seen_status(cudaGetLastError()))
#endif
