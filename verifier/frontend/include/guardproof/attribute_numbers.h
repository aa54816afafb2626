// The vendors' numbers for the attributes of a device, which code may store or pass as plain integers.
#pragma once

namespace __guardproof {
enum class cuda_attribute {
  MaxThreadsPerBlock = 1, MaxBlockDimX = 2, MaxBlockDimY = 3, MaxBlockDimZ = 4, MaxGridDimX = 5, MaxGridDimY = 6,
  MaxGridDimZ = 7, MaxSharedMemoryPerBlock = 8, TotalConstantMemory = 9, WarpSize = 10, MaxRegistersPerBlock = 12,
  ClockRate = 13, MultiProcessorCount = 16, Integrated = 18, CanMapHostMemory = 19, ConcurrentKernels = 31,
  PciBusId = 33, PciDeviceId = 34, MemoryClockRate = 36, GlobalMemoryBusWidth = 37, L2CacheSize = 38,
  MaxThreadsPerMultiProcessor = 39, AsyncEngineCount = 40, UnifiedAddressing = 41, ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76, MaxSharedMemoryPerMultiprocessor = 81, MaxRegistersPerMultiprocessor = 82,
  ManagedMemory = 83, ConcurrentManagedAccess = 89, CooperativeLaunch = 95, MaxSharedMemoryPerBlockOptin = 97,
  MaxBlocksPerMultiprocessor = 106, MaxPersistingL2CacheSize = 108, ReservedSharedMemoryPerBlock = 111,
  MemoryPoolsSupported = 115, ClusterLaunch = 120,
};

enum class hip_attribute {
  AsyncEngineCount = 2, CanMapHostMemory = 3, ClockRate = 5, ConcurrentKernels = 8, ConcurrentManagedAccess = 9,
  CooperativeLaunch = 10, Integrated = 16, L2CacheSize = 19, ComputeCapabilityMajor = 23, ManagedMemory = 24,
  MaxBlocksPerMultiProcessor = 25, MaxBlockDimX = 26, MaxBlockDimY = 27, MaxBlockDimZ = 28, MaxGridDimX = 29,
  MaxGridDimY = 30, MaxGridDimZ = 31, MaxThreadsPerBlock = 56, MaxThreadsPerMultiProcessor = 57, MemoryBusWidth = 59,
  MemoryClockRate = 60, ComputeCapabilityMinor = 61, MultiprocessorCount = 63, PciBusId = 67, PciDeviceId = 68,
  PersistingL2CacheMaxSize = 70, MaxRegistersPerBlock = 71, MaxRegistersPerMultiprocessor = 72,
  ReservedSharedMemPerBlock = 73, MaxSharedMemoryPerBlock = 74, SharedMemPerBlockOptin = 75, TotalConstantMemory = 83,
  UnifiedAddressing = 85, WarpSize = 87, MemoryPoolsSupported = 88, ClusterLaunch = 9998,
  MaxSharedMemoryPerMultiprocessor = 10002,
};
}  // namespace __guardproof
