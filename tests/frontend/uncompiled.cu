// An error matters only where it is reached. The examples share one compilation, errors and all.
__global__ void clear(float* y, int at) { y[at] = 0; }

//= proved
//: buffers.y = "1"
namespace error_in_another_function {
void unrelated() {
  CUnoSuchType x = {};
#pragma unroll
  for (int i = 0; i < 2; ++i) no_such_call(x);
}
struct Holder {
  int broken() const { return no_such_member; }
  int fine() const { return 0; }
};
void run(float* y) { clear<<<1, 1>>>(y, Holder().fine()); }
}

//= unknown
//: buffers.y = "1"
namespace reached_helper_is_not_empty {
void helper(float* y) {
  clear<<<1, 1>>>(y, 1);
  no_such_call();
}
void run(float* y) { helper(y); }
}

//= unknown
//: buffers.y = "1"
namespace reached_kernel_is_not_empty {
__global__ void k(float* y) { y[1] = no_such_intrinsic(); }
void run(float* y) { k<<<1, 1>>>(y); }
}

//= proved
//: buffers.y = "1"
//: assume = ["n < 5"]
namespace error_on_a_branch_that_is_not_taken {
void rare() { no_such_call(); }
void run(float* y, int n) {
  if (n == 5) rare();
  clear<<<1, 1>>>(y, 0);
}
}

//= refuted ...
//: buffers.y = "1"
namespace the_other_branch_is_checked {
template <class T, bool is_wide>
__global__ void k(T* y, int at) {
  if constexpr (is_wide) {
    y[0] = at.high;
  } else {
    y[at] = 0;  //! out-of-bounds at n=1
  }
}
void run(float* y, bool n) {
  if (!n) {
    no_such_call();
  }
  k<float, false><<<1, 1>>>(y, n);
}
}

//= unknown
//: buffers.y = "1"
namespace a_label_is_not_lost {
void helper(float* y, int n) {
  switch (n) {
    default:
      if (false) {
        case 1: no_such_call();
      }
  }
}
void run(float* y, int n) { helper(y, n); }
}

//= unknown
//: buffers.y = "1"
namespace lambdas_keep_their_numbers {
template <class Place>
__global__ void k(float* y, Place where) { y[where()] = 0; }
void helper(float* y, int n) {
  if (n) {
    k<<<1, 1>>>(y, [] __device__() { return 0; });
#ifndef __CUDA_ARCH__
    no_such_call();
#endif
  }
  k<<<1, 1>>>(y, [] __device__() { return 1; });
}
void run(float* y) { helper(y, 0); }
}

//= unknown
//: buffers.y = "1"
namespace no_other_overload_is_called_instead {
int place(long) { return 0; }
int place(NoSuchInteger) { return 1; }
int chosen() { return place(0); }
void run(float* y) { clear<<<1, 1>>>(y, chosen()); }
}

//= refuted ...
//: buffers.y = "1"
namespace unknown_template_in_another_signature {
template <class, class> struct Pair {};
void declared(const std::no_such_array<float, 2>& x);
int defined(NoSuchList<Pair<int, int>,
                       4> x) { return x.size(); }
void run(float* y) { clear<<<0, 1>>>(y, 0); }  //! launch
}

//= unknown
//: buffers.y = "1"
namespace a_deduced_type_is_not_guessed {
template <class T> auto wide(T x) { return x.no_such_member; }
int bytes() { return sizeof(wide(0)); }
void run(float* y) { clear<<<1, 1>>>(y, bytes() - 1); }
}

//= unknown
//: buffers.y = "1"
namespace error_on_the_device_alone {
__host__ __device__ int at() {
#ifdef __CUDA_ARCH__
  return no_such_register;
#else
  return 0;
#endif
}
__global__ void k(float* y) { y[at()] = 0; }
void run(float* y) { k<<<1, 1>>>(y); }
}

//= refuted
//: buffers.y = "1"
namespace member_that_only_the_device_has {
template <class T> struct Traits {
#ifdef __CUDA_ARCH__
  static __device__ int at() { return 1; }
#endif
};
template <class T> __global__ void k(T* y) { y[Traits<T>::at()] = 0; }  //! out-of-bounds
void run(float* y) { k<<<1, 1>>>(y); }
}
