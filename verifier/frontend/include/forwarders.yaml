# The headers that are only other names for one of ours. clang reads this table as a file system overlay.
#
# To add one, add a row. Its `external-contents` must be a real file with `#pragma once` and no `#include_next`.
version: 0
root-relative: overlay-dir
overlay-relative: true
roots:
# One root is quicker to load than one for each row.
- type: directory
  name: .
  contents:
  - {type: file, external-contents: ATen/ATen.h, name: ATen/AccumulateType.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/CUDAGeneratorImpl.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/Context.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/DeviceGuard.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/Dispatch.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/Dispatch_v2.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ExpandUtils.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/Functions.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/NativeFunctions.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/OpMathType.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/Tensor.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/TensorIndexing.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/TensorOperators.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/TensorUtils.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/Utils.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/WrapDimUtils.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/core/DistributionsHelper.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/core/Generator.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/core/List.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/core/Tensor.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/core/TensorAccessor.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/core/TensorBase.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/arange.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/cat.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/empty.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/empty_like.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/empty_strided.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/full.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/ones.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/zeros.h}
  - {type: file, external-contents: ATen/ATen.h, name: ATen/ops/zeros_like.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/Device.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/DeviceGuard.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/DeviceType.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/MemoryFormat.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/Stream.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/StreamGuard.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/SymInt.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/core/TensorOptions.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/util/StringUtil.h}
  - {type: file, external-contents: ATen/ATen.h, name: c10/util/string_view.h}
  - {type: file, external-contents: ATen/ATen.h, name: torch/nn/functional.h}
  - {type: file, external-contents: ATen/ATen.h, name: torch/serialize/tensor.h}
  - {type: file, external-contents: ATen/ATen.h, name: torch/types.h}

  - {type: file, external-contents: ATen/cuda/Atomic.cuh, name: ATen/hip/Atomic.cuh}
  - {type: file, external-contents: ATen/cuda/Atomic.cuh, name: THC/THCAtomics.cuh}
  - {type: file, external-contents: ATen/cuda/Atomic.cuh, name: THH/THHAtomics.cuh}

  - {type: file, external-contents: ATen/cuda/CUDAApplyUtils.cuh, name: ATen/hip/HIPApplyUtils.cuh}

  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/CUDAContextLight.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/CUDAEvent.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/CUDAGeneratorImpl.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/CUDAGraphsUtils.cuh}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/CUDAUtils.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/Exceptions.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/PhiloxUtils.cuh}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: ATen/cuda/detail/UnpackRaw.cuh}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: THC/THC.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: c10/cuda/CUDAException.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: c10/cuda/CUDAFunctions.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: c10/cuda/CUDAGraphsC10Utils.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: c10/cuda/CUDAMacros.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: c10/cuda/CUDAStream.h}
  - {type: file, external-contents: ATen/cuda/CUDAContext.h, name: torch/cuda.h}

  - {type: file, external-contents: ATen/cuda/DeviceUtils.cuh, name: ATen/hip/DeviceUtils.cuh}

  - {type: file, external-contents: ATen/cuda/NumericLimits.cuh, name: ATen/hip/NumericLimits.cuh}

  - {type: file, external-contents: ATen/cuda/detail/IndexUtils.cuh, name: ATen/hip/detail/IndexUtils.cuh}
  - {type: file, external-contents: ATen/cuda/detail/IndexUtils.cuh, name: ATen/native/CanUse32BitIndexMath.h}

  - {type: file, external-contents: ATen/cuda/detail/KernelUtils.h, name: ATen/hip/detail/KernelUtils.h}

  - {type: file, external-contents: ATen/cuda/detail/TensorInfo.cuh, name: ATen/hip/detail/TensorInfo.cuh}

  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/Exceptions.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/HIPContextLight.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/HIPEvent.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/HIPGeneratorImpl.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/HIPGraphsUtils.cuh}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/impl/HIPGuardImplMasqueradingAsCUDA.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: ATen/hip/impl/HIPStreamMasqueradingAsCUDA.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: c10/hip/HIPException.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: c10/hip/HIPFunctions.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: c10/hip/HIPGuard.h}
  - {type: file, external-contents: ATen/hip/HIPContext.h, name: c10/hip/HIPStream.h}

  - {type: file, external-contents: ATen/native/cuda/KernelUtils.cuh, name: ATen/native/hip/KernelUtils.cuh}

  - {type: file, external-contents: ATen/native/cuda/Loops.cuh, name: ATen/TensorIterator.h}
  - {type: file, external-contents: ATen/native/cuda/Loops.cuh, name: ATen/native/TensorIterator.h}
  - {type: file, external-contents: ATen/native/cuda/Loops.cuh, name: ATen/native/hip/Loops.cuh}

  - {type: file, external-contents: c10/cuda/CUDACachingAllocator.h, name: ATen/cuda/ThrustAllocator.h}
  - {type: file, external-contents: c10/cuda/CUDACachingAllocator.h, name: c10/cuda/CUDAGuard.h}
  - {type: file, external-contents: c10/cuda/CUDACachingAllocator.h, name: c10/hip/HIPCachingAllocator.h}

  - {type: file, external-contents: c10/cuda/CUDAMathCompat.h, name: c10/hip/HIPMathCompat.h}

  - {type: file, external-contents: cooperative_groups.h, name: cooperative_groups/memcpy_async.h}
  - {type: file, external-contents: cooperative_groups.h, name: cooperative_groups/reduce.h}
  - {type: file, external-contents: cooperative_groups.h, name: cooperative_groups/scan.h}
  - {type: file, external-contents: cooperative_groups.h, name: hip/hip_cooperative_groups.h}

  - {type: file, external-contents: cuda.h, name: cudaTypedefs.h}

  - {type: file, external-contents: cuda/atomic, name: cuda/std/atomic}

  - {type: file, external-contents: cuda/ptx, name: cuda/__ptx/instructions/bfind.h}
  - {type: file, external-contents: cuda/ptx, name: cuda/__ptx/instructions/bmsk.h}
  - {type: file, external-contents: cuda/ptx, name: cuda/__ptx/instructions/get_sreg.h}
  - {type: file, external-contents: cuda/ptx, name: cuda/__ptx/instructions/prmt.h}
  - {type: file, external-contents: cuda/ptx, name: cuda/__ptx/instructions/shl.h}
  - {type: file, external-contents: cuda/ptx, name: cuda/__ptx/instructions/shr.h}

  - {type: file, external-contents: cuda_bf16.h, name: cuda_bf16.hpp}

  - {type: file, external-contents: cuda_fp16.h, name: cuda_fp16.hpp}
  - {type: file, external-contents: cuda_fp16.h, name: hip/hip_fp16.h}

  - {type: file, external-contents: cuda_fp4.h, name: cuda_fp4.hpp}

  - {type: file, external-contents: cuda_fp8.h, name: cuda_fp8.hpp}

  - {type: file, external-contents: cuda_pipeline.h, name: cuda_pipeline_primitives.h}

  - {type: file, external-contents: cuda_runtime.h, name: builtin_types.h}
  - {type: file, external-contents: cuda_runtime.h, name: common_functions.h}
  - {type: file, external-contents: cuda_runtime.h, name: crt/host_defines.h}
  - {type: file, external-contents: cuda_runtime.h, name: cuda_device_runtime_api.h}
  - {type: file, external-contents: cuda_runtime.h, name: cuda_runtime_api.h}
  - {type: file, external-contents: cuda_runtime.h, name: device_atomic_functions.h}
  - {type: file, external-contents: cuda_runtime.h, name: device_functions.h}
  - {type: file, external-contents: cuda_runtime.h, name: device_launch_parameters.h}
  - {type: file, external-contents: cuda_runtime.h, name: device_types.h}
  - {type: file, external-contents: cuda_runtime.h, name: driver_types.h}
  - {type: file, external-contents: cuda_runtime.h, name: host_config.h}
  - {type: file, external-contents: cuda_runtime.h, name: host_defines.h}
  - {type: file, external-contents: cuda_runtime.h, name: math_functions.h}
  - {type: file, external-contents: cuda_runtime.h, name: sm_20_intrinsics.h}
  - {type: file, external-contents: cuda_runtime.h, name: sm_30_intrinsics.h}
  - {type: file, external-contents: cuda_runtime.h, name: sm_32_intrinsics.h}
  - {type: file, external-contents: cuda_runtime.h, name: sm_61_intrinsics.h}
  - {type: file, external-contents: cuda_runtime.h, name: vector_functions.h}
  - {type: file, external-contents: cuda_runtime.h, name: vector_types.h}

  - {type: file, external-contents: curand_kernel.h, name: curand_philox4x32_x.h}

  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_adjacent_difference.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_discontinuity.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_exchange.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_histogram.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_load.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_radix_sort.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_reduce.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_scan.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/block/block_store.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/config.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/device/device_radix_sort.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/device/device_reduce.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/device/device_scan.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/device/device_segmented_radix_sort.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/device/device_segmented_reduce.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/device/device_select.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/thread/thread_operators.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/util_ptx.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/util_type.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/version.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/warp/warp_reduce.cuh}
  - {type: file, external-contents: guardproof/amd/cub/cub.cuh, name: guardproof/amd/cub/warp/warp_scan.cuh}

  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_adjacent_difference.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_copy.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_for.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_histogram.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_memcpy.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_merge.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_merge_sort.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_partition.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_radix_sort.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_reduce.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_run_length_encode.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_scan.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_segmented_radix_sort.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_segmented_reduce.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_segmented_sort.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_select.cuh}
  - {type: file, external-contents: guardproof/nvidia/cub/cub.cuh, name: guardproof/nvidia/cub/device/device_transform.cuh}

  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/binary_search.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/copy.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/count.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/device_ptr.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/device_vector.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/execution_policy.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/extrema.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/fill.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/find.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/for_each.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/gather.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/host_vector.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/reduce.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/remove.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/scan.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/scatter.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/sequence.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/sort.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/system/cuda/execution_policy.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/system/hip/execution_policy.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/tabulate.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/transform.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/transform_reduce.h}
  - {type: file, external-contents: guardproof/thrust_algorithms.h, name: thrust/unique.h}

  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/distance.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/functional.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/constant_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/counting_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/discard_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/permutation_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/reverse_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/transform_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/iterator/zip_iterator.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/pair.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/swap.h}
  - {type: file, external-contents: guardproof/thrust_iterators.h, name: thrust/tuple.h}

  - {type: file, external-contents: guardproof/torch/basics.h, name: ATen/record_function.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/macros/Macros.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/ArrayRef.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/Exception.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/MaybeOwned.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/Optional.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/SmallVector.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/accumulate.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: c10/util/irange.h}
  - {type: file, external-contents: guardproof/torch/basics.h, name: torch/version.h}

  - {type: file, external-contents: guardproof/torch/logging.h, name: c10/util/Logging.h}

  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/BFloat16-math.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/BFloat16.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/Float8_e4m3fn.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/Float8_e4m3fnuz.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/Float8_e5m2.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/Float8_e5m2fnuz.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/Half.h}
  - {type: file, external-contents: guardproof/torch/numbers.h, name: c10/util/complex.h}

  - {type: file, external-contents: guardproof/torch/scalar_type.h, name: c10/core/Scalar.h}
  - {type: file, external-contents: guardproof/torch/scalar_type.h, name: c10/core/ScalarType.h}

  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/inductor/aoti_torch/c/shim.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/accelerator.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/c/shim.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/device.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/library.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/macros.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/ops.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/csrc/stable/tensor.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/core/DeviceType.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/core/Dispatch.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/core/Dispatch_v2.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/core/ScalarType.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/macros/Macros.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/BFloat16.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/Exception.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/Float8_e4m3fn.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/Float8_e4m3fnuz.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/Float8_e5m2.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/Half.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/util/shim_utils.h}
  - {type: file, external-contents: guardproof/torch/stable.h, name: torch/headeronly/version.h}

  - {type: file, external-contents: hip/hip_runtime.h, name: hip/device_functions.h}
  - {type: file, external-contents: hip/hip_runtime.h, name: hip/hip_common.h}
  - {type: file, external-contents: hip/hip_runtime.h, name: hip/hip_runtime_api.h}
  - {type: file, external-contents: hip/hip_runtime.h, name: hip/hip_vector_types.h}
  - {type: file, external-contents: hip/hip_runtime.h, name: hip/hip_version.h}
  - {type: file, external-contents: hip/hip_runtime.h, name: hip/math_functions.h}

  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/block/block_load.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/block/block_radix_sort.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/block/block_reduce.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/block/block_scan.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/block/block_store.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/util_type.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/warp/warp_reduce.hpp}
  - {type: file, external-contents: hipcub/hipcub.hpp, name: hipcub/warp/warp_scan.hpp}

  - {type: file, external-contents: hiprand/hiprand_kernel.h, name: hiprand/hiprand.h}

  - {type: file, external-contents: nvtx3/nvToolsExt.h, name: nvToolsExt.h}

  - {type: file, external-contents: torch/extension.h, name: ATen/core/op_registration/op_registration.h}
  - {type: file, external-contents: torch/extension.h, name: pybind11/functional.h}
  - {type: file, external-contents: torch/extension.h, name: pybind11/numpy.h}
  - {type: file, external-contents: torch/extension.h, name: pybind11/pybind11.h}
  - {type: file, external-contents: torch/extension.h, name: pybind11/pytypes.h}
  - {type: file, external-contents: torch/extension.h, name: pybind11/stl.h}
  - {type: file, external-contents: torch/extension.h, name: torch/all.h}
  - {type: file, external-contents: torch/extension.h, name: torch/autograd.h}
  - {type: file, external-contents: torch/extension.h, name: torch/csrc/autograd/custom_function.h}
  - {type: file, external-contents: torch/extension.h, name: torch/csrc/utils/pybind.h}
  - {type: file, external-contents: torch/extension.h, name: torch/library.h}
  - {type: file, external-contents: torch/extension.h, name: torch/python.h}
  - {type: file, external-contents: torch/extension.h, name: torch/script.h}
  - {type: file, external-contents: torch/extension.h, name: torch/torch.h}
