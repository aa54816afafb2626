// The runtime's functions. Included once for each vendor, after runtime_types.inc.
// There is one device, and work on a stream is done by the time that the call returns.

#define GUARDPROOF_STATUS GUARDPROOF_API(Error_t)
#define GUARDPROOF_CALL(name) inline GUARDPROOF_STATUS GUARDPROOF_API(name)
#define GUARDPROOF_KIND GUARDPROOF_API(MemcpyKind) kind = GUARDPROOF_API(MemcpyDefault)
#define GUARDPROOF_STREAM __guardproof_stream = nullptr
#define GUARDPROOF_DOES(...) \
  noexcept {                 \
    __VA_ARGS__;             \
    return {};               \
  }
#define GUARDPROOF_ANSWERS(...) \
  noexcept { return GUARDPROOF_STATUS(__guardproof::remember(__VA_ARGS__)); }
#define GUARDPROOF_NEEDS(holds, status, rule) \
  GUARDPROOF_RULE(holds, GUARDPROOF_STATUS(__guardproof::remember(__guardproof::status)), rule)

// Errors

GUARDPROOF_CALL(PeekAtLastError)() noexcept { return GUARDPROOF_STATUS(__guardproof::last_error); }

GUARDPROOF_CALL(GetLastError)() noexcept {
  const int status = __guardproof::last_error;
  __guardproof::last_error = 0;
  return GUARDPROOF_STATUS(status);
}

GUARDPROOF_INLINE const char* GUARDPROOF_API(GetErrorString)(GUARDPROOF_STATUS) noexcept { return "runtime status"; }
GUARDPROOF_INLINE const char* GUARDPROOF_API(GetErrorName)(GUARDPROOF_STATUS) noexcept { return "runtime status"; }

// Launches

extern "C" __attribute__((used)) GUARDPROOF_CALL(LaunchKernel)(const void* kernel, dim3 grid, dim3 block, void** args,
                                                               size_t shared_bytes = 0, GUARDPROOF_STREAM) noexcept {
  return GUARDPROOF_STATUS(__guardproof::launch(kernel, grid, block, shared_bytes, args));
}

template <class _Kernel>
GUARDPROOF_CALL(LaunchKernel)(_Kernel* kernel, dim3 grid, dim3 block, void** args, size_t shared_bytes = 0,
                              GUARDPROOF_STREAM) noexcept {
  return GUARDPROOF_STATUS(__guardproof::launch((const void*)kernel, grid, block, shared_bytes, args));
}

template <class _Kernel>
GUARDPROOF_CALL(LaunchCooperativeKernel)(_Kernel* kernel, dim3 grid, dim3 block, void** args, size_t shared_bytes = 0,
                                         GUARDPROOF_STREAM) noexcept {
  return GUARDPROOF_STATUS(__guardproof::launch((const void*)kernel, grid, block, shared_bytes, args, true));
}

GUARDPROOF_CALL(LaunchKernelExC)(const GUARDPROOF_API(LaunchConfig_t)* config, const void* kernel, void** args) noexcept {
  return GUARDPROOF_STATUS(__guardproof::launch(kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes, args,
                                                __guardproof::read_attributes(config->attrs, config->numAttrs)));
}

template <class... _Parameters, class... _Arguments>
GUARDPROOF_CALL(LaunchKernelEx)(const GUARDPROOF_API(LaunchConfig_t)* config, void (*kernel)(_Parameters...),
                                _Arguments&&... arguments) {
  return GUARDPROOF_STATUS(__guardproof::launch_with(kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes,
                                                     __guardproof::read_attributes(config->attrs, config->numAttrs),
                                                     static_cast<_Arguments&&>(arguments)...));
}

// Kernels

// An opt-in that is refused is no fault, since code probes with it. The launch that needed it is one.
template <class _Kernel>
GUARDPROOF_CALL(FuncSetAttribute)(_Kernel* kernel, GUARDPROOF_API(FuncAttribute) attribute, int value) noexcept {
  if (attribute == GUARDPROOF_API(FuncAttributePreferredSharedMemoryCarveout))
    return GUARDPROOF_STATUS(__guardproof::remember(__guardproof::set_carveout(value)));
  __guardproof::set_cluster_attribute((const void*)kernel, attribute, value);
  if (attribute != GUARDPROOF_API(FuncAttributeMaxDynamicSharedMemorySize)) return {};
  return GUARDPROOF_STATUS(__guardproof::remember(__guardproof_allow_shared((const void*)kernel, value)));
}

template <class _Kernel>
GUARDPROOF_CALL(FuncGetAttributes)(GUARDPROOF_API(FuncAttributes)* attributes, _Kernel* kernel) noexcept {
  const auto fact = [&](int which) { return __guardproof_kernel_fact((const void*)kernel, which); };
  attributes->sharedSizeBytes = fact(__guardproof_static_shared);
  attributes->constSizeBytes = __guardproof_any(0, __INT_MAX__);
  attributes->localSizeBytes = __guardproof_any(0, __INT_MAX__);
  attributes->maxThreadsPerBlock = fact(__guardproof_max_threads);
  attributes->cacheModeCA = __guardproof_any(0, 1);
  attributes->preferredShmemCarveout = __guardproof_any(-1, 100);
  attributes->numRegs = fact(__guardproof_registers);
  attributes->ptxVersion = attributes->binaryVersion = GUARDPROOF_MAJOR * 10 + GUARDPROOF_MINOR;
  attributes->maxDynamicSharedSizeBytes = fact(__guardproof_max_dynamic_shared);
  return {};
}

template <class _Kernel>
GUARDPROOF_CALL(FuncSetCacheConfig)(_Kernel*, GUARDPROOF_API(FuncCache) preference)
    GUARDPROOF_DOES(__guardproof::set_cache_preference(preference))

GUARDPROOF_CALL(GetFuncBySymbol)(__guardproof_function* function, const void* kernel)
    GUARDPROOF_DOES(*function = (__guardproof_function)kernel)

#define GUARDPROOF_OCCUPANCY(suffix, ...)                                                                           \
  template <class _Kernel>                                                                                          \
  GUARDPROOF_CALL(OccupancyMaxActiveBlocksPerMultiprocessor##suffix)(int* blocks, _Kernel kernel, int threads,      \
                                                                     size_t shared_bytes, ##__VA_ARGS__)            \
      GUARDPROOF_ANSWERS(__guardproof::active_blocks(blocks, (const void*)kernel, threads, shared_bytes))           \
  template <class _Kernel>                                                                                          \
  GUARDPROOF_CALL(OccupancyMaxPotentialBlockSize##suffix)(int* grid, int* block, _Kernel kernel,                    \
                                                          size_t shared_bytes = 0, int limit = 0, ##__VA_ARGS__)    \
      GUARDPROOF_ANSWERS(__guardproof::potential_block(grid, block, (const void*)kernel, shared_bytes, limit))      \
  template <class _Function, class _Kernel>                                                                         \
  GUARDPROOF_CALL(OccupancyMaxPotentialBlockSizeVariableSMem##suffix)(int* grid, int* block, _Kernel kernel,        \
                                                                      _Function bytes, int limit = 0, ##__VA_ARGS__) \
      GUARDPROOF_ANSWERS(__guardproof::potential_block_by(grid, block, (const void*)kernel, bytes, limit))

GUARDPROOF_OCCUPANCY()
GUARDPROOF_OCCUPANCY(WithFlags, unsigned = 0)

template <class _Kernel>
GUARDPROOF_CALL(OccupancyAvailableDynamicSMemPerBlock)(size_t* bytes, _Kernel kernel, int blocks, int threads)
    GUARDPROOF_ANSWERS(__guardproof::available_shared(bytes, (const void*)kernel, blocks, threads))

// The device

GUARDPROOF_CALL(GetDevice)(int* device) GUARDPROOF_DOES(*device = __guardproof_device_number())
GUARDPROOF_CALL(GetDeviceCount)(int* count) GUARDPROOF_DOES(*count = __guardproof_any(1, 64))
GUARDPROOF_CALL(SetDevice)(int device)
    GUARDPROOF_DOES(GUARDPROOF_NEEDS(device >= 0, invalid_device, "the device is refused: its number is negative");
                    __guardproof::choose_device())
GUARDPROOF_CALL(DeviceSynchronize)() GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceReset)() GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceSetCacheConfig)(GUARDPROOF_API(FuncCache) preference)
    GUARDPROOF_DOES(__guardproof::set_cache_preference(preference))
GUARDPROOF_CALL(DeviceSetLimit)(GUARDPROOF_API(Limit) limit, size_t value)
    GUARDPROOF_DOES(if (limit == GUARDPROOF_API(LimitMallocHeapSize)) __guardproof_limit_heap(value))
GUARDPROOF_CALL(DeviceCanAccessPeer)(int* can, int, int) GUARDPROOF_DOES(*can = __guardproof_any(0, 1))
GUARDPROOF_CALL(DeviceEnablePeerAccess)(int, unsigned) GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceGetStreamPriorityRange)(int* least, int* greatest)
    GUARDPROOF_DOES(if (least) *least = __guardproof_any(0, 1); if (greatest) *greatest = __guardproof_any(-8, 0))
GUARDPROOF_CALL(DriverGetVersion)(int* version) GUARDPROOF_DOES(*version = __guardproof::some_count())
GUARDPROOF_CALL(RuntimeGetVersion)(int* version) GUARDPROOF_DOES(*version = __guardproof::some_count())

GUARDPROOF_CALL(GetDeviceProperties)(__guardproof::device_properties* properties, int)
    GUARDPROOF_DOES(__guardproof::describe(*properties))

GUARDPROOF_CALL(MemGetInfo)(size_t* free_bytes, size_t* total_bytes) noexcept {
  const size_t total = __guardproof::some_memory(), unused = __guardproof_any(0, __guardproof::most_memory);
  *total_bytes = total;
  *free_bytes = unused < total ? unused : total;
  return {};
}

// Memory

#include <guardproof/allocation.inc>

GUARDPROOF_CALL(HostRegister)(void* pointer, size_t bytes, unsigned) noexcept {
  GUARDPROOF_NEEDS(pointer && bytes > 0, invalid_value, "the range is refused: it is null or empty");
  __guardproof::has_registered_memory = true;
  __guardproof_lies_in(pointer, __guardproof_pinned_memory);
  return {};
}
GUARDPROOF_CALL(HostUnregister)(void*) GUARDPROOF_DOES()
GUARDPROOF_CALL(MemPrefetchAsync)(const void* pointer, size_t bytes, int, GUARDPROOF_STREAM)
    GUARDPROOF_DOES(GUARDPROOF_NEEDS(pointer && bytes > 0, invalid_value, "the range is refused: it is null or empty"))

// Unless it is plainly the host's own, the memory may be of any kind.
GUARDPROOF_CALL(PointerGetAttributes)(GUARDPROOF_API(PointerAttributes)* attributes, const void* pointer) noexcept {
  const auto type = attributes->type = GUARDPROOF_API(MemoryType)(__guardproof_is_on_host(pointer) ? 0 : __guardproof_any(0, 3));
  const bool is_unregistered = type == GUARDPROOF_API(MemoryTypeUnregistered);
  attributes->device = is_unregistered ? -2 : 0;
  attributes->devicePointer = is_unregistered ? nullptr : const_cast<void*>(pointer);
  attributes->hostPointer = type == GUARDPROOF_API(MemoryTypeDevice) ? nullptr : const_cast<void*>(pointer);
  return {};
}

template <class _Type>
GUARDPROOF_CALL(HostGetDevicePointer)(_Type** device, void* host, unsigned)
    GUARDPROOF_DOES(*device = static_cast<_Type*>(host))

template <class _Type>
GUARDPROOF_CALL(GetSymbolAddress)(void** address, const _Type& symbol) GUARDPROOF_DOES(*address = (void*)&symbol)

template <class _Type>
GUARDPROOF_CALL(GetSymbolSize)(size_t* bytes, const _Type& symbol) GUARDPROOF_DOES(*bytes = sizeof symbol)

GUARDPROOF_CALL(Malloc3D)(GUARDPROOF_API(PitchedPtr)* memory, GUARDPROOF_API(Extent) size) noexcept {
  memory->xsize = size.width, memory->ysize = size.height;
  return GUARDPROOF_API(MallocPitch)(&memory->ptr, &memory->pitch, size.width, size.height * size.depth);
}

namespace __guardproof {
inline int copy_3d(const GUARDPROOF_API(Memcpy3DParms)& copy) {
  if (copy.srcArray || copy.dstArray) return __guardproof_unmodelled("a copy to or from a texture array");
  const auto at = [](const auto& memory, const auto& start) {
    return pitched{memory.ptr, memory.pitch, memory.ysize, start.x, start.y, start.z};
  };
  return copy_box(at(copy.dstPtr, copy.dstPos), at(copy.srcPtr, copy.srcPos),
                  {copy.extent.width, copy.extent.height, copy.extent.depth});
}
}  // namespace __guardproof

#define GUARDPROOF_TRANSFERS(suffix, ...)                                                                        \
  GUARDPROOF_CALL(Memcpy##suffix)(void* to, const void* from, size_t bytes, GUARDPROOF_KIND, ##__VA_ARGS__)       \
      GUARDPROOF_ANSWERS(__guardproof::copy_bytes(to, from, bytes, kind))                                         \
  GUARDPROOF_CALL(Memset##suffix)(void* to, int value, size_t bytes, ##__VA_ARGS__)                               \
      GUARDPROOF_ANSWERS(__guardproof::fill_bytes(to, value, bytes))                                              \
  GUARDPROOF_CALL(Memcpy2D##suffix)(void* to, size_t to_pitch, const void* from, size_t from_pitch,               \
                                    size_t row_bytes, size_t rows, GUARDPROOF_KIND, ##__VA_ARGS__)                \
      GUARDPROOF_ANSWERS(__guardproof::copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, kind))          \
  GUARDPROOF_CALL(Memset2D##suffix)(void* to, size_t pitch, int value, size_t row_bytes, size_t rows,             \
                                    ##__VA_ARGS__)                                                                \
      GUARDPROOF_ANSWERS(__guardproof::fill_rows(to, pitch, value, row_bytes, rows))                              \
  GUARDPROOF_CALL(Memcpy3D##suffix)(const GUARDPROOF_API(Memcpy3DParms)* copy, ##__VA_ARGS__)                     \
      GUARDPROOF_ANSWERS(__guardproof::copy_3d(*copy))                                                            \
  GUARDPROOF_CALL(Memset3D##suffix)(GUARDPROOF_API(PitchedPtr) to, int value, GUARDPROOF_API(Extent) size,        \
                                    ##__VA_ARGS__)                                                                \
      GUARDPROOF_ANSWERS(__guardproof::fill_box({to.ptr, to.pitch, to.ysize, 0, 0, 0}, value,                     \
                                                {size.width, size.height, size.depth}))                           \
  GUARDPROOF_CALL(MemcpyToSymbol##suffix)(const void* symbol, const void* from, size_t bytes, size_t offset = 0,  \
                                          GUARDPROOF_KIND, ##__VA_ARGS__)                                         \
      GUARDPROOF_ANSWERS(__guardproof::copy_to_symbol(symbol, __guardproof::any_size, from, bytes, offset, kind)) \
  GUARDPROOF_CALL(MemcpyFromSymbol##suffix)(void* to, const void* symbol, size_t bytes, size_t offset = 0,        \
                                            GUARDPROOF_KIND, ##__VA_ARGS__)                                       \
      GUARDPROOF_ANSWERS(__guardproof::copy_from_symbol(to, symbol, __guardproof::any_size, bytes, offset, kind)) \
  template <class _Type>                                                                                          \
  GUARDPROOF_CALL(MemcpyToSymbol##suffix)(const _Type& symbol, const void* from, size_t bytes, size_t offset = 0, \
                                          GUARDPROOF_KIND, ##__VA_ARGS__)                                         \
      GUARDPROOF_ANSWERS(__guardproof::copy_to_symbol((const void*)&symbol, __guardproof::symbol_bytes<_Type>,    \
                                                      from, bytes, offset, kind))                                 \
  template <class _Type>                                                                                          \
  GUARDPROOF_CALL(MemcpyFromSymbol##suffix)(void* to, const _Type& symbol, size_t bytes, size_t offset = 0,       \
                                            GUARDPROOF_KIND, ##__VA_ARGS__)                                       \
      GUARDPROOF_ANSWERS(__guardproof::copy_from_symbol(to, (const void*)&symbol,                                 \
                                                        __guardproof::symbol_bytes<_Type>, bytes, offset, kind))

GUARDPROOF_TRANSFERS()
GUARDPROOF_TRANSFERS(Async, GUARDPROOF_STREAM)

// Streams and events

#define GUARDPROOF_NEW_HANDLE(handle) \
  GUARDPROOF_DOES(*handle = static_cast<std::remove_reference_t<decltype(*handle)>>(__guardproof_allocate(1)))

GUARDPROOF_CALL(StreamCreate)(__guardproof_stream* stream) GUARDPROOF_NEW_HANDLE(stream)
GUARDPROOF_CALL(StreamCreateWithFlags)(__guardproof_stream* stream, unsigned flags) noexcept {
  GUARDPROOF_NEEDS(flags <= 1, invalid_value, "the stream is refused: it has an unknown flag");
  return GUARDPROOF_API(StreamCreate)(stream);
}
GUARDPROOF_CALL(StreamCreateWithPriority)(__guardproof_stream* stream, unsigned flags, int) noexcept {
  return GUARDPROOF_API(StreamCreateWithFlags)(stream, flags);
}
GUARDPROOF_CALL(StreamDestroy)(__guardproof_stream) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamSynchronize)(__guardproof_stream) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamQuery)(__guardproof_stream) noexcept {
  return __guardproof_any(0, 1) ? GUARDPROOF_API(ErrorNotReady) : GUARDPROOF_API(Success);
}
GUARDPROOF_CALL(StreamWaitEvent)(__guardproof_stream, __guardproof_event, unsigned = 0) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamIsCapturing)(__guardproof_stream, GUARDPROOF_API(StreamCaptureStatus)* status)
    GUARDPROOF_DOES(*status = GUARDPROOF_API(StreamCaptureStatus)(__guardproof_any(0, 1)))

GUARDPROOF_CALL(StreamGetCaptureInfo)(__guardproof_stream stream, GUARDPROOF_API(StreamCaptureStatus)* status,
                                      unsigned long long* id = nullptr) noexcept {
  if (id) *id = __guardproof_any(0, __LONG_LONG_MAX__);
  return GUARDPROOF_API(StreamIsCapturing)(stream, status);
}

GUARDPROOF_CALL(ThreadExchangeStreamCaptureMode)(GUARDPROOF_API(StreamCaptureMode)* mode)
    GUARDPROOF_DOES(*mode = GUARDPROOF_API(StreamCaptureMode)(__guardproof_any(0, 2)))
GUARDPROOF_CALL(LaunchHostFunc)(__guardproof_stream, void (*function)(void*), void* data) GUARDPROOF_DOES(function(data))

GUARDPROOF_CALL(EventCreate)(__guardproof_event* event, unsigned = 0) GUARDPROOF_NEW_HANDLE(event)
GUARDPROOF_CALL(EventCreateWithFlags)(__guardproof_event* event, unsigned flags) noexcept {
  GUARDPROOF_NEEDS(!(flags & GUARDPROOF_API(EventInterprocess)) || flags & GUARDPROOF_API(EventDisableTiming), invalid_value,
                   "the event is refused: one that processes share cannot be timed");
  return GUARDPROOF_API(EventCreate)(event);
}
GUARDPROOF_CALL(EventDestroy)(__guardproof_event) GUARDPROOF_DOES()
GUARDPROOF_CALL(EventRecord)(__guardproof_event, GUARDPROOF_STREAM) GUARDPROOF_DOES()
GUARDPROOF_CALL(EventSynchronize)(__guardproof_event) GUARDPROOF_DOES()
GUARDPROOF_CALL(EventQuery)(__guardproof_event) noexcept { return GUARDPROOF_API(StreamQuery)(nullptr); }
GUARDPROOF_CALL(EventElapsedTime)(float* milliseconds, __guardproof_event, __guardproof_event)
    GUARDPROOF_DOES(*milliseconds = __guardproof_any(0, 1 << 24) / 1024.0f)
GUARDPROOF_CALL(EventRecordWithFlags)(__guardproof_event, GUARDPROOF_STREAM, unsigned = 0) GUARDPROOF_DOES()

// Declared only: code that has them compiles, and a call is reported by name.

#define GUARDPROOF_DECLARED(name) extern "C" GUARDPROOF_STATUS GUARDPROOF_API(name)
GUARDPROOF_DECLARED(StreamBeginCapture)(__guardproof_stream, GUARDPROOF_API(StreamCaptureMode));
GUARDPROOF_DECLARED(StreamEndCapture)(__guardproof_stream, GUARDPROOF_API(Graph_t)*);
GUARDPROOF_DECLARED(GraphInstantiate)(GUARDPROOF_API(GraphExec_t)*, GUARDPROOF_API(Graph_t), ...);
GUARDPROOF_DECLARED(GraphLaunch)(GUARDPROOF_API(GraphExec_t), __guardproof_stream);
GUARDPROOF_DECLARED(GraphDestroy)(GUARDPROOF_API(Graph_t));
GUARDPROOF_DECLARED(GraphExecDestroy)(GUARDPROOF_API(GraphExec_t));
GUARDPROOF_DECLARED(IpcGetMemHandle)(GUARDPROOF_API(IpcMemHandle_t)*, void*);
GUARDPROOF_DECLARED(IpcOpenMemHandle)(void**, GUARDPROOF_API(IpcMemHandle_t), unsigned);
GUARDPROOF_DECLARED(IpcCloseMemHandle)(void*);
GUARDPROOF_DECLARED(StreamGetCaptureInfo)(__guardproof_stream, GUARDPROOF_API(StreamCaptureStatus)*, unsigned long long*,
                                          GUARDPROOF_API(Graph_t)*, ...);
GUARDPROOF_DECLARED(GraphCreate)(GUARDPROOF_API(Graph_t)*, unsigned);
GUARDPROOF_DECLARED(GraphGetNodes)(GUARDPROOF_API(Graph_t), GUARDPROOF_API(GraphNode_t)*, size_t*);
