// The runtime's allocators. A part of runtime_calls.inc.

#define GUARDPROOF_ALLOCATOR(name, memory, ...)                                             \
  template <class _Type>                                                                    \
  GUARDPROOF_CALL(name)(_Type** pointer, size_t bytes, ##__VA_ARGS__) noexcept {            \
    return GUARDPROOF_STATUS(__guardproof::remember(                                        \
        __guardproof_try_allocate((void**)pointer, bytes, __guardproof_##memory##_memory))); \
  }

GUARDPROOF_ALLOCATOR(Malloc, device)
GUARDPROOF_ALLOCATOR(MallocAsync, device, __guardproof_stream)
GUARDPROOF_ALLOCATOR(MallocManaged, managed, unsigned = 1)
GUARDPROOF_ALLOCATOR(MallocHost, pinned, unsigned = 0)
GUARDPROOF_ALLOCATOR(HostAlloc, pinned, unsigned = 0)

template <class _Type>
GUARDPROOF_CALL(MallocPitch)(_Type** pointer, size_t* pitch, size_t row_bytes, size_t rows) noexcept {
  // Cards pad a row to 128, 256 or 512 bytes.
  const long long choice = __guardproof_any(0, 2);
  *pitch = choice == 0 ? (row_bytes + 127) / 128 * 128
                       : choice == 1 ? (row_bytes + 255) / 256 * 256 : (row_bytes + 511) / 512 * 512;
  return GUARDPROOF_API(Malloc)(pointer, *pitch * rows);
}

GUARDPROOF_CALL(Free)(void* pointer) GUARDPROOF_DOES(__guardproof_free(pointer, __guardproof_device_memory))
GUARDPROOF_CALL(FreeAsync)(void* pointer, __guardproof_stream) noexcept { return GUARDPROOF_API(Free)(pointer); }
GUARDPROOF_CALL(FreeHost)(void* pointer) GUARDPROOF_DOES(__guardproof_free(pointer, __guardproof_pinned_memory))
