// 8-bit floats.
#pragma once
#ifndef __HIP__
#define __CUDA_FP8_H__
#endif

#include <cuda_runtime.h>
#include <guardproof/small_floats.h>

#define __CUDA_FP8_TYPES_EXIST__

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

GUARDPROOF_SMALL_FLOATS(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __guardproof::e4m3, uint16_t, uint32_t)
GUARDPROOF_SMALL_FLOATS(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __guardproof::e5m2, uint16_t, uint32_t)
GUARDPROOF_SMALL_FLOATS(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, __guardproof::e8m0, uint16_t, uint32_t)

#define GUARDPROOF_NV_FORMAT(format, call) (format == __NV_E4M3 ? __guardproof::e4m3::call : __guardproof::e5m2::call)
GUARDPROOF_CODE_CONVERSIONS(__nv_cvt_, __nv_fp8_interpretation_t, __nv_saturation_t, GUARDPROOF_NV_FORMAT)

GUARDPROOF_INLINE unsigned char __nv_cvt_float_to_e8m0(float value, __nv_saturation_t mode, cudaRoundMode rounding) {
  const unsigned char exponent = __float_as_uint(value) >> 23 & 0xff;
  return rounding == cudaRoundZero ? exponent : __guardproof::e8m0::encode(value, mode == __NV_SATFINITE);
}
GUARDPROOF_INLINE unsigned char __nv_cvt_double_to_e8m0(double value, __nv_saturation_t mode, cudaRoundMode rounding) {
  return __nv_cvt_float_to_e8m0(value, mode, rounding);
}
GUARDPROOF_INLINE unsigned char __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw raw, __nv_saturation_t mode,
                                                             cudaRoundMode rounding) {
  return __nv_cvt_float_to_e8m0(__nv_bfloat16(raw), mode, rounding);
}
GUARDPROOF_INLINE unsigned short __nv_cvt_float2_to_e8m0x2(float2 pair, __nv_saturation_t mode, cudaRoundMode rounding) {
  return __nv_cvt_float_to_e8m0(pair.x, mode, rounding) | __nv_cvt_float_to_e8m0(pair.y, mode, rounding) << 8;
}
GUARDPROOF_INLINE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(unsigned char code) {
  return __nv_bfloat16(__guardproof::e8m0::decode(code));
}
GUARDPROOF_INLINE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(unsigned short code) {
  return __float22bfloat162_rn(__guardproof::decode_pair<__guardproof::e8m0>(code));
}
