// What both vendors' runtimes share: streams, the last error, and the path from <<<>>> to the primitive.
#pragma once

#include <guardproof/arithmetic.h>
#include <guardproof/atomics.h>
#include <guardproof/device_choice.h>
#include <guardproof/occupancy.h>
#include <guardproof/threads.h>
#include <guardproof/transfers.h>

#ifdef __HIP__
#define GUARDPROOF_NATIVE(name) hip##name
#define GUARDPROOF_NATIVE_HOOK(name) __hip##name
using __guardproof_stream = struct ihipStream_t*;
using __guardproof_event = struct ihipEvent_t*;
using __guardproof_function = struct ihipModuleSymbol_t*;
#else
#define GUARDPROOF_NATIVE(name) cuda##name
#define GUARDPROOF_NATIVE_HOOK(name) __cuda##name
using __guardproof_stream = struct CUstream_st*;
using __guardproof_event = struct CUevent_st*;
using __guardproof_function = struct CUfunc_st*;
#endif

namespace __guardproof {
struct configuration {
  unsigned gx, gy, gz, bx, by, bz;
  size_t shared_bytes;
};

// A stack, because a kernel's arguments are evaluated after its configuration and may launch too.
inline configuration pending[8];
inline int pending_count;
inline int last_error;

inline int remember(int status) noexcept {
  if (status != 0) last_error = status;
  return status;
}

// `extra` lists keys and values up to an end mark: 1 for the packed arguments, and 2 for their size.
inline int launch_packed(const void* kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                         unsigned bz, size_t shared_bytes, void** extra, int mode) noexcept {
  void* packed = nullptr;
  size_t bytes = 0;
  for (; extra[0] == (void*)1 || extra[0] == (void*)2; extra += 2) {
    if (extra[0] == (void*)1) packed = extra[1];
    else bytes = *static_cast<size_t*>(extra[1]);
  }
  return remember(__guardproof_launch_with(kernel, gx, gy, gz, bx, by, bz, shared_bytes, packed, mode, 1, bytes));
}

inline int launch(const void* kernel, const dim3& grid, const dim3& block, size_t shared_bytes, void** args,
                  bool is_cooperative = false) noexcept {
  const auto in_mode = [&](int mode) {
    return remember(__guardproof_launch(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes, args, mode));
  };
  if (is_cooperative) return in_mode(__guardproof_cooperative_launch);
  return in_mode(__guardproof_plain_launch);
}

// Converts each argument to its parameter's type, as a call would.
template <class... _Parameters>
inline int launch_with(void (*kernel)(_Parameters...), const dim3& grid, const dim3& block, size_t shared_bytes,
                       bool is_cooperative, converted<_Parameters>... arguments) {
  void* args[] = {const_cast<void*>(static_cast<const void*>(__builtin_addressof(arguments)))..., nullptr};
  return launch(reinterpret_cast<const void*>(kernel), grid, block, shared_bytes, args, is_cooperative);
}

// Four attributes of a kernel fix the size of its clusters, and the next allows large ones.
inline void set_cluster_attribute(const void* kernel, int attribute, int value) noexcept {
  if (10 <= attribute && attribute <= 13) __guardproof_unmodelled("a kernel that fixes the size of its clusters");
  if (attribute == 14) __guardproof_allow_large_clusters(kernel, value != 0);
}

// Reads the attributes of a launch, and returns whether they make it cooperative.
template <class _Attribute>
inline bool read_attributes(const _Attribute* attributes, unsigned count) noexcept {
  constexpr int cooperative = 2, cluster_dimension = 4, preferred_cluster_dimension = 11;
  bool is_cooperative = false;
  for (unsigned i = 0; i < count; ++i) {
    const auto& [id, value] = attributes[i];
    if (int(id) == cooperative) is_cooperative = value.cooperative != 0;
    if (int(id) == cluster_dimension)
      __guardproof_next_cluster(value.clusterDim.x, value.clusterDim.y, value.clusterDim.z);
    if (int(id) == preferred_cluster_dimension) __guardproof_unmodelled("a launch with two sizes of clusters");
  }
  return is_cooperative;
}
}  // namespace __guardproof

// clang calls these two by name. It does so after parsing, so `used` has to keep the second.
extern "C" inline unsigned GUARDPROOF_NATIVE_HOOK(PushCallConfiguration)(dim3 grid, dim3 block,
                                                                         size_t shared_bytes = 0,
                                                                         void* = nullptr) noexcept {
  __guardproof::pending[__guardproof::pending_count++] = {grid.x,  grid.y,  grid.z,      block.x,
                                                          block.y, block.z, shared_bytes};
  return 0;
}

extern "C" inline __attribute__((used)) int GUARDPROOF_NATIVE_HOOK(PopCallConfiguration)(
    dim3* grid, dim3* block, size_t* shared_bytes, void** stream) noexcept {
  const __guardproof::configuration top = __guardproof::pending[--__guardproof::pending_count];
  __guardproof::pending[__guardproof::pending_count] = {};  // so that a loop of launches carries nothing in it
  grid->x = top.gx, grid->y = top.gy, grid->z = top.gz;
  block->x = top.bx, block->y = top.by, block->z = top.bz;
  *shared_bytes = top.shared_bytes;
  *stream = nullptr;
  return 0;
}
