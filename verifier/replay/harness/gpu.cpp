// An NVIDIA GPU as the device for checked code. The kernels are in the file that GUARDPROOF_KERNELS names.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "card.h"
#include "checked.h"

namespace guardproof {
namespace {

constexpr int kResidentBlocks = 2;
constexpr uint64_t kChunkWords = 1 << 23;

card::Properties properties;
CUmodule module;
DeviceState state;
std::map<const Region*, Extent> on_device;  // where a region's coverage is marked, and its view lies

template <class Type>
Type* zeros_on_device(uint64_t count) {
  void* memory;
  card::require(cudaMalloc(&memory, count * sizeof(Type)), "too little memory: allocating");
  card::fill(memory, 0, count * sizeof(Type));
  return static_cast<Type*>(memory);
}

void* global(const std::string& symbol) {
  CUdeviceptr address;
  card::require(GUARDPROOF_DRIVER(ModuleGetGlobal)(&address, nullptr, module, symbol.c_str()),
                "finding a variable");
  return reinterpret_cast<void*>(address);
}

void publish_regions() {
  std::vector<Extent> extents;
  for (const Region& region : regions) {
    extents.push_back(region.extent);
    extents.back().read = on_device[&region].read, extents.back().written = on_device[&region].written;
    extents.back().view = on_device[&region].view;
  }
  cudaFree(const_cast<Extent*>(state.regions));
  Extent* const table = zeros_on_device<Extent>(extents.size() + 1);
  if (!extents.empty()) card::copy(table, extents.data(), extents.size() * sizeof(Extent));
  state.regions = table, state.region_count = extents.size();
  card::copy(global("__guardproof_state"), &state, sizeof state);
}

void report_records() {
  for (size_t slot = 0; slot < 2 * program.sites.size(); ++slot) {
    const DeviceRecord& record = state.records[slot];
    if (!record.is_ready) continue;
    __sync_synchronize();
    const Thread thread{record.block, record.thread};
    if (record.is_access) report_access(slot / 2, 0, record.access, &thread);
    else report_site(slot / 2, 0, record.a, record.b, &thread);
  }
}

CUresult start(const Launch& launch, uint64_t opted_in_shared) {
  const Kernel& kernel = program.kernels[launch.kernel];
  CUfunction function;
  card::require(GUARDPROOF_DRIVER(ModuleGetFunction)(&function, module, kernel.symbol.c_str()),
                "finding a kernel");
  if (opted_in_shared)
    GUARDPROOF_DRIVER(FuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        opted_in_shared);
  const Triple &grid = launch.grid, &block = launch.block;
  const unsigned shared_bytes = std::min<uint64_t>(launch.shared_bytes, INT32_MAX);
  return GUARDPROOF_DRIVER(LaunchKernel)(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                         shared_bytes, nullptr, launch.arguments, nullptr);
}

void merge(uint64_t* on_host, const uint64_t* marked, uint64_t words) {
  std::vector<uint64_t> chunk(on_host ? std::min(words, kChunkWords) : 0);
  for (uint64_t first = 0; on_host && first < words; first += kChunkWords) {
    const uint64_t count = std::min(kChunkWords, words - first);
    card::copy(chunk.data(), marked + first, count * sizeof(uint64_t));
    for (uint64_t i = 0; i < count; ++i) on_host[first + i] |= chunk[i];
  }
}

bool is_variable(const void* pointer) {
  cudaPointerAttributes attributes;
  return !program.variables.empty() && cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
         attributes.type == cudaMemoryTypeDevice;
}

bool is_on_card(const void* pointer) {
  return device::region_at(uint64_t(pointer)) != kNoRegion || is_variable(pointer);
}

}  // namespace

const bool device::tracks_writes = false;

void device::open() {
  properties = card::open();
  card::require(GUARDPROOF_DRIVER(ModuleLoad)(&module, getenv("GUARDPROOF_KERNELS")), "loading the kernels");
  const uint64_t slots = 2 * program.sites.size();
  state.claimed = zeros_on_device<int>(slots);
  // In the host's memory, where they can be read while a kernel runs and after it has failed.
  void* records;
  card::require(cudaHostAlloc(&records, slots * sizeof(DeviceRecord), cudaHostAllocMapped),
                "allocating records");
  state.records = static_cast<DeviceRecord*>(memset(records, 0, slots * sizeof(DeviceRecord)));
}

Extent device::allocate(uint64_t bytes, uint64_t skew) {
  Extent extent = card::map_fenced(std::max(bytes, bytes + skew));
  extent.base += skew, extent.bytes = bytes;
  return extent;
}

void device::release(const Region& region) {
  GUARDPROOF_DRIVER(MemUnmap)(region.extent.base, region.extent.fence_bytes - 2 * card::kFenceBytes);
}

int device::region_at(uint64_t address) {
  for (size_t number = 0; number < regions.size(); ++number)
    if (address - regions[number].extent.fence < regions[number].extent.fence_bytes) return number;
  return kNoRegion;
}

bool device::owns(uint64_t address) { return address >> 16 != 0 && address >> 47 == 0; }

void device::touch_from_host() {
  if (!current.host_memory) retry_with_host_memory();
}

void device::register_host_memory() { finish("not run", "only the CPU lets kernels touch registered memory"); }
void device::limit_heap(uint64_t bytes) { cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes); }
void device::expect_local_arrays() {}
const Thread* device::running_thread() { return nullptr; }

void device::copy(void* to, const void* from, uint64_t bytes) {
  if (bytes && (is_on_card(to) || is_on_card(from))) card::copy(to, from, bytes);
  else memmove(to, from, bytes);
}

void device::fill(void* to, int byte, uint64_t bytes) {
  if (bytes && is_on_card(to)) card::fill(to, byte, bytes);
  else memset(to, byte, bytes);
}

void* device::variable(size_t number) { return global(program.variables[number]); }

int device::fact(int which) {
  const int own = which == 0 ? properties.multiProcessorCount : kResidentBlocks;
  const int given = current.facts[which] ? current.facts[which] : own;
  if (which == 1 || given != own)
    note(
        "emulated",
        format(which == 0 ? "a device of %d multiprocessors" : "%d resident blocks a multiprocessor", given));
  return given;
}

void device::run(const Launch& launch) {
  progress.has_launched = true, progress.sees_kernels = false;
  if (program.kernels[launch.kernel].synchronises && program.warp != unsigned(properties.warpSize))
    note("emulated", format("warps of %d lanes, where %s has %u", properties.warpSize, program.target.c_str(),
                            program.warp));
  publish_regions();
  // The target takes this much shared memory, even where this card wants to be asked for it.
  card::require(start(launch, launch.shared_bytes), "a launch that the target takes");
  cudaError_t status;
  do {
    usleep(200);
    status = cudaStreamQuery(nullptr);
    report_records();
  } while (status == cudaErrorNotReady);
  if (status != cudaSuccess) card::report_failure(status);
}

void device::wait_for_grid() {}  // Only a kernel calls it, and those run on the card.

std::string device::refusal(const Launch& launch) {
  if (program.is_amd) return "";
  publish_regions();
  const CUresult status = start(launch, program.kernels[launch.kernel].opted_in_shared);
  if (status != CUDA_SUCCESS) return cudaGetErrorName(cudaError_t(status));
  // This card takes it. What the kernel then finds is not the target's doing.
  cudaDeviceSynchronize();
  memset(static_cast<void*>(state.records), 0, 2 * program.sites.size() * sizeof(DeviceRecord));
  return "";
}

void device::track_buffer(Region& region) {
  const uint64_t words = region.extent.bytes / 64 + 1;
  if (region.extent.read) on_device[&region].read = zeros_on_device<uint64_t>(words);
  if (region.extent.written) on_device[&region].written = zeros_on_device<uint64_t>(words);
  if (const View& view = region.extent.view; view.rank) {
    View::Axis* const axes = zeros_on_device<View::Axis>(view.rank);
    card::copy(axes, view.axes, view.rank * sizeof *axes);
    on_device[&region].view = {view.rank, view.run, axes};
  }
}

void device::collect_coverage(Region& region) {
  merge(region.extent.read, on_device[&region].read, region.extent.bytes / 64 + 1);
  merge(region.extent.written, on_device[&region].written, region.extent.bytes / 64 + 1);
}

}  // namespace guardproof
