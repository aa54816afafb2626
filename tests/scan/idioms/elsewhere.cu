// A kernel that another file launches.
__global__ void elsewhere_kernel(float* o) { o[blockIdx.x * 32L + threadIdx.x] = 0; }
