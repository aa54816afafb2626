// Random generators. Their seeds and offsets are arbitrary.
#pragma once

#include <guardproof/torch/factories.h>

namespace at {
struct PhiloxCudaState {
  union Payload {
    uint64_t val;
    int64_t* ptr;
  };

  PhiloxCudaState() = default;
  PhiloxCudaState(uint64_t seed, uint64_t offset) : seed_{seed}, offset_{offset} {}
  Payload seed_{}, offset_{};
  uint64_t offset_intragraph_ = 0;
  bool captured_ = false;
};

struct CUDAGeneratorImpl {
  uint64_t current_seed() const { return __guardproof_any(0, INT64_MAX); }
  PhiloxCudaState philox_cuda_state(uint64_t) { return {current_seed(), current_seed()}; }
  std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t) { return {current_seed(), current_seed()}; }
  std::mutex mutex_;
};

struct Generator {
  template <class Implementation>
  Implementation* get() const { return new Implementation; }
  std::mutex& mutex() const { return get<CUDAGeneratorImpl>()->mutex_; }
  bool defined() const { return true; }
};

template <class Implementation>
Implementation* check_generator(const optional<Generator>& generator) {
  TORCH_CHECK(generator.has_value());
  return generator->get<Implementation>();
}

template <class Implementation>
Implementation* get_generator_or_default(const optional<Generator>&, const Generator& fallback) {
  return fallback.get<Implementation>();
}

namespace cuda::detail {
inline Generator getDefaultCUDAGenerator(DeviceIndex = -1) { return {}; }
}  // namespace cuda::detail

namespace cuda::philox {
C10_HOST_DEVICE inline std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return {state.seed_.val, state.offset_.val};
}
}  // namespace cuda::philox
}  // namespace at
