// The real header, whose sums take the general path here, and not their shortcuts in PTX.
#pragma once

#include <cub/thread/thread_operators.cuh>
#include <cub/util_ptx.cuh>
#include <cuda/ptx>
#include <cuda/std/__algorithm_>

#define plus __plus_in_ptx
#include_next <cub/warp/specializations/warp_scan_shfl.cuh>
#undef plus
