// The function objects of hipCUB, and of cub before CUDA 13.
#pragma once

#include <guardproof/cub_namespace.h>

GUARDPROOF_CUB_BEGIN
#define GUARDPROOF_ROW(name, value)                                                      \
  struct name {                                                                          \
    template <class _Left, class _Right>                                                 \
    constexpr auto operator()(const _Left& a, const _Right& b) const { return value; }   \
  };
GUARDPROOF_ROW(Sum, a + b)
GUARDPROOF_ROW(Difference, a - b)
GUARDPROOF_ROW(Division, a / b)
GUARDPROOF_ROW(Equality, a == b)
GUARDPROOF_ROW(Inequality, a != b)
GUARDPROOF_ROW(Max, a < b ? b : a)
GUARDPROOF_ROW(Min, b < a ? b : a)
#undef GUARDPROOF_ROW
GUARDPROOF_CUB_END
