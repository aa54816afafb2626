// Integers and pointers that one thread leaves in shared memory, or for a later kernel.
#ifdef WRONG
constexpr int slip = 1;
#else
constexpr int slip = 0;
#endif

//= refuted overflow
//: positive = ["tokens", "rows", "d"]
//: assume = ["d <= 4096"]
//: buffers = { table = "rows * d", out = "tokens", ids = { size = "tokens", values = "0 <= value < rows" } }
namespace overflow_of_a_broadcast_row {
__global__ void k(const float* table, const int* ids, float* out, int d) {
  __shared__ int row;
  if (threadIdx.x == 0) row = ids[blockIdx.x];
  __syncthreads();
  if (threadIdx.x == 1) out[blockIdx.x] = table[row * d];  //! overflow where (rows - 1) * d >= 2**31
}
void run(const float* table, const int* ids, float* out, int tokens, int rows, int d) {
  k<<<tokens, 64>>>(table, ids, out, d);
}
}

//= proved
//: positive = ["rows", "d"]
//: buffers = { x = "rows * d", y = { size = "rows * d", written = true } }
//~ out-of-bounds
namespace pointers {
__global__ void k(const float* x, float* y, int d) {
  __shared__ const float* from;
  __shared__ float* to;
  if (threadIdx.x == 0) from = x + (long)blockIdx.x * d + slip, to = y + (long)blockIdx.x * d;
  __syncthreads();
  for (long j = threadIdx.x; j < d; j += blockDim.x) to[j] = from[j];
}
void run(const float* x, float* y, int rows, int d) { k<<<rows, 128>>>(x, y, d); }
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
//~ out-of-bounds
namespace a_struct_behind_a_flag {
struct Tile { long start; int size; };
__global__ void k(float* y, int n) {
  __shared__ Tile tile;
  __shared__ bool is_live;
  if (threadIdx.x == 0) {
    is_live = blockIdx.x * 64l < n;
    if (is_live) tile.start = blockIdx.x * 64l, tile.size = min(64l, n + slip - tile.start);
  }
  __syncthreads();
  if (is_live && threadIdx.x < tile.size) y[tile.start + threadIdx.x] = 0;
}
void run(float* y, int n) { k<<<n / 64 + 2, 64>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
//~ out-of-bounds
namespace the_last_store_counts {
__global__ void k(float* y, int n) {
  __shared__ int at;
  if (threadIdx.x == 0) {
    at = -1;
    if (blockIdx.x < n + slip) at = blockIdx.x;
  }
  __syncthreads();
  if (at >= 0 && threadIdx.x == 5) y[at] = 0;
}
void run(float* y, int n) { k<<<n < 100 ? 100 : n, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
//~ out-of-bounds
namespace in_each_round_of_a_loop {
__global__ void k(float* y, int n) {
  __shared__ long start;
  for (long tile = blockIdx.x; tile * 32 < n; tile += gridDim.x) {
    if (threadIdx.x == 0) start = tile * 32;
    __syncthreads();
    if (start + threadIdx.x < n + slip) y[start + threadIdx.x] = 0;
    __syncthreads();
  }
}
void run(float* y, int n) { k<<<8, 32>>>(y, n); }
}

//= refuted overflow
//: positive = ["n", "rows"]
//: assume = ["n <= 1000"]
//: buffers = { table = "rows * 4", out = "1", ids = { size = "n", values = "0 <= value < rows" } }
namespace staged_by_a_block_stride_loop {
__global__ void k(const float* table, const int* ids, float* out, int n) {
  __shared__ int staged[1000];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = ids[i];
  __syncthreads();
  if (threadIdx.x == 0) *out = table[staged[n - 1] * 4];  //! overflow where rows > 2**29
}
void run(const float* table, const int* ids, float* out, int n, int rows) { k<<<1, 64>>>(table, ids, out, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
//~ out-of-bounds
namespace a_struct_that_is_copied_whole {
struct Span { long start; int size, step; };
__global__ void k(float* y, int n) {
  __shared__ Span shared;
  if (threadIdx.x == 0) shared.size = n + slip, shared.start = blockIdx.x * 32l, shared.step = 1;
  __syncthreads();
  const Span span = shared;
  if (span.start + threadIdx.x < span.size) y[span.start + threadIdx.x * span.step] = 0;
}
void run(float* y, int n) { k<<<n / 32 + 1, 32>>>(y, n); }
}

//= proved
//: buffers.y = { size = "128", written = true }
//~ out-of-bounds
namespace from_the_first_lane_of_each_warp {
__global__ void k(float* y) {
  __shared__ int starts[4];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (lane == 0) starts[warp] = warp * 32 + slip;
  __syncthreads();
  y[starts[3 - warp] + lane] = 0;
}
void run(float* y) { k<<<1, 128>>>(y); }
}

//= proved
//: buffers.y = { size = "256", written = true }
//~ out-of-bounds
namespace through_padded_rows {
__global__ void k(float* y) {
  __shared__ int places[16][17];
  places[threadIdx.y][threadIdx.x] = threadIdx.y * 16 + threadIdx.x + slip;
  __syncthreads();
  y[places[threadIdx.x][threadIdx.y]] = 0;
}
void run(float* y) { k<<<1, dim3(16, 16)>>>(y); }
}

//= proved
//: positive = ["n"]
//: buffers = { places = "n", y = { size = "n", written = true } }
//~ out-of-bounds
namespace for_a_later_kernel {
__global__ void reverse(int* places, int n) {
  for (long i = blockIdx.x * 64 + threadIdx.x; i < n; i += gridDim.x * 64) places[i] = n - 1 - i + slip;
}
__global__ void k(float* y, const int* places) { y[places[blockIdx.x]] = 0; }
void run(float* y, int* places, int n) { reverse<<<8, 64>>>(places, n), k<<<n, 1>>>(y, places); }
}

// In each of the rest, the store that seems to be the last is not, or is not made.

//= refuted uninitialised
//: positive = ["n"]
//: buffers.y = "1"
namespace the_writer_has_left {
__global__ void k(float* y, int n) {
  __shared__ int at;
  if (threadIdx.x + n == 7) return;
  if (threadIdx.x == 0) at = 0;
  __syncthreads();
  if (threadIdx.x == 9) y[at & 0] = at;
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= refuted
//: buffers.y = "1"
//? uninitialised
namespace the_writer_does_not_exist {
__global__ void k(float* y) {
  __shared__ int at[64];
  at[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) y[at[32]] = 0;
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= refuted
//: buffers.y = "1"
//? uninitialised
namespace the_writer_has_left_its_loop {
__global__ void k(float* y) {
  __shared__ int at[128];
  for (int i = threadIdx.x; i < 128 && i != 33; i += blockDim.x) at[i] = 0;
  __syncthreads();
  if (threadIdx.x == 0) y[at[97]] = 0;
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= refuted out-of-bounds
//: buffers.y = "1"
namespace another_thread_stores_after_a_barrier {
__global__ void k(float* y) {
  __shared__ int at;
  if (threadIdx.x == 0) at = 0;
  __syncthreads();
  if (threadIdx.x == 1) at = 1;
  __syncthreads();
  if (threadIdx.x == 0) y[at] = 0;
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "1"
//? out-of-bounds
namespace a_later_store_comes_round {
__global__ void k(float* y, int n) {
  __shared__ int at;
  if (threadIdx.x == 0) at = 0;
  for (int i = 0; i < n; ++i) {
    __syncthreads();
    if (threadIdx.x == 1) y[at] = 0;
    __syncthreads();
    if (threadIdx.x == 0) at = 1;
  }
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "1"
//? out-of-bounds
namespace a_store_of_an_earlier_round_stays {
__global__ void k(float* y, int n) {
  __shared__ int at;
  if (threadIdx.x == 0) at = 0;
  for (int i = 0; i < n; ++i) {
    if (threadIdx.x == 0 && i == 0) at = 1;
    __syncthreads();
    if (threadIdx.x == 1 && i > 0) y[at] = 0;
    __syncthreads();
  }
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= refuted|unknown ...
//: buffers.y = "1"
//: allow = [{ kind = "race", function = "k", reason = "only the value is at stake" }]
namespace a_later_store_overtakes {
__global__ void k(float* y) {
  __shared__ int at;
  if (threadIdx.x == 0) at = 0;
  __syncthreads();
  if (threadIdx.x == 63) y[at] = 0;
  if (threadIdx.x == 0) at = 1;
}
void run(float* y) { k<<<1, 64>>>(y); }
}

//= refuted|unknown ...
//: positive = ["n"]
//: buffers.y = "1"
//: allow = [{ kind = "race", function = "k", reason = "only the value is at stake" }]
namespace the_next_round_overtakes {
__global__ void k(float* y, int n) {
  __shared__ int round;
  for (int i = 0; i < n; ++i) {
    if (threadIdx.x == 0) round = i;
    __syncthreads();
    if (threadIdx.x == 63) y[round - i] = 0;
  }
}
void run(float* y, int n) { k<<<1, 64>>>(y, n); }
}

//= refuted|unknown ...
//: buffers.y = "1"
//: allow = [
//:   { kind = "race", function = "k", reason = "only the value is at stake" },
//:   { kind = "divergence", function = "k", reason = "only the value is at stake" },
//: ]
namespace the_writer_waits_at_an_earlier_barrier {
__global__ void k(float* y) {
  __shared__ int at;
  if (threadIdx.x == 0) at = 1;
  if (threadIdx.x < 32) __syncthreads();
  if (threadIdx.x == 0) at = 0;
  __syncthreads();
  if (threadIdx.x == 63) y[at] = 0;
}
void run(float* y) { k<<<1, 64>>>(y); }
}

//= unknown
//: buffers.y = "1"
namespace a_pointer_to_the_writers_local {
__global__ void k(float* y) {
  __shared__ int* at;
  int own = threadIdx.x == 0;
  if (threadIdx.x == 0) at = &own;
  __syncthreads();
  if (threadIdx.x == 1) y[*at] = 0;
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= refuted out-of-bounds
//: buffers.y = "1"
namespace the_last_round_of_a_loop_stores_too {
__global__ void k(float* y) {
  __shared__ int at[128];
  for (int i = threadIdx.x; i < 128; i += 32) at[i] = 0;
  for (int i = threadIdx.x;; i += 32) {
    at[i] = 1;
    if (i >= 96) break;
  }
  __syncthreads();
  if (threadIdx.x == 0) y[at[100]] = 0;
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= refuted
//: buffers.y = "1"
//? uninitialised
namespace the_padding_has_no_writer {
__global__ void k(float* y) {
  __shared__ int at[4][33];
  at[threadIdx.x / 32][threadIdx.x % 32] = 0;
  __syncthreads();
  if (threadIdx.x == 0) y[at[0][32]] = 0;
}
void run(float* y) { k<<<1, 128>>>(y); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: buffers = { at = "1", y = "1" }
namespace a_kernel_in_between_may_store {
__global__ void set(int* at, int value) { *at = value; }
__global__ void k(float* y, const int* at) { y[*at] = 0; }
void run(float* y, int* at, int n) {
  set<<<1, 1>>>(at, 1);
  if (n > 1) set<<<1, 1>>>(at, 0);
  k<<<1, 1>>>(y, at);
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: buffers = { at = "1", y = "1" }
namespace a_later_kernel_comes_round {
__global__ void set(int* at, int value) { *at = value; }
__global__ void k(float* y, const int* at) { y[*at] = 0; }
void run(float* y, int* at, int n) {
  set<<<1, 1>>>(at, 0);
  for (int i = 0; i < n; ++i) k<<<1, 1>>>(y, at), set<<<1, 1>>>(at, 1);
}
}

//= refuted|unknown ...
//: buffers = { at = "1", y = "1" }
//: allow = [{ kind = "race", function = "k", reason = "only the value is at stake" }]
namespace another_block_overtakes {
__global__ void set(int* at) { *at = 0; }
__global__ void k(float* y, int* at) {
  if (blockIdx.x == 0) y[*at] = 0;
  if (blockIdx.x == 1) *at = 1;
}
void run(float* y, int* at) { set<<<1, 1>>>(at), k<<<2, 1>>>(y, at); }
}
