// cub's and hipCUB's device-wide calls.
#pragma once

#include <guardproof/launch.h>

namespace cub {
// These run kernels of their own, which are not modelled.
#define GUARDPROOF_DEVICE_WIDE(name)                                                    \
  template <class... _Arguments>                                                        \
  static GUARDPROOF_NATIVE(Error_t) name(_Arguments&&...) {                             \
    return GUARDPROOF_NATIVE(Error_t)(__guardproof_unmodelled("cub's device-wide " #name)); \
  }

struct DeviceReduce {
  GUARDPROOF_DEVICE_WIDE(Reduce)
  GUARDPROOF_DEVICE_WIDE(Sum)
  GUARDPROOF_DEVICE_WIDE(Min)
  GUARDPROOF_DEVICE_WIDE(Max)
  GUARDPROOF_DEVICE_WIDE(ArgMin)
  GUARDPROOF_DEVICE_WIDE(ArgMax)
};

struct DeviceScan {
  GUARDPROOF_DEVICE_WIDE(InclusiveSum)
  GUARDPROOF_DEVICE_WIDE(ExclusiveSum)
  GUARDPROOF_DEVICE_WIDE(InclusiveScan)
  GUARDPROOF_DEVICE_WIDE(ExclusiveScan)
};

struct DeviceRadixSort {
  GUARDPROOF_DEVICE_WIDE(SortKeys)
  GUARDPROOF_DEVICE_WIDE(SortKeysDescending)
  GUARDPROOF_DEVICE_WIDE(SortPairs)
  GUARDPROOF_DEVICE_WIDE(SortPairsDescending)
};

struct DeviceSelect {
  GUARDPROOF_DEVICE_WIDE(Flagged)
  GUARDPROOF_DEVICE_WIDE(If)
  GUARDPROOF_DEVICE_WIDE(Unique)
};

struct DeviceHistogram {
  GUARDPROOF_DEVICE_WIDE(HistogramEven)
  GUARDPROOF_DEVICE_WIDE(HistogramRange)
};

struct DeviceRunLengthEncode {
  GUARDPROOF_DEVICE_WIDE(Encode)
};

struct DevicePartition : DeviceSelect {};
struct DeviceMergeSort : DeviceRadixSort {};
struct DeviceSegmentedSort : DeviceRadixSort {};
struct DeviceSegmentedReduce : DeviceReduce {};
struct DeviceSegmentedRadixSort : DeviceRadixSort {};
}  // namespace cub
