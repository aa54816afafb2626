// Launchers that use Thrust. Each takes `ids`, n indices below m, and `y`, m floats.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

__global__ void mark(const int* ids, float* y) { y[ids[blockIdx.x]] = 1; }

__global__ void clear_in_one_thread(float* y, int m) { thrust::fill(thrust::seq, y, y + m, 0.f); }

struct Twice {
  __host__ __device__ float operator()(float x) const { return 2 * x; }
};

//= proved
//: positive = ["n", "m"]
//: buffers.ids = { size = "n", values = "0 <= value < m" }
//: buffers.y = "m"
void sound(const int* ids, float* y, int n, int m) {
  const auto policy = thrust::cuda::par.on(nullptr);
  const thrust::device_ptr<const int> first(ids);
  thrust::device_vector<int> keys(first, first + n), order(n);
  thrust::sequence(order.begin(), order.end());
  thrust::sort_by_key(policy, keys.begin(), keys.end(), order.begin(), thrust::greater<int>());
  thrust::fill(thrust::device, y, y + m, 0.f);
  mark<<<n, 1>>>(thrust::raw_pointer_cast(keys.data()), y);
  thrust::for_each(policy, order.begin(), order.end(), [=] __device__(int i) { y[ids[i]] += 1; });
  const auto doubled = thrust::make_transform_iterator(thrust::device_pointer_cast(y), Twice());
  thrust::inclusive_scan(doubled, doubled + m, thrust::device_pointer_cast(y));
  const auto rows = thrust::make_zip_iterator(thrust::make_tuple(keys.begin(), order.begin()));
  thrust::sort(rows, rows + n);
  const thrust::host_vector<int> copied = keys;
  y[copied.back()] = thrust::reduce(policy, y, y + m) + *thrust::max_element(policy, y, y + m);
  clear_in_one_thread<<<1, 1>>>(y, m);
}

//= refuted
//: positive = ["n", "m"]
//: buffers.ids = { size = "n", values = "0 <= value < m" }
//: buffers.y = "m"
void too_long(const int* ids, float* y, int n, int m) {
  thrust::transform(thrust::device, y, y + n, y, Twice());  //! out-of-bounds at n=2 m=1
}

//= refuted
//: positive = ["n", "m"]
//: buffers.ids = { size = "n", values = "0 <= value < m" }
//: buffers.y = "m"
void bad_functor(const int* ids, float* y, int n, int m) {
  thrust::for_each_n(thrust::counting_iterator<int>(0), n, [=] __device__(int i) {
    y[ids[i] + 1L] = 0;  //! out-of-bounds at n=1 m=1
  });
}

//= unknown
//: positive = ["n", "m"]
//: buffers.ids = { size = "n", values = "0 <= value < m" }
//: buffers.y = "m"
void not_modelled(const int* ids, float* y, int n, int m) { thrust::unique(thrust::device, y, y + m); }
