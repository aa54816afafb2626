// Finds two threads that touch one cell, with no barrier and no atomic operation to order them.
// Atomic operations are taken to order more than they do, so a race may be missed but never made up.
#include "cpu_races.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <map>
#include <set>
#include <unordered_map>

#include "blocks.h"

extern "C" const char __ehdr_start[], _end[];

namespace guardproof {
namespace {

constexpr int kAtomic = 8, kVolatile = 16;  // as in native/thread_checks.py
constexpr uint64_t kCellBytes = 4, kMostCells = 1 << 21;
constexpr long kKeptASite = 3;  // touches of one cell: the first, and the latest

struct Touch {
  uint64_t block, time;
  uint32_t thread, value, visit;
  uint32_t warp_barriers, block_barriers, grid_barriers;
  int site;
  uint8_t bytes, mode;  // one bit for each byte of the cell
};

struct ThreadClock {
  uint64_t released = 0;  // when it last made an atomic store
  uint64_t acquired = 0;  // the latest atomic store that it has seen
};

struct BlockClock {
  uint32_t barriers = 0;
  std::array<uint32_t, 32> warp_barriers{};
  int64_t released_in = -1;  // how many barriers it had passed when one of its threads last stored atomically
  std::map<uint32_t, ThreadClock> threads;
  std::map<std::pair<uint32_t, int>, uint32_t> visits;  // by thread and site, where lanes run in lockstep
  std::unordered_map<uint64_t, std::vector<Touch>> shared_cells;
};

bool is_on = false;
uint64_t now = 0;
uint32_t grid_barriers = 0;
std::unordered_map<uint64_t, BlockClock> clocks;  // of the running blocks, and those that have stored atomically
std::unordered_map<uint64_t, std::vector<Touch>> global_cells;
std::unordered_map<uint64_t, uint64_t> signals;  // by address, when it was last stored to atomically

uint64_t rank_of(const unsigned* index, const unsigned* sizes) {
  return (uint64_t{index[2]} * sizes[1] + index[1]) * sizes[0] + index[0];
}

Triple index_of(uint64_t rank, const unsigned* sizes) {
  return {unsigned(rank % sizes[0]), unsigned(rank / sizes[0] % sizes[1]), unsigned(rank / sizes[0] / sizes[1])};
}

uint64_t running_block() { return rank_of(__guardproof_indices + 3, __guardproof_indices + 9); }

bool is_ordered_by_atomics(const Touch& a, const Touch& b) {
  const auto first = clocks.find(a.block);
  if (first == clocks.end() || clocks[b.block].threads[b.thread].acquired <= a.time) return false;
  return first->second.threads[a.thread].released > a.time || first->second.released_in > a.block_barriers;
}

// `a` came first in this run.
bool race(const Touch& a, const Touch& b) {
  const bool in_one_block = a.block == b.block;
  const bool in_one_warp = in_one_block && a.thread / program.warp == b.thread / program.warp;
  const bool both_write = a.mode & b.mode & kWrite, both_only_write = a.mode == kWrite && b.mode == kWrite;
  if (!(a.bytes & b.bytes) || !((a.mode | b.mode) & kWrite) || a.mode & b.mode & kAtomic) return false;
  if (a.grid_barriers != b.grid_barriers) return false;
  if (in_one_block && (a.thread == b.thread || a.block_barriers != b.block_barriers)) return false;
  if (in_one_warp && a.warp_barriers != b.warp_barriers) return false;
  if (in_one_warp && program.is_amd && !(both_write && a.site == b.site && a.visit == b.visit)) return false;
  bool differ = false;
  for (uint64_t byte = 0; byte < kCellBytes; ++byte)
    differ |= (a.bytes & b.bytes) >> byte & 1 && (a.value ^ b.value) >> 8 * byte & 0xff;
  return (differ || !both_only_write) && !is_ordered_by_atomics(a, b);
}

void report_race(const Touch& write, const Touch& other, int region, uint64_t address) {
  static std::set<int> seen;
  if (!(write.mode & kWrite) || !seen.insert(write.site).second) return;
  const Triple block = index_of(write.block, __guardproof_indices + 9), thread = index_of(write.thread, __guardproof_indices + 6);
  const Triple their_block = index_of(other.block, __guardproof_indices + 9), theirs = index_of(other.thread, __guardproof_indices + 6);
  const Thread writer{block.data(), thread.data()};
  Fault fault = fault_at(write.site, write.site, &writer);
  fault.kind = "race";
  fault.certain = current.sought_kind == "race";  // else it may rest on contents that no caller passes
  const std::string cell = region == kNoRegion ? "a device variable"
                                               : format("offset %" PRIu64 " of %s", address - regions[region].extent.base,
                                                        regions[region].description.c_str());
  fault.message = format("nothing orders a write at %s with a %s on line %d by thread (%u, %u, %u) of block (%u, %u, %u)",
                         cell.c_str(), other.mode & kWrite ? "write" : "read", program.sites[other.site].line, theirs[0],
                         theirs[1], theirs[2], their_block[0], their_block[1], their_block[2]);
  report(fault);
}

void touch_cell(std::vector<Touch>& earlier, const Touch& touch, int region, uint64_t address) {
  const auto is_own_store = [&](const Touch& each) {
    return each.mode == kWrite && each.block == touch.block && each.thread == touch.thread &&
           each.block_barriers == touch.block_barriers && each.warp_barriers == touch.warp_barriers &&
           (each.bytes & touch.bytes) == touch.bytes;
  };
  // A store that races with this load races with the thread's own store too, unless they leave one value.
  if (touch.mode == kRead && std::any_of(earlier.begin(), earlier.end(), is_own_store)) return;
  for (const Touch& each : earlier)
    if (race(each, touch)) report_race(each, touch, region, address), report_race(touch, each, region, address);
  const auto is_like = [&](const Touch& each) {
    return each.site == touch.site && each.bytes == touch.bytes && each.mode == touch.mode;
  };
  const auto is_superseded = [&](const Touch& each) {
    return is_like(each) && each.block == touch.block &&
           (each.thread == touch.thread || each.block_barriers != touch.block_barriers);
  };
  earlier.erase(std::remove_if(earlier.begin(), earlier.end(), is_superseded), earlier.end());
  if (std::count_if(earlier.begin(), earlier.end(), is_like) == kKeptASite)
    earlier.erase(std::find_if(std::find_if(earlier.begin(), earlier.end(), is_like) + 1, earlier.end(), is_like));
  earlier.push_back(touch);
}

bool is_shared_by_threads(uint64_t address, uint64_t width, int region) {
  if (region == kNoRegion) return address >= uint64_t(__ehdr_start) && address + width <= uint64_t(_end);
  const Extent& extent = regions[region].extent;
  return !regions[region].is_freed && address - extent.base <= extent.bytes && width <= extent.bytes - (address - extent.base);
}

}  // namespace

void races::begin_launch() {
  is_on = current.watches_threads;
  clocks.clear(), global_cells.clear(), signals.clear();
}

bool races::is_watching() { return is_on; }

void races::end_block() {
  const auto found = clocks.find(running_block());
  if (found == clocks.end()) return;
  found->second.shared_cells = {}, found->second.visits = {};
  if (found->second.released_in < 0) clocks.erase(found);
}

void races::pass_barrier(unsigned first_thread, unsigned threads, bool is_warps) {
  if (!is_on) return;
  BlockClock& clock = clocks[running_block()];
  ++(is_warps ? clock.warp_barriers[first_thread / program.warp] : clock.barriers);
  uint64_t acquired = 0;
  for (auto each = clock.threads.lower_bound(first_thread); each != clock.threads.end() && each->first < first_thread + threads; ++each)
    acquired = std::max(acquired, each->second.acquired);
  for (unsigned thread = first_thread; acquired && thread < first_thread + threads; ++thread)
    clock.threads[thread].acquired = acquired;
}

void races::pass_grid_barrier() { ++grid_barriers; }

}  // namespace guardproof

using namespace guardproof;

extern "C" void __guardproof_stop_watching() {
  if (is_on) note("unwatched", "races and divergence, after a barrier for part of a block");
  is_on = false;
}

extern "C" void __guardproof_touch(uint64_t address, uint64_t width, int mode, int site) {
  const int region = device::region_at(address);
  if (!is_on || !width || !is_shared_by_threads(address, width, region)) return;
  if (global_cells.size() + width / kCellBytes > kMostCells) {
    is_on = false;
    return note("unwatched", format("races and divergence, after the first %" PRIu64 " MiB of a launch", kMostCells * kCellBytes >> 20));
  }
  const bool is_in_block = region != kNoRegion && regions[region].memory == Memory::shared;
  // Blocks signal through volatile cells, while lanes only hope to run in step.
  mode = (mode & ~kVolatile) | (mode & kVolatile && !is_in_block ? kAtomic : 0);
  const uint64_t block = running_block();
  const uint32_t thread = rank_of(__guardproof_indices, __guardproof_indices + 6);
  BlockClock& clock = clocks[block];
  site = program.sites[site].line ? site : __guardproof_caller;
  const uint32_t visit = program.is_amd && mode & kWrite ? ++clock.visits[{thread, site}] : 0;
  Touch touch{block, ++now, thread, 0, visit, clock.warp_barriers[thread / program.warp], clock.barriers, grid_barriers, site, 0, uint8_t(mode)};
  for (uint64_t at = address, count; at < address + width; at += count) {
    count = std::min(address + width - at, kCellBytes - at % kCellBytes);
    touch.bytes = ((1 << count) - 1) << at % kCellBytes;
    memcpy(reinterpret_cast<char*>(&touch.value) + at % kCellBytes, reinterpret_cast<const void*>(at), count);
    touch_cell((is_in_block ? clock.shared_cells : global_cells)[at / kCellBytes], touch, region, at);
  }
  if (!(mode & kAtomic)) return;
  ThreadClock& own = clock.threads[thread];
  if (mode & kRead) own.acquired = std::max(own.acquired, signals[address]);
  if (mode & kWrite) own.released = signals[address] = now, clock.released_in = clock.barriers;
}
