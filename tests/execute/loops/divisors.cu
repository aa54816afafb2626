// Spellings of Euclid's algorithm. Each result picks a vector width that must divide the row.
#include <cuda_runtime.h>

#include <numeric>
#include <utility>

#ifdef WRONG
constexpr int wrong = 1;
#else
constexpr int wrong = 0;
#endif

__global__ void fill(float* y, int width) {
  for (int i = 0; i < width; ++i) y[blockIdx.x * width + i] = 0;
}
void launch(float* y, int n, int width) { fill<<<(n + width - 1) / width, 1>>>(y, width); }

//= proved
//: positive = ["n", "m"]
//: assume = ["n <= 2**20", "m <= 2**20"]
//: buffers.y = "n"
namespace two_remainders_an_iteration {
int gcd(int a, int b) {
  for (;;) {
    if (a == 0) return b;
    b %= a;
    if (b == 0) return a;
    a %= b;
  }
}
void run(float* y, int n, int m) { launch(y, n, gcd(n, m)); }
}

//= proved
//: positive = ["n", "m"]
//: assume = ["n <= 2**20", "m <= 2**20"]
//: buffers.y = "n"
//~ out-of-bounds
namespace by_subtraction {
void run(float* y, int n, int m) {
  int a = n, b = m;
  while (a != b) {
    if (a > b) a -= wrong ? 1 : b;
    else b -= a;
  }
  launch(y, n, a);
}
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.y = "n"
namespace the_test_takes_the_remainder {
void run(float* y, int n) {
  int a = n, b = 12;
  for (int r; (r = a % b) != 0; b = r) a = b;
  launch(y, n, b);
}
}

//= proved
//: positive = ["n", "m"]
//: assume = ["n <= 2**20", "m <= 2**20"]
//: buffers.y = "n"
namespace the_test_comes_last {
void run(float* y, int n, int m) {
  int a = n;
  do {
    a %= m;
    std::swap(a, m);
  } while (m);
  launch(y, n, a);
}
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.y = "n"
namespace of_the_standard_library {
void run(float* y, int n) { launch(y, n, std::gcd(n, 8)); }
}
