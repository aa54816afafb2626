// What stands for a symbolic number in a kernel that is compiled at run time, by its C type.
#pragma once

#ifdef __cplusplus
#define GUARDPROOF_NUMBER(type, name) extern "C" __attribute__((host, device)) type __guardproof_number_##name(int) noexcept;
#else
#define GUARDPROOF_NUMBER(type, name) type __guardproof_number_##name(int);
#endif

GUARDPROOF_NUMBER(int, int)
GUARDPROOF_NUMBER(unsigned, unsigned)
GUARDPROOF_NUMBER(long, long)
GUARDPROOF_NUMBER(unsigned long, unsigned_long)
GUARDPROOF_NUMBER(double, double)
