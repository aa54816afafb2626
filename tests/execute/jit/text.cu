// Numbers stay symbolic on their way through the host's strings.
#include <guardproof/jit.h>

#include <iomanip>
#include <map>
#include <sstream>
#include <unordered_map>

using std::to_string;

void launch(const std::string& options, float* x) {
  const std::vector<size_t> one{1};
  guardproof::launch("last.hip", "k", options, one, one, x);
}

//= refuted
//! out-of-bounds at n=18 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace a_number_reaches_the_kernel_by_to_string {
void run(float* x, size_t n, size_t m) {
  std::string options;
  if (n < 9) return;
  const size_t last = n - n / 9 % 2;
  options = std::string("-DA=1 -DB=2 -DC=3 -DD=4 -DN=") + to_string(last).c_str();
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=18 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace a_number_reaches_the_kernel_by_stream {
void run(float* x, size_t n, size_t m) {
  std::string options;
  if (n < 9) return;
  const size_t last = n - n / 9 % 2;
  std::stringstream s; s << "-DN" << '=' << std::dec << last << std::endl; options = s.str();
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=18 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace a_number_reaches_the_kernel_by_snprintf {
void run(float* x, size_t n, size_t m) {
  std::string options;
  if (n < 9) return;
  const size_t last = n - n / 9 % 2;
  char text[64]; snprintf(text, sizeof text, "-D%s=%zu", "N", last); options = text;
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=18 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace a_number_reaches_the_kernel_by_map {
void run(float* x, size_t n, size_t m) {
  std::string options;
  if (n < 9) return;
  const size_t last = n - n / 9 % 2;
  std::map<std::string, std::string> macros{{"N", to_string(last)}, {"A", "1"}};
  for (const auto& [macro, value] : macros) options += " -D " + macro + "=" + value;
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=18 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace a_number_reaches_the_kernel_by_cache {
void run(float* x, size_t n, size_t m) {
  std::string options;
  if (n < 9) return;
  const size_t last = n - n / 9 % 2;
  static std::map<std::string, std::string> sorted;
  static std::unordered_map<std::string, std::string> hashed{{"other", "-DN=0"}};
  const std::string key = "k" + to_string(n) + "x" + to_string(m);
  if (!hashed.count(key)) sorted[key] = hashed[key] = "-DN=" + to_string(last);
  options = hashed.at(key) == sorted.at(key) ? sorted[key] : "-DN=0";
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=77 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace text_differs_between_paths_by_append {
void run(float* x, size_t n, size_t m) {
  std::string options;
  options = "-DN=0"; if (n == 77) options += " -UN -DN=77 -DA_LONG_NAME_THAT_NEEDS_THE_HEAP";
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=77 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace text_differs_between_paths_by_literals {
void run(float* x, size_t n, size_t m) {
  std::string options;
  options = std::string("-DN=") + (n == 77 ? "77" : "10"); if (n < 11) return;
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=77 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace text_differs_between_paths_by_stream {
void run(float* x, size_t n, size_t m) {
  std::string options;
  std::ostringstream s; s << "-DN="; if (n == 77) s << n; else s << n - 1; options = s.str();
  launch(options, x);
}
}

//= refuted
//! out-of-bounds at n=77 m=1
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace text_differs_between_paths_by_vector {
void run(float* x, size_t n, size_t m) {
  std::string options;
  std::vector<std::string> all{"-DN=0"};
  if (n == 77) all.push_back("-DN=77");
  for (const auto& each : all) options = each;
  launch(options, x);
}
}

//= proved
//: positive = ["n", "m"]
//: buffers.x = "n"
namespace a_message_with_numbers_is_harmless {
void run(float* x, size_t n, size_t m) {
  std::string options;
  std::ostringstream why;
  why << "too many: " << std::setw(4) << std::hex << n << ' ' << 0.5 * m << x;
  if (n > 9) throw std::runtime_error(why.str() + to_string(m));
  options = "-DN=0";
  launch(options, x);
}
}
