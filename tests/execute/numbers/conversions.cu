// Floats from buffers that become indices.

#ifdef WRONG
constexpr bool kWrong = true;
#else
constexpr bool kWrong = false;
#endif

//= proved
//~ out-of-bounds|overflow
//: positive = ["n"]
//: buffers.table = "n"
//: buffers.x = "1"
//: buffers.y = "1"
namespace a_huge_float_saturates_before_its_clamp {
__global__ void k(const float* table, const float* x, float* y, int n) {
  if (*x < (kWrong ? -1.f : 0.f)) return;
  int at = *x;
  if (at >= n - 1) at = n - 1;
  *y = table[at];
}
void run(const float* table, const float* x, float* y, int n) { k<<<1, 1>>>(table, x, y, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: buffers.table = "n"
//: buffers.x = "1"
//: buffers.y = "1"
namespace a_doubles_nan_passes_both_tests {
__global__ void k(const float* table, const double* x, float* y, int n) {
  if (*x < 0) return;
  int at = *x;
  if (at >= n - 1) at = n - 1;
  *y = table[at];  //! out-of-bounds at n=1
}
void run(const float* table, const double* x, float* y, int n) { k<<<1, 1>>>(table, x, y, n); }
}

// A struct is copied as bytes, which get their type only after the clamp has merged them.
//= proved
//: positive = ["n"]
//: buffers.table = "n"
//: buffers.x = "1"
//: buffers.y = "1"
namespace a_float_in_a_struct_is_clamped {
struct Coordinate { float value; };
__device__ int index_of(Coordinate& x, int n) {
  if (x.value <= 0.f) x = Coordinate{0.f};
  return min(static_cast<int>(x.value), n - 1);
}
__global__ void k(const float* table, const Coordinate* x, float* y, int n) {
  Coordinate own = *x;
  *y = table[index_of(own, n)];
}
void run(const float* table, const Coordinate* x, float* y, int n) { k<<<1, 1>>>(table, x, y, n); }
}
