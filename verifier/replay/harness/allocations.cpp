// The runtime's allocators, on a card that has as much memory as the target's largest.
#include <algorithm>

#include "checked.h"

namespace guardproof {
namespace {

constexpr int kNoMemory = 2;

uint64_t bytes_on_card() {
  uint64_t used = 0;
  for (const Region& region : regions) {
    const bool is_on_card = region.memory != Memory::pinned && region.memory != Memory::shared;
    if (is_on_card && !(region.buffer && region.buffer->is_earlier != current.in_earlier_call))
      used += region.extent.bytes;
  }
  return used;
}

void* allocate(uint64_t bytes, Memory memory) {
  const int line = program.sites[__guardproof_caller].line;
  const Region& region = add_region(device::allocate(bytes, 0), format("the allocation at line %d", line), memory);
  if (device::tracks_writes) marks::set_unwritten(region.extent.base, bytes);
  return reinterpret_cast<void*>(region.extent.base);
}

const char* why_not_released(const Region* region, uint64_t address, Memory memory) {
  if (!region) return "memory that the runtime did not allocate";
  if (region->extent.base != address) return "an address that is not the start of an allocation";
  if (region->is_freed) return "an allocation that was freed before";
  if (region->memory == Memory::pinned && memory != Memory::pinned) return "pinned memory as device memory";
  if (region->memory < Memory::pinned && memory == Memory::pinned) return "device memory as pinned memory";
  return nullptr;
}

}  // namespace

uint64_t largest_refused_allocation = 0;

}  // namespace guardproof

using namespace guardproof;

extern "C" {

void* __guardproof_allocate(uint64_t bytes) { return allocate(bytes, Memory::unknown); }

int __guardproof_try_allocate(void** pointer, uint64_t bytes, Memory memory) {
  const uint64_t room = program.memory_bytes - std::min(program.memory_bytes, bytes_on_card());
  const bool fits = memory != Memory::device || bytes <= room;
  if (!fits) largest_refused_allocation = std::max(largest_refused_allocation, bytes);
  *pointer = bytes && fits ? allocate(bytes, memory) : nullptr;
  marks::set_written(uint64_t(pointer), sizeof *pointer);
  return fits ? 0 : kNoMemory;
}

void __guardproof_free(void* pointer, Memory memory) {
  if (!pointer) return;
  const int number = device::region_at(uint64_t(pointer));
  Region* const region = number == kNoRegion ? nullptr : &regions[number];
  if (const char* const what = why_not_released(region, uint64_t(pointer), memory))
    return report_call("invalid-call", format("a free of %s", what));
  // The spec does not say who allocated a buffer, nor do the tensor library's blocks.
  if (region->buffer || region->memory == Memory::unknown)
    report_call("invalid-call", "a free of memory that another allocator may own", false);
  if (region->buffer) return;
  marks::set_written(region->extent.base, region->extent.bytes);
  device::release(*region);
  region->extent.bytes = 0;
  region->is_freed = true;
}
}
