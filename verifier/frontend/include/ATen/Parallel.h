// The threads' parts of a range depend on the machine, so a parallel loop is not modelled.
#pragma once

#include <ATen/ATen.h>

namespace at {
namespace internal {
constexpr int64_t GRAIN_SIZE = 32768;
}

template <class Part>
void parallel_for(int64_t, int64_t, int64_t, const Part&) GUARDPROOF_TORCH_UNMODELLED(parallel_for)
}  // namespace at
