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
