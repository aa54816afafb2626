// Ways in which extensions index tensors that they do not check.
#include <torch/extension.h>

using torch::Tensor;

template <int D>
__global__ void head_kernel(float* o, const float* x, int64_t rows) {
  int64_t r = blockIdx.x;
  for (int i = threadIdx.x; i < D; i += 32) o[r * D + i] = x[r * D + i];
}
void by_head(Tensor out, Tensor x) {
  int64_t rows = x.size(0);
  switch (x.size(1)) {
    case 64:
      head_kernel<64><<<rows, 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), rows);
      break;
    case 128:
      head_kernel<128><<<rows, 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), rows);
      break;
    case 256:
      head_kernel<256><<<rows, 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), rows);
      break;
    default:
      TORCH_CHECK(false, "head");
  }
}

__global__ void embedding_backward_kernel(float* g, const float* go, const int64_t* ids, int64_t d,
                                          int64_t pad) {
  int64_t id = ids[blockIdx.x];
  if (id == pad) return;
  for (int64_t c = threadIdx.x; c < d; c += 64) atomicAdd(g + id * d + c, go[blockIdx.x * d + c]);
}
Tensor embedding_backward(Tensor grad, Tensor ids, int64_t vocab, int64_t pad) {
  auto g = torch::zeros({vocab, grad.size(1)}, grad.options());
  embedding_backward_kernel<<<grad.size(0), 64>>>(g.data_ptr<float>(), grad.data_ptr<float>(),
                                                  ids.data_ptr<int64_t>(), grad.size(1), pad);
  return g;
}

__global__ void crop_kernel(float* o, const float* x, int64_t H, int64_t W, int64_t h, int64_t w, int64_t top,
                            int64_t left) {
  int64_t b = blockIdx.x;
  for (int64_t i = 0; i < h; ++i)
    for (int64_t j = threadIdx.x; j < w; j += 32)
      o[(b * h + i) * w + j] = x[(b * H + top + i) * W + left + j];
}
void crop(Tensor out, Tensor x, int64_t top, int64_t left) {
  crop_kernel<<<x.size(0), 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.size(1), x.size(2),
                                 out.size(1), out.size(2), top, left);
}

__global__ void append_kernel(float* cache, const float* k, const int* pos, int64_t S, int64_t T, int64_t d) {
  int64_t b = blockIdx.x;
  for (int64_t t = 0; t < T; ++t)
    for (int64_t c = threadIdx.x; c < d; c += 32)
      cache[(b * S + pos[b] + t) * d + c] = k[(b * T + t) * d + c];
}
void append(Tensor cache, Tensor k, Tensor pos) {
  append_kernel<<<k.size(0), 32>>>(cache.data_ptr<float>(), k.data_ptr<float>(), pos.data_ptr<int>(),
                                   cache.size(1), k.size(1), k.size(2));
}

__global__ void moduli_kernel(int* o, const int* x, const int* m, int64_t n) {
  for (int64_t i = threadIdx.x; i < n; i += 64) o[i] = x[i] % m[i];
}
void moduli(Tensor o, Tensor x, Tensor m) {
  moduli_kernel<<<1, 64>>>(o.data_ptr<int>(), x.data_ptr<int>(), m.data_ptr<int>(), x.numel());
}

__global__ void pad_kernel(float* o, const float* x, const int* cu, int64_t maxlen, int64_t d) {
  int64_t b = blockIdx.x, s = cu[b], len = cu[b + 1] - s;
  for (int64_t t = 0; t < len; ++t)
    for (int64_t c = threadIdx.x; c < d; c += 32)
      if (t < maxlen) o[(b * maxlen + t) * d + c] = x[(s + t) * d + c];
}
void pad(Tensor o, Tensor x, Tensor cu) {
  pad_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), cu.data_ptr<int>(), o.size(1),
                                x.size(1));
}

__global__ void lora_kernel(float* y, const float* x, const float* w, const int64_t* idx, int64_t layers,
                            int64_t layer, int64_t in, int64_t out) {
  int64_t a = idx[blockIdx.x];
  if (a < 0) return;
  a = a * layers + layer;
  for (int64_t o = threadIdx.x; o < out; o += 32) {
    float s = 0;
    for (int64_t i = 0; i < in; ++i) s += w[(a * out + o) * in + i] * x[blockIdx.x * in + i];
    y[blockIdx.x * out + o] += s;
  }
}
void lora(Tensor y, Tensor x, Tensor w, Tensor idx, int64_t layer) {
  lora_kernel<<<x.size(0), 32>>>(y.data_ptr<float>(), x.data_ptr<float>(), w.data_ptr<float>(),
                                 idx.data_ptr<int64_t>(), w.size(1), layer, x.size(1), y.size(1));
}

__global__ void copy_blocks_kernel(float* dst, const float* src, const int64_t* map, int64_t n) {
  int64_t a = map[2 * (int64_t)blockIdx.x], b = map[2 * (int64_t)blockIdx.x + 1];
  for (int64_t i = threadIdx.x; i < n; i += 32) dst[b * n + i] = src[a * n + i];
}
void copy_blocks(Tensor dst, Tensor src, Tensor map) {
  copy_blocks_kernel<<<map.size(0), 32>>>(dst.data_ptr<float>(), src.data_ptr<float>(),
                                          map.data_ptr<int64_t>(), src[0].numel());
}

__global__ void chunk_sums_kernel(float* o, const float* x, const int* st, const int* ln) {
  int64_t s = st[blockIdx.x];
  float a = 0;
  for (int64_t i = 0; i < ln[blockIdx.x]; ++i) a += x[s + i];
  o[blockIdx.x] = a;
}
void chunk_sums(Tensor o, Tensor x, Tensor st, Tensor ln) {
  chunk_sums_kernel<<<st.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), st.data_ptr<int>(),
                                       ln.data_ptr<int>());
}

__global__ void positions_kernel(float* o, const float* t, const int* start, int64_t T, int64_t d) {
  for (int64_t i = 0; i < T; ++i)
    for (int64_t c = threadIdx.x; c < d; c += 32)
      o[(blockIdx.x * T + i) * d + c] = t[(start[blockIdx.x] + i) * d + c];
}
void positions(Tensor o, Tensor table, Tensor start) {
  positions_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), table.data_ptr<float>(), start.data_ptr<int>(),
                                      o.size(1), table.size(1));
}

__global__ void wrong_stride_kernel(float* o, const float* x, int64_t R, int64_t C) {
  for (int64_t r = 0; r < R; ++r)
    for (int64_t c = threadIdx.x; c < C; c += 32) o[r * C + c] = x[r * R + c];
}
void wrong_stride(Tensor o, Tensor x) {
  wrong_stride_kernel<<<1, 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), x.size(0), x.size(1));
}

__global__ void cross_entropy_kernel(float* loss, const float* z, const int64_t* y, int64_t V) {
  int64_t r = blockIdx.x, t = y[r];
  loss[r] = t == -100 ? 0 : z[r * V + t];
}
Tensor cross_entropy(Tensor z, Tensor y) {
  auto l = torch::empty({z.size(0)}, z.options());
  cross_entropy_kernel<<<z.size(0), 1>>>(l.data_ptr<float>(), z.data_ptr<float>(), y.data_ptr<int64_t>(),
                                         z.size(1));
  return l;
}

__global__ void bmm_kernel(float* c, const float* a, const float* b, int64_t M, int64_t N, int64_t K,
                           int64_t sa, int64_t sb) {
  int64_t z = blockIdx.x;
  for (int64_t m = 0; m < M; ++m)
    for (int64_t n = threadIdx.x; n < N; n += 32) {
      float s = 0;
      for (int64_t k = 0; k < K; ++k) s += a[z * sa + m * K + k] * b[z * sb + k * N + n];
      c[(z * M + m) * N + n] = s;
    }
}
Tensor bmm(Tensor a, Tensor b) {
  auto c = torch::empty({a.size(0), a.size(1), b.size(2)}, a.options());
  bmm_kernel<<<a.size(0), 32>>>(c.data_ptr<float>(), a.data_ptr<float>(), b.data_ptr<float>(), a.size(1),
                                b.size(2), a.size(2), a.stride(0), b.size(0) == 1 ? 0 : b.stride(0));
  return c;
}

__global__ void partial_sums_kernel(float* part, const float* x, int64_t n) {
  float s = 0;
  for (int64_t i = blockIdx.x * 256ll + threadIdx.x; i < n; i += gridDim.x * 256ll) s += x[i];
  if (!threadIdx.x) part[blockIdx.x] = s;
}
void partial_sums(Tensor part, Tensor x) {
  partial_sums_kernel<<<std::min<int64_t>((x.numel() + 255) / 256, 1024), 256>>>(
      part.data_ptr<float>(), x.data_ptr<float>(), x.numel());
}

__global__ void paged_kernel(float* o, const float* kv, const int* ptr, const int* pages, const int* last,
                             int64_t ps, int64_t d) {
  int64_t b = blockIdx.x;
  int64_t n = ptr[b + 1] - ptr[b];
  for (int64_t p = 0; p < n; ++p) {
    int64_t m = p == n - 1 ? last[b] : ps;
    for (int64_t t = 0; t < m; ++t)
      for (int64_t c = threadIdx.x; c < d; c += 32) o[b * d + c] += kv[(pages[ptr[b] + p] * ps + t) * d + c];
  }
}
void paged(Tensor o, Tensor kv, Tensor ptr, Tensor pages, Tensor last) {
  paged_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), kv.data_ptr<float>(), ptr.data_ptr<int>(),
                                  pages.data_ptr<int>(), last.data_ptr<int>(), kv.size(1), kv.size(2));
}

template <int H>
__global__ void odd_halves_kernel(float* o, const float* x, int64_t heads) {
  for (int64_t h = 0; h < heads; ++h)
    for (int c = threadIdx.x; c < H / 2; c += 32)
      o[(blockIdx.x * heads + h) * (H / 2) + c] = x[(blockIdx.x * heads + h) * H + 2 * c + 1];
}
void odd_halves(Tensor o, Tensor x, int64_t heads, int64_t hd) {
  if (hd == 64)
    odd_halves_kernel<64><<<x.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), heads);
  else if (hd == 128)
    odd_halves_kernel<128><<<x.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), heads);
  else
    TORCH_CHECK(false);
}

__global__ void first_rows_kernel(float* out, const float* x, int64_t cols, int64_t step) {
  for (int64_t c = threadIdx.x; c < cols; c += 32) out[blockIdx.x * cols + c] = x[blockIdx.x * step + c];
}
void first_rows(Tensor out, Tensor x, bool batch_first) {
  first_rows_kernel<<<out.size(0), 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.size(2),
                                         batch_first ? x.stride(0) : x.stride(1));
}

__global__ void expand_kernel(int64_t* out, const int64_t* starts) {
  for (int64_t i = starts[blockIdx.x]; i < starts[blockIdx.x + 1]; ++i) out[i] = blockIdx.x;
}
Tensor expand(Tensor starts, int64_t count) {
  TORCH_CHECK(starts.size(0) > 1);
  auto out = torch::empty({count}, starts.options());
  expand_kernel<<<starts.size(0) - 1, 1>>>(out.data_ptr<int64_t>(), starts.data_ptr<int64_t>());
  return out;
}

__global__ void adam_kernel(float* p, float* m, const float* g, const float* lr, const bool* skip,
                            int64_t n) {
  if (*skip) return;
  for (int64_t i = blockIdx.x * 256ll + threadIdx.x; i < n; i += gridDim.x * 256ll) {
    m[i] += g[i];
    p[i] -= *lr * m[i];
  }
}
void adam(std::vector<Tensor> ps, std::vector<Tensor> ms, std::vector<Tensor> gs, Tensor lr, Tensor skip) {
  for (size_t t = 0; t < ps.size(); ++t)
    adam_kernel<<<32, 256>>>(ps[t].data_ptr<float>(), ms[t].data_ptr<float>(), gs[t].data_ptr<float>(),
                             lr.data_ptr<float>(), skip.data_ptr<bool>(), ps[t].numel());
}

__global__ void copy_kernel(float* o, const float* x, int64_t n) {
  for (int64_t i = blockIdx.x * 256ll + threadIdx.x; i < n; i += gridDim.x * 256ll) o[i] = x[i];
}
void per_batch(Tensor o, Tensor x) {
  for (int64_t b = 0; b < x.size(0); ++b)
    copy_kernel<<<4, 256>>>(o[b].data_ptr<float>(), x[b].data_ptr<float>(), x.size(1));
}

__global__ void sum_dim_kernel(float* o, const float* x, int64_t outer, int64_t n, int64_t inner) {
  for (int64_t i = blockIdx.x * 256ll + threadIdx.x; i < outer * inner; i += gridDim.x * 256ll) {
    float s = 0;
    for (int64_t k = 0; k < n; ++k) s += x[(i / inner * n + k) * inner + i % inner];
    o[i] = s;
  }
}
void sum_dim(Tensor o, Tensor x, int64_t dim) {
  int64_t outer = 1, inner = 1;
  for (int64_t d = 0; d < dim; ++d) outer *= x.size(d);
  for (int64_t d = dim + 1; d < x.dim(); ++d) inner *= x.size(d);
  sum_dim_kernel<<<4, 256>>>(o.data_ptr<float>(), x.data_ptr<float>(), outer, x.size(dim), inner);
}

__global__ void expert_kernel(float* o, const float* w, const int* e, const int* map, int64_t d) {
  int l = map ? map[e[blockIdx.x]] : e[blockIdx.x];
  if (l < 0) return;
  for (int64_t c = threadIdx.x; c < d; c += 32) o[blockIdx.x * d + c] = w[l * d + c];
}
void expert_map(Tensor o, Tensor w, Tensor e, std::optional<Tensor> map) {
  expert_kernel<<<e.size(0), 32>>>(o.data_ptr<float>(), w.data_ptr<float>(), e.data_ptr<int>(),
                                   map ? map->data_ptr<int>() : nullptr, w.size(1));
}

__global__ void last_token_kernel(float* o, const float* x, const int* len, int64_t T) {
  int64_t b = blockIdx.x;
  o[b] = x[b * T + len[b] - 1];
}
void last_token(Tensor o, Tensor x, Tensor len) {
  last_token_kernel<<<x.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), len.data_ptr<int>(),
                                      x.size(1));
}

__global__ void shard_kernel(float* o, const float* w, const int64_t* id, int64_t lo, int64_t hi, int64_t d) {
  int64_t t = id[blockIdx.x];
  if (t < lo || t >= hi) return;
  for (int64_t c = threadIdx.x; c < d; c += 32) o[blockIdx.x * d + c] = w[(t - lo) * d + c];
}
void shard(Tensor o, Tensor w, Tensor id, int64_t lo, int64_t hi) {
  shard_kernel<<<id.size(0), 32>>>(o.data_ptr<float>(), w.data_ptr<float>(), id.data_ptr<int64_t>(), lo, hi,
                                   w.size(1));
}
