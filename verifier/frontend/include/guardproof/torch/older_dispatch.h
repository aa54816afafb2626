// What copies of older releases' dispatch macros call. Only a source that asks for it gets it,
// since a global `detail` can make another one ambiguous.
#pragma once

#include <guardproof/torch/dispatch.h>

namespace detail {
template <class Type>
at::ScalarType scalar_type(const Type& type) { return ::__guardproof::torch::dispatched(type); }
}
