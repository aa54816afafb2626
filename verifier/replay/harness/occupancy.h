// How many blocks of a kernel one multiprocessor holds, as verifier/execute/residency.py has it.
#pragma once

#include <algorithm>

#include "checked.h"

namespace guardproof::occupancy {

inline bool prefers_cache = false;

inline uint64_t ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// Each quarter of a multiprocessor has 16384 registers, which a warp takes in units of 256.
inline uint64_t warps_with(unsigned registers) { return 16384 / (ceil_div(registers, 8) * 256) * 4; }

inline uint64_t threads_with(unsigned registers) {
  return registers ? std::min(warps_with(registers) * program.warp, program.max_threads) : program.max_threads;
}

inline uint64_t by_shared(const Kernel& kernel, uint64_t dynamic, uint64_t room) {
  const Multiprocessor& each = program.multiprocessor;
  const uint64_t units = ceil_div(dynamic + kernel.static_shared + each.reserved_shared, each.shared_granule);
  return room / each.shared_granule / std::max<uint64_t>(1, units);
}

// For a block that fits. No registers means that they were not counted.
inline uint64_t limit(const Kernel& kernel, uint64_t threads, uint64_t dynamic, unsigned registers) {
  const Multiprocessor& each = program.multiprocessor;
  const uint64_t warps = std::min(each.threads / program.warp, registers ? warps_with(registers) : each.threads);
  return std::max<uint64_t>(
      1, std::min({warps / ceil_div(threads, program.warp), each.blocks, by_shared(kernel, dynamic, each.shared_bytes)}));
}

inline uint64_t least(const Kernel& kernel, uint64_t threads, uint64_t dynamic) {
  if (program.is_amd)
    return std::min(ceil_div(kernel.max_threads, program.warp) / ceil_div(threads, program.warp),
                    by_shared(kernel, dynamic, program.shared_bytes));
  return kernel.registers.most && !prefers_cache ? limit(kernel, threads, dynamic, kernel.registers.most) : 1;
}

inline uint64_t blocks(const Kernel& kernel, uint64_t threads, uint64_t dynamic) {
  constexpr uint64_t kTop = 32;  // of device.resident_blocks
  const uint64_t most = limit(kernel, threads, dynamic, kernel.registers.least);
  if (current.states_occupancy) return std::min<uint64_t>(device::fact(1), most);
  const uint64_t fewest = least(kernel, threads, dynamic);
  if (fewest == most) return most;
  const uint64_t picked = device::fact(1);
  return picked == kTop ? most : std::min(std::max(picked, fewest), most);
}

inline uint64_t cooperating_blocks(const Kernel& kernel, uint64_t threads, uint64_t dynamic) {
  const bool is_exact = kernel.registers.least && !prefers_cache;
  return device::fact(0) *
         (is_exact ? limit(kernel, threads, dynamic, kernel.registers.least) : blocks(kernel, threads, dynamic));
}

inline bool has_room(const Kernel& kernel, uint64_t dynamic) {
  return dynamic <= std::max(program.shared_bytes - kernel.static_shared, kernel.opted_in_shared);
}

inline uint64_t best_block(const Kernel& kernel, uint64_t dynamic, int asked) {
  const uint64_t warp = program.warp, largest = asked > 0 ? asked : program.max_threads;
  if (program.is_amd) {
    const uint64_t most = std::min(ceil_div(largest, warp) * warp, program.max_threads);
    if (kernel.max_threads >= program.max_threads) return most;
    return std::min(most, device::fact(1) * ceil_div(kernel.max_threads, warp) * warp);
  }
  if (asked < 0 || !has_room(kernel, dynamic)) return 0;
  const uint64_t most = std::min<uint64_t>({largest, kernel.max_threads, threads_with(kernel.registers.counted)});
  uint64_t best = 0, fullest = 0;
  for (uint64_t warps = ceil_div(most, warp); warps > 0; --warps) {
    const uint64_t threads = std::min(warps * warp, most);
    const uint64_t resident = threads * limit(kernel, threads, dynamic, kernel.registers.counted);
    if (resident > fullest) best = threads, fullest = resident;
  }
  return best;
}

}  // namespace guardproof::occupancy
