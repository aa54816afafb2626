// What takes the place of code that does not compile. verifier/frontend/omissions.py puts it there. This is C too.
#pragma once

typedef struct __guardproof_unknown_type {
  char __nothing;
} __guardproof_unknown_type;

// Reaching it makes the verdict unknown, and ends the path.
#if defined(__CUDACC__) || defined(__HIP__)
extern "C" __attribute__((host, device))
#endif
__attribute__((noreturn, nothrow)) void __guardproof_uncompiled(const char* __why);
