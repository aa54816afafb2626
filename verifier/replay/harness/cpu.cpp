// The CPU as a device: sparse memory with wide gaps, and grids that run a block at a time.
#include <sys/mman.h>

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <set>

#include "blocks.h"
#include "checked.h"
#include "cpu_races.h"

extern "C" {
extern void (*const __guardproof_kernels[])(void**);
extern void* const __guardproof_variables[];
extern const char __ehdr_start[], _end[];
}

namespace guardproof {
namespace {

// Regions lie between the program and the libraries, each in slots of its own. As in native/retarget.py.
constexpr uint64_t kArena = uint64_t{1} << 44, kSlotBytes = uint64_t{1} << 33, kSlots = 8192;
// A 32-bit index, scaled, stays nearer to its own buffer than to any other. Later allocations get less.
constexpr uint64_t kWideGapSlots = 16, kRegionsWithWideGaps = 64;
constexpr uint64_t kPage = 4096, kLowestHostAddress = 1 << 16, kMostDynamicShared = 1 << 20;
constexpr uint64_t kOpenStackBytes = 1 << 16;
constexpr int kDefaultFacts[] = {4, 2};

}  // namespace

// For each slot, the memory that kernels may use without asking: its region, unless that needs more checks.
struct Window {
  uint64_t base, bytes;
};
extern "C" {
Window __guardproof_windows[kSlots];
}

namespace {

short slot_owner[kSlots];  // a region's number, plus 1
uint64_t next_slot = 0;
const char* launch_frame = nullptr;  // not null while a kernel runs

void add_shared(const std::string& description, uint64_t address, uint64_t bytes) {
  map_sparse(bytes + address % kPage, address / kPage * kPage);
  add_region({address, bytes, 0, 0, nullptr, nullptr}, description, Memory::shared);
  const uint64_t slot = (address - kArena) / kSlotBytes;
  slot_owner[slot] = regions.size();
  next_slot = std::max(next_slot, slot + 1);
}

Window& window_at(uint64_t address) { return __guardproof_windows[address / kSlotBytes % kSlots]; }

void open_windows() {
  for (uint64_t slot = 0; slot < next_slot; ++slot) {
    if (!slot_owner[slot]) continue;
    const Region& region = regions[slot_owner[slot] - 1];
    const Extent& extent = region.extent;
    const bool is_tracked = extent.read || extent.written || extent.view.rank || region.memory == Memory::host;
    window_at(kArena + slot * kSlotBytes) = {extent.base, is_tracked || is_hollow(region) ? 0 : extent.bytes};
  }
  // The stack is open too, until a kernel puts an array on it.
  window_at(uint64_t(launch_frame)) = {uint64_t(launch_frame) - kOpenStackBytes, kOpenStackBytes};
}

// A finding counts launches from the start of its own call.
bool is_witness_launch(const Launch& launch) {
  static long earlier_launches = 0;
  if (current.in_earlier_call) earlier_launches = launch.number + 1;
  return !current.in_earlier_call && launch.number - earlier_launches == current.witness_launch;
}

void run_one_block(const Launch& launch, const Triple& block) {
  const bool is_witness = is_witness_launch(launch) && block == current.witness_block;
  for (size_t shared = 0; program.tracks_writes && shared <= program.shared.size(); ++shared)
    marks::set_unwritten(regions[shared].extent.base, regions[shared].extent.bytes);
  std::copy_n(block.begin(), 3, __guardproof_indices + 3);
  run_block(__guardproof_kernels[launch.kernel], launch, is_witness ? &current.witness_thread : nullptr);
  settle_device_heap();
}

// The corners of the grid, where sizes go wrong.
std::set<Triple> corner_blocks(const Triple& grid) {
  std::set<Triple> corners;
  for (int ends = 0; ends < 8; ++ends)
    corners.insert({ends & 1 ? grid[0] - 1 : 0, ends & 2 ? grid[1] - 1 : 0, ends & 4 ? grid[2] - 1 : 0});
  return corners;
}

void run_grid(const Launch& launch) {
  if (!current.max_threads) marks::misses_writes = true, progress.sees_kernels = false;
  if (!current.max_threads) return note("partial", "no block of " + program.kernels[launch.kernel].name + " was run");
  const Triple &grid = launch.grid, &witness = current.witness_block;
  const bool has_witness = is_witness_launch(launch) && witness[0] < grid[0] &&
                           witness[1] < grid[1] && witness[2] < grid[2];
  if (current.is_lone) {
    note("partial", "a full run was too large, so only the witness's thread was run, and huge buffers stayed zero");
    if (has_witness) run_one_block(launch, witness);
    return;
  }
  const uint64_t blocks = uint64_t{grid[0]} * grid[1] * grid[2];
  const bool is_whole = blocks <= current.max_threads / (launch.block[0] * launch.block[1] * launch.block[2]);
  const auto run_other = [&](const Triple& block) {
    if (!has_witness || block != witness) run_one_block(launch, block);
  };
  // Blocks that cooperate would write for each other.
  marks::misses_writes |= !is_whole || (launch.is_cooperative && blocks > 1);
  if (!is_whole)
    note("partial",
         format("of the %" PRIu64 " blocks of %s, only %sthose at the grid's corners were run", blocks,
                program.kernels[launch.kernel].name.c_str(), has_witness ? "the witness's and " : ""));
  if (has_witness) run_one_block(launch, witness);
  if (!is_whole) {
    std::set<Triple> others = corner_blocks(grid);
    const Triple& partner = current.partner_block;
    if (partner[0] < grid[0] && partner[1] < grid[1] && partner[2] < grid[2]) others.insert(partner);
    for (const Triple& block : others) run_other(block);
    return;
  }
  for (unsigned z = 0; z < grid[2]; ++z)
    for (unsigned y = 0; y < grid[1]; ++y)
      for (unsigned x = 0; x < grid[0]; ++x) run_other({x, y, z});
}

}  // namespace

const bool device::tracks_writes = true;

void device::open() {
  note("device", "CPU");
  add_shared("dynamic shared memory", kArena + kSlotBytes / 2, kMostDynamicShared);
  for (const SharedVariable& variable : program.shared)
    add_shared("shared memory '" + variable.name + "'", variable.address, variable.bytes);
}

Extent device::allocate(uint64_t bytes, uint64_t skew) {
  const uint64_t gap = regions.size() < kRegionsWithWideGaps ? kWideGapSlots : 1;
  const uint64_t slots = bytes / kSlotBytes + 2 * gap + 1;
  if (slots > kSlots - next_slot)
    finish("not run", format("too little memory: there is no room for %" PRIu64 " more bytes", bytes));
  const uint64_t start = kArena + (next_slot + gap) * kSlotBytes;
  map_sparse(bytes + skew, start);
  std::fill_n(slot_owner + next_slot, slots, regions.size() + 1);
  next_slot += slots;
  return {start + skew, bytes, 0, 0, nullptr, nullptr};
}

void device::release(const Region& region) {
  window_at(region.extent.base) = {};
  munmap(reinterpret_cast<void*>(region.extent.base), region.extent.bytes + 1);
}

int device::region_at(uint64_t address) {
  const uint64_t slot = (address - kArena) / kSlotBytes;
  return slot < kSlots ? slot_owner[slot] - 1 : kNoRegion;
}

bool device::owns(uint64_t address) {
  const char* pointer = reinterpret_cast<const char*>(address);
  if (has_registered_variable && is_variable_of_host(address)) return true;
  if (pointer >= __ehdr_start && pointer < _end) return !launch_frame || !is_variable_of_host(address);
  if (!launch_frame) {
    // An offset from the null pointer of a failed allocation may be as large as that allocation.
    const bool is_null = address < std::max(kLowestHostAddress, std::min(largest_refused_allocation, kArena));
    return !is_null && address >> 47 == 0 && (address - kArena) / kSlotBytes >= kSlots;
  }
  const char* frame = static_cast<const char*>(__builtin_frame_address(0));
  return pointer >= frame && pointer < (running_stack_top() ? running_stack_top() : launch_frame);
}

void device::touch_from_host() {}
void device::register_host_memory() {}
void device::limit_heap(uint64_t) {}
void device::expect_local_arrays() { window_at(uint64_t(launch_frame)) = {}; }

const Thread* device::running_thread() {
  static const Thread thread{__guardproof_indices + 3, __guardproof_indices};
  return launch_frame ? &thread : nullptr;
}

void device::copy(void* to, const void* from, uint64_t bytes) { memmove(to, from, bytes); }

void device::fill(void* to, int byte, uint64_t bytes) {
  // Pages that are given back read as zeros, so clearing a huge buffer costs nothing.
  const bool clears_pages = byte == 0 && uint64_t(to) % kPage == 0 && region_at(uint64_t(to)) != kNoRegion;
  const uint64_t cleared =
      clears_pages && madvise(to, bytes / kPage * kPage, MADV_DONTNEED) == 0 ? bytes / kPage * kPage : 0;
  memset(static_cast<char*>(to) + cleared, byte, bytes - cleared);
}

void* device::variable(size_t number) { return __guardproof_variables[number]; }
int device::fact(int which) { return current.facts[which] ? current.facts[which] : kDefaultFacts[which]; }

void device::run(const Launch& launch) {
  progress.has_launched = true;
  regions[0].extent.bytes = launch.shared_bytes;
  std::copy_n(launch.block.begin(), 3, __guardproof_indices + 6);
  std::copy_n(launch.grid.begin(), 3, __guardproof_indices + 9);
  LocalArray* const host_arrays = __guardproof_locals;
  __guardproof_locals = nullptr;
  launch_frame = static_cast<const char*>(__builtin_frame_address(0));
  open_windows();
  races::begin_launch();
  run_grid(launch);
  finish_grid();
  launch_frame = nullptr;
  __guardproof_locals = host_arrays;
}

std::string device::refusal(const Launch&) { return ""; }
void device::track_buffer(Region&) {}
void device::collect_coverage(Region&) {}

}  // namespace guardproof

using BufferDescriptor = std::pair<char*, uint64_t>;  // AMD's: a base and a size

extern "C" const BufferDescriptor* __guardproof_describe_buffer(char* base, uint64_t bytes) {
  static std::set<BufferDescriptor> descriptors;
  return &*descriptors.emplace(base, bytes).first;
}

// Past the descriptor's size, reads give 0 and writes vanish. The scalar offset is outside that check.
extern "C" char* __guardproof_buffer_address(const BufferDescriptor* descriptor, uint32_t offset,
                                             uint32_t scalar_offset, uint64_t width, int is_load) {
  alignas(64) static char zeros[64], discarded[64];
  if (offset + width > descriptor->second) return is_load ? zeros : discarded;
  return descriptor->first + offset + scalar_offset;
}

// Older system compilers lack this conversion. A bfloat16 travels in the low half of a float's register.
extern "C" __attribute__((weak)) float __truncsfbf2(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  memcpy(&value, &bits, sizeof bits);
  return value;
}
