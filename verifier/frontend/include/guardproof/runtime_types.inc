// The runtime's types. Included once for each vendor, with GUARDPROOF_API adding its prefix.
// GUARDPROOF_RESERVED stands for the members that are left out, by their bytes under each vendor.

enum GUARDPROOF_API(Error) : int {
  GUARDPROOF_API(Success) = 0,
  GUARDPROOF_API(ErrorInvalidValue) = 1,
  GUARDPROOF_API(ErrorMemoryAllocation) = 2,
  GUARDPROOF_API(ErrorInitializationError) = 3,
  GUARDPROOF_API(ErrorInvalidConfiguration) = 9,
  GUARDPROOF_API(ErrorInvalidPitchValue) = 12,
  GUARDPROOF_API(ErrorInvalidSymbol) = 13,
  GUARDPROOF_API(ErrorInvalidDevicePointer) = 17,
  GUARDPROOF_API(ErrorInvalidMemcpyDirection) = 21,
  GUARDPROOF_API(ErrorInsufficientDriver) = 35,
  GUARDPROOF_API(ErrorMissingConfiguration) = 52,
  GUARDPROOF_API(ErrorInvalidDeviceFunction) = 98,
  GUARDPROOF_API(ErrorNoDevice) = 100,
  GUARDPROOF_API(ErrorInvalidDevice) = 101,
  GUARDPROOF_API(ErrorInvalidResourceHandle) = 400,
  GUARDPROOF_API(ErrorNotReady) = 600,
  GUARDPROOF_API(ErrorIllegalAddress) = 700,
  GUARDPROOF_API(ErrorLaunchOutOfResources) = 701,
  GUARDPROOF_API(ErrorPeerAccessAlreadyEnabled) = 704,
  GUARDPROOF_API(ErrorAssert) = 710,
  GUARDPROOF_API(ErrorMisalignedAddress) = 716,
  GUARDPROOF_API(ErrorLaunchFailure) = 719,
  GUARDPROOF_API(ErrorCooperativeLaunchTooLarge) = 720,
  GUARDPROOF_API(ErrorNotPermitted) = 800,
  GUARDPROOF_API(ErrorNotSupported) = 801,
  GUARDPROOF_API(ErrorUnknown) = 999,
};

using GUARDPROOF_API(Error_t) = GUARDPROOF_API(Error);
using GUARDPROOF_API(Stream_t) = __guardproof_stream;
using GUARDPROOF_API(Event_t) = __guardproof_event;
using GUARDPROOF_API(Function_t) = __guardproof_function;
using GUARDPROOF_API(Graph_t) = struct GUARDPROOF_API(GraphState)*;
using GUARDPROOF_API(GraphNode_t) = struct GUARDPROOF_API(GraphNodeState)*;
using GUARDPROOF_API(GraphExec_t) = struct GUARDPROOF_API(GraphExecState)*;
using GUARDPROOF_API(MemPool_t) = struct GUARDPROOF_API(MemPoolState)*;

struct GUARDPROOF_API(IpcMemHandle_t) {
  char reserved[64];
};

static const __guardproof_stream GUARDPROOF_API(StreamLegacy) = reinterpret_cast<__guardproof_stream>(1);
static const __guardproof_stream GUARDPROOF_API(StreamPerThread) = reinterpret_cast<__guardproof_stream>(2);

enum : unsigned {
  GUARDPROOF_API(StreamNonBlocking) = 1,
  GUARDPROOF_API(EventDefault) = 0,
  GUARDPROOF_API(EventBlockingSync) = 1,
  GUARDPROOF_API(EventDisableTiming) = 2,
  GUARDPROOF_API(HostAllocDefault) = 0,
  GUARDPROOF_API(HostAllocPortable) = 1,
  GUARDPROOF_API(HostAllocMapped) = 2,
  GUARDPROOF_API(MemAttachGlobal) = 1,
  GUARDPROOF_API(MemAttachHost) = 2,
  GUARDPROOF_API(EventInterprocess) = 4,
  GUARDPROOF_API(EventRecordDefault) = 0,
  GUARDPROOF_API(EventRecordExternal) = 1,
  GUARDPROOF_API(HostRegisterDefault) = 0,
  GUARDPROOF_API(HostRegisterPortable) = 1,
  GUARDPROOF_API(HostRegisterMapped) = 2,
  GUARDPROOF_API(IpcMemLazyEnablePeerAccess) = 1,
  GUARDPROOF_API(OccupancyDefault) = 0,
  GUARDPROOF_API(OccupancyDisableCachingOverride) = 1,
};

enum GUARDPROOF_API(MemcpyKind) : int {
  GUARDPROOF_API(MemcpyHostToHost),
  GUARDPROOF_API(MemcpyHostToDevice),
  GUARDPROOF_API(MemcpyDeviceToHost),
  GUARDPROOF_API(MemcpyDeviceToDevice),
  GUARDPROOF_API(MemcpyDefault),
};

using GUARDPROOF_API(Array_t) = struct GUARDPROOF_API(Array)*;

struct GUARDPROOF_API(Extent) {
  size_t width, height, depth;
};

struct GUARDPROOF_API(Pos) {
  size_t x, y, z;
};

struct GUARDPROOF_API(PitchedPtr) {
  void* ptr;
  size_t pitch, xsize, ysize;
};

struct GUARDPROOF_API(Memcpy3DParms) {
  GUARDPROOF_API(Array_t) srcArray;
  GUARDPROOF_API(Pos) srcPos;
  GUARDPROOF_API(PitchedPtr) srcPtr;
  GUARDPROOF_API(Array_t) dstArray;
  GUARDPROOF_API(Pos) dstPos;
  GUARDPROOF_API(PitchedPtr) dstPtr;
  GUARDPROOF_API(Extent) extent;
  GUARDPROOF_API(MemcpyKind) kind;
};

#define GUARDPROOF_MAKER(name) inline GUARDPROOF_API(name) GUARDPROOF_JOIN(make_, GUARDPROOF_API(name))
GUARDPROOF_MAKER(Extent)(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
GUARDPROOF_MAKER(Pos)(size_t x, size_t y, size_t z) { return {x, y, z}; }
GUARDPROOF_MAKER(PitchedPtr)(void* base, size_t pitch, size_t width, size_t height) { return {base, pitch, width, height}; }

enum GUARDPROOF_API(MemoryType) : int {
  GUARDPROOF_API(MemoryTypeUnregistered),
  GUARDPROOF_API(MemoryTypeHost),
  GUARDPROOF_API(MemoryTypeDevice),
  GUARDPROOF_API(MemoryTypeManaged),
};

struct GUARDPROOF_API(PointerAttributes) {
  GUARDPROOF_API(MemoryType) type;
  int device;
  void *devicePointer, *hostPointer;
  GUARDPROOF_RESERVED(__GUARDPROOF_CUDART < 13000 ? 0 : 64, 8);
};

enum GUARDPROOF_API(Limit) : int {
  GUARDPROOF_API(LimitStackSize),
  GUARDPROOF_API(LimitPrintfFifoSize),
  GUARDPROOF_API(LimitMallocHeapSize),
};

enum GUARDPROOF_API(StreamCaptureStatus) : int {
  GUARDPROOF_API(StreamCaptureStatusNone),
  GUARDPROOF_API(StreamCaptureStatusActive),
  GUARDPROOF_API(StreamCaptureStatusInvalidated),
};

enum GUARDPROOF_API(StreamCaptureMode) : int {
  GUARDPROOF_API(StreamCaptureModeGlobal),
  GUARDPROOF_API(StreamCaptureModeThreadLocal),
  GUARDPROOF_API(StreamCaptureModeRelaxed),
};

enum GUARDPROOF_API(FuncAttribute) : int {
  GUARDPROOF_API(FuncAttributeMaxDynamicSharedMemorySize) = 8,
  GUARDPROOF_API(FuncAttributePreferredSharedMemoryCarveout) = 9,
  GUARDPROOF_API(FuncAttributeNonPortableClusterSizeAllowed) = 14,
};

enum GUARDPROOF_API(SharedCarveout) : int {
  GUARDPROOF_API(SharedmemCarveoutDefault) = -1,
  GUARDPROOF_API(SharedmemCarveoutMaxL1) = 0,
  GUARDPROOF_API(SharedmemCarveoutMaxShared) = 100,
};

enum GUARDPROOF_API(FuncCache) : int {
  GUARDPROOF_API(FuncCachePreferNone),
  GUARDPROOF_API(FuncCachePreferShared),
  GUARDPROOF_API(FuncCachePreferL1),
  GUARDPROOF_API(FuncCachePreferEqual),
};

enum GUARDPROOF_API(SharedMemConfig) : int {
  GUARDPROOF_API(SharedMemBankSizeDefault),
  GUARDPROOF_API(SharedMemBankSizeFourByte),
  GUARDPROOF_API(SharedMemBankSizeEightByte),
};

struct GUARDPROOF_API(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes, cacheModeCA, preferredShmemCarveout;
  GUARDPROOF_RESERVED(92, 4);
};

enum GUARDPROOF_API(LaunchAttributeID) : int {
  GUARDPROOF_API(LaunchAttributeIgnore) = 0,
  GUARDPROOF_API(LaunchAttributeCooperative) = 2,
  GUARDPROOF_API(LaunchAttributeClusterDimension) = 4,
  GUARDPROOF_API(LaunchAttributeClusterSchedulingPolicyPreference) = 5,
  GUARDPROOF_API(LaunchAttributeProgrammaticStreamSerialization) = 6,
  GUARDPROOF_API(LaunchAttributePriority) = 8,
  GUARDPROOF_API(LaunchAttributePreferredClusterDimension) = 11,
};

union alignas(8) GUARDPROOF_API(LaunchAttributeValue) {
  char pad[64];
  int cooperative;
  struct {
    unsigned x, y, z;
  } clusterDim, preferredClusterDim;
  int clusterSchedulingPolicyPreference;
  int programmaticStreamSerializationAllowed;
  int priority, syncPolicy, memSyncDomain;
  unsigned sharedMemCarveout;
  struct {
    __guardproof_event event;
    int flags, triggerAtBlockStart;
  } programmaticEvent, launchCompletionEvent;
  struct {
    void* base_ptr;
    size_t num_bytes;
    float hitRatio;
    int hitProp, missProp;
  } accessPolicyWindow;
};

struct GUARDPROOF_API(LaunchAttribute) {
  GUARDPROOF_API(LaunchAttributeID) id;
  GUARDPROOF_API(LaunchAttributeValue) val;
};

struct GUARDPROOF_API(LaunchConfig_t) {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  __guardproof_stream stream;
  GUARDPROOF_API(LaunchAttribute)* attrs;
  unsigned numAttrs;
};
