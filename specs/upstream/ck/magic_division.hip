#include <hip/hip_runtime.h>

#include <ck/utility/magic_division.hpp>

uint32_t magic_divide(uint32_t n, uint32_t d) {
  using ck::MagicDivision;
  return MagicDivision::DoMagicDivision(n, MagicDivision::CalculateMagicMultiplier(d),
                                        MagicDivision::CalculateMagicShift(d));
}
