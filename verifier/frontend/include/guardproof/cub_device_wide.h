// cub's and hipCUB's device-wide calls.
#pragma once

#include <guardproof/cub_namespace.h>
#include <guardproof/launch.h>

GUARDPROOF_CUB_BEGIN
// These run kernels of their own, which are not modelled.
#define GUARDPROOF_DEVICE_WIDE(name)                                                        \
  template <class... _Arguments>                                                            \
  __host__ __device__ static GUARDPROOF_NATIVE(Error_t) name(_Arguments&&...) {             \
    return GUARDPROOF_NATIVE(Error_t)(__guardproof_unmodelled("cub's device-wide " #name)); \
  }

struct DeviceAdjacentDifference {
  GUARDPROOF_DEVICE_WIDE(SubtractLeft)
  GUARDPROOF_DEVICE_WIDE(SubtractLeftCopy)
  GUARDPROOF_DEVICE_WIDE(SubtractRight)
  GUARDPROOF_DEVICE_WIDE(SubtractRightCopy)
};

struct DeviceCopy {
  GUARDPROOF_DEVICE_WIDE(Batched)
};

struct DeviceFor {
  GUARDPROOF_DEVICE_WIDE(Bulk)
  GUARDPROOF_DEVICE_WIDE(ForEach)
  GUARDPROOF_DEVICE_WIDE(ForEachCopy)
  GUARDPROOF_DEVICE_WIDE(ForEachCopyN)
  GUARDPROOF_DEVICE_WIDE(ForEachInExtents)
  GUARDPROOF_DEVICE_WIDE(ForEachN)
};

struct DeviceHistogram {
  GUARDPROOF_DEVICE_WIDE(HistogramEven)
  GUARDPROOF_DEVICE_WIDE(HistogramRange)
  template <int _Channels, int _ActiveChannels, class... _Arguments>
  static auto MultiHistogramEven(_Arguments&&...) { return HistogramEven(); }
  template <int _Channels, int _ActiveChannels, class... _Arguments>
  static auto MultiHistogramRange(_Arguments&&...) { return HistogramRange(); }
};

struct DeviceMemcpy {
  GUARDPROOF_DEVICE_WIDE(Batched)
};

struct DeviceMerge {
  GUARDPROOF_DEVICE_WIDE(MergeKeys)
  GUARDPROOF_DEVICE_WIDE(MergePairs)
};

struct DeviceMergeSort {
  GUARDPROOF_DEVICE_WIDE(SortKeys)
  GUARDPROOF_DEVICE_WIDE(SortKeysCopy)
  GUARDPROOF_DEVICE_WIDE(SortPairs)
  GUARDPROOF_DEVICE_WIDE(SortPairsCopy)
  GUARDPROOF_DEVICE_WIDE(StableSortKeys)
  GUARDPROOF_DEVICE_WIDE(StableSortKeysCopy)
  GUARDPROOF_DEVICE_WIDE(StableSortPairs)
};

struct DevicePartition {
  GUARDPROOF_DEVICE_WIDE(Flagged)
  GUARDPROOF_DEVICE_WIDE(If)
};

struct DeviceRadixSort {
  GUARDPROOF_DEVICE_WIDE(SortKeys)
  GUARDPROOF_DEVICE_WIDE(SortKeysDescending)
  GUARDPROOF_DEVICE_WIDE(SortPairs)
  GUARDPROOF_DEVICE_WIDE(SortPairsDescending)
};

struct DeviceReduce {
  GUARDPROOF_DEVICE_WIDE(ArgMax)
  GUARDPROOF_DEVICE_WIDE(ArgMin)
  GUARDPROOF_DEVICE_WIDE(Max)
  GUARDPROOF_DEVICE_WIDE(Min)
  GUARDPROOF_DEVICE_WIDE(Reduce)
  GUARDPROOF_DEVICE_WIDE(ReduceByKey)
  GUARDPROOF_DEVICE_WIDE(Sum)
  GUARDPROOF_DEVICE_WIDE(TransformReduce)
};

struct DeviceRunLengthEncode {
  GUARDPROOF_DEVICE_WIDE(Encode)
  GUARDPROOF_DEVICE_WIDE(NonTrivialRuns)
};

struct DeviceScan {
  GUARDPROOF_DEVICE_WIDE(ExclusiveScan)
  GUARDPROOF_DEVICE_WIDE(ExclusiveScanByKey)
  GUARDPROOF_DEVICE_WIDE(ExclusiveSum)
  GUARDPROOF_DEVICE_WIDE(ExclusiveSumByKey)
  GUARDPROOF_DEVICE_WIDE(InclusiveScan)
  GUARDPROOF_DEVICE_WIDE(InclusiveScanByKey)
  GUARDPROOF_DEVICE_WIDE(InclusiveScanInit)
  GUARDPROOF_DEVICE_WIDE(InclusiveSum)
  GUARDPROOF_DEVICE_WIDE(InclusiveSumByKey)
};

struct DeviceSegmentedRadixSort : DeviceRadixSort {};

struct DeviceSegmentedReduce : DeviceReduce {};

struct DeviceSegmentedSort : DeviceRadixSort {
  GUARDPROOF_DEVICE_WIDE(StableSortKeys)
  GUARDPROOF_DEVICE_WIDE(StableSortKeysDescending)
  GUARDPROOF_DEVICE_WIDE(StableSortPairs)
  GUARDPROOF_DEVICE_WIDE(StableSortPairsDescending)
};

struct DeviceSelect {
  GUARDPROOF_DEVICE_WIDE(Flagged)
  GUARDPROOF_DEVICE_WIDE(FlaggedIf)
  GUARDPROOF_DEVICE_WIDE(If)
  GUARDPROOF_DEVICE_WIDE(Unique)
  GUARDPROOF_DEVICE_WIDE(UniqueByKey)
};

struct DeviceTransform {
  GUARDPROOF_DEVICE_WIDE(Transform)
  GUARDPROOF_DEVICE_WIDE(TransformStableArgumentAddresses)
};
GUARDPROOF_CUB_END
