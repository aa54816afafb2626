#pragma once

#include <guardproof/torch/basics.h>

namespace c10::cuda::compat {
using ::abs, ::ceil, ::copysign, ::exp, ::floor, ::log, ::log1p, ::max, ::min, ::pow, ::rsqrt, ::sqrt, ::tan, ::tanh;
}

namespace c10::hip::compat {
using namespace c10::cuda::compat;
}
