// `cuda::std` is the standard library, whose constexpr functions clang lets device code call.
#pragma once

#include <guardproof/keywords.h>

namespace cuda::std {
using namespace ::std;
}
