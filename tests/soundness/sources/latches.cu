// Statics that different sizes set, so that two calls leave what no single call does.

//= proved
//: assume = ["1 <= n <= 3"]
namespace each_kernel_opts_in_once {
template <int N> __global__ void k() {}
template <int N> void launch() {
  static bool configured = false;
  if (!configured) cudaFuncSetAttribute(k<N>, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536), configured = true;
  k<N><<<1, 1, 65536>>>();
}
void run(int n) { n == 1 ? launch<1>() : n == 2 ? launch<2>() : launch<3>(); }
}

//= unknown|refuted ...
//: assume = ["1 <= n <= 3"]
namespace a_fault_needs_two_earlier_calls {
int run(int n) {
  static int a, b;
  const int quotient = 1 / (2 - a - b);
  if (n == 1) a = 1;
  if (n == 2) b = 1;
  return quotient;
}
}

//= unknown|refuted ...
//: assume = ["1 <= n <= 3"]
namespace a_later_call_parts_what_the_first_sets_together {
int run(int n) {
  static int a, b, other;
  const int quotient = 1 / (1 + b - a);
  if (n == 3 && a && other) b = 0;
  if (n == 1 && !a) a = b = 1;
  if (n == 2) other = 1;
  return quotient;
}
}

//= unknown|refuted ...
//: assume = ["1 <= n <= 3"]
namespace a_mix_gives_a_flag_a_third_value {
int run(int n) {
  static int a, b;
  const int quotient = 1 / (2 - a);
  if (n == 3 && a && b) a = 2;
  if (n == 1 && !a) a = 1;
  if (n == 2) b = 1;
  return quotient;
}
}

//= unknown
//: buffers.y = "1"
namespace a_copy_of_a_counter_of_calls {
struct Count {
  int calls, spare;
};
__global__ void put(int* y, int at) { y[at] = 0; }
void run(int* y) {
  static Count now, before, older;
  put<<<1, 1>>>(y, older.calls > 5);
  older = before, before = now;
  now.calls = (now.calls + 1) % 100;
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: buffers.y = "1"
namespace a_call_that_throws_has_raised_the_capacity {
__global__ void last(float* scratch, int n) { scratch[n - 1] = 0; }
void run(int* y, int n) {
  static float* scratch;
  static int capacity;
  if (n > capacity) {
    capacity = n;
    if (n > 1000) throw n;
    cudaMalloc(&scratch, n * sizeof(float));
  }
  last<<<1, 1>>>(scratch, n);
}
}

//= proved
//: buffers.y = "1"
namespace a_destructor_undoes_the_change_of_a_call_that_throws {
int depth;
struct Nested {
  Nested() { ++depth; }
  ~Nested() { --depth; }
};
__global__ void put(int* y, int at) { y[at] = 0; }
void run(int* y, int n) {
  const Nested nested;
  if (n == 3) throw n;
  put<<<1, 1>>>(y, depth - 1);
}
}

//= unknown
//: buffers.y = "1"
namespace two_pointers_come_to_share_a_block {
int* zero() { return new int(0); }
__global__ void put(int* y, int at) { y[at] = 0; }
void run(int* y) {
  static int *a = zero(), *b = zero(), *c = zero(), *d = zero();
  *a = 1, put<<<1, 1>>>(y, *d), *a = 0;
  d = c, c = b, b = a;
}
}

//= refuted out-of-bounds
//: buffers.y = "1"
namespace only_a_destructor_notes_that_a_call_threw {
int has_failed;
struct Attempt {
  bool is_done = false;
  ~Attempt() { if (!is_done) has_failed = 1; }
};
__global__ void put(int* y, int at) { y[at] = 0; }
void run(int* y, int n) {
  Attempt attempt;
  if (n == 3) throw n;
  attempt.is_done = true;
  put<<<1, 1>>>(y, has_failed);
}
}

//= proved
//: assume = ["1 <= n <= 1000"]
namespace the_properties_of_the_card_are_cached_for_some_sizes {
__global__ void k() {}
void run(int n) {
  static cudaDeviceProp properties[2];
  static bool is_known[2];
  int device, blocks = 1;
  cudaGetDevice(&device);
  if (n > 100) {
    if (!is_known[device]) cudaGetDeviceProperties(&properties[device], device), is_known[device] = true;
    blocks = properties[device].multiProcessorCount;
  }
  k<<<blocks, 1>>>();
}
}

//= proved
//: assume = ["1 <= n <= 1000"]
namespace a_destructor_that_leaves_the_statics_alone {
struct Scratch {
  int* block = new int;
  ~Scratch() { delete block; }
};
__global__ void k() {}
void run(int n) {
  static int blocks;
  const Scratch scratch;
  if (n == 3) throw n;
  if (!blocks) blocks = 4;
  k<<<blocks, 1>>>();
}
}
