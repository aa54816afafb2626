// The real GPU, and memory on it that has unmapped addresses on both sides.
#pragma once

#include <dlfcn.h>

#include <cinttypes>

#include "checks.h"
#include "harness.h"

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define GUARDPROOF_RUNTIME(name) hip##name
#define GUARDPROOF_DRIVER(name) hip##name
#else
#include <cuda.h>
#include <cuda_runtime_api.h>
#define GUARDPROOF_RUNTIME(name) cuda##name
// Looked up at run time, so that linking needs no driver. cuda.h renames some functions by macro.
#define GUARDPROOF_QUOTE(name) #name
#define GUARDPROOF_LOOK_UP(name) \
  reinterpret_cast<decltype(&name)>(guardproof::card::driver_function(GUARDPROOF_QUOTE(name)))
#define GUARDPROOF_DRIVER(name) GUARDPROOF_LOOK_UP(cu##name)
#endif

namespace guardproof::card {

using Status = GUARDPROOF_RUNTIME(Error_t);

// A 32-bit index, scaled by 8, stays within this distance.
constexpr uint64_t kFenceBytes = uint64_t{1} << 35;

#ifdef __HIP_PLATFORM_AMD__
using Properties = hipDeviceProp_t;
using Address = void*;
using Memory = hipMemGenericAllocationHandle_t;
using MemoryProperties = hipMemAllocationProp;
using Access = hipMemAccessDesc;
constexpr auto kPinned = hipMemAllocationTypePinned;
constexpr auto kOnDevice = hipMemLocationTypeDevice, kOnHost = hipMemLocationTypeDevice;
constexpr auto kReadWrite = hipMemAccessFlagsProtReadWrite;
constexpr auto kSmallest = hipMemAllocationGranularityMinimum;
#else
using Properties = cudaDeviceProp;
using Address = CUdeviceptr;
using Memory = CUmemGenericAllocationHandle;
using MemoryProperties = CUmemAllocationProp;
using Access = CUmemAccessDesc;
constexpr auto kPinned = CU_MEM_ALLOCATION_TYPE_PINNED;
constexpr auto kOnDevice = CU_MEM_LOCATION_TYPE_DEVICE, kOnHost = CU_MEM_LOCATION_TYPE_HOST_NUMA;
constexpr auto kReadWrite = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
constexpr auto kSmallest = CU_MEM_ALLOC_GRANULARITY_MINIMUM;

inline void* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver ? dlsym(driver, name) : nullptr;
  if (!function) finish("not run", format("the driver has no %s", name));
  return function;
}
#endif

template <class AnyStatus>
void require(AnyStatus status, const char* step) {
  if (status != 0)
    finish("not run", format("%s failed with %s", step, GUARDPROOF_RUNTIME(GetErrorName)(Status(status))));
}

inline Properties open() {
  Properties properties;
  require(GUARDPROOF_RUNTIME(GetDeviceProperties)(&properties, 0), "finding a GPU");
  require(GUARDPROOF_RUNTIME(Free)(nullptr), "opening the GPU");
  note("device", properties.name);
  return properties;
}

// Returns whole pages of zeros, at least `bytes` of them.
inline Extent map_fenced(uint64_t bytes) {
  size_t page = 0, available = 0, total = 0;
  require(GUARDPROOF_RUNTIME(MemGetInfo)(&available, &total), "asking for free memory");
  if (bytes > available)
    finish("not run", format("too little memory: it needs %" PRIu64 " more bytes, and the GPU has %zu", bytes,
                             available));
  MemoryProperties properties = {};
  properties.type = kPinned;
  properties.location.type = current.host_memory ? kOnHost : kOnDevice;
  require(GUARDPROOF_DRIVER(MemGetAllocationGranularity)(&page, &properties, kSmallest),
          "asking for the page size");
  const uint64_t mapped = bytes ? (bytes + page - 1) / page * page : page,
                 reserved = mapped + 2 * kFenceBytes;

  Address fence;
  Memory memory;
  require(GUARDPROOF_DRIVER(MemAddressReserve)(&fence, reserved, page, 0, 0), "reserving addresses");
  const Address base = Address(uint64_t(fence) + kFenceBytes);
  require(GUARDPROOF_DRIVER(MemCreate)(&memory, mapped, &properties, 0), "too little memory: allocating");
  require(GUARDPROOF_DRIVER(MemMap)(base, mapped, 0, memory, 0), "mapping memory");
  require(GUARDPROOF_DRIVER(MemRelease)(memory), "mapping memory");
  Access access[2] = {};
  access[0].location.type = kOnDevice, access[1].location.type = kOnHost;
  access[0].flags = access[1].flags = kReadWrite;
  require(GUARDPROOF_DRIVER(MemSetAccess)(base, mapped, access, current.host_memory ? 2 : 1),
          "mapping memory");
  require(GUARDPROOF_RUNTIME(Memset)(reinterpret_cast<void*>(base), 0, mapped), "clearing memory");
  require(GUARDPROOF_RUNTIME(DeviceSynchronize)(), "clearing memory");
  return {uint64_t(base), mapped, uint64_t(fence), reserved, nullptr, nullptr};
}

inline void copy(void* to, const void* from, uint64_t bytes) {
  require(GUARDPROOF_RUNTIME(Memcpy)(to, from, bytes, GUARDPROOF_RUNTIME(MemcpyDefault)), "copying memory");
}

inline void fill(void* to, int byte, uint64_t bytes) {
  require(GUARDPROOF_RUNTIME(Memset)(to, byte, bytes), "filling memory");
  require(GUARDPROOF_RUNTIME(DeviceSynchronize)(), "filling memory");
}

// The kind of fault that a status of the runtime stands for, if any. Both vendors use these numbers.
inline const char* kind_of(Status status) {
  switch (int(status)) {
    case 700: return "out-of-bounds";
    case 716: return "misaligned";
    case 710: return "assertion";
    case 1:
    case 9:
    case 701:
    case 720: return "launch";
    case 12:
    case 13:
    case 21: return "invalid-call";
    default: return nullptr;
  }
}

// After such a status the device can run nothing more.
[[noreturn]] inline void report_failure(Status status) {
  const std::string name = GUARDPROOF_RUNTIME(GetErrorName)(status);
  if (!kind_of(status)) finish("crashed", "the runtime answers " + name);
  report(fault_of(kind_of(status), "the runtime answers " + name));
  finish("stopped");
}

}  // namespace guardproof::card
