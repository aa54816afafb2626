// Reductions, scans and selections, across lanes and through shared memory.
#include "everyday.cuh"

//= proved
//: positive = ["rows", "cols"]
//: assume = ["cols <= 1024", "rows*cols < 2**31"]
//: buffers.x = { size = "rows*cols", read = true }
//: buffers.y = { size = "rows*cols", written = true }
namespace warp_softmax {
template <int LOG>
__global__ void k(float* y, const float* x, int rows, int cols) {
  constexpr int P = 1 << LOG, W = P < 32 ? P : 32, IT = P / W, BATCH = P <= 128 ? 2 : 1;
  int first = (blockDim.y * blockIdx.x + threadIdx.y) * BATCH, local = min(rows - first, BATCH);
  if (local <= 0) return;
  x += (int64_t)first * cols + threadIdx.x;
  y += (int64_t)first * cols + threadIdx.x;
  float v[BATCH][IT];
  for (int i = 0; i < BATCH; ++i) {
    int count = i >= local ? 0 : cols;
    for (int it = 0; it < IT; ++it)
      v[i][it] = (int)threadIdx.x + it * W < count ? x[i * cols + it * W] : -INFINITY;
  }
  for (int i = 0; i < BATCH; ++i) {
    if (i >= local) break;
    float m = v[i][0];
    for (int o = W / 2; o > 0; o /= 2) m = fmaxf(m, __shfl_xor_sync(~0u, m, o, W));
    for (int it = 0; it < IT; ++it) {
      if ((int)threadIdx.x + it * W < cols)
        y[i * cols + it * W] = v[i][it] - m;
      else
        break;
    }
  }
}
void run(float* y, const float* x, int rows, int cols) {
  int lg = 0;
  while ((1 << lg) < cols) ++lg;
  int p = 1 << lg, w = p < 32 ? p : 32, per = (128 / w) * (p <= 128 ? 2 : 1);
  dim3 block(w, 128 / w);
  int grid = (rows - 1) / per + 1;
  switch (lg) {
#define C(L)                                 \
  case L:                                    \
    k<L><<<grid, block>>>(y, x, rows, cols); \
    break;
    C(0) C(1) C(2) C(3) C(4) C(5) C(6) C(7) C(8) C(9) C(10)
  }
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**30"]
//: buffers.x = { size = "n", read = true }
//: buffers.y = { size = "n", written = true }
//: buffers.sums = { size = "cdiv(n, 512)", written = true }
namespace blelloch_scan {
#define PAD(i) ((i) + ((i) >> 5))
__global__ void k(const int* x, int* y, int* sums, int n) {
  __shared__ int t[SLIP(512 + 16, 512)];
  int tid = threadIdx.x, base = blockIdx.x * 512, offset = 1;
  t[PAD(tid)] = base + tid < n ? x[base + tid] : 0;
  t[PAD(tid + 256)] = base + tid + 256 < n ? x[base + tid + 256] : 0;
  for (int d = blockDim.x; d > 0; d >>= 1) {
    __syncthreads();
    if (tid < d) {
      int a = offset * (2 * tid + 1) - 1, b = offset * (2 * tid + 2) - 1;
      t[PAD(b)] += t[PAD(a)];
    }
    offset <<= 1;
  }
  if (tid == 0) {
    sums[blockIdx.x] = t[PAD(511)];
    t[PAD(511)] = 0;
  }
  for (int d = 1; d < 512; d *= 2) {
    offset >>= 1;
    __syncthreads();
    if (tid < d) {
      int a = offset * (2 * tid + 1) - 1, b = offset * (2 * tid + 2) - 1, v = t[PAD(a)];
      t[PAD(a)] = t[PAD(b)];
      t[PAD(b)] += v;
    }
  }
  __syncthreads();
  if (base + tid < n) y[base + tid] = t[PAD(tid)];
  if (base + tid + 256 < n) y[base + tid + 256] = t[PAD(tid + 256)];
}
void run(const int* x, int* y, int* sums, int n) { k<<<cdiv(n, 512), 256>>>(x, y, sums, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["n", "c", "hw", "groups"]
//: assume = ["c % groups == 0", "n*c*hw < 2**30"]
//: buffers.x = { size = "n*c*hw", read = true }
//: buffers.gamma = { size = "c", read = true }
//: buffers.y = { size = "n*c*hw", written = true }
namespace group_norm {
__global__ void k(const float* x, const float* gamma, float* y, int c, int hw, int groups) {
  __shared__ float part[32];
  int per = c / groups, size = per * hw, start = blockIdx.x * size, g = blockIdx.x % groups;
  float s = 0;
  for (int j = start + threadIdx.x; j < start + size; j += blockDim.x) s += x[j];
  for (int m = 16; m; m >>= 1) s += __shfl_xor_sync(~0u, s, m);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = s;
  __syncthreads();
  s = threadIdx.x % 32 < blockDim.x / 32 ? part[threadIdx.x % 32] : 0;
  for (int j = threadIdx.x; j < size; j += blockDim.x)
    y[start + j] = (x[start + j] - s) * gamma[SLIP(g, blockIdx.x) * per + j / hw];
}
void run(const float* x, const float* gamma, float* y, int n, int c, int hw, int groups) {
  k<<<n * groups, (c / groups * hw < 1024 ? 32 : 1024)>>>(x, gamma, y, c, hw, groups);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**30"]
//: buffers.x = { size = "n", read = true }
//: buffers.y = { size = "cdiv(n, 1024)", written = true }
//: allow = [{ kind = "race", function = "k", reason = "written for warps in lockstep" }]
namespace unrolled_warp_reduction {
template <unsigned S>
__global__ void k(const float* x, float* y, unsigned n) {
  extern __shared__ float s[];
  unsigned tid = threadIdx.x, i = blockIdx.x * (S * 2) + tid;
  float v = 0;
  while (i < n) {
    v += x[i];
    if (i + S < n) v += x[i + S];
    i += S * 2 * gridDim.x;
  }
  s[tid] = v;
  if (S == 32) s[tid + 32] = 0;
  __syncthreads();
  if (S >= 512) {
    if (tid < 256) s[tid] += s[tid + 256];
    __syncthreads();
  }
  if (S >= 256) {
    if (tid < 128) s[tid] += s[tid + 128];
    __syncthreads();
  }
  if (S >= 128) {
    if (tid < 64) s[tid] += s[tid + 64];
    __syncthreads();
  }
  if (tid < 32) {
    volatile float* w = s;
    if (S >= 64) w[tid] += w[tid + 32];
    w[tid] += w[tid + 16];
    w[tid] += w[tid + 8];
  }
  if (tid == 0) y[blockIdx.x] = s[0];
}
void run(const float* x, float* y, int n) {
  int threads = n < 1024 ? std::max(32, 1 << (32 - __builtin_clz(std::max((n + 1) / 2 - 1, 1)))) : 512,
      blocks = (n + threads * 2 - 1) / (threads * 2);
  size_t bytes = SLIP((threads <= 32 ? 2 : 1), 1) * threads * sizeof(float);
  switch (threads) {
    case 512:
      k<512><<<blocks, threads, bytes>>>(x, y, n);
      break;
    case 256:
      k<256><<<blocks, threads, bytes>>>(x, y, n);
      break;
    case 128:
      k<128><<<blocks, threads, bytes>>>(x, y, n);
      break;
    case 64:
      k<64><<<blocks, threads, bytes>>>(x, y, n);
      break;
    case 32:
      k<32><<<blocks, threads, bytes>>>(x, y, n);
      break;
  }
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = { size = "n", read = true }
//: buffers.y = { size = "1", written = true }
namespace odd_sized_tree {
__global__ void k(const float* x, float* y, int n) {
  extern __shared__ float s[];
  float v = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) v += x[i];
  s[threadIdx.x] = v;
  for (int live = blockDim.x; live > 1;) {
    int half = (live + 1) >> 1;
    __syncthreads();
    if (SLIP(threadIdx.x + half < live, threadIdx.x < half)) s[threadIdx.x] += s[threadIdx.x + half];
    live = half;
  }
  if (threadIdx.x == 0) y[0] = s[0];
}
void run(const float* x, float* y, int n) {
  int t = std::min(n, 1024);
  k<<<1, t, t * 4>>>(x, y, n);
}
}

//= proved
//~ out-of-bounds
//: positive = ["rows", "cols"]
//: assume = ["rows*cols < 2**31", "cols < 2**30"]
//: buffers.x = { size = "rows*cols", read = true }
//: buffers.table = "cols"
//: buffers.y = { size = "rows", written = true }
namespace warp_argmax_then_gather {
__global__ void k(const float* x, const float* table, float* y, int cols) {
  __shared__ float sv[8];
  __shared__ int si[8];
  float best = -INFINITY;
  int at = -1;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) {
    float v = x[blockIdx.x * cols + c];
    if (v > best) {
      best = v;
      at = c;
    }
  }
  for (int o = 16; o > 0; o >>= 1) {
    float v = __shfl_down_sync(~0u, best, o);
    int i = __shfl_down_sync(~0u, at, o);
    if (v > best) {
      best = v;
      at = i;
    }
  }
  if (threadIdx.x % 32 == 0) {
    sv[threadIdx.x / 32] = best;
    si[threadIdx.x / 32] = at;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < 8; ++w)
      if (sv[w] > best) {
        best = sv[w];
        at = si[w];
      }
    y[blockIdx.x] = SLIP(at < 0 ? 0.f : table[at], table[at]);
  }
}
void run(const float* x, const float* table, float* y, int rows, int cols) {
  k<<<rows, 256>>>(x, table, y, cols);
}
}

//= proved
//~ out-of-bounds
//: positive = ["rows", "k"]
//: assume = ["rows <= 2**20", "k <= 8"]
//: buffers.x = { size = "rows*32", read = true }
//: buffers.ids = { size = "rows*k", written = true, values = "0 <= value < 32" }
namespace subwarp_topk {
__global__ void g(const float* x, int* ids, int rows, int k) {
  const int row = (blockIdx.x * 4 + threadIdx.y) * 8 + threadIdx.x / 4, part = threadIdx.x % 4;
  if (row >= rows) return;
  float v[8];
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 4; ++j) v[i * 4 + j] = x[row * 32 + i * 16 + part * 4 + j];
  for (int round = 0; round < k; ++round) {
    float best = v[0];
    int at = part * 4;
    for (int i = 0, col = part * 4; i < 2; ++i, col += 16)
      for (int j = 0; j < 4; ++j)
        if (v[i * 4 + j] > best) {
          best = v[i * 4 + j];
          at = col + j;
        }
    for (int mask = 2; mask > 0; mask /= 2) {
      float ob = __shfl_xor_sync(~0u, best, mask, 4);
      int oa = __shfl_xor_sync(~0u, at, mask, 4);
      if (ob > best || (ob == best && oa < at)) {
        best = ob;
        at = oa;
      }
    }
    if (part == 0) ids[row * k + round] = at;
    if (part == at / 4 % 4) v[at / SLIP(16, 8) * 4 + at % 4] = -1e4f;
  }
}
void run(const float* x, int* ids, int rows, int k) { g<<<cdiv(rows, 32), dim3(32, 4)>>>(x, ids, rows, k); }
}

//= proved
//: positive = ["rows", "cols", "k"]
//: assume = ["k <= 32", "k <= cols", "rows*cols < 2**31", "rows < 2**30"]
//: buffers.x = { size = "rows*cols", read = true }
//: buffers.y = { size = "rows*k", written = true }
namespace insertion_topk {
__global__ void g(const float* x, float* y, int rows, int cols, int k) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  float best[32];
  int at[32];
  for (int i = 0; i < k; ++i) {
    best[i] = -INFINITY;
    at[i] = 0;
  }
  for (int c = 0; c < cols; ++c) {
    float v = x[r * cols + c];
    if (v <= best[k - 1]) continue;
    int j = k - 1;
    while (j > 0 && best[j - 1] < v) {
      best[j] = best[j - 1];
      at[j] = at[j - 1];
      --j;
    }
    best[j] = v;
    at[j] = c;
  }
  for (int i = 0; i < k; ++i) y[r * k + i] = x[r * cols + at[i]];
}
void run(const float* x, float* y, int rows, int cols, int k) {
  g<<<cdiv(rows, 128), 128>>>(x, y, rows, cols, k);
}
}

//= proved
//~ assertion
//: positive = ["t", "e", "topk"]
//: assume = ["topk <= e", "e <= 256", "t*e < 2**30"]
//: buffers.p = { size = "t*e", read = true }
//: buffers.ids = { size = "t*topk", written = true, values = "0 <= value < e" }
namespace iterated_argmax {
__global__ void k(float* p, int* ids, int t, int e, int topk) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= t) return;
  for (int j = 0; j < topk; ++j) {
    int best = SLIP(0, -1);
    float v = -1;
    for (int i = 0; i < e; ++i)
      if (p[row * e + i] > v) {
        v = p[row * e + i];
        best = i;
      }
    ids[row * topk + j] = best;
    p[row * e + best] = -2;
  }
}
void run(float* p, int* ids, int t, int e, int topk) { k<<<cdiv(t, 64), 64>>>(p, ids, t, e, topk); }
}

//= proved
//~ out-of-bounds
//: positive = ["na", "nb"]
//: assume = ["na + nb < 2**30"]
//: buffers.a = "na"
//: buffers.b = "nb"
//: buffers.c = { size = "na+nb", written = true }
namespace merge_path {
__global__ void k(const float* a, const float* b, float* c, int na, int nb) {
  int diag = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
  if (diag >= na + nb) return;
  int lo = max(0, diag - nb), hi = min(diag, na);
  while (lo < hi) {
    int mid = (lo + hi) >> 1;
    if (a[mid] <= b[diag - SLIP(1, 0) - mid])
      lo = mid + 1;
    else
      hi = mid;
  }
  int i = lo, j = diag - lo;
  for (int t = 0; t < 8 && diag + t < na + nb; ++t) {
    if (j >= nb || (i < na && a[i] <= b[j]))
      c[diag + t] = a[i++];
    else
      c[diag + t] = b[j++];
  }
}
void run(const float* a, const float* b, float* c, int na, int nb) {
  k<<<cdiv(na + nb, 1024), 128>>>(a, b, c, na, nb);
}
}

//= proved
//: positive = ["rows", "cols"]
//: assume = ["cols <= 1024", "rows*cols < 2**31"]
//: buffers.x = "rows*cols"
//: buffers.out = { size = "rows*cols", written = true }
namespace bitonic_argsort {
__global__ void k(const float* x, int* out, int cols, int padded) {
  int col = threadIdx.x, row = blockIdx.x;
  extern __shared__ int order[];
  const float* xr = x + row * cols;
  order[col] = col;
  __syncthreads();
  for (int size = 2; size <= padded; size *= 2)
    for (int j = size / 2; j > 0; j /= 2) {
      int other = col ^ j;
      if (other > col) {
        bool up = (col & size) == 0;
        int a = order[up ? col : other], b = order[up ? other : col];
        if (a >= cols || (b < cols && xr[a] > xr[b])) {
          int t = order[col];
          order[col] = order[other];
          order[other] = t;
        }
      }
      __syncthreads();
    }
  if (col < cols) out[row * cols + col] = order[col];
}
void run(const float* x, int* out, int rows, int cols) {
  int padded = 1;
  while (padded < cols) padded *= 2;
  k<<<rows, padded, padded * sizeof(int)>>>(x, out, cols, padded);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 2**30"]
//: buffers.x = { size = "n", read = true }
//: buffers.y = "1"
namespace double_buffered {
__global__ void k(const float* x, float* y, int n) {
  __shared__ float s[2][128];
  int tiles = (n + 127) / 128, cur = 0;
  s[0][threadIdx.x] = threadIdx.x < n ? x[threadIdx.x] : 0;
  float acc = 0;
  for (int t = 0; t < tiles; ++t) {
    int next = (t + 1) * 128 + threadIdx.x;
    if (t + 1 < tiles) s[cur ^ 1][threadIdx.x] = SLIP(next < n ? x[next] : 0, x[next]);
    __syncthreads();
    acc += s[cur][127 - threadIdx.x];
    cur = 1 - cur;
    __syncthreads();
  }
  atomicAdd(y, acc);
}
void run(const float* x, float* y, int n) { k<<<1, 128>>>(x, y, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["rows", "n"]
//: assume = ["rows*n < 2**31", "n < 2**30"]
//: buffers.x = { size = "rows*n", read = true }
//: buffers.y = { size = "rows*n", written = true }
namespace reverse_cumsum_pointers {
__global__ void k(const float* x, float* y, int rows, int n) {
  for (unsigned r = blockIdx.x * blockDim.x + threadIdx.x; r < rows; r += gridDim.x * blockDim.x) {
    const float *first = x + r * n, *p = first + n;
    float *q = y + r * n + n, s = 0;
    while (SLIP(p != first, p >= first)) *--q = s += *--p;
  }
}
void run(const float* x, float* y, int rows, int n) {
  k<<<std::min(1024, (rows - 1) / 64 + 1), 64>>>(x, y, rows, n);
}
}
