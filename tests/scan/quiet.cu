// Launchers that are right for the calls that they are meant for, and a few like them that are not.
#include <THC/THC.h>
#include <torch/extension.h>
using torch::Tensor;
extern THCState* state;

__global__ void add_kernel(const float* x, const float* y, float* out, long n) {
  for (long i = threadIdx.x; i < n; i += 256) out[i] = x[i] + y[i];
}

static void add(const Tensor& x, const Tensor& y, const Tensor& out, long n) {
  add_kernel<<<1, 256>>>(x.data_ptr<float>(), y.data_ptr<float>(), out.data_ptr<float>(), n);
}

Tensor like_another(Tensor x, Tensor y) {
  Tensor out = torch::empty_like(y);
  add(x, y, out, x.numel());
  return out;
}

Tensor sized_by_another(Tensor x, Tensor y) {
  Tensor out = torch::empty({y.size(0)}, y.options());
  add(x, y, out, x.size(0));
  return out;
}

Tensor zeros_like_another(Tensor x, Tensor y) {
  Tensor out = torch::zeros_like(y);
  add(x, y, out, x.numel());
  return out;
}

Tensor lost_tail(Tensor x, Tensor y) {
  Tensor out = torch::empty_like(y);
  add(x, y, out, x.numel() / 4 * 4);
  return out;
}

Tensor tail_of_a_view(Tensor x) { return lost_tail(x, x).view({1, -1}); }

Tensor unwritten_spare_room(Tensor x) {
  Tensor out = torch::empty({x.size(0) + 4}, x.options());
  add(x, x, out, x.size(0));
  return out.narrow(0, 0, x.size(0));
}

Tensor only_the_first_window(Tensor x, int width, int step) {
  Tensor out = torch::empty({(x.size(0) - width) / step + 1}, x.options());
  add(x, x, out, std::min<long>(out.numel(), 1));
  return out;
}

__global__ void window_kernel(const float* x, float* out, long length, long windows, long width, long step) {
  for (long at = 0; at < windows; ++at)
    for (long k = 0; k < width; ++k) out[blockIdx.x * windows + at] += x[blockIdx.x * length + at * step + k];
}

void windows_of_a_row(Tensor x, Tensor out, int width, int step) {
  window_kernel<<<x.size(0), 1>>>(x.data_ptr<float>(), out.data_ptr<float>(), x.size(1), out.size(1), width, step);
}

Tensor sized_by_integers(Tensor x, int64_t rows, int64_t cols) {
  Tensor out = torch::empty({rows, cols}, x.options());
  add(x, x, out, x.numel());
  return out;
}

Tensor per_segment(Tensor x, Tensor offsets, int64_t segments) {
  TORCH_CHECK(offsets.scalar_type() == torch::kLong);
  Tensor out = torch::empty({segments}, x.options());
  add(x, x, out, offsets.numel() - 1);
  return out;
}

Tensor batch_of_points(Tensor x) {
  Tensor out = torch::empty_like(x);
  add(x, x, out, x.size(0) * x.size(1) * 3);
  return out;
}

Tensor like_other_points(Tensor x, Tensor y) {
  Tensor out = torch::empty_like(y);
  add(x, x, out, x.size(0) * y.size(1) * 3);
  return out;
}

Tensor wrong_axis(Tensor x) {
  Tensor out = torch::zeros({x.size(0)}, x.options());
  add(x, x, out, x.size(1));
  return out;
}

Tensor one_too_many(Tensor x, Tensor y, Tensor z) {
  Tensor out = torch::zeros({y.size(0)}, y.options());
  add(z, z, out, x.numel() + 1);
  return out;
}

Tensor one_block(Tensor x) {
  Tensor out = torch::empty_like(x);
  add(x, x, out, 256);
  return out;
}

Tensor only_the_first_row(Tensor x) {
  Tensor out = torch::empty({x.size(0), x.size(1)}, x.options());
  add(x, x, out, x.size(1));
  return out;
}

Tensor too_narrow_a_dtype(Tensor x, Tensor y) {
  Tensor out = torch::zeros({y.size(0)}, x.options().dtype(torch::kHalf));
  add_kernel<<<1, 256>>>(x.data_ptr<float>(), x.data_ptr<float>(), (float*)out.data_ptr(), x.numel());
  return out;
}

Tensor known_to_be_larger(Tensor x, Tensor y) {
  TORCH_CHECK(y.numel() >= x.numel());
  return like_another(x, y);
}

__global__ void vector_kernel(float* x, long step) { *(float4*)(x + blockIdx.x * step) = {}; }

void odd_stride(Tensor x, int64_t step) { vector_kernel<<<x.size(0), 1>>>(x.data_ptr<float>(), step); }

__global__ void rows_kernel(const float* x, float* out, long rows, long cols, long from, long to) {
  for (long row = 0; row < rows; ++row)
    for (long col = threadIdx.x; col < cols; col += 256) out[row * to + col] = x[row * from + col];
}

static void copy_rows(const Tensor& x, const Tensor& out, long rows, long cols, long from, long to) {
  rows_kernel<<<1, 256>>>(x.data_ptr<float>(), out.data_ptr<float>(), rows, cols, from, to);
}

Tensor rows_by_weight(Tensor x, Tensor weight) {
  Tensor out = torch::empty_like(x);
  const long cols = weight.numel();
  copy_rows(x, out, x.numel() / cols, cols, cols, cols);
  return out;
}

Tensor padded(Tensor x, int64_t longest) {
  Tensor out = torch::zeros({x.size(0), longest}, x.options());
  copy_rows(x, out, x.size(0), x.size(1), x.size(1), longest);
  return out;
}

Tensor only_the_first_columns(Tensor x, Tensor table) {
  Tensor out = torch::empty_like(x);
  copy_rows(x, out, x.size(0), table.size(0), x.size(1), x.size(1));
  return out;
}

void stride_as_integer(Tensor x, Tensor out, int64_t step) {
  copy_rows(x, out, x.size(0), x.size(1), step, x.size(1));
}

void from_the_end(Tensor x, Tensor out) {
  float* y = out.data_ptr<float>();
  add_kernel<<<1, 256>>>(x.data_ptr<float>() + x.numel() - out.numel(), y, y, out.numel());
}

__global__ void range_kernel(float* x, long begin, long end) {
  const long i = begin + blockIdx.x * 256L + threadIdx.x;
  if (i < end) x[i] = 0;
}

void of_a_range(Tensor x, int begin, int end) {
  range_kernel<<<(end - begin + 255L) / 256, 256>>>(x.data_ptr<float>(), begin, end);
}

void one_for_each_chunk(Tensor x, Tensor out, int chunk) { add(out, out, out, (x.size(0) + chunk - 1) / chunk); }

__global__ void slot_kernel(float* slots, long slot) { slots[slot + blockIdx.x] = 0; }

void one_for_each_multiprocessor(Tensor slots) {
  slot_kernel<<<at::cuda::getCurrentDeviceProperties()->multiProcessorCount, 1>>>(slots.data_ptr<float>(), 0);
}

Tensor own_slot(Tensor x, int rank, int world) {
  Tensor out = torch::zeros({world}, x.options());
  slot_kernel<<<1, 1>>>(out.data_ptr<float>(), rank);
  return out;
}

__global__ void shifted_kernel(float* x, long n, long shift) {
  for (long i = 0; i < n; ++i) x[i + shift >= 0 ? i + shift : -1] = 0;
}

void tested_difference(Tensor x, Tensor y) { shifted_kernel<<<1, 1>>>(x.data_ptr<float>(), y.numel(), x.numel() - y.numel()); }

__global__ void scatter_kernel(const int64_t* ids, float* table, long cols) {
  for (long col = threadIdx.x; col < cols; col += 256) atomicAdd(table + *ids * cols + col, 1);
}

Tensor rows_of_a_table(Tensor grad, Tensor ids, Tensor table) {
  Tensor out = torch::zeros_like(table);
  scatter_kernel<<<1, 256>>>(ids.data_ptr<int64_t>(), out.data_ptr<float>(), grad.size(1));
  return out;
}

using Matrix = at::PackedTensorAccessor64<float, 2>;

__global__ void accessor_kernel(Matrix x, Matrix out) {
  for (long row = 0; row < x.size(0); ++row)
    for (long col = threadIdx.x; col < x.size(1); col += 256) out[row][col] = x[row][col];
}

Tensor through_accessors(Tensor x, Tensor y) {
  Tensor out = torch::empty_like(y);
  accessor_kernel<<<1, 256>>>(x.packed_accessor64<float, 2>(), out.packed_accessor64<float, 2>());
  return out;
}

void joined_rows(Tensor x, Tensor a, Tensor b) { add(x, x, x, x.size(0) * (a.size(1) + b.size(1))); }

Tensor optional_output(Tensor x, std::optional<Tensor> given) {
  Tensor out = given ? *given : torch::empty_like(x);
  add(x, x, out, x.numel() - 1);
  return out;
}

__global__ void cap_kernel(unsigned* count, unsigned most) {
  if (*count > most) *count = most;
}

void capped(Tensor count, int most) { cap_kernel<<<1, 1>>>((unsigned*)count.data_ptr<int>(), most); }

__global__ void pick_kernel(const int* choice, float* out) {
  const float table[4] = {1, 2, 3, 4};
  *out = table[*choice];
}

static void pick(const Tensor& out, long choices) {
  Tensor choice = torch::randint_like(out, choices, torch::dtype(torch::kInt));
  pick_kernel<<<1, 1>>>(choice.data_ptr<int>(), out.data_ptr<float>());
}

void random_choice(Tensor out) { pick(out, 4); }
void one_choice_too_many(Tensor out) { pick(out, 5); }

__global__ void place_kernel(float* out, long rows, long pitch, long first, long width) {
  for (long i = threadIdx.x; i < rows * width; i += 256) out[i / width * pitch + first + i % width] = i;
}

void part_of_each_row(float* out, int rows, int total, int first, int width) {
  place_kernel<<<1, 256>>>(out, rows, total, first, width);
}

__global__ void batch_kernel(float* a, long m, long n, long lda, long stride, long count) {
  for (long i = threadIdx.x; i < count * n * m; i += 256) a[i / m / n * stride + i / m % n * lda + i % m] = i;
}

void batch_of_matrices(float* a, int m, int n, int lda, int stride, int count) {
  batch_kernel<<<1, 256>>>(a, m, n, lda, stride, count);
}

__global__ void resize_kernel(const float* x, float* out, long from, long to) {
  for (long i = threadIdx.x; i < to; i += 256) out[i] = x[i * from / to];
}

void resized(const float* x, int from_size, float* out, int to_size) {
  resize_kernel<<<1, 256>>>(x, out, from_size, to_size);
}

__global__ void filter_kernel(float* padded, long length, long order) {
  for (long i = threadIdx.x; i < length; i += 32) padded[blockIdx.x * (length + order) + order + i] = 0;
}

void after_a_history(Tensor x, Tensor taps, Tensor history) {
  TORCH_CHECK(x.dim() == 2 && history.dim() == 2 && x.size(0) == history.size(0));
  Tensor padded = at::cat({history, x}, 1);
  filter_kernel<<<x.size(0), 32>>>(padded.data_ptr<float>(), x.size(1), taps.size(1));
}

__global__ void length_kernel(const int* lengths, int* out, int group, bool per_row) {
  out[blockIdx.x] = per_row ? lengths[blockIdx.x] : lengths[blockIdx.x / group];
}

void either_length(Tensor lengths, Tensor out, int rows, int group) {
  length_kernel<<<rows, 1>>>(lengths.data_ptr<int>(), out.data_ptr<int>(), group, lengths.numel() == rows);
}

PYBIND11_MODULE(quiet, m) {
  m.def("like_another", &like_another);
  m.def("sized_by_another", &sized_by_another);
  m.def("zeros_like_another", &zeros_like_another);
  m.def("lost_tail", &lost_tail);
  m.def("sized_by_integers", &sized_by_integers);
  m.def("per_segment", &per_segment);
  m.def("batch_of_points", &batch_of_points);
  m.def("wrong_axis", &wrong_axis);
  m.def("one_too_many", &one_too_many);
  m.def("one_block", &one_block);
  m.def("rows_by_weight", &rows_by_weight);
  m.def("padded", &padded);
  m.def("stride_as_integer", &stride_as_integer);
  m.def("rows_of_a_table", &rows_of_a_table);
  m.def("like_other_points", &like_other_points);
  m.def("from_the_end", &from_the_end);
  m.def("of_a_range", &of_a_range);
  m.def("one_for_each_chunk", &one_for_each_chunk);
  m.def("one_for_each_multiprocessor", &one_for_each_multiprocessor);
  m.def("own_slot", &own_slot);
  m.def("tested_difference", &tested_difference);
  m.def("only_the_first_row", &only_the_first_row);
  m.def("too_narrow_a_dtype", &too_narrow_a_dtype);
  m.def("known_to_be_larger", &known_to_be_larger);
  m.def("odd_stride", &odd_stride);
  m.def("through_accessors", &through_accessors);
  m.def("joined_rows", &joined_rows);
  m.def("optional_output", &optional_output);
  m.def("tail_of_a_view", &tail_of_a_view);
  m.def("unwritten_spare_room", &unwritten_spare_room);
  m.def("only_the_first_window", &only_the_first_window);
  m.def("windows_of_a_row", &windows_of_a_row);
  m.def("only_the_first_columns", &only_the_first_columns);
  m.def("after_a_history", &after_a_history);
  m.def("either_length", &either_length);
  m.def("capped", &capped);
  m.def("random_choice", &random_choice);
  m.def("one_choice_too_many", &one_choice_too_many);
  m.def("python_error", [](Tensor x, int threads) {
    if (threads < 1 || threads > 1024) throw py::value_error("threads");
    cap_kernel<<<1, threads>>>((unsigned*)x.data_ptr<int>(), ~0u);
  });
}
