// CUDA spellings on an AMD target, as a build reads them after hipify.
#include <hip/hip_runtime.h>

//= refuted
//: buffers.y = "32"
namespace cuda_names_beside_hips {
__global__ void k(float* y) { y[threadIdx.x] = 0; }  //! out-of-bounds
struct Queue {
  cudaStream_t stream;
};
void cudaOwnHelper(cudaError_t) {}
void run(float* y) {
  cudaDeviceProp properties;
  cudaOwnHelper(hipGetDeviceProperties(&properties, 0));
  int lanes;
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
#ifndef CUDART_VERSION
  k<<<1, lanes, 0, Queue().stream>>>(y);
#endif
}
}
