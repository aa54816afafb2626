// Launches a kernel that is compiled at run time. An adapter passes on what the real solver returned:
//
//   guardproof::launch(info.kernel_file, info.kernel_name, info.comp_options, info.g_wk, info.l_wk, x, y, alpha);
#pragma once

#include <guardproof/launch.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace guardproof {

// For a library that packs the arguments and launches by itself, as with hipModuleLaunchKernel.
inline __guardproof_function compile(const std::string& __file, const std::string& __kernel,
                                     const std::string& __options) {
  const char* __words[] = {"file", __file.c_str(), "kernel", __kernel.c_str(), "command", __options.c_str()};
  return (__guardproof_function)__guardproof_compile(__words, 6);
}

// `global` counts threads. The arguments are packed by their own types, as MIOpen packs them.
template <class... _Arguments>
void launch(const std::string& __file, const std::string& __kernel, const std::string& __options,
            const std::vector<size_t>& __global, const std::vector<size_t>& __local, _Arguments... __arguments) {
  static_assert((std::is_trivially_copyable<_Arguments>::value && ...), "a kernel's arguments are copied as bytes");
  if (__global.empty() || __global.size() > 3 || __local.size() != __global.size())
    __guardproof_unmodelled("a global and a local size that do not have the same one to three dimensions");
  const auto __axis = [](const std::vector<size_t>& __sizes, size_t __number) {
    return __number < __sizes.size() ? __sizes[__number] : size_t{1};
  };
  alignas(64) char __packed[(1 + ... + (sizeof(_Arguments) + alignof(_Arguments)))];
  size_t __bytes = 0;
  ((__bytes = (__bytes + alignof(_Arguments) - 1) / alignof(_Arguments) * alignof(_Arguments),
    __builtin_memcpy(__packed + __bytes, __builtin_addressof(__arguments), sizeof(_Arguments)),
    __bytes += sizeof(_Arguments)),
   ...);
  __guardproof::remember(__guardproof_launch_with(
      compile(__file, __kernel, __options), __axis(__global, 0), __axis(__global, 1), __axis(__global, 2),
      __axis(__local, 0), __axis(__local, 1), __axis(__local, 2), 0, __packed, 1, 1, __bytes));
}

}  // namespace guardproof
