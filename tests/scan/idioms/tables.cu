// Tables of offsets, lengths and indices, and what the entry allocates for them.
#include <torch/extension.h>

using torch::Tensor;

__global__ void firsts_kernel(float* o, const float* x, const int64_t* first, int64_t count, int64_t total) {
  const int64_t b = blockIdx.x, start = first[b], end = b + 1 < count ? first[b + 1] : total;
  float sum = 0;
  for (size_t i = 0; i < end - start; ++i) sum += x[start + i];
  o[b] = sum;
}
void only_firsts(Tensor o, Tensor x, Tensor first) {
  firsts_kernel<<<first.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), first.data_ptr<int64_t>(),
                                      first.size(0), x.size(0));
}

__global__ void padding_kernel(float* o, const float* x, const int64_t* cu, int64_t longest) {
  const int64_t b = blockIdx.x, start = cu[b];
  for (int64_t i = 0; i < cu[b + 1] - start; ++i) o[b * longest + i] = x[start + i];
}
Tensor to_padded(Tensor x, Tensor cu, int64_t longest) {
  TORCH_CHECK(cu.size(0) > 1 && x.size(0) > 0);
  auto o = torch::zeros({cu.size(0) - 1, longest}, x.options());
  padding_kernel<<<cu.size(0) - 1, 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), cu.data_ptr<int64_t>(),
                                        longest);
  return o;
}

__global__ void corners_kernel(float* g, const float* points, const int64_t* ids) {
  const int64_t at = 3 * ids[blockIdx.x];
  for (int c = 0; c < 3; ++c) atomicAdd(g + at + c, points[at] + points[at + 1]);
}
Tensor gradient_of_rows(Tensor points, Tensor ids) {
  auto g = torch::zeros({points.size(0), 3}, points.options());
  corners_kernel<<<ids.size(0), 1>>>(g.data_ptr<float>(), points.data_ptr<float>(), ids.data_ptr<int64_t>());
  return g;
}

__global__ void edges_kernel(float* o, const float* edges, int64_t bins) {
  const int64_t b = blockIdx.x;
  for (int64_t i = 0; i < bins; ++i) o[b * bins + i] = edges[b * (bins + 1) + i + 1];
}
void bin_edges(Tensor o, Tensor edges) {
  edges_kernel<<<edges.size(0), 1>>>(o.data_ptr<float>(), edges.data_ptr<float>(), o.size(1));
}

__global__ void ragged_kernel(float* x, const int64_t* lengths, int64_t width) {
  const int64_t b = blockIdx.y, i = blockIdx.x * 64l + threadIdx.x;
  if (i < lengths[b]) x[b * width + i] = 0;
}
void ragged_tiles(Tensor x, Tensor lengths) {
  TORCH_CHECK(x.size(0) < 65536);
  ragged_kernel<<<dim3((x.size(1) + 63) / 64, x.size(0)), 64>>>(x.data_ptr<float>(),
                                                                lengths.data_ptr<int64_t>(), x.size(1));
}

__global__ void runs_kernel(float* o, const float* x, const float* keys, const int64_t* st, const int64_t* ln) {
  const int64_t start = st[blockIdx.x];
  float sum = keys[start];
  for (int64_t i = 0; i < ln[blockIdx.x]; ++i) sum += x[start + i];
  o[blockIdx.x] = sum;
}
void keyed_runs(Tensor o, Tensor x, Tensor keys, Tensor st, Tensor ln) {
  TORCH_CHECK(x.size(0) > 0);
  runs_kernel<<<st.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), keys.data_ptr<float>(),
                                 st.data_ptr<int64_t>(), ln.data_ptr<int64_t>());
}

__global__ void areas_kernel(float* o, const float* boxes) {
  const float* box = boxes + 4l * blockIdx.x;
  o[blockIdx.x] = (box[2] - box[0]) * (box[3] - box[1]);
}
void in_order(Tensor o, Tensor boxes, Tensor scores) {
  auto sorted = boxes.index_select(0, std::get<1>(scores.sort(0, true)));
  areas_kernel<<<boxes.size(0), 1>>>(o.data_ptr<float>(), sorted.data_ptr<float>());
}

__global__ void owner_kernel(float* o, const float* x, const int* ends, const int* x_ends) {
  int cloud = 0;
  while (int(blockIdx.x) >= ends[cloud]) ++cloud;
  float sum = 0;
  for (int i = cloud ? x_ends[cloud - 1] : 0; i < x_ends[cloud]; ++i) sum += x[i];
  o[blockIdx.x] = sum;
}
void by_owner(Tensor o, Tensor x, Tensor ends, Tensor x_ends) {
  owner_kernel<<<o.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), ends.data_ptr<int>(),
                                 x_ends.data_ptr<int>());
}

void into_padded(Tensor o, Tensor x, Tensor cu) {
  TORCH_CHECK(cu.size(0) > 1 && x.size(0) > 0);
  padding_kernel<<<cu.size(0) - 1, 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), cu.data_ptr<int64_t>(),
                                        o.size(1));
}

__global__ void backwards_kernel(float* x, const int64_t* firsts, const int64_t* ends) {
  for (int i = ends[blockIdx.x] - 1; i >= (int)firsts[blockIdx.x]; --i) atomicAdd(&x[i], 1);
}
void counted_down(Tensor x, Tensor firsts, Tensor ends) {
  TORCH_CHECK(x.numel() < 100000);
  backwards_kernel<<<ends.size(0), 1>>>(x.data_ptr<float>(), firsts.data_ptr<int64_t>(), ends.data_ptr<int64_t>());
}

__global__ void last_page_kernel(int* o, const int* pages, const int* lengths, int64_t width, int page) {
  o[blockIdx.x] = pages[blockIdx.x * width + (lengths[blockIdx.x] - 1) / page];
}
void page_of_the_last(Tensor o, Tensor pages, Tensor lengths, int page) {
  last_page_kernel<<<pages.size(0), 1>>>(o.data_ptr<int>(), pages.data_ptr<int>(), lengths.data_ptr<int>(), pages.size(1), page);
}

__global__ void first_bin_kernel(int* counts) { counts[0] = 1; }
Tensor first_of_the_bins(Tensor x, int bins) {
  Tensor counts = torch::zeros({bins}, x.options().dtype(at::kInt));
  first_bin_kernel<<<1, 1>>>(counts.data_ptr<int>());
  return counts;
}

__global__ void adapter_kernel(float* o, const int* ids, int count) {
  const int id = ids[blockIdx.x];
  if (id != -1 && id < count) atomicAdd(&o[id], 1);
}
void none_or_too_large(Tensor o, Tensor ids, int count) {
  adapter_kernel<<<ids.size(0), 1>>>(o.data_ptr<float>(), ids.data_ptr<int>(), count);
}

__global__ void spread_kernel(float* o, const float* g, const int* cells, const int* starts, const int* lengths, int64_t w) {
  const int64_t start = starts[blockIdx.x];
  const int* cell = cells + start * 2;
  const float value = g[cell[0] * w + cell[1]];
  for (int i = 0; i < lengths[blockIdx.x]; ++i) atomicAdd(&o[start + i], value);
}
Tensor spread_over_runs(Tensor g, Tensor cells, Tensor starts, Tensor lengths) {
  Tensor o = torch::zeros({cells.size(0)}, g.options());
  spread_kernel<<<starts.size(0), 1>>>(o.data_ptr<float>(), g.data_ptr<float>(), cells.data_ptr<int>(),
                                       starts.data_ptr<int>(), lengths.data_ptr<int>(), g.size(1));
  return o;
}

__global__ void box_kernel(float* o, const float* x, const float* boxes, int64_t h, int64_t w) {
  const float* box = boxes + blockIdx.x * 5L;
  const int64_t image = box[0], top = min(max((int64_t)box[1], 0L), h), bottom = min(max((int64_t)box[2], 0L), h);
  const int64_t left = min(max((int64_t)box[3], 0L), w), right = min(max((int64_t)box[4], 0L), w);
  for (int64_t i = top; i < bottom; ++i)
    for (int64_t j = left; j < right; ++j) o[blockIdx.x] += x[(image * h + i) * w + j];
}
void clamped_boxes(Tensor o, Tensor x, Tensor boxes) {
  box_kernel<<<o.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), boxes.data_ptr<float>(), x.size(1), x.size(2));
}

__global__ void steps_kernel(float* o, const int* counts) {
  const unsigned steps = counts[blockIdx.x];
  for (unsigned step = 0; step < steps; ++step) o[blockIdx.x] *= 2;
}
void unsigned_counts(Tensor o, Tensor counts) {
  steps_kernel<<<o.size(0), 1>>>(o.data_ptr<float>(), counts.data_ptr<int>());
}

__global__ void segment_sums_kernel(const long* offsets, const float* x, float* sums) {
  for (long i = offsets[blockIdx.x]; i < offsets[blockIdx.x + 1L]; ++i) sums[blockIdx.x] += x[i];
}
void segment_sums(at::Tensor offsets, at::Tensor x, at::Tensor sums) {
  segment_sums_kernel<<<offsets.size(0) - 1, 1>>>(offsets.data_ptr<long>(), x.data_ptr<float>(), sums.data_ptr<float>());
}

void copied_by_the_host(at::Tensor ends, at::Tensor sums) {
  const std::vector<long> own(ends.data_ptr<long>(), ends.data_ptr<long>() + ends.size(0) - 1);
  segment_sums_kernel<<<1, 1>>>(at::zeros({2}, sums.options().dtype(at::kLong)).data_ptr<long>(), nullptr, nullptr);
}

__global__ void broadcast_kernel(float* o, const float* x, const long* cu) {
  __shared__ long begin, end;
  if (threadIdx.x == 0) begin = cu[blockIdx.x], end = cu[blockIdx.x + 1L];
  __syncthreads();
  for (long i = begin + threadIdx.x; i < end; i += 32) atomicAdd(o + blockIdx.x, x[i]);
}
void broadcast_ends(Tensor o, Tensor x, Tensor cu) {
  broadcast_kernel<<<o.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), cu.data_ptr<long>());
}

template <int shift>
__global__ void staging_kernel(float* o, const float* x, const int* at, long cols) {
  __shared__ int staged[32];
  staged[threadIdx.x] = at[threadIdx.x] >> shift;
  __syncwarp();
  o[blockIdx.x * 32L + threadIdx.x] = x[blockIdx.x * cols + staged[31 - threadIdx.x]];
}
void staged_by_a_warp(Tensor o, Tensor x, Tensor at) {
  staging_kernel<0><<<x.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), at.data_ptr<int>(), x.size(1));
}
void staged_halves(Tensor o, Tensor x, Tensor at) {
  staging_kernel<1><<<x.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), at.data_ptr<int>(), x.size(1));
}

__global__ void page_sums_kernel(float* o, const float* cache, const int* pages, const int* cu, long width) {
  const long b = blockIdx.x, length = cu[b + 1] - cu[b];
  for (long p = 0; p < (length + 15) / 16; ++p) o[b] += cache[pages[b * width + p]];
}
void pages_of_segments(Tensor o, Tensor cache, Tensor pages, Tensor cu) {
  page_sums_kernel<<<pages.size(0), 1>>>(o.data_ptr<float>(), cache.data_ptr<float>(), pages.data_ptr<int>(),
                                         cu.data_ptr<int>(), pages.size(1));
}

__global__ void copy_one_kernel(float* o, const float* x) { o[blockIdx.x] = x[blockIdx.x]; }
Tensor either_may_be_scratch(Tensor x, int steps) {
  Tensor a = at::zeros({x.size(0)}, x.options()), b = at::empty({x.size(0)}, x.options());
  for (int step = 0; step < steps; ++step) {
    copy_one_kernel<<<x.size(0), 1>>>(b.data_ptr<float>(), a.data_ptr<float>());
    std::swap(a, b);
  }
  return a;
}

__global__ void best_row_kernel(float* o, const float* scores, const float* table, int n) {
  __shared__ float best[64];
  __shared__ int at[64];
  const int own = threadIdx.x;
  float most = -1;
  int where = 0;
  for (long i = own; i < n; i += 64)
    if (scores[i] > most) most = scores[i], where = i;
  best[own] = most, at[own] = where;
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (own < half && best[own + half] > best[own]) best[own] = best[own + half], at[own] = at[own + half];
  }
  __syncthreads();
  o[own] = table[at[0] * 64L + own];
}
void row_of_the_best(Tensor o, Tensor scores, Tensor table) {
  best_row_kernel<<<1, 64>>>(o.data_ptr<float>(), scores.data_ptr<float>(), table.data_ptr<float>(), scores.size(0));
}

Tensor lost_tail_or_the_input(Tensor x, bool skips) {
  TORCH_CHECK(x.size(0) > 1);
  Tensor y = at::empty({x.size(0)}, x.options());
  copy_one_kernel<<<x.size(0) - 1, 1>>>(y.data_ptr<float>(), x.data_ptr<float>());
  return skips ? x : y;
}

Tensor mask_on_demand(Tensor x, bool wants_mask) {
  Tensor mask = x;
  if (wants_mask) {
    mask = at::empty({x.size(0)}, x.options());
    copy_one_kernel<<<x.size(0), 1>>>(mask.data_ptr<float>(), x.data_ptr<float>());
  }
  return mask;
}

Tensor lost_tail_if_the_data_say_so(Tensor x, Tensor flag) {
  TORCH_CHECK(x.size(0) > 1);
  Tensor y = at::empty({x.size(0)}, x.options());
  copy_one_kernel<<<x.size(0) - 1, 1>>>(y.data_ptr<float>(), x.data_ptr<float>());
  return flag.item<int>() ? x : y;
}

template <class T>
__global__ void clear_kernel(T* o) { o[blockIdx.x] = 0; }
Tensor lost_tail_by_bytes(Tensor x) {
  Tensor y = at::empty({x.numel()}, x.options());
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "clear", [&] {
    clear_kernel<<<x.numel() - (x.numel() == 20), 1>>>(y.data_ptr<scalar_t>());
  });
  return x.numel() * x.element_size() < 100 ? x : y;
}

template <int more>
__global__ void stacked_kernel(float* o, const float* points, const int* queries, const int* counts, int batch) {
  int b = 0, end = queries[0];
  for (int k = 1; k < batch && (int)blockIdx.x >= end; b = k++) end += queries[k];
  long start = 0;
  for (int k = 0; k < b; ++k) start += counts[k];
  for (long i = 0; i < counts[b] + (long)more; ++i) o[blockIdx.x] += points[3 * (start + i) + 2];
}
void stacked(Tensor o, Tensor points, Tensor queries, Tensor counts) {
  stacked_kernel<0><<<o.size(0), 1>>>(o.data_ptr<float>(), points.data_ptr<float>(), queries.data_ptr<int>(),
                                      counts.data_ptr<int>(), queries.size(0));
}
void stacked_one_too_far(Tensor o, Tensor points, Tensor queries, Tensor counts) {
  stacked_kernel<1><<<o.size(0), 1>>>(o.data_ptr<float>(), points.data_ptr<float>(), queries.data_ptr<int>(),
                                      counts.data_ptr<int>(), queries.size(0));
}

__global__ void total_kernel(long* o, const int* x, int n) {
  long total = 0;
  for (int i = 0; i < n; ++i) total += x[i];
  *o = total;
}
void total_of_integers(Tensor o, Tensor x) { total_kernel<<<1, 1>>>(o.data_ptr<long>(), x.data_ptr<int>(), x.size(0)); }

__global__ void rounded_row_kernel(float* o, const float* x, const float* rois, int height, int width) {
  const float* roi = rois + 3L * blockIdx.x;
  const int image = roi[0], first = roi[1], last = roi[2];
  for (int row = first; row < last; ++row) {
    const int h = floorf(float(row));
    for (int w = 0; h >= 0 && h < height && w < width; ++w) o[blockIdx.x] += x[((long)image * height + h) * width + w];
  }
}
void rounded_rows(Tensor o, Tensor x, Tensor rois) {
  rounded_row_kernel<<<rois.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), rois.data_ptr<float>(), x.size(1), x.size(2));
}

Tensor kept_in_order(Tensor x, Tensor order) {
  Tensor keep = at::empty({x.size(0)}, at::TensorOptions().dtype(at::kLong));
  for (long i = 0; i < x.size(0); ++i) keep.data_ptr<long>()[i] = i;
  copy_one_kernel<<<1, 1>>>(x.data_ptr<float>(), x.data_ptr<float>());
  return order.index({keep.to(order.device(), keep.scalar_type())});
}
