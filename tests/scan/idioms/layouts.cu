// Layouts and dispatches that a launcher shows only in passing.
#include <torch/extension.h>

using torch::Tensor;

__global__ void heads_kernel(float *o, int64_t token_stride,
                             int64_t head_stride) {
  o[blockIdx.x * token_stride + blockIdx.y * head_stride + threadIdx.x] = 0;
}
void by_strides(Tensor o, Tensor q) {
  TORCH_CHECK(o.is_contiguous() && o.dim() == 3 && o.size(2) == 64 &&
              q.size(1) <= 128);
  heads_kernel<<<dim3(q.size(0), q.size(1)), 64>>>(o.data_ptr<float>(),
                                                   o.stride(0), o.stride(1));
}

__global__ void columns_kernel(float *w, int64_t rows, int64_t ld,
                               int64_t extra) {
  for (int64_t i = threadIdx.x; i < rows; i += 64)
    w[blockIdx.x * (ld + extra) + i] = 0;
}
void column_major(Tensor w) {
  TORCH_CHECK(w.dim() == 2 && w.stride(0) == 1);
  columns_kernel<<<w.size(1), 64>>>(w.data_ptr<float>(), w.size(0), w.stride(1),
                                    0);
}
void column_major_wrong(Tensor w) {
  TORCH_CHECK(w.dim() == 2 && w.stride(0) == 1);
  columns_kernel<<<w.size(1), 64>>>(w.data_ptr<float>(), w.size(0), w.stride(1),
                                    1);
}

template <int G> __global__ void groups_kernel(float *o, int64_t width) {
  o[blockIdx.x * width + blockIdx.y * G + threadIdx.x] = 0;
}
void by_group(Tensor o, Tensor x, int64_t group) {
  TORCH_CHECK((group == 64 || group == 128) && x.size(1) % group == 0 &&
              x.size(1) < 65536);
  dim3 grid(x.size(0), x.size(1) / group);
  if (group == 128)
    groups_kernel<128><<<grid, 128>>>(o.data_ptr<float>(), x.size(1));
  else
    groups_kernel<64><<<grid, 64>>>(o.data_ptr<float>(), x.size(1));
}

// Only the instance for 8 reads too far, and the inference does not run that
// one.
template <int D> __global__ void width_kernel(float *o) {
  o[blockIdx.x * int64_t(D) + threadIdx.x + (D == 8)] = 0;
}
template <int... D> void launch_width(float *o, int64_t rows, int64_t width) {
  ((width == D ? width_kernel<D><<<rows, D>>>(o) : void()), ...);
}
void many_widths(Tensor o, Tensor x) {
  launch_width<8, 16, 32, 64, 128, 256>(o.data_ptr<float>(), x.size(0),
                                        x.size(1));
}

__global__ void records_kernel(float *cache, const float *table,
                               const int64_t *at, int64_t page, bool is_short) {
  cache[blockIdx.x * page + blockIdx.y * (is_short ? 320 : 384) + threadIdx.x] =
      table[at[blockIdx.x] * 64 + threadIdx.x];
}
void wide_records(Tensor cache, Tensor table, Tensor at, bool is_short) {
  TORCH_CHECK(cache.dim() == 3 && cache.size(1) <= 64 &&
              cache.size(2) == (is_short ? 320 : 384));
  TORCH_CHECK(table.dim() == 2 && table.size(1) == 64);
  records_kernel<<<dim3(cache.size(0), cache.size(1)), 64>>>(
      cache.data_ptr<float>(), table.data_ptr<float>(), at.data_ptr<int64_t>(),
      cache.stride(0), is_short);
}

__global__ void untested_kernel(float *y) {
  y[blockIdx.x * 256ll + threadIdx.x] = 0;
}
void tail_from_last(Tensor y, Tensor x) {
  untested_kernel<<<(x.size(0) - 1) / 256 + 1, 256>>>(y.data_ptr<float>());
}

__global__ void layers_kernel(const int64_t *caches, const int64_t *slots,
                              int64_t page, int64_t pitch, int per_page) {
  int64_t slot = slots[blockIdx.x];
  reinterpret_cast<char *>(
      caches[blockIdx.y])[slot / per_page * page + slot % per_page * pitch +
                          threadIdx.x] = 0;
}
void by_pointers(Tensor caches, Tensor slots, int64_t page, int64_t pitch,
                 int64_t per_page) {
  TORCH_CHECK(caches.numel() < 256);
  layers_kernel<<<dim3(slots.size(0), caches.numel()), 128>>>(
      static_cast<int64_t *>(caches.data_ptr()), slots.data_ptr<int64_t>(),
      page, pitch, per_page);
}

void optional_strides(std::optional<Tensor> o, Tensor q) {
  if (o && q.size(1) <= 128)
    heads_kernel<<<dim3(q.size(0), q.size(1)), 1>>>(o->data_ptr<float>(),
                                                    o->stride(0), o->stride(1));
}

__global__ void row_kernel(float *row) { row[threadIdx.x] = 0; }
void ids_on_the_host(Tensor x, Tensor ids) {
  Tensor copy = ids.cpu();
  for (int64_t i = 0; i < copy.size(0); ++i)
    row_kernel<<<1, 32>>>(x.data_ptr<float>() +
                          copy.data_ptr<int64_t>()[i] * 32);
}

__global__ void label_kernel(float *o, const float *weight, const int64_t *y) {
  int64_t label = y[blockIdx.x];
  o[blockIdx.x] = weight[label == 255 ? 0 : label];
}
void void_label(Tensor o, Tensor weight, Tensor y) {
  label_kernel<<<o.size(0), 1>>>(o.data_ptr<float>(), weight.data_ptr<float>(),
                                 y.data_ptr<int64_t>());
}

void resized(Tensor o, Tensor x) {
  o.resize_({x.size(0), 32});
  row_kernel<<<1, 32>>>(o.data_ptr<float>() + (x.size(0) - 1) * 32);
}

__global__ void lattice_kernel(float *o, const float *x, const int *t,
                               const int *u, int64_t T, int64_t U) {
  int64_t n = blockIdx.x;
  o[n] = x[(n * T + t[n] - 1) * U + u[n]];
}
void two_lengths(Tensor o, Tensor x, Tensor t, Tensor u, int64_t first,
                 int64_t second) {
  TORCH_CHECK(first + second <= x.size(0));
  lattice_kernel<<<first + second, 1>>>(
      o.data_ptr<float>(), x.data_ptr<float>(), t.data_ptr<int>(),
      u.data_ptr<int>(), x.size(1), x.size(2));
}

__global__ void mark_kernel(float *y, const int64_t *ids, int64_t n) {
  int64_t id = ids[blockIdx.x];
  if (id >= 0 && id <= n)
    y[id] = 1;
}
void one_too_many(Tensor y, Tensor ids) {
  mark_kernel<<<ids.size(0), 1>>>(y.data_ptr<float>(), ids.data_ptr<int64_t>(),
                                  y.numel());
}

__global__ void weight_kernel(float *w) { w[blockIdx.x] = 0; }
void wrong_axis(Tensor y, Tensor w) {
  TORCH_CHECK(w.dim() == 1 && w.size(0) == y.size(1));
  weight_kernel<<<y.size(0), 1>>>(w.data_ptr<float>());
}

void absent_list(Tensor y, std::optional<std::vector<int64_t>> list) {
  if (y.is_contiguous())
    weight_kernel<<<1, 1>>>(y.data_ptr<float>());
  weight_kernel<<<1, list ? 1 : 2000>>>(y.data_ptr<float>());
}

__global__ void vectors_kernel(float4 *o, int64_t stride, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += 32)
    o[blockIdx.x * stride / 4 + i] = float4{};
}
void stride_in_vectors(Tensor o, Tensor x) {
  TORCH_CHECK(o.stride(0) % 4 == 0 && x.size(1) % 4 == 0);
  vectors_kernel<<<x.size(0), 32>>>((float4 *)o.data_ptr<float>(), o.stride(0),
                                    x.size(1) / 4);
}

// Taken for a column, the clamp's limit would fit only a tensor of one row.
__global__ void far_rows_kernel(float *o, int64_t stride, int64_t rows) {
  o[min(blockIdx.x * stride + threadIdx.x, rows * stride - 1)] = 0;
}
void row_in_a_row(Tensor o, Tensor x) {
  far_rows_kernel<<<x.size(0), 32>>>(o.data_ptr<float>(), o.stride(0),
                                     x.size(0));
}

__global__ void upper_lanes_kernel(float *o, const float *table,
                                   const int64_t *at) {
  if (threadIdx.x >= 64)
    o[blockIdx.x * 64L + threadIdx.x - 64] =
        table[at[blockIdx.x] * 64 + threadIdx.x - 64];
}
void upper_lanes(Tensor o, Tensor table, Tensor at) {
  TORCH_CHECK(table.size(1) == 64 && table.size(0) > 0);
  upper_lanes_kernel<<<at.size(0), 128>>>(
      o.data_ptr<float>(), table.data_ptr<float>(), at.data_ptr<int64_t>());
}

__global__ void lengths_kernel(int64_t *o, const int *offsets, int64_t heads) {
  for (int64_t h = threadIdx.x; h < heads; h += 32)
    o[blockIdx.x * heads + h] = offsets[blockIdx.x + 1];
}
void per_sequence(Tensor o, Tensor offsets, int64_t heads) {
  int64_t batch = offsets.size(0) - 1;
  if (batch > 0)
    lengths_kernel<<<batch, 32>>>(o.data_ptr<int64_t>(),
                                  offsets.data_ptr<int>(), heads);
}

template <int Heads> __global__ void fixed_width_kernel(float *o) {
  if (blockIdx.y == Heads - 1)
    o[blockIdx.x * 64L + threadIdx.x] = 0;
}
void same_in_each_case(Tensor o, Tensor x, int64_t heads) {
  TORCH_CHECK(heads == 16 || heads == 32);
  dim3 grid(x.size(0), heads);
  if (heads == 16)
    fixed_width_kernel<16><<<grid, 64>>>(o.data_ptr<float>());
  else
    fixed_width_kernel<32><<<grid, 64>>>(o.data_ptr<float>());
}

Tensor either_result(Tensor x, bool is_wanted) {
  Tensor o = is_wanted ? torch::empty({x.size(0)}, x.options())
                       : torch::empty({1}, x.options());
  heads_kernel<<<is_wanted ? x.size(0) : 1, 1>>>(o.data_ptr<float>(), 1, 0);
  return o;
}

Tensor like_results(Tensor x, bool is_whole) {
  TORCH_CHECK(x.size(0) > 1);
  if (is_whole) {
    Tensor o = torch::empty({x.size(0)}, x.options());
    heads_kernel<<<x.size(0), 1>>>(o.data_ptr<float>(), 1, 0);
    return o;
  }
  Tensor o = torch::empty({x.size(0)}, x.options());
  heads_kernel<<<x.size(0) - 1, 1>>>(o.data_ptr<float>(), 1, 0);
  return o;
}

void newer_card(Tensor o) {
  TORCH_CHECK(o.dim() == 1 && o.numel() > 0);
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  TORCH_CHECK(card.major == 10, "needs Blackwell");
  weight_kernel<<<1, 1>>>(o.data_ptr<float>());
}

__global__ void windows_kernel(float *o, int64_t count, int64_t pitch) {
  int64_t i = blockIdx.x * 32L + threadIdx.x;
  if (i < count)
    o[blockIdx.y * pitch + i] = 0;
}
void strided_windows(Tensor o, Tensor x, int64_t window, int64_t step) {
  int64_t count = (x.size(1) - window) / step + 1;
  if (count > 0 && x.size(0) < 65536)
    windows_kernel<<<dim3((count + 31) / 32, x.size(0)), 32>>>(
        o.data_ptr<float>(), count, o.size(1));
}

__global__ void with_xyz_kernel(float *o, int64_t points, int64_t channels) {
  for (int64_t i = threadIdx.x; i < points; i += 32)
    o[(blockIdx.x * points + i) * (3 + channels) + 2] = 0;
}
void wider_rows(Tensor o, Tensor x) {
  with_xyz_kernel<<<x.size(0), 32>>>(o.data_ptr<float>(), x.size(1), x.size(2));
}

__global__ void offsets_kernel(int64_t *offsets, int64_t count) {
  int64_t i = blockIdx.x * 256L + threadIdx.x;
  if (i < count + 1)
    offsets[i] = i;
}
void with_an_end(Tensor offsets, Tensor x) {
  offsets_kernel<<<(x.size(0) + 1 + 255) / 256, 256>>>(
      offsets.data_ptr<int64_t>(), x.size(0));
}

__global__ void mask_kernel(float *mask, int64_t length) {
  for (int64_t i = threadIdx.x; i < length * length; i += 32)
    mask[blockIdx.x * length * length + i] = 0;
}
void square_mask(Tensor mask) {
  mask_kernel<<<mask.size(0), 32>>>(mask.data_ptr<float>(), mask.size(2));
}

__global__ void pick_rows_kernel(float *x, const int *at, int64_t batch_stride,
                                 int64_t row_stride) {
  atomicAdd(x + blockIdx.x * batch_stride + at[blockIdx.x] * row_stride, 1);
}
void strided_rows(Tensor x, Tensor at) {
  pick_rows_kernel<<<x.size(0), 1>>>(x.data_ptr<float>(), at.data_ptr<int>(),
                                     x.stride(0), x.stride(1));
}

__global__ void by_four_kernel(float *o, int64_t stride, int64_t count) {
  for (int64_t i = threadIdx.x * 4; i < count; i += 128)
    *(float4 *)(o + blockIdx.x * stride + i) = float4{};
}
void vector_tail(Tensor o, Tensor x) {
  TORCH_CHECK(o.stride(0) % 4 == 0);
  by_four_kernel<<<x.size(0), 32>>>(o.data_ptr<float>(), o.stride(0),
                                    x.size(1));
}

// One tile of 32 scales for each 128 rows and 16 columns, as the caller pads it.
__global__ void scales_kernel(float *scales, int64_t tiles_in_a_row) {
  scales[(blockIdx.x * tiles_in_a_row + blockIdx.y) * 32 + threadIdx.x] = 0;
}
void padded_scales(Tensor scales, Tensor x) {
  TORCH_CHECK(x.size(1) < 65536);
  dim3 grid((x.size(0) + 127) / 128, (x.size(1) + 15) / 16);
  scales_kernel<<<grid, 32>>>(scales.data_ptr<float>(), grid.y);
}

__global__ void nibbles_kernel(float *o, const int *packed, int64_t count) {
  int64_t i = blockIdx.x * 256L + threadIdx.x;
  int nibble = packed[i / 8] >> (i % 8 * 4) & 15;
  if (i < count)
    o[i] = nibble;
}
void packed_tail(Tensor o, Tensor packed) {
  nibbles_kernel<<<(o.size(0) + 255) / 256, 256>>>(
      o.data_ptr<float>(), packed.data_ptr<int>(), o.size(0));
}

__global__ void paged_rows_kernel(float *o, const float *cache, const int *pages, int64_t page) {
  int64_t token = blockIdx.x;
  o[token * 32 + threadIdx.x] = cache[(pages[token / page] * page + token % page) * 32 + threadIdx.x];
}
void paged_rows(Tensor o, Tensor cache, Tensor pages) {
  paged_rows_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), cache.data_ptr<float>(), pages.data_ptr<int>(),
                                       cache.size(1));
}

Tensor selected(Tensor x, Tensor at) {
  Tensor scales = x.index_select(0, at);
  TORCH_CHECK(scales.numel() >= 32);
  scales_kernel<<<1, 32>>>(scales.data_ptr<float>(), 1);
  return scales;
}

__global__ void count_kernel(int64_t *o) { o[blockIdx.x] = 1; }
Tensor turned_copy(Tensor x) {
  Tensor o = torch::zeros({x.size(0), x.size(1)}, x.options().dtype(torch::kLong));
  count_kernel<<<x.size(0), 1>>>(o.data_ptr<int64_t>());
  return o.t().contiguous();
}

void rank_of_a_result(Tensor o, Tensor x) {
  count_kernel<<<x.abs().size(1), 1>>>(o.data_ptr<int64_t>());
}

TORCH_LIBRARY(layouts, m) {
  m.def("rank_of_a_result", &rank_of_a_result);
  m.def("turned_copy", &turned_copy);
  m.def("paged_rows", &paged_rows);
  m.def("selected", &selected);
  m.def("packed_tail", &packed_tail);
  m.def("padded_scales", &padded_scales);
  m.def("square_mask", &square_mask);
  m.def("strided_rows", &strided_rows);
  m.def("vector_tail", &vector_tail);
  m.def("with_an_end", &with_an_end);
  m.def("strided_windows", &strided_windows);
  m.def("wider_rows", &wider_rows);
  m.def("stride_in_vectors", &stride_in_vectors);
  m.def("row_in_a_row", &row_in_a_row);
  m.def("upper_lanes", &upper_lanes);
  m.def("per_sequence", &per_sequence);
  m.def("same_in_each_case", &same_in_each_case);
  m.def("either_result", &either_result);
  m.def("like_results", &like_results);
  m.def("newer_card", &newer_card);
  m.def("one_too_many", &one_too_many);
  m.def("wrong_axis", &wrong_axis);
  m.def("absent_list", &absent_list);
  m.def("two_lengths", &two_lengths);
  m.def("ids_on_the_host", &ids_on_the_host);
  m.def("void_label", &void_label);
  m.def("resized", &resized);
  m.def("optional_strides", &optional_strides);
  m.def("by_pointers", &by_pointers);
  m.def("by_strides", &by_strides);
  m.def("column_major", &column_major);
  m.def("column_major_wrong", &column_major_wrong);
  m.def("by_group", &by_group);
  m.def("many_widths", &many_widths);
  m.def("wide_records", &wide_records);
  m.def("tail_from_last", &tail_from_last);
}

__global__ void triples_kernel(float* o, const float* x) { o[blockIdx.x * 3L + threadIdx.x] = x[blockIdx.x * 3L + threadIdx.x]; }
Tensor like_triples(Tensor x) {
  Tensor o = torch::empty_like(x);
  triples_kernel<<<x.size(0), 3>>>(o.data_ptr<float>(), x.data_ptr<float>());
  return o;
}

__global__ void window_kernel(float* o, const float* x, int window, bool is_wide) {
  if (!is_wide) o[blockIdx.x] = x[blockIdx.x];
  else for (int64_t i = 0; i < window; ++i) o[blockIdx.x] += x[blockIdx.x + i];
}
void window_or_one(Tensor o, Tensor x, int window, bool is_wide) {
  window_kernel<<<o.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), window, is_wide);
}

template <int Width>
__global__ void vectors_kernel(float* o, int columns) {
  for (int64_t i = threadIdx.x; i < columns / Width; i += blockDim.x) o[i * Width + Width - 1] = 0;
}
void block_by_vector(Tensor o, Tensor x) {
  const int columns = x.size(1), width = columns % 4 == 0 ? 4 : 1, block = std::min(columns / width, 256);
  if (width == 4) vectors_kernel<4><<<1, block>>>(o.data_ptr<float>(), columns);
  else vectors_kernel<1><<<1, block>>>(o.data_ptr<float>(), columns);
}

__global__ void planes_kernel(float* o, const float* x, int64_t n) {
  const float* own = x + blockIdx.x * 3 * n;
  for (int64_t i = 0; i < n; ++i) o[blockIdx.x] += own[i + 2 * n] + own[i + 3 * n];
}
void plane_too_many(Tensor o, Tensor x) {
  TORCH_CHECK(x.size(0) < 1000);
  planes_kernel<<<x.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), x.size(2));
}

__global__ void packed_or_not_kernel(float* o, long step, long columns, bool is_packed) {
  for (long c = threadIdx.x; c < columns; c += 32) {
    if (is_packed) o[blockIdx.x * columns + c] = 0;
    else o[blockIdx.x * step + c] = 0;
  }
}
void packed_or_not(Tensor o, Tensor x) {
  packed_or_not_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), o.stride(0), x.size(1), o.stride(0) == x.size(1));
}

__global__ void flat_kernel(float* o) { o[blockIdx.x] = 0; }
__global__ void strided_kernel(float* o, long step, long last) {
  for (long c = threadIdx.x; c <= last; c += 32) o[blockIdx.x * step + c] = 0;
}
void slip_on_the_strided_way(Tensor o) {
  TORCH_CHECK(o.dim() == 2 && o.numel() < 9999);
  if (o.is_contiguous()) flat_kernel<<<o.numel(), 1>>>(o.data_ptr<float>());
  else strided_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), o.stride(0), o.size(1));
}
