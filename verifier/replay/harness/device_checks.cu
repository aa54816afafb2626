// What checked kernels call on an NVIDIA GPU.
#include "checks.h"

using namespace guardproof;

extern "C" {
__device__ DeviceState __guardproof_state;
}

namespace {

// A module's own variables lie this close together.
constexpr uint64_t kModuleBytes = uint64_t{1} << 32;

// All that kernels have allocated lies between these addresses. Only the CPU checks each block.
__device__ unsigned long long heap_start = ~0ull, heap_end = 0;

// The first thread to fail at a site writes its record.
__device__ void publish(int slot, uint64_t a, uint64_t b, const BadAccess* access) {
  int* const claimed = __guardproof_state.claimed + slot;
  if (*static_cast<volatile int*>(claimed) || atomicExch(claimed, 1)) return;
  DeviceRecord& record = __guardproof_state.records[slot];
  record.a = a, record.b = b, record.is_access = access != nullptr;
  if (access) record.access = *access;
  record.block[0] = blockIdx.x, record.block[1] = blockIdx.y, record.block[2] = blockIdx.z;
  record.thread[0] = threadIdx.x, record.thread[1] = threadIdx.y, record.thread[2] = threadIdx.z;
  __threadfence_system();
  record.is_ready = 1;
  __threadfence_system();
}

__device__ bool refuse(int site, const BadAccess& access) {
  publish(2 * site + (access.align != 0), 0, 0, &access);
  return false;
}

__device__ void mark(uint64_t* bits, uint64_t offset, uint64_t width) {
  while (width) {
    const uint64_t count = min(width, 64 - offset % 64), mask = ~uint64_t{0} >> (64 - count) << offset % 64;
    if (~bits[offset / 64] & mask) atomicOr(reinterpret_cast<unsigned long long*>(bits + offset / 64), mask);
    offset += count, width -= count;
  }
}

__device__ bool allows_shared(const void* pointer, uint64_t width, int mode, int site) {
  // Dynamic shared memory follows all that is static.
  extern __shared__ char dynamic[];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  const int64_t offset = static_cast<const char*>(pointer) - dynamic;
  return offset + int64_t(width) <= int64_t{bytes} ||
         refuse(site, {kSharedRegion, mode, 0, offset, width, bytes});
}

}  // namespace

extern "C" {

__device__ int __guardproof_allows(void* pointer, uint64_t width, unsigned align, int mode, int site) {
  if (width == 0) return true;
  const uint64_t address = uint64_t(pointer);
  const bool aligned = !(address & (align - 1));
  for (int number = 0; __isGlobal(pointer) && number < __guardproof_state.region_count; ++number) {
    const Extent& extent = __guardproof_state.regions[number];
    if (address - extent.fence >= extent.fence_bytes) continue;
    const uint64_t offset = address - extent.base;
    const bool inside = offset <= extent.bytes && width <= extent.bytes - offset;
    if (!aligned) refuse(site, {number, mode, align, int64_t(offset), width, extent.bytes});
    if (!inside) refuse(site, {number, mode, 0, int64_t(offset), width, extent.bytes});
    if (!inside || !aligned) return false;
    if (mode & kWrite && !extent.view.holds(offset, width))
      return refuse(site, {number, mode, 0, int64_t(offset), width, extent.bytes, Reason::gap});
    if (mode & kRead && extent.read) mark(extent.read, offset, width);
    if (mode & kWrite && extent.written) mark(extent.written, offset, width);
    return true;
  }
  const bool is_in_heap = address >= *static_cast<volatile unsigned long long*>(&heap_start) &&
                          address < *static_cast<volatile unsigned long long*>(&heap_end);
  if (__isGlobal(pointer) && !is_in_heap && address - uint64_t(&__guardproof_state) + kModuleBytes > 2 * kModuleBytes)
    return refuse(site, {kNoRegion, mode, 0, int64_t(address), width, 0});
  if (!aligned) return refuse(site, {kNoRegion, mode, align, int64_t(address), width, 0});
  return !__isShared(pointer) || allows_shared(pointer, width, mode, site);
}

__device__ void* __guardproof_heap_malloc(uint64_t bytes) {
  void* const block = malloc(bytes);
  if (block) atomicMin(&heap_start, uint64_t(block)), atomicMax(&heap_end, uint64_t(block) + bytes);
  return block;
}

__device__ void* __guardproof_heap__Znwm(uint64_t bytes) { return __guardproof_heap_malloc(bytes); }
__device__ void* __guardproof_heap__Znam(uint64_t bytes) { return __guardproof_heap_malloc(bytes); }
__device__ void __guardproof_heap_free(void* block) { free(block); }
__device__ void __guardproof_heap__ZdlPv(void* block) { free(block); }
__device__ void __guardproof_heap__ZdlPvm(void* block, uint64_t) { free(block); }
__device__ void __guardproof_heap__ZdaPv(void* block) { free(block); }
__device__ void __guardproof_heap__ZdaPvm(void* block, uint64_t) { free(block); }

__device__ void __guardproof_report(int site, uint64_t a, uint64_t b) { publish(2 * site, a, b, nullptr); }
__device__ void __guardproof_halt() { asm volatile("exit;"); }
__device__ long long __guardproof_any(long long low, long long high) { return low + (high - low) / 2; }

__device__ unsigned __guardproof_index(int which) {
  const uint3 all = which < 3   ? threadIdx
                    : which < 6 ? blockIdx
                    : which < 9 ? uint3(blockDim)
                                : uint3(gridDim);
  return which % 3 == 0 ? all.x : which % 3 == 1 ? all.y : all.z;
}

__device__ void __guardproof_barrier() { __syncthreads(); }
// The host has judged the launch. The vendor's build is the one that really joins the blocks.
__device__ bool __guardproof_is_cooperative() { return true; }
__device__ void __guardproof_join_grid() {}
__device__ int __guardproof_barrier_count(int predicate) { return __syncthreads_count(predicate); }
__device__ uint64_t __guardproof_ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__device__ uint64_t __guardproof_shuffle(uint64_t bits, int lane) {
  return __shfl_sync(__activemask(), bits, lane);
}
__device__ double __guardproof_shuffle_float(double value, int lane) {
  return __shfl_sync(__activemask(), value, lane);
}
}
