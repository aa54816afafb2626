// Replaces the C library's, whose declarations are for the host alone. Like it, this has no guard.
#include <guardproof/primitives.h>

extern "C" GUARDPROOF_BOTH void __assert_fail(const char*, const char*, unsigned, const char*) noexcept
    __attribute__((noreturn));

#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) \
  (static_cast<bool>(__VA_ARGS__) ? void(0) : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
