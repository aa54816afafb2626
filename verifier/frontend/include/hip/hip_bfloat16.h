// HIP's older bfloat16, whose bits are a public member.
#pragma once

#include <hip/hip_runtime.h>

struct hip_bfloat16 {
  uint16_t data;

  hip_bfloat16() = default;
  explicit GUARDPROOF_INLINE hip_bfloat16(float value) : data(__builtin_bit_cast(uint16_t, static_cast<__bf16>(value))) {}
  GUARDPROOF_INLINE hip_bfloat16& operator=(float value) { return *this = hip_bfloat16(value); }
  GUARDPROOF_INLINE operator float() const { return __builtin_bit_cast(__bf16, data); }
  static GUARDPROOF_INLINE hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
};

#define GUARDPROOF_BFLOAT16_OPERATOR(op)                                                         \
  GUARDPROOF_BINARY(hip_bfloat16, operator op, hip_bfloat16, hip_bfloat16(float(a) op float(b))) \
  GUARDPROOF_INLINE hip_bfloat16& operator op##=(hip_bfloat16& a, hip_bfloat16 b) { return a = a op b; }

GUARDPROOF_BFLOAT16_OPERATOR(+)
GUARDPROOF_BFLOAT16_OPERATOR(-)
GUARDPROOF_BFLOAT16_OPERATOR(*)
GUARDPROOF_BFLOAT16_OPERATOR(/)
GUARDPROOF_UNARY(hip_bfloat16, operator-, hip_bfloat16, hip_bfloat16(-float(a)))
