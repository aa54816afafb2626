// The real ones wrap on purpose at zero, which would be a finding.
#pragma once

#include <cuda/std/__bit/countl.h>

_LIBCUDACXX_BEGIN_NAMESPACE_STD
template <class _Word>
constexpr int bit_width(_Word word) noexcept { return int(8 * sizeof word) - __builtin_clzg(word, int(8 * sizeof word)); }
template <class _Word>
constexpr uint32_t __bit_log2(_Word word) noexcept { return ::cuda::std::bit_width(word) - 1; }
template <class _Word>
constexpr _Word bit_floor(_Word word) noexcept { return word == 0 ? 0 : _Word{1} << (::cuda::std::bit_width(word) - 1); }
template <class _Word>
constexpr _Word bit_ceil(_Word word) noexcept { return word <= 1 ? 1 : _Word{1} << ::cuda::std::bit_width(_Word(word - 1)); }
_LIBCUDACXX_END_NAMESPACE_STD
