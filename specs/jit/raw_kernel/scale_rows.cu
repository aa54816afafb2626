// Scales each row of a matrix by its own factor. A Python host compiles it, as CuPy's RawKernel does.
extern "C" __global__ void scale_rows(const float* x, const float* factors, float* y, long long rows) {
    const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < rows * COLUMNS) y[i] = x[i] * factors[i / COLUMNS];
}
