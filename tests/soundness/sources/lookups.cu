// Indices that are loaded, counted or searched for.
#include "everyday.cuh"

//= proved
//: positive = ["seqs", "heads", "dim", "pages", "page", "maxp"]
//: assume = ["dim <= 1024", "heads <= 65535", "seqs*heads*dim < 2**31", "seqs*maxp < 2**31", "page <= 256", "maxp*page < 2**30"]
//: buffers.cache = "pages*heads*page*dim"
//: buffers.table = { size = "seqs*maxp", values = "0 <= value < pages" }
//: buffers.lens = { size = "seqs", values = "0 <= value <= maxp*page" }
//: buffers.out = { size = "seqs*heads*dim", written = true }
namespace paged_attention {
__global__ void k(const float* cache, const int* table, const int* lens, float* out, int heads, int dim,
                  int page, int maxp) {
  int seq = blockIdx.x, head = blockIdx.y, len = lens[seq], used = (len + page - 1) / page;
  const int* mine = table + seq * maxp;
  for (int d = threadIdx.x; d < dim; d += blockDim.x) {
    float acc = 0;
    for (int b = 0; b < used; ++b) {
      int64_t phys = mine[b];
      int count = b == used - 1 ? len - b * page : page;
      for (int t = 0; t < count; ++t) acc += cache[((phys * heads + head) * page + t) * dim + d];
    }
    out[(seq * heads + head) * dim + d] = acc;
  }
}
void run(const float* cache, const int* table, const int* lens, float* out, int seqs, int heads, int dim,
         int pages, int page, int maxp) {
  k<<<dim3(seqs, heads), 128>>>(cache, table, lens, out, heads, dim, page, maxp);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n", "bins"]
//: assume = ["bins <= 8192", "n < 2**30"]
//: buffers.x = { size = "n", read = true }
//: buffers.h = { size = "bins", written = true }
namespace shared_histogram {
__global__ void k(const int* x, unsigned* h, int n, int bins) {
  extern __shared__ unsigned local[];
  for (int i = threadIdx.x; i < bins; i += blockDim.x) local[i] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) {
    int b = x[i] % bins;
    SLIP(if (b < 0) b += bins, );
    atomicAdd(&local[b], 1u);
    i += gridDim.x * blockDim.x;
  }
  __syncthreads();
  for (int j = threadIdx.x; j < bins; j += blockDim.x) atomicAdd(h + j, local[j]);
}
void run(const int* x, unsigned* h, int n, int bins) {
  int sms;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  k<<<std::min(cdiv(n, 256), 4 * sms), 256, bins * 4>>>(x, h, n, bins);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n", "e"]
//: assume = ["n < 2**30", "e <= 256"]
//: buffers.ids = { size = "n", values = "0 <= value < e" }
//: buffers.counts = "e"
//: buffers.slots = "e*n"
namespace bucket_by_expert {
__global__ void k(const int* ids, int* counts, int* slots, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int e = ids[i];
    slots[(size_t)e * n + atomicAdd(&counts[e], 1)] = i;
  }
}
void run(const int* ids, int* counts, int* slots, int n, int e) {
  SLIP(cudaMemsetAsync(counts, 0, e * sizeof(int)), );
  k<<<cdiv(n, 256), 256>>>(ids, counts, slots, n);
}
}

//= proved
//~ out-of-bounds
//: positive = ["batch", "total", "dim", "maxlen"]
//: assume = ["batch <= 65535", "dim <= 2**14", "maxlen <= 2**20"]
//: buffers.cu = { size = "batch+1", sorted = true, first = "0", last = "total" }
//: buffers.x = "total*dim"
//: buffers.y = { size = "batch*maxlen*dim", written = true }
namespace pad_ragged {
__global__ void k(const int* cu, const float* x, float* y, int dim, int maxlen) {
  int b = blockIdx.y, t = blockIdx.x, start = cu[b], len = cu[b + 1] - start;
  float* dst = y + ((size_t)b * maxlen + t) * dim;
  for (int d = threadIdx.x; d < dim; d += blockDim.x)
    dst[d] = SLIP(t < len, t <= len) ? x[(size_t)(start + t) * dim + d] : 0.f;
}
void run(const int* cu, const float* x, float* y, int batch, int total, int dim, int maxlen) {
  k<<<dim3(maxlen, batch), std::min(dim, 256)>>>(cu, x, y, dim, maxlen);
}
}

//= proved
//~ out-of-bounds
//: positive = ["batch", "total"]
//: assume = ["total < 2**30", "batch < 2**30"]
//: buffers.cu = { size = "batch+1", sorted = true, first = "0", last = "total" }
//: buffers.w = "batch"
//: buffers.y = { size = "total", written = true }
namespace linear_segment_search {
__global__ void k(const int* cu, const float* w, float* y, int total) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (SLIP(t >= total, t > total)) return;
  int b = 0;
  while (cu[b + 1] <= t) ++b;
  y[t] = w[b] * (t - cu[b]);
}
void run(const int* cu, const float* w, float* y, int batch, int total) {
  k<<<cdiv(total, 256), 256>>>(cu, w, y, total);
}
}

//= proved
//: positive = ["n"]
//: assume = ["n < 2**30"]
//: buffers.x = { size = "n", read = true }
//: buffers.y = "n"
//: buffers.count = { size = "1", written = true }
namespace ballot_compaction {
__global__ void k(const float* x, int* y, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
  bool keep = i < n && x[i] > 0;
  unsigned mask = __ballot_sync(~0u, keep);
  int base = 0;
  if (lane == 0) base = atomicAdd(count, __popc(mask));
  base = __shfl_sync(~0u, base, 0);
  unsigned at = base + __popc(mask & ((1u << lane) - 1));
  if (keep && at < n) y[at] = i;
}
void run(const float* x, int* y, int* count, int n) {
  cudaMemset(count, 0, 4);
  k<<<cdiv(n, 256), 256>>>(x, y, count, n);
}
}

//= proved
//: positive = ["n", "cap"]
//: assume = ["n < 2**30", "cap <= 2**28"]
//: buffers.keys = { size = "n", read = true }
//: buffers.table = "cap"
namespace open_addressing {
__device__ uint32_t mix(uint32_t k) {
  k ^= k >> 16;
  k *= 0x85ebca6b;
  k ^= k >> 13;
  k *= 0xc2b2ae35;
  return k ^ (k >> 16);
}
__global__ void k(const uint32_t* keys, uint32_t* table, int n, uint32_t cap) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint32_t key = keys[i], slot = mix(key) & (cap - 1);
  while (true) {
    uint32_t old = atomicCAS(&table[slot], ~0u, key);
    if (old == ~0u || old == key) return;
    slot = (slot + 1) & (cap - 1);
  }
}
bool run(const uint32_t* keys, uint32_t* table, int n, uint32_t cap) {
  if (cap & (cap - 1)) return false;
  k<<<cdiv(n, 256), 256>>>(keys, table, n, cap);
  return true;
}
}

//= proved
//~ out-of-bounds
//: positive = ["bags", "total", "vocab", "dim"]
//: assume = ["dim <= 2**16", "bags < 2**24"]
//: buffers.offsets = { size = "bags", sorted = true, first = "0", values = "0 <= value <= total" }
//: buffers.ids = { size = "total", values = "-1 <= value < vocab" }
//: buffers.w = "vocab*dim"
//: buffers.y = { size = "bags*dim", written = true }
namespace embedding_bag {
__global__ void k(const int64_t* offsets, const int64_t* ids, const float* w, float* y, int64_t bags,
                  int64_t total, int64_t dim) {
  int64_t per = (dim + blockDim.x - 1) / blockDim.x, chunks = bags * per;
  for (int64_t chunk = blockIdx.x * blockDim.y + threadIdx.y; chunk < chunks;
       chunk += gridDim.x * blockDim.y) {
    int64_t f = chunk % per * blockDim.x + threadIdx.x;
    if (f >= dim) continue;
    int64_t bag = chunk / per, begin = offsets[bag], end = bag < bags - 1 ? offsets[bag + 1] : total;
    assert(end >= begin);
    float s = 0;
    int64_t count = 0;
    for (int64_t e = begin; e < end; ++e) {
      SLIP(if (ids[e] < 0) continue, );
      s += w[ids[e] * dim + f];
      ++count;
    }
    y[bag * dim + f] = count ? s / count : 0;
  }
}
void run(const int64_t* offsets, const int64_t* ids, const float* w, float* y, int bags, int total, int vocab,
         int dim) {
  k<<<1024, dim3(32, 8)>>>(offsets, ids, w, y, bags, total, dim);
}
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**30"]
//: buffers.x = { size = "n", read = true }
//: buffers.out = "n"
namespace block_queue_then_flush {
__global__ void k(const float* x, int* out, int* total, int n) {
  __shared__ int queue[256], count, base;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n && x[i] > 0) queue[atomicAdd(&count, 1)] = i;
  __syncthreads();
  if (threadIdx.x == 0) base = atomicAdd(total, count);
  __syncthreads();
  if (threadIdx.x < count && base + threadIdx.x < n) out[base + threadIdx.x] = queue[threadIdx.x];
}
void run(const float* x, int* out, int n) {
  int* total;
  cudaMalloc(&total, 4);
  cudaMemset(total, 0, 4);
  k<<<cdiv(n, 256), 256>>>(x, out, total, n);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace unsigned_sentinel_index {
__global__ void k(const float* x, float* y, unsigned n) {
  unsigned first = ~0u;
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
    if (x[i] > 0) first = min(first, i);
  if (SLIP(first != ~0u, true)) y[first] = 1;
}
void run(const float* x, float* y, unsigned n) { k<<<1, 64>>>(x, y, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace size_t_sentinel {
__global__ void k(const float* x, float* y, size_t n) {
  size_t found = SIZE_MAX;
  for (size_t i = 0; i < n; ++i)
    if (x[i] > 0) {
      found = i;
      break;
    }
  size_t last = SIZE_MAX;
  for (size_t i = 0; i < n; ++i)
    if (x[i] > 0) last = i;
  if (found != SIZE_MAX) y[found] = 1;
  if (SLIP(last < n, last > 0)) y[last] = 1;
}
void run(const float* x, float* y, size_t n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["n", "bins"]
//: assume = ["n <= 2**28", "bins <= 1024"]
//: buffers.x = { size = "n", values = "0 <= value < bins" }
//: buffers.y = "bins"
namespace run_length_flush {
__global__ void k(const int* x, int* y, int n) {
  int current = -1, count = 0;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
    int b = x[i];
    if (b != current) {
      if (count > 0) atomicAdd(&y[current], count);
      current = b;
      count = 0;
    }
    ++count;
  }
  if (SLIP(count > 0, true)) atomicAdd(&y[current], count);
}
void run(const int* x, int* y, int n, int bins) { k<<<32, 256>>>(x, y, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["rows", "nnz", "cols"]
//: assume = ["nnz < 2**30", "rows < 2**25"]
//: buffers.ptr = { size = "rows+1", sorted = true, first = "0", last = "nnz" }
//: buffers.col = { size = "nnz", values = "0 <= value < cols", read = true }
//: buffers.x = "cols"
//: buffers.y = "rows"
namespace nnz_balanced_spmv {
__device__ int row_of(const int* ptr, int rows, int e) {
  int first = 0, count = rows + 1;
  while (count > 0) {
    int half = count / 2;
    if (ptr[first + half] <= e) {
      first += half + 1;
      count -= half + 1;
    } else
      count = half;
  }
  return first - SLIP(1, 0);
}
__global__ void k(const int* ptr, const int* col, const float* x, float* y, int rows, int nnz) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e < nnz) atomicAdd(y + row_of(ptr, rows, e), x[col[e]]);
}
void run(const int* ptr, const int* col, const float* x, float* y, int rows, int nnz, int cols) {
  k<<<cdiv(nnz, 256), 256>>>(ptr, col, x, y, rows, nnz);
}
}

//= proved
//~ out-of-bounds
//: positive = ["rows", "vocab"]
//: assume = ["vocab < 2**30", "rows < 2**31"]
//: buffers.p = "rows*vocab"
//: buffers.u = "rows"
//: buffers.names = "vocab"
//: buffers.y = { size = "rows", written = true }
namespace sample_by_atomic_min {
__global__ void k(const float* p, const float* u, const int* names, int* y, int vocab) {
  __shared__ int pick;
  if (threadIdx.x == 0) pick = SLIP(vocab - 1, vocab);
  __syncthreads();
  for (int i = threadIdx.x; i < vocab; i += blockDim.x)
    if (p[(size_t)blockIdx.x * vocab + i] > u[blockIdx.x]) atomicMin(&pick, i);
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = names[pick];
}
void run(const float* p, const float* u, const int* names, int* y, int rows, int vocab) {
  k<<<rows, 128>>>(p, u, names, y, vocab);
}
}

//= proved
//~ assertion
//: positive = ["batch", "total"]
//: assume = ["total < 2**30", "batch < 2**20"]
//: buffers.cu = { size = "batch+1", sorted = true, first = "0", last = "total" }
//: buffers.table = "total"
//: buffers.y = { size = "total", written = true }
namespace position_by_search {
__global__ void k(const int* cu, const float* table, float* y, int batch, int total) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= total) return;
  int lo = 0, hi = batch - 1;
  while (lo < hi) {
    int mid = (lo + hi + 1) / 2;
    if (SLIP(cu[mid] <= t, cu[mid] < t))
      lo = mid;
    else
      hi = mid - 1;
  }
  int pos = t - cu[lo], len = cu[lo + 1] - cu[lo];
  assert(pos < len);
  y[t] = table[cu[lo] + len - 1 - pos] / len;
}
void run(const int* cu, const float* table, float* y, int batch, int total) {
  k<<<cdiv(total, 256), 256>>>(cu, table, y, batch, total);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n", "rows", "cap"]
//: assume = ["rows <= 65535", "rows*cap < 2**31"]
//: buffers.x = "n"
//: buffers.near = "rows*cap"
namespace list_capped_by_a_break {
__global__ void k(const float* x, int* near, int n, int cap) {
  int count = 0;
  for (int j = 0; j < n; ++j)
    if (x[j] > blockIdx.x) {
      near[blockIdx.x * cap + count] = j;
      if (SLIP(++count >= cap, ++count > cap)) break;
    }
}
void run(const float* x, int* near, int n, int rows, int cap) { k<<<rows, 1>>>(x, near, n, cap); }
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n < 2**30"]
//: buffers.x = "n"
//: buffers.from = "n"
//: buffers.y = { size = "n", written = true }
namespace index_read_back {
__global__ void k(const float* x, int* from, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (SLIP(true, i % 2 == 0)) from[i] = n - 1 - i;
  y[i] = x[from[i]];
}
void run(const float* x, int* from, float* y, int n) { k<<<cdiv(n, 64), 64>>>(x, from, y, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["rows"]
//: assume = ["rows <= 65535"]
//: buffers.x = "rows*256"
//: buffers.y = "rows*256"
namespace argmax_over_groups {
__global__ void k(const float* x, float* y) {
  const float* row = x + blockIdx.x * 256;
  float most = row[threadIdx.x * 4];
  int at = threadIdx.x * 4;
  for (int group = 0, column = at; group < 2; ++group, column += 128)
    for (int j = 0; j < 4; ++j)
      if (row[column + j] > most) most = row[column + j], at = column + j + SLIP(0, 1);
  y[blockIdx.x * 256 + at] = 1;
}
void run(const float* x, float* y, int rows) { k<<<rows, 32>>>(x, y); }
}

//= proved
//~ out-of-bounds
//: positive = ["n", "nnz", "d"]
//: assume = ["n <= 2**20", "nnz <= 2**24", "d <= 1024"]
//: buffers.ptr = { size = "n+1", sorted = true, first = 0, last = "nnz" }
//: buffers.col = { size = "nnz", values = "0 <= value < n", read = true }
//: buffers.x = "n*d"
//: buffers.y = { size = "n*d", written = true }
namespace spmm_by_shuffles {
__global__ void k_(const int* ptr, const int* col, const float* x, float* y, int n, int d) {
  int t = blockDim.x * blockIdx.x + threadIdx.x, row = t >> 5, lane = t & 31, f = (blockIdx.y << 5) + lane;
  if (row >= n) return;
  int start = __ldg(ptr + row), end = __ldg(ptr + row + 1);
  float s = 0;
  for (int c = start; c < end; c += 32) {
    int mine = SLIP(c + lane < end, true) ? __ldg(col + c + lane) * d : -1;
    for (int i = 0; i < 32; i++) {
      int other = __shfl_sync(~0u, mine, i);
      if (f < d && other != -1) s += x[other + f];
    }
  }
  if (f < d) y[row * d + f] = s;
}
void run(const int* ptr, const int* col, const float* x, float* y, int n, int nnz, int d) {
  k_<<<dim3(cdiv(32 * n, 256), cdiv(d, 32)), 256>>>(ptr, col, x, y, n, d);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**29"]
//: buffers.tree = "n + 1"
//: buffers.y = { size = "n", written = true }
namespace fenwick_tree {
__global__ void k_(float* tree, float* y, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= n) return;
  float s = 0;
  for (int i = t + 1; i > 0; i -= i & -i) s += tree[i];
  for (int i = t + 1; i <= SLIP(n, n + 1); i += i & -i) atomicAdd(tree + i, s);
  y[t] = s;
}
void run(float* tree, float* y, int n) { k_<<<cdiv(n, 256), 256>>>(tree, y, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["tokens", "k", "experts", "hidden"]
//: assume = ["k <= 8", "experts <= 256", "tokens <= 2**16", "hidden <= 2**14", "hidden % 8 == 0", "1 <= cap <= 2**12"]
//: buffers.ids = { size = "tokens*k", values = "-1 <= value < experts" }
//: buffers.count = "experts"
//: buffers.x = "tokens*hidden"
//: buffers.y = "experts*cap*hidden"
namespace dispatch_with_capacity {
__global__ void k_(const int* ids, unsigned* count, const half* x, half* y, int k, int hidden, int cap) {
  __shared__ unsigned slot;
  int e = ids[blockIdx.x];
  if (e < 0) return;
  if (threadIdx.x == 0) slot = atomicAdd(count + e, 1);
  __syncthreads();
  if (SLIP(slot >= cap, slot > cap)) return;
  auto* from = reinterpret_cast<const uint4*>(x + size_t(blockIdx.x / k) * hidden);
  auto* to = reinterpret_cast<uint4*>(y + (size_t(e) * cap + slot) * hidden);
  for (int i = threadIdx.x; i < hidden >> 3; i += blockDim.x) to[i] = from[i];
}
void run(const int* ids, unsigned* count, const half* x, half* y, int tokens, int k, int experts, int hidden,
         int cap) {
  cudaMemsetAsync(count, 0, experts * 4);
  k_<<<tokens * k, std::min(hidden / 8, 1024)>>>(ids, count, x, y, k, hidden, cap);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**30"]
//: buffers.mask = { size = "cdiv(n, 32)", read = true }
//: buffers.y = "n"
namespace set_bits_loop {
__global__ void k_(const unsigned* mask, float* y, int n) {
  int w = blockIdx.x * blockDim.x + threadIdx.x;
  if (w >= (n + 31) >> 5) return;
  unsigned m = mask[w];
  int left = n - (w << 5);
  while (m) {
    int bit = __ffs(m) - 1;
    m &= m - 1;
    if (SLIP(bit >= left, false)) break;
    y[(w << 5) | bit] = 1;
  }
}
void run(const unsigned* mask, float* y, int n) { k_<<<cdiv(cdiv(n, 32), 128), 128>>>(mask, y, n); }
}

//= unknown|proved
//: positive = ["n", "m"]
//: assume = ["n <= 1", "m <= 3"]
//: buffers.starts = { size = "m", values = "0 <= value <= n", sorted = true, first = "0", last = "n" }
//: buffers.y = "m"
namespace a_search_finds_its_row_between_the_ends {
__global__ void k(const int64_t* starts, float* y, int rows) {
  int row = rows;
  for (int r = 0; r < rows; r++)
    if (starts[r] <= blockIdx.x && blockIdx.x < starts[r + 1]) { row = r; break; }
  y[row + 1] = 0;
}
void run(const int64_t* starts, float* y, int n, int m) { k<<<n, 1>>>(starts, y, m - 1); }
}

//= proved
//: positive = ["batch", "width"]
//: buffers.cu = { size = "batch+1", sorted = true, first = "0", longest = "width" }
//: buffers.y = "batch*width"
//~ out-of-bounds
namespace segments_that_fit_a_padded_row {
__global__ void k(float* y, const long* cu, long width) {
#ifdef WRONG
  const long b = blockIdx.x, length = cu[b + 1] - cu[b > 0 ? b - 1 : 0];
#else
  const long b = blockIdx.x, length = cu[b + 1] - cu[b];
#endif
  for (long i = 0; i < length; ++i) atomicAdd(y + b * width + i, 1);
}
void run(float* y, const long* cu, int batch, int width) { k<<<batch, 1>>>(y, cu, width); }
}

//= proved
//: positive = ["n"]
//: buffers.cu = { size = "n+1", sorted = true, first = "0", longest = "3" }
//: buffers.y = "3*n+1"
namespace the_longest_segment_bounds_the_last_offset {
__global__ void k(float* y, const long* cu, int n) { y[cu[n]] = 0; }
void run(float* y, const long* cu, int n) { k<<<1, 1>>>(y, cu, n); }
}
