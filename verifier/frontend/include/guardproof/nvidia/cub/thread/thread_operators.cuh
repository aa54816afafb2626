// The real header, and what CUDA 13 dropped from it.
#pragma once

#include_next <cub/thread/thread_operators.cuh>

#if CUDART_VERSION < 13000
#include <guardproof/cub_operators.h>

#define CUB_PTX_WARP_THREADS 32

GUARDPROOF_CUB_BEGIN
template <class _Type>
using FpLimits = Traits<_Type>;
GUARDPROOF_CUB_END
#endif
