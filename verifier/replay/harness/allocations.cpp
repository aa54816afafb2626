// The runtime's allocators, on a card that has as much memory as the target's largest.
#include <algorithm>

#include "checked.h"

namespace guardproof {
namespace {

constexpr int kNoMemory = 2;

// A size whose buffers alone pass the card is run as if on a larger one.
bool has_room(uint64_t bytes) {
  uint64_t declared = 0;
  for (const Buffer& buffer : current.buffers)
    declared += buffer.is_earlier == current.in_earlier_call ? buffer.bytes : 0;
  return bytes <= program.memory_bytes || declared > program.memory_bytes;
}

void* allocate(uint64_t bytes, Memory memory) {
  const int line = program.sites[__guardproof_caller].line;
  Region& region = add_region(device::allocate(bytes, 0), format("the allocation at line %d", line), memory);
  region.may_be_freed = memory != Memory::unknown;
  if (device::tracks_writes) marks::set_unwritten(region.extent.base, bytes);
  return reinterpret_cast<void*>(region.extent.base);
}

const char* why_not_released(const Region* region, uint64_t address, Memory memory) {
  if (!region) return "memory that the runtime did not allocate";
  if (region->extent.base != address) return "an address that is not the start of an allocation";
  if (region->is_freed) return "an allocation that was freed before";
  if (!region->may_be_freed) return nullptr;
  if (region->memory == Memory::pinned && memory != Memory::pinned && !program.is_amd) return "pinned memory as device memory";
  if (region->memory < Memory::pinned && memory == Memory::pinned) return "device memory as pinned memory";
  return nullptr;
}

}  // namespace

uint64_t largest_refused_allocation = 0;
bool has_registered_variable = false;

}  // namespace guardproof

using namespace guardproof;

extern "C" {

void* __guardproof_allocate(uint64_t bytes) { return allocate(bytes, Memory::unknown); }

int __guardproof_try_allocate(void** pointer, uint64_t bytes, Memory memory) {
  const bool fits = memory != Memory::device || has_room(bytes);
  if (!fits) largest_refused_allocation = std::max(largest_refused_allocation, bytes);
  progress.is_out_of_memory |= !fits;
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
  if (!region->may_be_freed) report_call("invalid-call", "a free of memory that another allocator may own", false);
  if (region->buffer) return;
  marks::set_written(region->extent.base, region->extent.bytes);
  device::release(*region);
  region->extent.bytes = 0;
  region->is_freed = true;
}

void __guardproof_lies_in(const void* pointer, Memory memory) {
  if (const int number = device::region_at(uint64_t(pointer)); number != kNoRegion) {
    regions[number].memory = memory;
  } else if (pointer && memory == Memory::pinned) {
    device::register_host_memory();
    if (HeapBlock* const block = heap_block_at(uint64_t(pointer))) block->is_registered = true;
    else has_registered_variable = true;
  }
}

void __guardproof_limit_heap(uint64_t bytes) { device_heap_bytes = bytes, device::limit_heap(bytes); }
}
