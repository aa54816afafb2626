// The runtime's functions. Included once for each vendor, after runtime_types.inc.
// There is one device, and work on a stream is done by the time that the call returns.

#define GUARDPROOF_STATUS GUARDPROOF_API(Error_t)
#define GUARDPROOF_CALL(name) inline GUARDPROOF_STATUS GUARDPROOF_API(name)
#define GUARDPROOF_KIND GUARDPROOF_API(MemcpyKind) = GUARDPROOF_API(MemcpyDefault)
#define GUARDPROOF_STREAM __guardproof_stream = nullptr
#define GUARDPROOF_DOES(...) \
  noexcept {                 \
    __VA_ARGS__;             \
    return {};               \
  }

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
  return GUARDPROOF_STATUS(__guardproof::launch((const void*)kernel, grid, block, shared_bytes, args));
}

namespace __guardproof {
inline void check_attributes(const GUARDPROOF_API(LaunchConfig_t)& config) noexcept {
  for (unsigned i = 0; i < config.numAttrs; ++i) {
    const auto& [id, value] = config.attrs[i];
    if (id != GUARDPROOF_API(LaunchAttributeClusterDimension)) continue;
    if (value.clusterDim.x != 1 || value.clusterDim.y != 1 || value.clusterDim.z != 1)
      __guardproof_unmodelled("a launch in clusters");
  }
}
}  // namespace __guardproof

GUARDPROOF_CALL(LaunchKernelExC)(const GUARDPROOF_API(LaunchConfig_t)* config, const void* kernel, void** args) noexcept {
  __guardproof::check_attributes(*config);
  return GUARDPROOF_STATUS(
      __guardproof::launch(kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes, args));
}

template <class... _Parameters, class... _Arguments>
GUARDPROOF_CALL(LaunchKernelEx)(const GUARDPROOF_API(LaunchConfig_t)* config, void (*kernel)(_Parameters...),
                                _Arguments&&... arguments) {
  __guardproof::check_attributes(*config);
  return GUARDPROOF_STATUS(__guardproof::launch_with(kernel, config->gridDim, config->blockDim,
                                                     config->dynamicSmemBytes,
                                                     static_cast<_Arguments&&>(arguments)...));
}

// Kernels

template <class _Kernel>
GUARDPROOF_CALL(FuncSetAttribute)(_Kernel* kernel, GUARDPROOF_API(FuncAttribute) attribute, int value) noexcept {
  if (attribute != GUARDPROOF_API(FuncAttributeMaxDynamicSharedMemorySize)) return {};
  return GUARDPROOF_STATUS(__guardproof::remember(__guardproof_allow_shared((const void*)kernel, value)));
}

template <class _Kernel>
GUARDPROOF_CALL(FuncGetAttributes)(GUARDPROOF_API(FuncAttributes)* attributes, _Kernel*) noexcept {
  attributes->sharedSizeBytes = __guardproof_any(0, GUARDPROOF_SHARED_BYTES);
  attributes->constSizeBytes = __guardproof_any(0, __INT_MAX__);
  attributes->localSizeBytes = __guardproof_any(0, __INT_MAX__);
  attributes->maxThreadsPerBlock = __guardproof_any(1, GUARDPROOF_MAX_THREADS);
  attributes->numRegs = __guardproof_any(1, 512);
  attributes->ptxVersion = attributes->binaryVersion = GUARDPROOF_MAJOR * 10 + GUARDPROOF_MINOR;
  attributes->maxDynamicSharedSizeBytes = __guardproof_any(0, GUARDPROOF_OPT_IN_SHARED_BYTES);
  return {};
}

template <class _Kernel>
GUARDPROOF_CALL(FuncSetCacheConfig)(_Kernel*, GUARDPROOF_API(FuncCache)) GUARDPROOF_DOES()

GUARDPROOF_CALL(GetFuncBySymbol)(__guardproof_function* function, const void* kernel)
    GUARDPROOF_DOES(*function = (__guardproof_function)kernel)

template <class _Kernel>
GUARDPROOF_CALL(OccupancyMaxActiveBlocksPerMultiprocessor)(int* blocks, _Kernel, int, size_t)
    GUARDPROOF_DOES(*blocks = __guardproof_device_fact(1))

template <class _Kernel>
GUARDPROOF_CALL(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int* blocks, _Kernel, int, size_t, unsigned)
    GUARDPROOF_DOES(*blocks = __guardproof_device_fact(1))

template <class _Kernel>
GUARDPROOF_CALL(OccupancyMaxPotentialBlockSize)(int* grid, int* block, _Kernel, size_t = 0, int limit = 0) noexcept {
  const int threads = __guardproof_any(1, GUARDPROOF_MAX_THREADS / GUARDPROOF_WARP) * GUARDPROOF_WARP;
  *block = limit > 0 && limit < threads ? limit : threads;
  *grid = __guardproof_device_fact(0) * __guardproof_device_fact(1);
  return {};
}

template <class _Kernel>
GUARDPROOF_CALL(OccupancyAvailableDynamicSMemPerBlock)(size_t* bytes, _Kernel, int, int)
    GUARDPROOF_DOES(*bytes = __guardproof_any(0, GUARDPROOF_OPT_IN_SHARED_BYTES))

// The device

GUARDPROOF_CALL(GetDevice)(int* device) GUARDPROOF_DOES(*device = 0)
GUARDPROOF_CALL(GetDeviceCount)(int* count) GUARDPROOF_DOES(*count = __guardproof_any(1, 64))
GUARDPROOF_CALL(SetDevice)(int) GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceSynchronize)() GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceReset)() GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceSetCacheConfig)(GUARDPROOF_API(FuncCache)) GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceSetLimit)(GUARDPROOF_API(Limit), size_t) GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceCanAccessPeer)(int* can, int, int) GUARDPROOF_DOES(*can = __guardproof_any(0, 1))
GUARDPROOF_CALL(DeviceEnablePeerAccess)(int, unsigned) GUARDPROOF_DOES()
GUARDPROOF_CALL(DeviceGetStreamPriorityRange)(int* least, int* greatest)
    GUARDPROOF_DOES(if (least) *least = __guardproof_any(0, 1); if (greatest) *greatest = __guardproof_any(-8, 0))
GUARDPROOF_CALL(DriverGetVersion)(int* version) GUARDPROOF_DOES(*version = __guardproof::some_count())
GUARDPROOF_CALL(RuntimeGetVersion)(int* version) GUARDPROOF_DOES(*version = __guardproof::some_count())

GUARDPROOF_CALL(GetDeviceProperties)(__guardproof::device_properties* properties, int)
    GUARDPROOF_DOES(__guardproof::describe(*properties))

GUARDPROOF_CALL(MemGetInfo)(size_t* free_bytes, size_t* total_bytes) noexcept {
  const size_t total = __guardproof::some_memory(), unused = __guardproof_any(0, 1ll << 44);
  *total_bytes = total;
  *free_bytes = unused < total ? unused : total;
  return {};
}

// Memory

#include <guardproof/allocation.inc>

GUARDPROOF_CALL(HostRegister)(void*, size_t, unsigned) GUARDPROOF_DOES()
GUARDPROOF_CALL(HostUnregister)(void*) GUARDPROOF_DOES()
GUARDPROOF_CALL(MemPrefetchAsync)(const void*, size_t, int, GUARDPROOF_STREAM) GUARDPROOF_DOES()

template <class _Type>
GUARDPROOF_CALL(HostGetDevicePointer)(_Type** device, void* host, unsigned)
    GUARDPROOF_DOES(*device = static_cast<_Type*>(host))

template <class _Type>
GUARDPROOF_CALL(GetSymbolAddress)(void** address, const _Type& symbol) GUARDPROOF_DOES(*address = (void*)&symbol)

#define GUARDPROOF_TRANSFERS(suffix, ...)                                                                        \
  GUARDPROOF_CALL(Memcpy##suffix)(void* to, const void* from, size_t bytes, GUARDPROOF_KIND, ##__VA_ARGS__)      \
      GUARDPROOF_DOES(__builtin_memcpy(to, from, bytes))                                                         \
  GUARDPROOF_CALL(Memset##suffix)(void* to, int value, size_t bytes, ##__VA_ARGS__)                              \
      GUARDPROOF_DOES(__builtin_memset(to, value & 0xff, bytes))                                                 \
  GUARDPROOF_CALL(Memcpy2D##suffix)(void* to, size_t to_pitch, const void* from, size_t from_pitch,              \
                                    size_t row_bytes, size_t rows, GUARDPROOF_KIND, ##__VA_ARGS__)               \
      GUARDPROOF_DOES(for (size_t row = 0; row < rows; ++row) __builtin_memcpy(                                  \
          (char*)to + row * to_pitch, (const char*)from + row * from_pitch, row_bytes))                          \
  GUARDPROOF_CALL(Memset2D##suffix)(void* to, size_t pitch, int value, size_t row_bytes, size_t rows,            \
                                    ##__VA_ARGS__)                                                               \
      GUARDPROOF_DOES(for (size_t row = 0; row < rows; ++row)                                                    \
                          __builtin_memset((char*)to + row * pitch, value & 0xff, row_bytes))                    \
  template <class _Type>                                                                                         \
  GUARDPROOF_CALL(MemcpyToSymbol##suffix)(const _Type& symbol, const void* from, size_t bytes, size_t offset = 0, \
                                          GUARDPROOF_KIND, ##__VA_ARGS__)                                        \
      GUARDPROOF_DOES(__builtin_memcpy((char*)&symbol + offset, from, bytes))                                    \
  template <class _Type>                                                                                         \
  GUARDPROOF_CALL(MemcpyFromSymbol##suffix)(void* to, const _Type& symbol, size_t bytes, size_t offset = 0,      \
                                            GUARDPROOF_KIND, ##__VA_ARGS__)                                      \
      GUARDPROOF_DOES(__builtin_memcpy(to, (const char*)&symbol + offset, bytes))

GUARDPROOF_TRANSFERS()
GUARDPROOF_TRANSFERS(Async, GUARDPROOF_STREAM)

// Streams and events

#define GUARDPROOF_NEW_HANDLE(handle) \
  GUARDPROOF_DOES(*handle = static_cast<std::remove_reference_t<decltype(*handle)>>(__guardproof_allocate(1)))

GUARDPROOF_CALL(StreamCreate)(__guardproof_stream* stream) GUARDPROOF_NEW_HANDLE(stream)
GUARDPROOF_CALL(StreamCreateWithFlags)(__guardproof_stream* stream, unsigned) GUARDPROOF_NEW_HANDLE(stream)
GUARDPROOF_CALL(StreamCreateWithPriority)(__guardproof_stream* stream, unsigned, int) GUARDPROOF_NEW_HANDLE(stream)
GUARDPROOF_CALL(StreamDestroy)(__guardproof_stream) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamSynchronize)(__guardproof_stream) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamQuery)(__guardproof_stream) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamWaitEvent)(__guardproof_stream, __guardproof_event, unsigned = 0) GUARDPROOF_DOES()
GUARDPROOF_CALL(StreamIsCapturing)(__guardproof_stream, GUARDPROOF_API(StreamCaptureStatus)* status)
    GUARDPROOF_DOES(*status = GUARDPROOF_API(StreamCaptureStatus)(__guardproof_any(0, 1)))

GUARDPROOF_CALL(ThreadExchangeStreamCaptureMode)(GUARDPROOF_API(StreamCaptureMode)* mode)
    GUARDPROOF_DOES(*mode = GUARDPROOF_API(StreamCaptureMode)(__guardproof_any(0, 2)))
GUARDPROOF_CALL(LaunchHostFunc)(__guardproof_stream, void (*function)(void*), void* data) GUARDPROOF_DOES(function(data))

GUARDPROOF_CALL(EventCreate)(__guardproof_event* event, unsigned = 0) GUARDPROOF_NEW_HANDLE(event)
GUARDPROOF_CALL(EventCreateWithFlags)(__guardproof_event* event, unsigned) GUARDPROOF_NEW_HANDLE(event)
GUARDPROOF_CALL(EventDestroy)(__guardproof_event) GUARDPROOF_DOES()
GUARDPROOF_CALL(EventRecord)(__guardproof_event, GUARDPROOF_STREAM) GUARDPROOF_DOES()
GUARDPROOF_CALL(EventSynchronize)(__guardproof_event) GUARDPROOF_DOES()
GUARDPROOF_CALL(EventQuery)(__guardproof_event) GUARDPROOF_DOES()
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
GUARDPROOF_DECLARED(PointerGetAttributes)(GUARDPROOF_API(PointerAttributes)*, const void*);
GUARDPROOF_DECLARED(StreamGetCaptureInfo)(__guardproof_stream, GUARDPROOF_API(StreamCaptureStatus)*, ...);
GUARDPROOF_DECLARED(GraphCreate)(GUARDPROOF_API(Graph_t)*, unsigned);
GUARDPROOF_DECLARED(GraphGetNodes)(GUARDPROOF_API(Graph_t), GUARDPROOF_API(GraphNode_t)*, size_t*);
