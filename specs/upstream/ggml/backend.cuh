// Opens the back end's own guard and dispatch, which are static.
// The machine has one GPU and no NVML, and sets GGML_CUDA_PDL=0, which changes no launch's shape.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

static cudaError_t named_device(cudaDeviceProp* properties, int device) {
  const cudaError_t status = cudaGetDeviceProperties(properties, device);
  std::memcpy(properties->name, "GPU", 4);  // ggml only reads it to print advice
  return status;
}

#define cudaGetDeviceProperties named_device
#define cudaGetDeviceCount(count) (*(count) = 1, cudaSuccess)
#define getenv(name) (std::strcmp(name, "GGML_CUDA_PDL") ? nullptr : "0")
#define dlopen(name, mode) nullptr
#include <ggml-cuda/ggml-cuda.cu>

bool backend_supports(const ggml_tensor* node) {
  ggml_backend_cuda_device_context context{};
  ggml_backend_device device{};
  device.context = &context;
  return ggml_backend_cuda_device_supports_op(&device, node);
}

bool backend_computes(ggml_tensor* node) {
  auto* context = new ggml_backend_cuda_context(0);
  // This pool of ggml's allocates exactly what is asked for, so that no slack hides an overrun.
  context->pools[0][0] = std::make_unique<ggml_cuda_pool_debug>(0);
  return ggml_cuda_compute_forward(*context, node);
}
