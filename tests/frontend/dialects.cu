// What nvcc accepts and clang alone would not, and names that only NVIDIA's headers have.
#include <cooperative_groups.h>
#include <cuda.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <random>
#include <string_view>
#include <tuple>
#include <variant>

__global__ void clear(float* y, int at) { y[at] = 0; }

//= proved
//: buffers.y = "1"
//: assume = ["n < 5"]
namespace declared_call_on_a_branch_that_is_not_taken {
struct Context {
  cudaTextureObject_t texture;
  struct cudaResourceDesc resource;
  CUmemGenericAllocationHandle pool;
};
static_assert(cudaErrorOperatingSystem == 304 && cudaEventWaitExternal == 1 && CUDA_R_4I == 16);
void run(float* y, int n) {
  if (n == 5) cudaMemAdvise(y, 4, cudaMemAdviseSetReadMostly, {});
  clear<<<1, 1>>>(y, 0);
}
}

//= unknown
//: buffers.y = "1"
namespace declared_call_that_is_reached {
void run(float* y) { cuMemcpyDtoD((CUdeviceptr)y, (CUdeviceptr)y, 400); }
}

//= unknown
//: buffers.y = "1"
namespace clusters_by_an_attribute {
void run(float* y) {
  cudaFuncSetAttribute(clear, cudaFuncAttributeRequiredClusterWidth, 2);
  clear<<<1, 1>>>(y, 0);
}
}

//= refuted
//: buffers.y = "7"
namespace constexpr_library_on_the_device {
__global__ void k(float* y) {
  const std::array<int, 2> pair{1, 2};
  const std::optional<int> given = pair.at(0);
  const auto [low, high] = std::minmax({given.value(), std::clamp(9, 0, 2)});
  const int sum = std::apply([](int a, int b) { return a + b; }, std::make_tuple(low, high));
  const std::variant<int, float> either = std::lcm(1, 2);
  y[sum + std::get<int>(either) + std::string_view("ab").size()] = 0;  //! out-of-bounds
}
void run(float* y) { k<<<1, 1>>>(y); }
}

//= refuted
//: buffers.y = "4"
//: positive = ["n"]
namespace pointers_to_member_functions {
struct Base {
  int n = 0;
  virtual void grow(int by) { n += by; }
};
struct Shape : Base {
  void set(int to) { n = to; }
  void grow(int by) override { n += 2 * by; }
};
template <class Method>
void apply(Shape& to, int value, Method method) { (to.*method)(value); }
__global__ void k(float* y, int at) { y[at] = 0; }  //! out-of-bounds at n=2
void run(float* y, short n) {
  Shape shape;
  apply(shape, n, &Shape::set);
  apply(shape, 1, &Base::grow);
  k<<<1, 1>>>(y, shape.n);
}
}

//= proved
//: buffers.y = "8"
namespace a_random_engine {
void run(float* y) {
  std::mt19937 engine{std::random_device{}()};
  clear<<<1, 1>>>(y, engine() % 8);
}
}

//= unknown
//: buffers.y = "7"
namespace a_random_number_is_any_number {
void run(float* y) {
  std::mt19937_64 engine{std::random_device{}()};
  clear<<<1, 1>>>(y, engine() % 8);
}
}

//= proved
//: buffers.y = "32"
namespace partitions_by_a_label {
__global__ void k(float* y) {
  const auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  const auto same = cooperative_groups::labeled_partition(warp, threadIdx.x / 4);
  y[threadIdx.x] = cooperative_groups::reduce(same, 1.0f, cooperative_groups::plus<float>());
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= refuted
//: buffers.y = "1"
namespace the_device_picks_the_overload {
template <class T> constexpr bool is_wide = false;
#ifdef __CUDA_ARCH__
template <> constexpr bool is_wide<float> = true;
#endif
template <class T> __global__ std::enable_if_t<is_wide<T>> k(T* y) { y[1] = 0; }  //! out-of-bounds
template <class T> __global__ std::enable_if_t<!is_wide<T>> k(T* y) { y[0] = 0; }
void run(float* y) { k<<<1, 1>>>(y); }
}
