// In each entry, a call that the first inferred form leaves out has a launch of its own.
#include <torch/extension.h>
using torch::Tensor;

__global__ void touch(float* y) { *y = 1; }
static void launch(const Tensor& y, long threads) { touch<<<1, threads>>>(y.data_ptr<float>()); }

void far_rank(Tensor y) { launch(y, y.dim() == 5 ? 2000 : 1); }
void second_rank(Tensor y) {
  TORCH_CHECK(y.dim() == 2 || y.dim() == 4);
  launch(y, 500 * y.dim());
}
void ranks_together(Tensor y, Tensor x) {
  TORCH_CHECK(y.dim() == x.dim());
  launch(y, x.dim() > 3 ? 2000 : 1);
}
void word(Tensor y, std::string mode) { launch(y, mode == "max" ? 2000 : 1); }
void word_for_a_size(Tensor y, std::string mode) {
  TORCH_CHECK(y.numel() > 0 && y.numel() <= 1024);
  launch(y, mode == "wide" ? 2 * y.numel() : y.numel());
}
void both_absent(Tensor y, std::optional<std::string> a, std::optional<at::ScalarType> b) {
  launch(y, a || b ? 1 : 2000);
}
void two_of_three_absent(Tensor y, std::optional<std::string> a, std::optional<at::ScalarType> b,
                         std::optional<std::string> c) {
  launch(y, !a && !b && c ? 2000 : 1);
}
void absent_at_another_rank(Tensor y, std::optional<std::string> a) {
  if (y.dim() == 3)
    launch(y, a ? 1 : 2000);
  else
    launch(y, 1);
}
static const char* const kModes[] = {"sum", "max"};
constexpr char kWide[] = "wide";
void word_in_a_table(Tensor y, std::string mode) { launch(y, mode == kModes[1] ? 2000 : 1); }
void word_in_an_array(Tensor y, std::string mode) { launch(y, mode == kWide ? 2000 : 1); }
void many_words(Tensor y, std::string mode) {
  for (auto word : {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p"})
    if (mode == word)
      return launch(y, 1);
  launch(y, mode == "seventeenth" ? 2000 : 1);
}
void first_letter(Tensor y, std::string mode) { launch(y, mode[0] == 'w' ? 2000 : 1); }
void long_word(Tensor y, std::string_view mode) { launch(y, mode.size() > 3 ? 2000 : 1); }
void built_word(Tensor y, std::string mode) { launch(y, mode == "fp" + std::to_string(8) ? 2000 : 1); }
void spaced_word(Tensor y, std::string mode) { launch(y, mode == "very wide" ? 2000 : 1); }
void two_words(Tensor y, std::string mode, std::string side) { launch(y, mode == "a" && side == "b" ? 2000 : 1); }
void word_tested_twice(Tensor y, std::string mode) {
  TORCH_CHECK(mode != "wide" && !mode.empty());
  launch(y, mode == "wide" ? 2000 : mode == "half" ? 2 : 1);
}
void wide_id(Tensor y, int64_t id) { launch(y, id == 1L << 50 ? 2000 : 1); }
void upper_bits(Tensor y, int64_t id) { launch(y, (id >> 40 & 7) == 5 ? 2000 : 1); }
void all_of_them(Tensor y, int64_t count) {
  TORCH_CHECK(count <= 1024);
  launch(y, count == -1 ? 2000 : count);
}
void one_number(Tensor y, Tensor scale) { launch(y, scale.dim() == 0 ? 2000 : 1); }
void channels_last(Tensor y) {
  TORCH_CHECK(y.dim() == 4);
  launch(y, y.is_contiguous(at::MemoryFormat::ChannelsLast) && y.stride(3) > 1 ? 2000 : 1);
}
void no_elements(Tensor y, Tensor bias) { launch(y, bias.numel() ? 1 : 1 + y.numel() / 1000 % 2 * 2000); }
void undefined(Tensor y, Tensor bias) { launch(y, bias.defined() ? 1 : 2000); }
__global__ void add_or_miss(float* y, const float* bias) { y[blockIdx.x] = bias ? bias[3] : 1 / blockIdx.x; }
void null_if_empty(Tensor y, Tensor bias) { add_or_miss<<<2, 1>>>(y.data_ptr<float>(), bias.data_ptr<float>()); }
__global__ void mapped(float* y, const float* x, const int* at) { y[blockIdx.x] = x[at ? at[blockIdx.x] : blockIdx.x]; }
void empty_table(Tensor y, Tensor x, Tensor at) {
  mapped<<<y.size(0), 1>>>(y.data_ptr<float>(), x.data_ptr<float>(), at.size(1) && at.size(0) ? at.data_ptr<int>() : nullptr);
}
__global__ void test_and_use(float* y, const float* bias) { *y = (bias ? 1 : 2) * *bias; }
void used_anyway(Tensor y, Tensor bias) { test_and_use<<<1, 1>>>(y.data_ptr<float>(), bias.data_ptr<float>()); }
void suggested_layout(Tensor y) { launch(y.contiguous(y.suggest_memory_format()), 1); }
void asked_device(Tensor y, Tensor x) { launch(y, x.device().is_cpu() ? 2000 : 1); }
void dtype_of_a_branch(Tensor y, Tensor x) { x.scalar_type() == at::kDouble ? launch(y, 2) : launch(y, 1 + y.numel() % 2000); }
void shorter_list(Tensor y, std::vector<int64_t> window) {
  TORCH_CHECK(window.size() <= 2);
  launch(y, window.size() == 2 ? 1 : 2000);
}
__global__ void divide_if(float* y, bool is_asked) { y[blockIdx.x] = is_asked ? 1 / blockIdx.x : 0; }
void rank_as_a_flag(Tensor y, Tensor x) { divide_if<<<2, 1>>>(y.data_ptr<float>(), x.sizes().size() == 3); }
void wide_count(Tensor y, int64_t count) { launch(y, count > INT_MAX ? 2000 : 1); }
void no_columns(Tensor y, Tensor x) { launch(y, x.size(1) < 1 ? 1 + y.numel() / 1000 % 2 * 2000 : 1); }
__global__ void four_at_once(float* y) { *reinterpret_cast<float4*>(y) = {}; }
void weak_test(Tensor y) {
  if (reinterpret_cast<uintptr_t>(y.data_ptr()) % 8 == 0) four_at_once<<<1, 1>>>(y.data_ptr<float>());
}
void unaligned_way(Tensor y) { launch(y, reinterpret_cast<uintptr_t>(y.data_ptr()) % 16 ? 2000 : 1); }
void untested_address(Tensor y) {
  four_at_once<<<1, 1>>>(reinterpret_cast<float*>(reinterpret_cast<uintptr_t>(y.data_ptr()) + 16));
}
__global__ void touch_four(const int64_t* table) { *reinterpret_cast<float4*>(*table) = {}; }
void wide_pointee(Tensor table) { touch_four<<<1, 1>>>(table.data_ptr<int64_t>()); }
void whole_scalar(Tensor y, const at::Scalar& by) { launch(y, by.isIntegral(true) ? 2000 : 1); }

void counted_rank(Tensor y) { launch(y, (y.numel() % 2 + 300) * y.dim()); }
void unread_dtype(Tensor y, Tensor x) { launch(y, x.scalar_type() == at::kBFloat16 ? 2000 : 1); }
void named_dtype(Tensor y, at::ScalarType as) { launch(y, as == at::kHalf ? 2000 : 1); }
void discarded_copy(Tensor y) {
  auto unused = y.contiguous();
  launch(y, 1);
}
void view(Tensor y) { launch(y.view({-1}), 1); }
void slow_path(Tensor y) {
  if (y.is_contiguous())
    launch(y, 1);
  else
    launch(y.contiguous(), 2000);
}
void if_empty(Tensor y, Tensor x) {
  if (x.numel() == 0)
    launch(y, 2000);
  launch(y, 1);
}
void generator(Tensor y, std::optional<at::Generator> gen) { launch(y, gen ? 2000 : 1); }

void kept_copy(Tensor y) {
  if (!y.is_contiguous())
    y = y.contiguous();
  launch(y, y.dim() < 100);
}

TORCH_LIBRARY(other_calls, m) {
  m.def("far_rank", &far_rank);
  m.def("second_rank", &second_rank);
  m.def("ranks_together", &ranks_together);
  m.def("word", &word);
  m.def("word_for_a_size", &word_for_a_size);
  m.def("whole_scalar", &whole_scalar);
  m.def("counted_rank", &counted_rank);
  m.def("unread_dtype", &unread_dtype);
  m.def("named_dtype", &named_dtype);
  m.def("discarded_copy", &discarded_copy);
  m.def("both_absent", &both_absent);
  m.def("two_of_three_absent", &two_of_three_absent);
  m.def("absent_at_another_rank", &absent_at_another_rank);
  m.def("many_words", &many_words);
  m.def("first_letter", &first_letter);
  m.def("long_word", &long_word);
  m.def("built_word", &built_word);
  m.def("spaced_word", &spaced_word);
  m.def("two_words", &two_words);
  m.def("word_tested_twice", &word_tested_twice);
  m.def("wide_id", &wide_id);
  m.def("upper_bits", &upper_bits);
  m.def("all_of_them", &all_of_them);
  m.def("one_number", &one_number);
  m.def("channels_last", &channels_last);
  m.def("no_elements", &no_elements);
  m.def("undefined", &undefined);
  m.def("null_if_empty", &null_if_empty);
  m.def("used_anyway", &used_anyway);
  m.def("suggested_layout", &suggested_layout);
  m.def("asked_device", &asked_device);
  m.def("dtype_of_a_branch", &dtype_of_a_branch);
  m.def("empty_table", &empty_table);
  m.def("shorter_list", &shorter_list);
  m.def("rank_as_a_flag", &rank_as_a_flag);
  m.def("wide_count", &wide_count);
  m.def("no_columns", &no_columns);
  m.def("weak_test", &weak_test);
  m.def("unaligned_way", &unaligned_way);
  m.def("untested_address", &untested_address);
  m.def("wide_pointee", &wide_pointee);
  m.def("word_in_a_table", &word_in_a_table);
  m.def("word_in_an_array", &word_in_an_array);
  m.def("view", &view);
  m.def("slow_path", &slow_path);
  m.def("if_empty", &if_empty);
  m.def("generator", &generator);
  m.def("kept_copy", &kept_copy);
}
