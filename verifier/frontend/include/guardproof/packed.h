// NVIDIA's arithmetic on the bytes and half-words of a 32-bit word.
#pragma once

#include <guardproof/arithmetic.h>

// `value` is of the parts `a` and `b`, which are ints, and is cut to a part's width.
#define GUARDPROOF_PARTS(name, type, value)                                                             \
  GUARDPROOF_INLINE unsigned name(unsigned left, unsigned right) {                                      \
    constexpr int bits = 8 * sizeof(type), mask = (1 << bits) - 1, sign = type(-1) < 0 ? mask / 2 + 1 : 0; \
    constexpr int lowest = -sign, highest = mask - sign;                                                \
    unsigned result = 0;                                                                                \
    for (int shift = 0; shift < 32; shift += bits) {                                                    \
      const int a = int((left >> shift & mask) ^ sign) - sign, b = int((right >> shift & mask) ^ sign) - sign; \
      result |= unsigned((value) & mask) << shift;                                                      \
    }                                                                                                   \
    return result;                                                                                      \
  }

#define GUARDPROOF_PACKED_WITH_SIGN(sign, count, type)                                \
  GUARDPROOF_PARTS(__vadd##sign##s##count, type, min(max(a + b, lowest), highest))    \
  GUARDPROOF_PARTS(__vsub##sign##s##count, type, min(max(a - b, lowest), highest))    \
  GUARDPROOF_PARTS(__vmin##sign##count, type, min(a, b))                              \
  GUARDPROOF_PARTS(__vmax##sign##count, type, max(a, b))                              \
  GUARDPROOF_PARTS(__vabsdiff##sign##count, type, max(a, b) - min(a, b))              \
  GUARDPROOF_PARTS(__vcmplt##sign##count, type, -(a < b))                             \
  GUARDPROOF_PARTS(__vcmple##sign##count, type, -(a <= b))                            \
  GUARDPROOF_PARTS(__vcmpgt##sign##count, type, -(a > b))                             \
  GUARDPROOF_PARTS(__vcmpge##sign##count, type, -(a >= b))

#define GUARDPROOF_PACKED(count, bits)                        \
  GUARDPROOF_PACKED_WITH_SIGN(s, count, int##bits##_t)        \
  GUARDPROOF_PACKED_WITH_SIGN(u, count, uint##bits##_t)       \
  GUARDPROOF_PARTS(__vadd##count, uint##bits##_t, a + b)      \
  GUARDPROOF_PARTS(__vsub##count, uint##bits##_t, a - b)      \
  GUARDPROOF_PARTS(__vcmpeq##count, uint##bits##_t, -(a == b)) \
  GUARDPROOF_PARTS(__vcmpne##count, uint##bits##_t, -(a != b))

GUARDPROOF_PACKED(4, 8)
GUARDPROOF_PACKED(2, 16)
