// Witnesses that rest on long float expressions or on loops over data, at sizes too large to run every thread.

//= refuted overflow
//: positive = ["height", "width"]
//: buffers.image = "height * width"
//: buffers.box = "4"
//: buffers.out = "1"
namespace a_coordinate_from_a_long_expression {
__device__ float place(const float* box, float scale, float step) {
  float begin = box[0] * scale - 0.5f, end = box[2] * scale - 0.5f;
  float bin = fmaxf(end - begin, 1.f) / 7.f;
  return begin + step * bin + 0.5f * bin / 2.f + (box[1] - box[3]) * 0.125f;
}
__global__ void k(const float* image, const float* box, float* out, int height, int width, float scale) {
  float y = place(box, scale, threadIdx.x);
  if (!(y >= 0.f && y < 1e6f)) return;
  int row = y;
  if (row < height) atomicAdd(out, image[row * width]);  //! overflow where height * width > 2**31
}
void run(const float* image, const float* box, float* out, int height, int width, float scale) {
  k<<<1, 7>>>(image, box, out, height, width, scale);
}
}

//= refuted overflow
//: positive = ["n", "wanted"]
//: assume = ["wanted <= 64"]
//: buffers.points = "3 * n"
//: buffers.found = "wanted"
namespace a_search_that_finds_nothing_goes_on {
__global__ void k(const float* points, int* found, int n, int wanted) {
  int count = 0;
  for (int i = 0; i < n; ++i) {
    if (points[i * 3] > 0.f) {  //! overflow at n=715827884 wanted=1
      found[count] = i;
      if (++count >= wanted) break;
    }
  }
}
void run(const float* points, int* found, int n, int wanted) { k<<<1, 1>>>(points, found, n, wanted); }
}

// No contents let the loop get far: either test leaves it.
//= proved|unknown
//: positive = ["n"]
//: buffers.points = "3 * n"
//: buffers.found = "1"
namespace a_search_that_always_ends_early_is_no_finding {
__global__ void k(const float* points, int* found, int n) {
  int hits = 0, misses = 0;
  for (int i = 0; i < n; ++i) {
    if (points[i * 3] * points[i * 3] > 1.f) ++hits; else ++misses;
    if (hits * hits + misses * misses > 10000) break;
  }
  *found = hits;
}
void run(const float* points, int* found, int n) { k<<<1, 1>>>(points, found, n); }
}

// The kernel itself has made every flag positive, so the caller's zeros are no witness.
//= proved|unknown
//: positive = ["n"]
//: buffers.points = "3 * n"
//: buffers.out = "1"
namespace contents_that_a_store_has_changed_are_no_witness {
__global__ void k(float* points, float* out, int n) {
  points[0] = 1.f;
  float x = points[0];
  for (int step = 0; step < 1; ++step) x = ((((((x * x + x) * x + x) * x + x) * x + x) * x + x) * x + x) * x + x;
  if (x < 0.5f) *out = points[n * 2 + n - 1];
}
void run(float* points, float* out, int n) { k<<<1, 1>>>(points, out, n); }
}

// What the spec promises of a table holds for the elements that earlier iterations read.
//= proved|unknown
//: positive = ["n"]
//: assume = ["n <= 4"]
//: buffers.order = { size = "n", values = "0 <= value < n", unique = true }
//: buffers.out = "2"
namespace equal_elements_of_a_unique_table_are_no_witness {
__global__ void k(const int* order, int* out, int n) {
  int zeros = 0;
  for (int i = 0; i < n; ++i) if (order[i] == 0) ++zeros;
  out[zeros] = 1;
}
void run(const int* order, int* out, int n) { k<<<1, 1>>>(order, out, n); }
}

//= proved|unknown
//: positive = ["n"]
//: assume = ["n <= 4"]
//: buffers.factors = { size = "n", values = "value == 3 or value == 5" }
//: buffers.out = "1"
namespace elements_outside_their_values_are_no_witness {
__global__ void k(const int* factors, int* out, int n) {
  unsigned product = 1;
  for (int i = 0; i < n; ++i) product = product * factors[i] % 7;
  if (product == 0) out[1] = 1;
}
void run(const int* factors, int* out, int n) { k<<<1, 1>>>(factors, out, n); }
}

//= refuted out-of-bounds
//: assume = ["0 <= n <= 4"]
//: buffers.out = "1"
//: allow = [{ kind = "overflow", function = "k", reason = "the conversion saturates" }]
namespace a_single_nan_made_of_sizes_converts_to_zero {
__global__ void k(int* out, int n) {
  int share = (float)n / (float)n;
  if (share == 0) out[1] = 1;  //! out-of-bounds at n=0
}
void run(int* out, int n) { k<<<1, 1>>>(out, n); }
}

//= refuted uninitialised
//: buffers.out = "1"
namespace two_unwritten_values_meet_in_one_test {
__global__ void k(int* out, float limit) {
  __shared__ float point[4];
  point[0] = point[1] = 0.f;
  float best = limit;
  for (int i = 0; i < 2; ++i) {
    float x = point[2 * i];      //! uninitialised
    float y = point[2 * i + 1];  //! uninitialised
    if (x * x + y * y < best) *out = i;
  }
}
void run(int* out, float limit) { k<<<1, 1>>>(out, limit); }
}
