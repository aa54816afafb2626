// Random numbers on the device. Each is any value in its range, so a proof holds for every seed.
#pragma once

#include <cuda_runtime.h>

struct curandStateXORWOW { unsigned long long __bits[6]; };
struct alignas(16) curandStatePhilox4_32_10 { unsigned long long __bits[8]; };

using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;

#define GUARDPROOF_OVER_STATES template <class _State> __device__ inline

GUARDPROOF_OVER_STATES void curand_init(unsigned long long, unsigned long long, unsigned long long, _State* state) {
  *state = {};
}

// A draw touches its state, which may lie in a buffer.
GUARDPROOF_OVER_STATES unsigned curand(_State* state) {
  const _State before = *state;
  *state = before;
  return __guardproof_any(0, 0xffffffff);
}

GUARDPROOF_OVER_STATES void skipahead(unsigned long long, _State* state) { curand(state); }

// Above 0, and at most 1.
GUARDPROOF_OVER_STATES double curand_uniform_double(_State* state) { return (curand(state) + 1.0) * 0x1p-32; }
GUARDPROOF_OVER_STATES float curand_uniform(_State* state) { return curand_uniform_double(state); }

GUARDPROOF_OVER_STATES double curand_normal_double(_State* state) {
  return __builtin_sqrt(-2 * __builtin_log(curand_uniform_double(state))) * cospi(2 * curand_uniform_double(state));
}
GUARDPROOF_OVER_STATES float curand_normal(_State* state) { return curand_normal_double(state); }

#define GUARDPROOF_FOUR_DRAWS(type, draw) \
  GUARDPROOF_OVER_STATES type draw##4(_State* state) { return {draw(state), draw(state), draw(state), draw(state)}; }
GUARDPROOF_FOUR_DRAWS(uint4, curand)
GUARDPROOF_FOUR_DRAWS(float4, curand_uniform)
GUARDPROOF_FOUR_DRAWS(float4, curand_normal)
