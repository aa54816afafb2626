// What tensors hold: pointers, extremes, and indices in floats.
#include <torch/extension.h>

__global__ void count(const int64_t* ids, float* bins) { bins[ids[blockIdx.x]] = 1; }
__global__ void count_narrow(const int* ids, float* bins) { bins[ids[0]] = 1; }
__global__ void clear(const int64_t* table) { reinterpret_cast<float*>(table[blockIdx.y])[blockIdx.x] = 0; }

//= proved
//: free = ["n"]
//: positive = ["n"]
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < 10**6" }
void bins_by_the_largest(torch::Tensor ids) {
  auto bins = torch::zeros({ids.max().item<int64_t>() + 1}, ids.options().dtype(torch::kFloat));
  count<<<ids.size(0), 1>>>(ids.data_ptr<int64_t>(), bins.data_ptr<float>());
}

//= refuted out-of-bounds
//: free = ["n"]
//: positive = ["n"]
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < 10**6" }
void bins_by_the_smallest(torch::Tensor ids) {
  auto bins = torch::zeros({ids.min().item<int64_t>() + 1}, ids.options().dtype(torch::kFloat));
  count<<<ids.size(0), 1>>>(ids.data_ptr<int64_t>(), bins.data_ptr<float>());
}

//= refuted out-of-bounds
//: free = ["n"]
//: assume = ["n >= 2"]
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < 10**6" }
void bins_by_the_largest_of_a_part(torch::Tensor ids) {
  auto bins = torch::zeros({ids.slice(0, 1).max().item<int64_t>() + 1}, ids.options().dtype(torch::kFloat));
  count<<<ids.size(0), 1>>>(ids.data_ptr<int64_t>(), bins.data_ptr<float>());
}

torch::Tensor table_of(torch::Tensor a, torch::Tensor b) {
  int64_t addresses[] = {reinterpret_cast<int64_t>(a.data_ptr()), reinterpret_cast<int64_t>(b.data_ptr())};
  return torch::from_blob(addresses, {2}, torch::kInt64).to(a.device());
}

//= proved
//: free = ["n"]
//: positive = ["n"]
//: tensors.a = { shape = ["n"], dtype = "float32", written = true }
//: tensors.b = { shape = ["n"], dtype = "float32", written = true }
void a_table_of_pointers(torch::Tensor a, torch::Tensor b) {
  clear<<<dim3(a.size(0), 2), 1>>>(table_of(a, b).data_ptr<int64_t>());
}

//= refuted out-of-bounds
//: free = ["n", "m"]
//: positive = ["n"]
//: tensors.a = { shape = ["n"], dtype = "float32" }
//: tensors.b = { shape = ["m"], dtype = "float32" }
void a_table_with_a_shorter_tensor(torch::Tensor a, torch::Tensor b) {
  clear<<<dim3(a.size(0), 2), 1>>>(table_of(a, b).data_ptr<int64_t>());
}

//= unknown
//: tensors.a = { shape = [2], dtype = "float32" }
//: tensors.b = { shape = [2], dtype = "float32" }
namespace a_table_that_a_kernel_changes {
__global__ void k(int64_t* table) {
  reinterpret_cast<float*>(table[0])[0] = 0;
  table[0] += 400;
}
void run(torch::Tensor a, torch::Tensor b) { k<<<2, 1>>>(table_of(a, b).data_ptr<int64_t>()); }
}

template <class Real>
__global__ void pool(const Real* boxes, float* images, int column) {
  const int image = boxes[5 * blockIdx.x + column];
  images[image] = 0;
}

//= proved
//: free = ["k", "n"]
//: positive = ["k", "n"]
//: assume = ["k < 2**20"]
//: tensors.images = { shape = ["n"], dtype = "float32" }
//: tensors.boxes = { shape = ["k", 5], dtype = "float32", values = "column != 0 or 0 <= value < n" }
void an_index_in_a_float(torch::Tensor boxes, torch::Tensor images) {
  pool<<<boxes.size(0), 1>>>(boxes.data_ptr<float>(), images.data_ptr<float>(), 0);
}

//= proved
//: free = ["n"]
//: positive = ["n"]
//: tensors.images = { shape = ["n"], dtype = "float32" }
//: tensors.boxes = { shape = [9, 5], dtype = "float16", values = "column != 0 or 0 <= value < n" }
void an_index_in_a_half(torch::Tensor boxes, torch::Tensor images) {
  pool<<<boxes.size(0), 1>>>(boxes.data_ptr<at::Half>(), images.data_ptr<float>(), 0);
}

//= refuted ...
//: tensors.images = { shape = [3], dtype = "float32" }
//: tensors.boxes = { shape = [9, 5], dtype = "float32", values = "column != 0 or 0 <= value < 3" }
//? out-of-bounds
void an_index_in_another_column(torch::Tensor boxes, torch::Tensor images) {
  pool<<<boxes.size(0), 1>>>(boxes.data_ptr<float>(), images.data_ptr<float>(), 1);
}

//= refuted out-of-bounds
//: tensors.images = { shape = [2], dtype = "float32" }
//: tensors.boxes = { shape = [9, 5], dtype = "float32", values = "column != 0 or 0 <= value <= 2" }
void an_index_that_may_be_one_too_far(torch::Tensor boxes, torch::Tensor images) {
  pool<<<boxes.size(0), 1>>>(boxes.data_ptr<float>(), images.data_ptr<float>(), 0);
}

//= proved
//: tensors.images = { shape = [3], dtype = "float32" }
//: tensors.boxes = { shape = [9, 5], dtype = "int32", values = "column != 4 or 0 <= value < 3" }
void a_column_of_integers(torch::Tensor boxes, torch::Tensor images) {
  pool<<<boxes.size(0), 1>>>(boxes.data_ptr<int>(), images.data_ptr<float>(), 4);
}

__global__ void last_of(const int* rays, float* x, int start, int length) {
  if (rays[length] > 0) x[rays[start] + (rays[length] - 1L)] = 0;
}

//= proved
//: tensors.x = { shape = [5], dtype = "float32" }
//: tensors.rays = { shape = [2, 3], dtype = "int32", values = "column == 0 or 0 <= value", starts = 1, limit = 5 }
void a_start_and_its_length(torch::Tensor rays, torch::Tensor x) {
  last_of<<<1, 1>>>(rays.data_ptr<int>(), x.data_ptr<float>(), 4, 5);
}

//= refuted out-of-bounds
//: tensors.x = { shape = [5], dtype = "float32" }
//: tensors.rays = { shape = [2, 3], dtype = "int32", values = "column == 0 or 0 <= value", starts = 1, limit = 5 }
void a_start_and_the_length_of_another_row(torch::Tensor rays, torch::Tensor x) {
  last_of<<<1, 1>>>(rays.data_ptr<int>(), x.data_ptr<float>(), 1, 5);
}

//= refuted out-of-bounds
//: tensors.x = { shape = [5], dtype = "float32" }
//: tensors.rays = { shape = [2, 3], dtype = "int32", values = "column == 9 or 0 <= value <= 5", starts = 1, limit = 5 }
void a_start_and_the_column_before_it(torch::Tensor rays, torch::Tensor x) {
  last_of<<<1, 1>>>(rays.data_ptr<int>(), x.data_ptr<float>(), 1, 0);
}

__global__ void look_up(const int64_t* places, const float* x, float* y) { y[blockIdx.x] = x[places[blockIdx.x]]; }

//= proved
//: free = ["n"]
//: positive = ["n"]
//: tensors.x = { shape = ["n"], dtype = "float32" }
void positions_that_are_not_zero(torch::Tensor x) {
  using namespace torch::indexing;
  const auto places = x.nonzero().index({Slice(), 0});
  const auto y = torch::empty_like(x.index({None, Ellipsis}));
  if (places.size(0)) look_up<<<places.size(0), 1>>>(places.data_ptr<int64_t>(), x.data_ptr<float>(), y.data_ptr<float>());
}

//= proved
//: free = ["n"]
//: positive = ["n"]
//: tensors.x = { shape = ["n", 3], dtype = "float32" }
void rows_by_their_distinct_values(torch::Tensor x) {
  const auto [rows, inverse, counts] = at::unique_dim(x, 0, true, true);
  look_up<<<x.size(0), 1>>>(inverse.data_ptr<int64_t>(), rows.data_ptr<float>(), x.data_ptr<float>());
}

//= unknown|refuted ...
//: tensors.x = { shape = [4], dtype = "float32" }
//: tensors.places = { shape = [2], dtype = "int64", values = "0 <= value < 2" }
void scattered_values_are_not_the_old_ones(torch::Tensor x, torch::Tensor places) {
  const auto table = torch::zeros_like(places).scatter_(0, places, 9);
  look_up<<<1, 1>>>(table.data_ptr<int64_t>(), x.data_ptr<float>(), x.data_ptr<float>());
}

// PyTorch refuses a bound that the dtype cannot hold, so no value is cut to a negative one.
//= proved
//: positive = ["high"]
void bins_at_random(int64_t high) {
  auto ids = torch::randint(0, high, {1}, torch::dtype(torch::kInt).device(torch::kCUDA));
  auto bins = torch::zeros({high}, ids.options().dtype(torch::kFloat));
  count_narrow<<<1, 1>>>(ids.data_ptr<int>(), bins.data_ptr<float>());
}
