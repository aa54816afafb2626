// What the code can learn about its device. What the target does not fix is a range, never a guess.
#pragma once

#include <guardproof/keywords.h>

// CUDA's name, HIP's name, the value.
#define GUARDPROOF_DEVICE_ATTRIBUTES(row)                                                                    \
  row(MaxThreadsPerBlock, MaxThreadsPerBlock, GUARDPROOF_MAX_THREADS)                                        \
  row(MaxBlockDimX, MaxBlockDimX, GUARDPROOF_MAX_THREADS)                                                    \
  row(MaxBlockDimY, MaxBlockDimY, GUARDPROOF_MAX_THREADS)                                                    \
  row(MaxBlockDimZ, MaxBlockDimZ, GUARDPROOF_MAX_BLOCK_Z)                                                    \
  row(MaxGridDimX, MaxGridDimX, GUARDPROOF_MAX_GRID_X)                                                       \
  row(MaxGridDimY, MaxGridDimY, GUARDPROOF_MAX_GRID_Y)                                                       \
  row(MaxGridDimZ, MaxGridDimZ, GUARDPROOF_MAX_GRID_Z)                                                       \
  row(MaxSharedMemoryPerBlock, MaxSharedMemoryPerBlock, GUARDPROOF_SHARED_BYTES)                             \
  row(MaxSharedMemoryPerBlockOptin, SharedMemPerBlockOptin, GUARDPROOF_OPT_IN_SHARED_BYTES)                  \
  row(MaxSharedMemoryPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, __guardproof::shared_a_processor()) \
  row(ReservedSharedMemoryPerBlock, ReservedSharedMemPerBlock, __guardproof::reserved_shared)                \
  row(WarpSize, WarpSize, GUARDPROOF_WARP)                                                                   \
  row(ComputeCapabilityMajor, ComputeCapabilityMajor, GUARDPROOF_MAJOR)                                      \
  row(ComputeCapabilityMinor, ComputeCapabilityMinor, GUARDPROOF_MINOR)                                      \
  row(MultiProcessorCount, MultiprocessorCount, __guardproof_device_fact(0))                                 \
  row(MaxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, __guardproof::threads_a_processor())         \
  row(MaxBlocksPerMultiprocessor, MaxBlocksPerMultiProcessor, __guardproof::blocks_a_processor())            \
  row(MaxRegistersPerBlock, MaxRegistersPerBlock, __guardproof::registers())                                 \
  row(MaxRegistersPerMultiprocessor, MaxRegistersPerMultiprocessor, __guardproof::registers())               \
  row(TotalConstantMemory, TotalConstantMemory, __guardproof::constant_bytes())                              \
  row(L2CacheSize, L2CacheSize, __guardproof::some_count())                                                  \
  row(ClockRate, ClockRate, __guardproof::some_count())                                                      \
  row(MemoryClockRate, MemoryClockRate, __guardproof::some_count())                                          \
  row(GlobalMemoryBusWidth, MemoryBusWidth, __guardproof::some_count())                                      \
  row(CooperativeLaunch, CooperativeLaunch, __guardproof::on_nvidia())                                       \
  row(ManagedMemory, ManagedMemory, __guardproof::on_nvidia())                                               \
  row(MemoryPoolsSupported, MemoryPoolsSupported, __guardproof_any(0, 1))                                    \
  row(UnifiedAddressing, UnifiedAddressing, __guardproof::on_nvidia())                                       \
  row(ConcurrentKernels, ConcurrentKernels, __guardproof::on_nvidia())                                       \
  row(ConcurrentManagedAccess, ConcurrentManagedAccess, __guardproof_any(0, 1))                              \
  row(CanMapHostMemory, CanMapHostMemory, __guardproof::on_nvidia())                                         \
  row(ClusterLaunch, ClusterLaunch, __guardproof::has_clusters())                                            \
  row(AsyncEngineCount, AsyncEngineCount, __guardproof::some_number())                                       \
  row(MaxPersistingL2CacheSize, PersistingL2CacheMaxSize, __guardproof::some_number())                       \
  row(PciBusId, PciBusId, __guardproof::some_number())                                                       \
  row(PciDeviceId, PciDeviceId, __guardproof::some_number())                                                 \
  row(Integrated, Integrated, __guardproof_any(0, 1))

// The members of the device's properties that may be any number.
#define GUARDPROOF_OTHER_PROPERTIES(row)                                                                         \
  row(accessPolicyMaxWindowSize) row(canUseHostPointerForRegisteredMem) row(computeMode)                         \
  row(computePreemptionSupported) row(deviceOverlap) row(directManagedMemAccessFromHost) row(globalL1CacheSupported) \
  row(hostNativeAtomicSupported) row(hostRegisterSupported) row(isMultiGpuBoard) row(kernelExecTimeoutEnabled)   \
  row(localL1CacheSupported) row(maxTexture1D) row(memoryPoolsSupported) row(multiGpuBoardGroupID)               \
  row(pageableMemoryAccess) row(pageableMemoryAccessUsesHostPageTables) row(streamPrioritiesSupported) row(tccDriver)

namespace __guardproof {
inline int some_count() { return __guardproof_any(1, __INT_MAX__); }
inline int some_number() { return __guardproof_any(0, __INT_MAX__); }
constexpr long long most_memory = (long long)GUARDPROOF_MEMORY_GIB << 30;
inline size_t some_memory() { return __guardproof_any(1, most_memory); }
constexpr int reserved_shared = GUARDPROOF_RESERVED_SHARED_BYTES;

#ifdef __HIP__
// Some cards report ten wavefronts for each SIMD, although the runtime's occupancy counts eight.
inline int threads_a_processor() {
  constexpr int counted = GUARDPROOF_RESIDENT_THREADS;
  return GUARDPROOF_MAJOR == 9 && GUARDPROOF_MINOR >= 4 ? counted : __guardproof_any(counted, 2 * counted);
}
inline int blocks_a_processor() { return __guardproof_any(1, 2 * GUARDPROOF_RESIDENT_BLOCKS); }
// Some ROCm releases report the whole card's.
inline int shared_a_processor() { return __guardproof_any(GUARDPROOF_SHARED_BYTES, __INT_MAX__); }
inline int registers() { return some_count(); }
inline int constant_bytes() { return some_count(); }
inline int on_nvidia() { return __guardproof_any(0, 1); }
inline int has_clusters() { return __guardproof_any(0, 1); }
#else
inline int threads_a_processor() { return GUARDPROOF_RESIDENT_THREADS; }
inline int blocks_a_processor() { return GUARDPROOF_RESIDENT_BLOCKS; }
inline int shared_a_processor() { return GUARDPROOF_OPT_IN_SHARED_BYTES + reserved_shared; }
inline int registers() { return 65536; }
inline int constant_bytes() { return 65536; }
// A feature that each of NVIDIA's cards has.
inline int on_nvidia() { return 1; }
inline int has_clusters() { return GUARDPROOF_MAJOR >= 9; }
#endif

struct device_properties {
  char name[256];
  char gcnArchName[256];
  size_t totalGlobalMem, totalConstMem;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  size_t maxSharedMemoryPerMultiProcessor, reservedSharedMemPerBlock;
  int major, minor, warpSize, multiProcessorCount;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int regsPerBlock, regsPerMultiprocessor, l2CacheSize;
  int clockRate, memoryClockRate, memoryBusWidth;
  int cooperativeLaunch, managedMemory, integrated;
  int unifiedAddressing, concurrentKernels, concurrentManagedAccess, canMapHostMemory, clusterLaunch, ECCEnabled;
  int asyncEngineCount, persistingL2CacheMaxSize, pciBusID, pciDeviceID, pciDomainID;
  size_t memPitch, textureAlignment, texturePitchAlignment;
#define GUARDPROOF_ROW(name) int name;
  GUARDPROOF_OTHER_PROPERTIES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
};

inline void describe(device_properties& device) {
  __builtin_memset(device.name, __guardproof_any('A', 'Z'), sizeof device.name - 1);
  device.name[sizeof device.name - 1] = 0;
  __builtin_memcpy(device.gcnArchName, GUARDPROOF_TARGET, sizeof GUARDPROOF_TARGET);
  device.totalGlobalMem = some_memory();
  device.totalConstMem = constant_bytes();
  device.sharedMemPerBlock = GUARDPROOF_SHARED_BYTES;
  device.sharedMemPerBlockOptin = GUARDPROOF_OPT_IN_SHARED_BYTES;
  device.sharedMemPerMultiprocessor = device.maxSharedMemoryPerMultiProcessor = shared_a_processor();
  device.reservedSharedMemPerBlock = reserved_shared;
  device.major = GUARDPROOF_MAJOR;
  device.minor = GUARDPROOF_MINOR;
  device.warpSize = GUARDPROOF_WARP;
  device.multiProcessorCount = __guardproof_device_fact(0);
  device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] = GUARDPROOF_MAX_THREADS;
  device.maxThreadsDim[2] = GUARDPROOF_MAX_BLOCK_Z;
  device.maxGridSize[0] = GUARDPROOF_MAX_GRID_X;
  device.maxGridSize[1] = GUARDPROOF_MAX_GRID_Y;
  device.maxGridSize[2] = GUARDPROOF_MAX_GRID_Z;
  device.maxThreadsPerMultiProcessor = threads_a_processor();
  device.maxBlocksPerMultiProcessor = blocks_a_processor();
  device.regsPerBlock = registers();
  device.regsPerMultiprocessor = registers();
  device.l2CacheSize = some_count();
  device.clockRate = some_count();
  device.memoryClockRate = some_count();
  device.memoryBusWidth = some_count();
  device.cooperativeLaunch = on_nvidia();
  device.managedMemory = on_nvidia();
  device.integrated = __guardproof_any(0, 1);
  device.unifiedAddressing = on_nvidia();
  device.concurrentKernels = on_nvidia();
  device.concurrentManagedAccess = __guardproof_any(0, 1);
  device.canMapHostMemory = on_nvidia();
  device.clusterLaunch = has_clusters();
  device.ECCEnabled = __guardproof_any(0, 1);
  device.asyncEngineCount = some_number();
  device.persistingL2CacheMaxSize = some_number();
  device.pciBusID = some_number();
  device.pciDeviceID = some_number();
  device.pciDomainID = some_number();
  device.memPitch = some_count(), device.textureAlignment = some_count(), device.texturePitchAlignment = some_count();
#define GUARDPROOF_ROW(name) device.name = some_number();
  GUARDPROOF_OTHER_PROPERTIES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
}
}  // namespace __guardproof
