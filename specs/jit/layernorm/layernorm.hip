// A thread reduces everything that shares one normalised position.
#include <hip/hip_runtime.h>

#include <cstdint>

extern "C" __global__ __launch_bounds__(LOCAL_SIZE) void LayerNormBackwardWeightBias(
    const DTYPE* x, const DTYPE* dy, const DTYPE* mean, const DTYPE* rstd, DTYPE* dw, DTYPE* db) {
    const std::uint64_t i = blockIdx.x * LOCAL_SIZE + threadIdx.x;
#ifdef STOP_EXTRA_THREADS
    if (i >= INNER) return;
#endif
    DTYPE weight_sum = 0, bias_sum = 0;
    for (std::uint64_t o = 0; o < OUTER; ++o) {
        for (std::uint64_t t = 0; t < STRIDE; ++t) {
            const std::uint64_t at = (o * INNER + i) * STRIDE + t;
            const std::uint64_t statistic = o * STRIDE + t;
            weight_sum += dy[at] * (x[at] - mean[statistic]) * rstd[statistic];
            bias_sum += dy[at];
        }
    }
    dw[i] = weight_sum;
    db[i] = bias_sum;
}
