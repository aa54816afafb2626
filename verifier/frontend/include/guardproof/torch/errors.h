// PyTorch's checks. A failed one is a rejection, and its message is never evaluated.
#pragma once

#include <guardproof/primitives.h>

#include <cassert>
#include <exception>
#include <string>

namespace c10 {
struct SourceLocation {
  const char* function;
  const char* file;
  unsigned line;
};

struct Error : std::exception {
  Error() = default;
  Error(SourceLocation, const std::string&) {}
  Error(const std::string&, std::nullptr_t = nullptr, const void* = nullptr) {}
  const char* what() const noexcept override { return "a check of PyTorch failed"; }
  const char* what_without_backtrace() const noexcept { return what(); }
};

#define GUARDPROOF_ROW(name) \
  struct name : Error {      \
    using Error::Error;      \
  };
GUARDPROOF_ROW(BufferError) GUARDPROOF_ROW(DistError) GUARDPROOF_ROW(IndexError) GUARDPROOF_ROW(LinAlgError)
GUARDPROOF_ROW(NotImplementedError) GUARDPROOF_ROW(OutOfMemoryError) GUARDPROOF_ROW(TypeError) GUARDPROOF_ROW(ValueError)
#undef GUARDPROOF_ROW

template <class... Parts>
std::string str(const Parts&...) {
  return {};
}
}  // namespace c10

namespace __guardproof::torch {
[[noreturn]] inline void reject() { throw c10::Error(); }

inline void require(bool condition) {
  if (!condition) reject();
}

// Makes the verdict unknown, and ends the path. Both ways out depend on a value that the verifier knows
// to be a guess, so neither counts as a confirmed rejection.
[[noreturn]] inline void unmodelled(const char* what) {
  if (__guardproof_unmodelled(what)) reject();
  reject();
}

// Takes any argument of a function that is not modelled.
struct Any {
  Any() = default;
  Any(std::initializer_list<Any>) {}
  template <class Type>
  Any(const Type&) {}
};

// Swallows what is written after a check or a log macro.
struct Message {
  template <class Type>
  const Message& operator<<(const Type&) const { return *this; }
  const Message& operator<<(std::ostream& (*)(std::ostream&)) const { return *this; }
};

[[noreturn]] inline Message reject_with_message() { reject(); }
}  // namespace __guardproof::torch

#define TORCH_CHECK(condition, ...) \
  if (!(condition)) {               \
    ::__guardproof::torch::reject(); \
  }
#define TORCH_SYM_CHECK TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_CHECK_WITH(error, ...) TORCH_CHECK(__VA_ARGS__)
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define TORCH_CHECK_ARG TORCH_CHECK
#define STD_TORCH_CHECK TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_ERROR(...) ::__guardproof::torch::reject()
#define C10_THROW_ERROR(...) ::__guardproof::torch::reject()
#define TORCH_WARN(...) ((void)0)
#define AT_WARN(...) ((void)0)
#define TORCH_WARN_ONCE(...) ((void)0)
#define TORCH_WARN_DEPRECATION(...) ((void)0)

#ifdef NDEBUG
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) ((void)0)
#else
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY TORCH_CHECK
#endif

#define GUARDPROOF_TORCH_STREAMED(condition) \
  if (condition) {                           \
  } else                                     \
    ::__guardproof::torch::reject_with_message()
#define TORCH_CHECK_EQ(a, b) GUARDPROOF_TORCH_STREAMED((a) == (b))
#define TORCH_CHECK_NE(a, b) GUARDPROOF_TORCH_STREAMED((a) != (b))
#define TORCH_CHECK_LT(a, b) GUARDPROOF_TORCH_STREAMED((a) < (b))
#define TORCH_CHECK_LE(a, b) GUARDPROOF_TORCH_STREAMED((a) <= (b))
#define TORCH_CHECK_GT(a, b) GUARDPROOF_TORCH_STREAMED((a) > (b))
#define TORCH_CHECK_GE(a, b) GUARDPROOF_TORCH_STREAMED((a) >= (b))

// Unlike assert, this stays in a release build.
#define CUDA_KERNEL_ASSERT(condition) \
  if (!(condition)) {                 \
    __builtin_trap();                 \
  }
#define CUDA_KERNEL_ASSERT_MSG(condition, message) CUDA_KERNEL_ASSERT(condition)
