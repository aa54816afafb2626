// What malloc and new give, on the host and in kernels. No address is given twice, so a freed block stays known.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>

#include "checked.h"

namespace guardproof {
namespace {

constexpr uint64_t kHeapBytes = uint64_t{1} << 38, kHeapGap = 64, kHeapPage = 4096;

uint64_t heap_start = 0, heap_used = 0, device_heap_used = 0;

// The threads of a block run at once on a GPU, so each holds the most that it has needed until all end.
struct Share {
  int64_t live = 0, peak = 0;
};
std::map<Triple, Share> shares;

Share& running_share() {
  const unsigned* const index = device::running_thread()->thread;
  return shares[{index[0], index[1], index[2]}];
}

bool take_from_device(uint64_t bytes) {
  Share& share = running_share();
  const uint64_t more = bytes - std::min<uint64_t>(bytes, share.peak - share.live);
  if (more > device_heap_bytes - std::min(device_heap_bytes, device_heap_used)) return false;
  share.live += bytes, share.peak += more, device_heap_used += more;
  return true;
}

// In the order of their addresses. The source's globals may allocate, and may outlive any of ours.
std::vector<HeapBlock>& heap_blocks() {
  static auto* const blocks = new std::vector<HeapBlock>;
  return *blocks;
}

bool is_in_heap(uint64_t address) { return heap_start && address - heap_start < kHeapBytes; }

void* take(uint64_t bytes, bool is_new) {
  const bool on_device = device::running_thread();
  if (on_device ? !take_from_device(bytes) : bytes > kHeapBytes / 2) return nullptr;
  if (!heap_start) heap_start = uint64_t(map_sparse(kHeapBytes));
  const uint64_t base = heap_start + heap_used + kHeapGap;
  heap_used += (bytes + 15) / 16 * 16 + 2 * kHeapGap;
  if (heap_used > kHeapBytes) finish("not run", "too little memory: the heap has no addresses left");
  heap_blocks().push_back({base, bytes, on_device, is_new, false});
  marks::set_unwritten(base, bytes);
  return reinterpret_cast<void*>(base);
}

void discard(HeapBlock& block) {
  block.is_freed = true;
  if (block.on_device) running_share().live -= block.bytes;
  marks::set_written(block.base, block.bytes);
  const uint64_t first = (block.base + kHeapPage - 1) / kHeapPage, end = (block.base + block.bytes) / kHeapPage;
  if (first < end) madvise(reinterpret_cast<void*>(first * kHeapPage), (end - first) * kHeapPage, MADV_DONTNEED);
}

const char* why_not_freed(const HeapBlock* block, uint64_t address, bool is_delete) {
  if (!block) {
    if (device::region_at(address) != kNoRegion) return "memory that is not the heap's";
    return is_variable_of_host(address) ? "a variable" : nullptr;
  }
  if (block->base != address) return "an address that is not the start of a block";
  if (block->is_freed) return "a block that was freed before";
  if (block->on_device != (device::running_thread() != nullptr))
    return block->on_device ? "a kernel's block on the host" : "the host's block in a kernel";
  if (block->is_new != is_delete) return block->is_new ? "a block from new" : "a block from malloc";
  return nullptr;
}

void give_back(void* pointer, bool is_delete) {
  HeapBlock* const block = heap_block_at(uint64_t(pointer));
  if (const char* const what = why_not_freed(block, uint64_t(pointer), is_delete))
    report_call("invalid-call", format("%s of %s", is_delete ? "a delete" : "a free", what));
  else if (block) discard(*block);
  else free(pointer);  // A library allocated it.
}

}  // namespace

uint64_t device_heap_bytes = 8 << 20;

void settle_device_heap() {
  for (const auto& [thread, share] : shares) device_heap_used -= share.peak - share.live;
  shares.clear();
}

HeapBlock* heap_block_at(uint64_t address) {
  if (!is_in_heap(address)) return nullptr;
  std::vector<HeapBlock>& blocks = heap_blocks();
  const auto is_before = [](uint64_t at, const HeapBlock& block) { return at < block.base - kHeapGap; };
  return &*(std::upper_bound(blocks.begin(), blocks.end(), address, is_before) - 1);
}

}  // namespace guardproof

// A library may delete what checked code allocated.
void operator delete(void* pointer) noexcept {
  if (guardproof::HeapBlock* const block = guardproof::heap_block_at(uint64_t(pointer))) guardproof::discard(*block);
  else free(pointer);
}

void operator delete(void* pointer, size_t) noexcept { operator delete(pointer); }

using namespace guardproof;

// Checked code calls these in place of the library's; as in native/retarget.py.
extern "C" {

void* __guardproof_heap_malloc(uint64_t bytes) { return take(bytes, false); }
void __guardproof_heap_free(void* pointer) { give_back(pointer, false); }

void* __guardproof_heap_calloc(uint64_t count, uint64_t each) {
  uint64_t bytes;
  void* const block = __builtin_mul_overflow(count, each, &bytes) ? nullptr : take(bytes, false);
  if (block) marks::set_written(uint64_t(block), bytes);
  return block;
}

void* __guardproof_heap_realloc(void* pointer, uint64_t bytes) {
  const HeapBlock* const old = heap_block_at(uint64_t(pointer));
  if (pointer && !old) return realloc(pointer, bytes);
  const uint64_t kept = old && old->base == uint64_t(pointer) ? std::min(old->bytes, bytes) : 0;
  void* const block = take(bytes, false);
  if (!block) return nullptr;
  if (kept) memcpy(block, pointer, kept);
  marks::copy(uint64_t(block), uint64_t(pointer), kept);
  give_back(pointer, false);
  return block;
}

void* __guardproof_heap__Znwm(uint64_t bytes) {
  void* const block = take(bytes, true);
  if (!block && !device::running_thread()) throw std::bad_alloc();
  return block;
}

void* __guardproof_heap__Znam(uint64_t bytes) { return __guardproof_heap__Znwm(bytes); }
void __guardproof_heap__ZdlPv(void* pointer) { give_back(pointer, true); }
void __guardproof_heap__ZdlPvm(void* pointer, uint64_t) { give_back(pointer, true); }
void __guardproof_heap__ZdaPv(void* pointer) { give_back(pointer, true); }
void __guardproof_heap__ZdaPvm(void* pointer, uint64_t) { give_back(pointer, true); }
}
