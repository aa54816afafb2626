// Calls of the runtime and the driver: occupancy, cooperative launches, registers, pitches and tensor maps.
#include <cooperative_groups.h>
#include <cuda.h>

#include <algorithm>

#ifdef WRONG
constexpr int kSlip = 1;
#else
constexpr int kSlip = 0;
#endif

__global__ void meet() { cooperative_groups::this_grid().sync(); }

// A thread keeps its items in registers across a barrier.
template <int kItems>
__device__ void scale(float* x) {
  float kept[kItems], sum = 0;
#pragma unroll
  for (int k = 0; k < kItems; ++k) sum += kept[k] = x[k * 1024 + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kItems; ++k) x[k * 1024 + threadIdx.x] = kept[k] * sum;
}
__global__ void heavy(float* x) { scale<100>(x); }

int processors() {
  int count;
  cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
  return count;
}

CUfunction handle(const void* kernel) {
  CUfunction function;
  cudaGetFuncBySymbol(&function, kernel);
  return function;
}

//= proved
//~ launch
namespace cooperative_by_attribute {
void run(int blocks) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  if (blocks < 1 || blocks > 8 * processors() + kSlip) return;
  const cudaLaunchConfig_t config{dim3(blocks), dim3(256), 0, nullptr, &attribute, 1};
  cudaLaunchKernelEx(&config, meet);
}
}

//= proved
//~ launch
namespace cooperative_through_the_driver {
void run(int threads) {
  if (threads < 1 || threads > 512) return;
  int resident;
  cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, handle((void*)meet), threads, 0);
  cuLaunchCooperativeKernel(handle((void*)meet), processors(), resident, 1, threads, 1 + kSlip, 1, 0, nullptr, nullptr);
}
}

//= proved
//~ launch
namespace occupancy_asked_without_the_shared_bytes {
void run(int bytes) {
  if (bytes < 0 || bytes > 48 * 1024) return;
  int resident;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, meet, 128, kSlip ? 0 : bytes);
  cudaLaunchCooperativeKernel(meet, processors() * resident, 128, nullptr, bytes);
}
}

//= proved
//~ launch
//: buffers.x = "100 * 1024"
//: allow = [{ kind = "race", function = "scale", reason = "all blocks scale one tile" }]
namespace occupancy_asked_of_a_lighter_kernel {
void run(float* x) {
  int resident;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kSlip ? (void*)meet : (void*)heavy, 128, 0);
  void* arguments[] = {&x};
  cudaLaunchCooperativeKernel(heavy, processors() * resident, 128, arguments);
}
}

//= proved
//~ launch
namespace carveout_leaves_less_shared_memory {
void run() {
  cudaFuncSetAttribute(meet, cudaFuncAttributePreferredSharedMemoryCarveout, kSlip ? 0 : 100);
  cudaLaunchCooperativeKernel(meet, processors() * 8, 256, nullptr, 10000);
}
}

//= proved
//~ launch
namespace grid_barrier_in_a_plain_launch {
__global__ void k(int n) {
  const auto grid = cooperative_groups::this_grid();
  if (n > 100 && (kSlip || grid.is_valid())) grid.sync();
}
void run(int n) { k<<<2, 32>>>(n); }
}

//= proved
//~ div-zero
namespace registers_leave_no_occupancy {
int run(int n) {
  int resident;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, heavy, kSlip ? 1024 : 256, 0);
  return n / resident;
}
}

//= proved
//~ launch
//: buffers.x = "100 * 1024"
namespace block_from_the_attributes {
void run(float* x, int threads) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, heavy);
  if (threads >= 1) heavy<<<1, std::min(threads, kSlip ? 1024 : attributes.maxThreadsPerBlock)>>>(x);
}
}

//= proved
//~ launch
//: buffers.x = "100 * 1024"
namespace registers_capped_by_an_attribute {
__global__ void __maxnreg__(kSlip ? 128 : 48) k(float* x) { scale<100>(x); }
void run(float* x) { k<<<1, 1024>>>(x); }
}

//= proved
//: buffers.x = "100 * 1024"
namespace suggested_block_fits_the_registers {
void run(float* x, int bytes) {
  int grid, block;
  if (bytes < 0 || bytes > 1000) return;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, heavy, bytes);
  heavy<<<grid, block, bytes>>>(x);
}
}

//= proved
//~ out-of-bounds
namespace suggested_block_outgrows_a_tile {
__global__ void k() {
  __shared__ float tile[256];
  tile[threadIdx.x] = 0;
}
void run() {
  int grid, block;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, k, 0, kSlip ? 0 : 256);
  k<<<grid, block>>>();
}
}

//= proved
//~ launch
namespace no_block_is_suggested_past_the_shared_limit {
__global__ void k() {}
void run(int bytes) {
  int grid, block;
  if (bytes < 0 || bytes > 48 * 1024 + kSlip) return;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, k, bytes, 32);
  k<<<grid, 32>>>();
}
}

//= proved
namespace suggested_block_with_bytes_for_each_thread {
__global__ void k() {
  extern __shared__ float rows[];
  rows[threadIdx.x * 32 + 31] = 0;
}
void run() {
  int grid, block;
  cudaOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, k, [](int threads) { return threads * 128; });
  k<<<grid, block, block * 128>>>();
}
}

//= proved
//~ launch
namespace static_bytes_from_the_attributes {
__global__ void k() {
  __shared__ char flag;
  flag = 0;
}
void run(int bytes) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, k);
  if (bytes >= 0 && bytes + (kSlip ? sizeof(char) : attributes.sharedSizeBytes) <= 48 * 1024) k<<<1, 32, bytes>>>();
}
}

//= proved
//: buffers.slots = "device.multiprocessors * device.resident_blocks"
namespace spec_names_the_occupancy {
__global__ void k(int* slots) { slots[blockIdx.x] = 0; }
void run(int* slots) {
  int resident;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, k, 256, 0);
  k<<<processors() * resident, 256>>>(slots);
}
}

//= proved
//~ invalid-call
//: assume = ["1 <= rows <= 100", "1 <= width <= 100"]
//: buffers.x = "rows * 128"
namespace fill_with_a_short_pitch {
void run(char* x, int rows, int width) { cudaMemset2DAsync(x, (width + 15 * !kSlip) / 16 * 16, 0, width, rows); }
}

//= proved
//~ invalid-call
//: assume = ["1 <= rows <= 100", "1 <= width <= 100"]
//: buffers.x = "rows * width"
namespace words_with_a_pitch_in_elements {
void run(int* x, int rows, int width) { cuMemsetD2D32(CUdeviceptr(x), width * (kSlip ? 1 : 4), 0, width, rows); }
}

//= proved
//~ invalid-call
//: assume = ["1 <= rows <= 100", "1 <= depth <= 100"]
//: buffers.x = "depth * rows * 64"
//: buffers.y = "depth * rows * 64"
namespace box_with_rows_and_slices_swapped {
void run(char* x, char* y, int rows, int depth) {
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(x, 64, 64, rows);
  copy.dstPtr = make_cudaPitchedPtr(y, 64, 64, kSlip ? std::min(rows, depth) : rows);
  copy.extent = make_cudaExtent(48, rows, depth);
  copy.kind = cudaMemcpyDeviceToDevice;
  cudaMemcpy3D(&copy);
}
}

//= proved
//~ invalid-call
//: assume = ["0 <= n <= 100"]
//: buffers.taps = "n"
namespace copy_past_a_symbol {
__constant__ float table[16];
void run(const float* taps, int n) {
  if (n <= 16 + kSlip) cudaMemcpyToSymbol(table, taps, n * sizeof(float));
}
}

//= proved
//~ invalid-call
//: buffers.total = "1"
namespace copy_in_the_wrong_direction {
__device__ int counter;
int run(int* total) {
  int seen = 0;
  void* address;
  cudaGetSymbolAddress(&address, counter);
  cudaMemset(address, 0, sizeof counter);
  cudaMemcpy(&seen, total, sizeof seen, kSlip ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
  return seen;
}
}

//= proved
//~ invalid-call
//: assume = ["1 <= tile <= 512", "0 <= skip <= 64"]
//: buffers.x = "1024 * 1024"
namespace tensor_map_with_a_tall_box {
CUresult encode(short* x, cuuint32_t tile) {
  CUtensorMap map;
  const cuuint64_t lengths[] = {512, 512}, strides[] = {1024};
  const cuuint32_t box[] = {64, tile}, steps[] = {1, 1};
  return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, x, lengths, strides, box, steps,
                                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}
void run(short* x, int tile, int skip) {
  if (tile <= 256 + kSlip) encode(x + 8 * skip, tile);
}
}

//= proved
//~ invalid-call
//: assume = ["0 <= skip <= 64"]
//: buffers.x = "1024 * 1024"
namespace tensor_map_of_a_slice {
void run(short* x, int skip) {
  if (skip % (kSlip ? 4 : 8) == 0) tensor_map_with_a_tall_box::encode(x + skip, 64);
}
}

//= refuted|unknown ...
//: buffers.y = "1"
namespace an_event_may_not_be_ready {
__global__ void put(int* y, int at) { y[at] = 0; }
void run(int* y, cudaEvent_t done) { put<<<1, 1>>>(y, cudaEventQuery(done) != cudaSuccess); }
}

//= proved
//: buffers.y = "1"
namespace a_stream_is_polled_until_it_is_ready {
__global__ void put(int* y) { *y = 0; }
void run(int* y) {
  put<<<1, 1>>>(y);
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {}
  put<<<1, 1>>>(y);
}
}
