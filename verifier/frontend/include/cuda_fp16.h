// Half precision.
#pragma once
#ifndef __HIP__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#endif

#include <guardproof/launch.h>

#define GUARDPROOF_ONE __half
#define GUARDPROOF_TWO __half2
#define GUARDPROOF_STORAGE _Float16
#define GUARDPROOF_NAMED(before, after) before##half##after
#if defined(__CUDA_NO_HALF_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)
#define GUARDPROOF_OPERATORS 0
#else
#define GUARDPROOF_OPERATORS 1
#endif
#include <guardproof/float16.inc>

using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;

GUARDPROOF_UNARY(__half2, __half2half2, __half, __half2(a, a))
