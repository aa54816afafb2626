// Kernels that index through accessors, and tensors that the entry derives from its arguments.
#include <torch/extension.h>

using torch::Tensor;
template <class T, int Rank> using View = torch::PackedTensorAccessor64<T, Rank>;

__global__ void weigh_kernel(View<float, 3> o, View<float, 3> w, View<int64_t, 2> group) {
  int64_t n = blockIdx.x, g = group[n][blockIdx.y];
  for (int64_t e = threadIdx.x; e < w.size(2); e += 32) atomicAdd(&o[n][g][e], w[n][g][e]);
}
void two_tables_of_rows(Tensor o, Tensor w, Tensor group) {
  TORCH_CHECK(group.size(1) < 65536);
  weigh_kernel<<<dim3(group.size(0), group.size(1)), 32>>>(
      o.packed_accessor64<float, 3>(), w.packed_accessor64<float, 3>(), group.packed_accessor64<int64_t, 2>());
}

__global__ void flat_kernel(View<float, 3> o, int64_t count) {
  int64_t plane = o.size(1) * o.size(2);
  for (int64_t i = threadIdx.x; i < count; ++i) o[i / plane][0][0] = 0;
}
void counted_by_another(Tensor o, Tensor x) {
  flat_kernel<<<1, 1>>>(o.packed_accessor64<float, 3>(), x.size(0) * x.size(1) * x.size(2));
}

__global__ void one_over_kernel(View<float, 2> o, int64_t rows, int64_t columns) {
  int64_t i = blockIdx.x * 32L + threadIdx.x;
  if (i > rows * columns) return;
  o[i / columns][i % columns] = 0;
}
void row_too_many(Tensor o, Tensor x) {
  TORCH_CHECK(x.numel() < 100000);
  one_over_kernel<<<x.size(0) * x.size(1) / 32 + 1, 32>>>(o.packed_accessor64<float, 2>(), x.size(0), x.size(1));
}

__global__ void fill_kernel(View<float, 2> o, int64_t columns) {
  for (int64_t c = threadIdx.x; c < columns; c += 32) o[blockIdx.x][c] = 1;
}
Tensor gradient_like(Tensor grad, Tensor x) {
  Tensor o = torch::zeros_like(x);
  fill_kernel<<<grad.size(0), 32>>>(o.packed_accessor64<float, 2>(), grad.size(1));
  return o;
}

Tensor sum_of_counts(Tensor o, Tensor counts) {
  TORCH_CHECK(counts.scalar_type() == at::kLong && counts.dim() == 1 && counts.size(0) == 4);
  Tensor total = counts.sum();
  fill_kernel<<<1, 32>>>(o.packed_accessor64<float, 2>(), 1);
  return total;
}

void repeated(Tensor o, int times) {
  for (size_t n = 0; n < times; ++n) fill_kernel<<<1, 32>>>(o.packed_accessor64<float, 2>(), 1);
}

__global__ void number_kernel(int64_t* at) { at[blockIdx.x] = blockIdx.x; }
__global__ void pick_kernel(float* o, const int64_t* at) { o[at[blockIdx.x]] = 0; }
void own_table(Tensor o, Tensor scratch, Tensor x) {
  number_kernel<<<x.size(0), 1>>>(scratch.data_ptr<int64_t>());
  pick_kernel<<<x.size(0), 1>>>(o.data_ptr<float>(), scratch.data_ptr<int64_t>());
}

__global__ void shifted_kernel(float* o, const float* x, const int64_t* starts, const int64_t* lengths) {
  int64_t start = starts[blockIdx.x], length = lengths[blockIdx.x];
  if (length == 0) return;
  o[start] = 0;
  for (int64_t i = 0; i < length; ++i) atomicAdd(o + start + i, x[start + i]);
}
Tensor head_of_each_chunk(Tensor x, Tensor starts, Tensor lengths) {
  Tensor o = torch::zeros({x.size(0)}, x.options());
  shifted_kernel<<<starts.size(0), 1>>>(o.data_ptr<float>(), x.data_ptr<float>(), starts.data_ptr<int64_t>(),
                                        lengths.data_ptr<int64_t>());
  return o;
}

__global__ void backward_kernel(float* last, const int64_t* starts, const int64_t* lengths) {
  for (int64_t i = 0; i < lengths[blockIdx.x]; ++i) atomicAdd(last - starts[blockIdx.x] - i, 1);
}
void from_the_end(Tensor o, Tensor lengths) {
  TORCH_CHECK(lengths.scalar_type() == at::kLong && lengths.dim() == 1);
  Tensor starts = lengths.cumsum(0) - lengths;
  backward_kernel<<<lengths.size(0), 1>>>(o.data_ptr<float>() + o.numel() - 1, starts.data_ptr<int64_t>(),
                                          lengths.data_ptr<int64_t>());
}

__global__ void points_kernel(float* o, const float* x, int64_t points) {
  for (int64_t i = threadIdx.x; i < points; i += 32) {
    int64_t z = (blockIdx.x * points + i) * 3 + 2;
    o[z] = x[z];
  }
}
Tensor like_points(Tensor x) {
  Tensor o = torch::zeros_like(x);
  points_kernel<<<x.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), x.size(1));
  return o;
}
Tensor other_batch(Tensor x, Tensor y) {
  Tensor o = torch::zeros({y.size(0), y.size(1), 3}, torch::CUDA(torch::kFloat));
  points_kernel<<<x.size(0), 32>>>(o.data_ptr<float>(), x.data_ptr<float>(), y.size(1));
  return o;
}
void sizes_in_a_tuple(Tensor o, const std::tuple<int, int> image) {
  points_kernel<<<std::get<0>(image), 32>>>(o.data_ptr<float>(), o.data_ptr<float>(), std::get<1>(image));
}

__global__ void elsewhere_kernel(float* o);
void launched_from_here(Tensor o, Tensor x) { elsewhere_kernel<<<x.size(0), 32>>>(o.data_ptr<float>()); }

void largest_count(Tensor o, Tensor counts) {
  int64_t most;
  cudaMemcpy(&most, counts.max().data_ptr<int64_t>(), sizeof most, cudaMemcpyDeviceToHost);
  fill_kernel<<<1, 32>>>(o.packed_accessor64<float, 2>(), most > 0);
}

void optional_on_the_host(Tensor o, std::optional<Tensor> scale) {
  const float one = 1, *factor = scale ? scale->data_ptr<float>() : &one;
  fill_kernel<<<1, 32>>>(o.packed_accessor64<float, 2>(), *factor > 0);
}

__global__ void neighbour_kernel(float* o, const float* at, int width) {
  int low = fmaxf(at[blockIdx.x], 0), high;
  if (low >= width - 1) high = width - 1;
  else high = low + 1;
  atomicAdd(o + high, 1);
}
void clamped_position(Tensor o, Tensor at) {
  neighbour_kernel<<<at.size(0), 1>>>(o.data_ptr<float>(), at.data_ptr<float>(), o.size(0));
}

TORCH_LIBRARY(accessors, m) {
  m.def("clamped_position", &clamped_position);
  m.def("optional_on_the_host", &optional_on_the_host);
  m.def("largest_count", &largest_count);
  m.def("like_points", &like_points);
  m.def("other_batch", &other_batch);
  m.def("sizes_in_a_tuple", &sizes_in_a_tuple);
  m.def("launched_from_here", &launched_from_here);
  m.def("head_of_each_chunk", &head_of_each_chunk);
  m.def("from_the_end", &from_the_end);
  m.def("two_tables_of_rows", &two_tables_of_rows);
  m.def("counted_by_another", &counted_by_another);
  m.def("row_too_many", &row_too_many);
  m.def("gradient_like", &gradient_like);
  m.def("sum_of_counts", &sum_of_counts);
  m.def("repeated", &repeated);
  m.def("own_table", &own_table);
}

__global__ void rays_kernel(View<float, 1> samples, View<int64_t, 2> rays, View<float, 1> sums) {
  const int64_t ray = rays[blockIdx.x][0], start = rays[blockIdx.x][1], count = rays[blockIdx.x][2];
  for (int64_t i = 0; i < count; ++i) atomicAdd(&sums[ray], samples[start + i]);
}
void rows_of_segments(Tensor samples, Tensor rays, Tensor sums) {
  rays_kernel<<<rays.size(0), 1>>>(
      samples.packed_accessor64<float, 1>(), rays.packed_accessor64<int64_t, 2>(), sums.packed_accessor64<float, 1>());
}

__global__ void corner_kernel(View<float, 5> o) { o[0][0][0][0][0] = 1; }
Tensor accessor_of_a_result(Tensor x) {
  Tensor o = torch::zeros_like(x);
  corner_kernel<<<1, 1>>>(o.packed_accessor64<float, 5>());
  return o;
}

__global__ void pairs_kernel(View<float, 1> o, View<int64_t, 2> pairs) {
  atomicAdd(&o[pairs[blockIdx.x][0]], 1), atomicAdd(&o[pairs[blockIdx.x][1]], 1);
}
void more_columns_than_used(Tensor o, Tensor pairs) {
  TORCH_CHECK(pairs.size(1) >= 4);
  pairs_kernel<<<pairs.size(0), 1>>>(o.packed_accessor64<float, 1>(), pairs.packed_accessor64<int64_t, 2>());
}
