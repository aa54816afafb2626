// bfloat16.
#pragma once
#ifndef __HIP__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__
#endif

#include <cuda_fp16.h>

#define GUARDPROOF_ONE __nv_bfloat16
#define GUARDPROOF_TWO __nv_bfloat162
#define GUARDPROOF_STORAGE __bf16
#define GUARDPROOF_NAMED(before, after) before##bfloat16##after
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define GUARDPROOF_OPERATORS 0
#else
#define GUARDPROOF_OPERATORS 1
#endif
#include <guardproof/float16.inc>

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

GUARDPROOF_UNARY(__nv_bfloat162, __bfloat162bfloat162, __nv_bfloat16, __nv_bfloat162(a, a))
