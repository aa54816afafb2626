// 4-bit floats.
#pragma once
#ifndef __HIP__
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__
#endif

#include <cuda_fp8.h>

using __nv_fp4_storage_t = unsigned char;
using __nv_fp4x2_storage_t = unsigned char;
using __nv_fp4x4_storage_t = unsigned short;

enum __nv_fp4_interpretation_t { __NV_E2M1 };

GUARDPROOF_SMALL_FLOATS(__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1, __guardproof::e2m1, uint8_t, uint16_t)

GUARDPROOF_INLINE unsigned char __nv_cvt_float_to_fp4(float value, __nv_fp4_interpretation_t, cudaRoundMode rounding) {
  if (rounding != cudaRoundNearest) __guardproof_unmodelled("directed rounding to fp4");
  return __guardproof::e2m1::encode(value);
}
GUARDPROOF_INLINE unsigned char __nv_cvt_float2_to_fp4x2(float2 pair, __nv_fp4_interpretation_t format,
                                                         cudaRoundMode rounding) {
  return __nv_cvt_float_to_fp4(pair.x, format, rounding) | __nv_cvt_float_to_fp4(pair.y, format, rounding) << 4;
}
GUARDPROOF_INLINE __half_raw __nv_cvt_fp4_to_halfraw(unsigned char code, __nv_fp4_interpretation_t) {
  return __half(__guardproof::e2m1::decode(code));
}
GUARDPROOF_INLINE __half2_raw __nv_cvt_fp4x2_to_halfraw2(unsigned char code, __nv_fp4_interpretation_t) {
  return __float22half2_rn(__guardproof::decode_pair<__guardproof::e2m1>(code));
}

#define GUARDPROOF_TO_FP4(name, one, two)                                                                             \
  GUARDPROOF_INLINE unsigned char __nv_cvt_##name##_to_fp4(one##_raw raw, __nv_fp4_interpretation_t format,           \
                                                           cudaRoundMode rounding) {                                  \
    return __nv_cvt_float_to_fp4(one(raw), format, rounding);                                                         \
  }                                                                                                                   \
  GUARDPROOF_INLINE unsigned char __nv_cvt_##name##2_to_fp4x2(two##_raw raw, __nv_fp4_interpretation_t format,        \
                                                              cudaRoundMode rounding) {                               \
    return __nv_cvt_float2_to_fp4x2(make_float2(two(raw).x, two(raw).y), format, rounding);                           \
  }
GUARDPROOF_TO_FP4(halfraw, __half, __half2)
GUARDPROOF_TO_FP4(bfloat16raw, __nv_bfloat16, __nv_bfloat162)
