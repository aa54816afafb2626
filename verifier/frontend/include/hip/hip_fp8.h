// 8-bit floats, under HIP's names.
#pragma once

#include <guardproof/small_floats.h>
#include <hip/hip_bf16.h>

#define HIP_FP8_TYPE_FNUZ 1
#define HIP_FP8_TYPE_OCP 1

using __hip_fp8_storage_t = unsigned char;
using __hip_fp8x2_storage_t = unsigned short;
using __hip_fp8x4_storage_t = unsigned;

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

namespace __guardproof {
using e4m3_fnuz = unsigned_zero_format<4, 3>;
using e5m2_fnuz = unsigned_zero_format<5, 2>;
}  // namespace __guardproof

#define GUARDPROOF_HIP_FLOATS(name) \
  GUARDPROOF_SMALL_FLOATS(__hip_fp8_##name, __hip_fp8x2_##name, __hip_fp8x4_##name, __guardproof::name, uint16_t, uint32_t)
GUARDPROOF_HIP_FLOATS(e4m3)
GUARDPROOF_HIP_FLOATS(e5m2)
GUARDPROOF_HIP_FLOATS(e4m3_fnuz)
GUARDPROOF_HIP_FLOATS(e5m2_fnuz)

#define GUARDPROOF_HIP_FORMAT(format, call)                    \
  (format == __HIP_E4M3        ? __guardproof::e4m3::call      \
   : format == __HIP_E5M2      ? __guardproof::e5m2::call      \
   : format == __HIP_E4M3_FNUZ ? __guardproof::e4m3_fnuz::call \
                               : __guardproof::e5m2_fnuz::call)
GUARDPROOF_CODE_CONVERSIONS(__hip_cvt_, __hip_fp8_interpretation_t, __hip_saturation_t, GUARDPROOF_HIP_FORMAT)
