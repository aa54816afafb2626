// Everyday host code. Most examples divide by zero at n = 5 only, so a wrong model gives another answer.
#include <sys/time.h>
#include <array>
#include <cstring>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace a_catch_by_a_base_through_a_cleanup_and_a_loop {
struct Base { int code; };
struct Derived : Base {};
void test(int n) { std::vector<int> kept(3);
  for (int i = 0; i < 2; ++i) if (n == 4 + i) throw Derived{{i}}; }
int run(int n) {
  try { test(n); } catch (const std::exception&) { return 0; }
  catch (const Base& e) { return 1 / (e.code - 1); }
  return 1;
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace a_standard_exception_that_is_thrown_again {
void test(int n) { try { if (n < 6) throw std::invalid_argument("n"); }
  catch (...) { if (n != 4) throw; } }
int run(int n) {
  if (n == 3) try { throw 1; } catch (const std::exception&) { return 1 / (n - 3); }
  try { test(n); }
  catch (const std::logic_error& e) { std::cerr << e.what();
    return 1 / ((n - 5) * (n - 4) * (n - 6)); }
  return 0;
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace logging_the_environment_and_static_locals {
bool verbose() { static const bool on = std::getenv("VERBOSE") != nullptr; return on; }
int run(int n) {
  static std::mutex mutex;
  static std::once_flag once;
  static int pole;
  std::lock_guard<std::mutex> lock(mutex);
  std::call_once(once, [] { pole = 5; });
  std::cout << "n: " << std::setw(4) << std::hex << n << ' ' << 1.5 << std::string("x") << std::endl;
  return verbose() ? 0 : 1 / (n - pole);
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace maps {
const std::map<std::string, int> poles = {{"gfx90a", 4}, {"gfx942", 5},
                                          {"a name that is too long to be short", 6}};
int run(int n) {
  static std::unordered_map<std::string, int> seen;
  std::unordered_map<int, int> squares;
  for (int i = 0; i < 7; ++i) squares[i] = i * i;
  seen["gfx942"] = poles.at(std::string("gfx") + "942");
  return 1 / (n - seen["gfx942"] + squares[3] - 9);
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace a_cache_by_size {
int run(int n) {
  static std::map<int, int> known;
  if (!known.count(n)) known[n] = n - 5;
  return 1 / known[n];
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace virtual_calls_casts_and_shared_pointers {
struct A { virtual ~A() = default; };
struct B { virtual ~B() = default; int b = 2; };
struct C : A, B { int c = 3; };
struct D : A {};
int run(int n) {
  std::shared_ptr<A> a = std::make_shared<C>();
  std::function<int(int)> less = [&](int x) {
    return x - dynamic_cast<B*>(a.get())->b - dynamic_cast<C&>(*a).c; };
  return dynamic_cast<D*>(a.get()) ? 0 : 1 / less(n);
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace bit_fields {
struct Packed { unsigned a : 3, b : 9; int c : 4; };
int run(int n) { Packed p; p.a = 5; p.b = n; p.c = -1; return 1 / (p.b + p.c * p.a); }
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace a_helper_with_a_loop_that_is_called_often {
int bits(unsigned x) { int s = 0; while (s < 32 && (1u << s) < x) ++s; return s; }
int run(int n) {
  return 1 / (bits(n + 100) + bits(n + 200) < 0 || bits(n) != 3 || bits(n - 1) != 2); }
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace a_helper_with_a_loop_and_a_memory {
int calls;
int count(int x) { for (int i = 0; i < 2; ++i) ++calls; return x - calls; }
int run(int n) { count(n), count(n), count(n); return 1 / (count(n) + 3); }
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace equal_lists_of_sizes {
int run(int n) {
  const std::vector<long> a{n, 2, n + 1}, b{5, 2, 6};
  const std::array<int, 3> c{n, 3, 7}, d{n, 3, 7};
  return 1 / (a != b || c != d); }
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace a_timer {
int run(int n) { timeval a; timespec b; gettimeofday(&a, nullptr); clock_gettime(CLOCK_MONOTONIC, &b);
  std::cout << (b.tv_sec - a.tv_sec) * 1000000 + b.tv_nsec / 1000 - a.tv_usec;
  return 1 / (n - 5); }
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace bit_counts_of_zero {
int run(int n) { return 1 / (__builtin_clzg(unsigned(n - 5), 32) - 32); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: buffers.a = "2"
//: buffers.b = "n"
namespace a_comparison_of_memory_stays_within_both_blocks {
int run(const int* a, const int* b, int n) { return memcmp(a, b, 8); }
}

//= refuted
//! assertion at n=8
//: must_accept = "n < 100"
namespace an_exception_that_no_handler_takes_rejects_the_size {
void run(int n) { try { if (n > 7) throw 1; } catch (const std::exception&) {} }
}

//= refuted
//! out-of-bounds
//: buffers.y = "1"
namespace strchr_finds_the_terminator {
__global__ void kernel(float* y) { y[5] = 0; }
void run(float* y) {
  char text[] = "ab";
  if (__builtin_strchr(text, 0)) kernel<<<1, 1>>>(y);
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace posix_memalign_gives_tracked_memory {
int run(int n) {
  void* block;
  if (posix_memalign(&block, 3, 8) == 0 || posix_memalign(&block, 64, 8) != 0) return 1 / (n - 7);
  *static_cast<int*>(block) = n - 5;
  return 1 / *static_cast<int*>(block);
}
}

//= proved
namespace a_logger_passes_its_arguments_on_after_a_prefix {
void log(const char* file, int line, const char* format, ...) {
  char message[64];
  const int offset = snprintf(message, sizeof message, "%s:%d: ", file, line);
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  vsnprintf(message + offset, sizeof message - offset, format, arguments);
  __builtin_va_end(arguments);
  fputs(message, stderr);
}
void run(int n) { log("a.cu", n, "%d", n); }
}

//= unknown
namespace a_variable_argument_is_not_tracked {
int first(int count, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, count);
  return __builtin_va_arg(arguments, int);
}
int run(int n) { return 1 / first(1, n); }
}

//= proved
namespace a_static_keeps_a_property_of_the_device {
int count() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  return properties.multiProcessorCount;
}
int run() {
  static const int multiprocessors = count();
  return 1024 / multiprocessors;
}
}

//= refuted
//! div-zero at n=5
//: assume = ["1 <= n <= 99"]
namespace the_next_float_and_a_number_in_text_are_known {
int run(int n) {
  volatile float one = 1;
  const bool is_right = __builtin_nextafterf(one, 2) == 1 + 0x1p-23f && __builtin_nextafterf(-one, 0) == 0x1p-24f - 1;
  return 1 / (n - (is_right ? atoi(" 5 rows") : 7));
}
}
