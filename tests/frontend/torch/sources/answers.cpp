// Prints what tensors answer after random chains of operations. It is built with PyTorch's headers
// and with ours, and one line is printed for each chain.
#include <ATen/ATen.h>
#include <ATen/AccumulateType.h>
#include <ATen/Dispatch.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

using at::Tensor;
using at::indexing::Ellipsis, at::indexing::None, at::indexing::Slice;
using Sizes = std::vector<int64_t>;

static bool is_unmodelled;
extern "C" void* __guardproof_allocate(size_t bytes) noexcept { return calloc(bytes + 1, 1); }
extern "C" void __guardproof_lies_in(const void*, int) noexcept {}
extern "C" long long __guardproof_any(long long low, long long) noexcept { return low; }
extern "C" int __guardproof_unmodelled(const char*) noexcept { return is_unmodelled = true; }

#ifdef GUARDPROOF_BOTH  // the bundled compiler's runtime lacks this rounding
extern "C" __bf16 __truncsfbf2(float value) {
  const unsigned wide = __builtin_bit_cast(unsigned, value);
  return __builtin_bit_cast(__bf16, static_cast<uint16_t>((wide + 0x7fff + (wide >> 16 & 1)) >> 16));
}
#endif

static std::mt19937 bits;
static std::string line;
static const at::ScalarType dtypes[] = {at::kByte, at::kChar,  at::kShort,  at::kInt,  at::kLong,
                                        at::kHalf, at::kFloat, at::kDouble, at::kBool, at::kBFloat16};
static const at::MemoryFormat formats[] = {at::MemoryFormat::Contiguous, at::MemoryFormat::ChannelsLast,
                                           at::MemoryFormat::ChannelsLast3d};

static void say(int64_t number) { line += " " + std::to_string(number); }

static int64_t pick(int low, int high) {
  const int64_t number = low + static_cast<int64_t>(bits() % (high - low + 1));
  return say(number), number;
}

static Sizes some_sizes() {
  Sizes sizes(pick(0, 5));
  for (auto& size : sizes) size = bits() % 16 ? pick(1, 4) : pick(0, 0);
  return sizes;
}

// The same count of elements, mostly.
static Sizes regrouped(const Tensor& x) {
  Sizes sizes;
  int64_t rest = x.numel();
  for (int tries = pick(0, 4); tries > 0; --tries)
    if (const int64_t size = pick(1, 6); rest % size == 0) sizes.push_back(size), rest /= size;
  const int64_t last = pick(0, 1) ? -1 : rest + (pick(0, 9) == 0);
  sizes.insert(sizes.begin() + pick(0, sizes.size()), last);
  return sizes;
}

static Sizes reordered(const Tensor& x) {
  Sizes dims;
  for (int dim = 0; dim < x.dim(); ++dim) dims.insert(dims.begin() + pick(0, dim), dim);
  return dims;
}

static Sizes widened(const Tensor& x) {
  Sizes sizes(pick(0, 2));
  for (auto& size : sizes) size = pick(1, 2);
  for (int64_t size : x.sizes()) sizes.push_back(size == 1 ? pick(-1, 3) : size);
  return sizes;
}

static Tensor changed(const Tensor& x) {
  const int rank = x.dim();
  const int64_t dim = bits() % 12 ? pick(-rank, std::max(rank - 1, 0)) : pick(-rank - 1, rank);
  const int64_t other = pick(-rank, std::max(rank - 1, 0)), a = pick(-2, 2), b = pick(-1, 3), step = pick(1, 2);
  const at::ScalarType dtype = dtypes[pick(0, 9)];
#define ROW(number, operation) case number: return line += " " #operation, operation;
  switch (bits() % 22) {
    ROW(0, x.view(regrouped(x)))
    ROW(1, x.reshape(regrouped(x)))
    ROW(2, x.permute(reordered(x)))
    ROW(3, x.transpose(dim, other))
    ROW(4, x.unsqueeze(dim))
    ROW(5, x.squeeze(dim))
    ROW(6, x.squeeze())
    ROW(7, x.select(dim, a))
    ROW(8, x.slice(dim, a, b, step))
    ROW(9, x.narrow(dim, a, b))
    ROW(10, x.expand(widened(x)))
    ROW(11, x.flatten(dim, other))
    ROW(12, x.contiguous())
    ROW(13, x.contiguous(formats[pick(0, 2)]))
    ROW(14, x.clone())
    ROW(15, x.to(dtype))
    ROW(16, x.view(dtype))
    ROW(17, at::empty_like(x))
    ROW(18, at::zeros_like(x, x.options().dtype(dtype)))
    ROW(19, x.new_zeros(some_sizes()))
    ROW(20, x.slice(-1, 0, step))
    default: return line += " t", x.t();
  }
}

// Mostly of sizes that broadcast with those of `x`.
static Tensor partner(const Tensor& x) {
  Sizes sizes = x.sizes().vec();
  sizes.erase(sizes.begin(), sizes.begin() + (pick(0, 1) ? 0 : pick(0, x.dim())));
  for (auto& size : sizes) size = pick(0, 3) ? size : pick(1, 2);
  const at::ScalarType dtype = pick(0, 1) ? x.scalar_type() : dtypes[pick(0, 9)];
  return at::ones(sizes, dtype);
}

static Tensor operated(const Tensor& x) {
  const int rank = x.dim();
  const int64_t dim = bits() % 12 ? pick(-rank, std::max(rank - 1, 0)) : pick(-rank - 1, rank), count = pick(0, 3);
  const bool keeps = pick(0, 1);
  const Tensor y = partner(x), zeros = at::zeros({count}, at::kLong);
  const Tensor matrix = at::ones({rank && bits() % 8 ? x.size(-1) : 2, count}, x.options());
  switch (bits() % 54) {
    ROW(0, x + y)
    ROW(1, y * x)
    ROW(2, x / y)
    ROW(3, x < y)
    ROW(4, x * 2)
    ROW(5, 0.5 + x)
    ROW(6, x.exp())
    ROW(7, x.isnan())
    ROW(8, x.clone().mul_(y))
    ROW(9, x.clamp(0, 0.5))
    ROW(10, at::where(x > 0, x, y))
    ROW(11, x.masked_fill(y > 0, 1))
    ROW(12, x.sum())
    ROW(13, x.sum(dim, keeps))
    ROW(14, x.sum({0, dim}))
    ROW(15, x.any(dim))
    ROW(16, x.max())
    ROW(17, std::get<0>(x.min(dim, keeps)))
    ROW(18, x.argmax(dim, keeps))
    ROW(19, x.cumsum(dim))
    ROW(20, x.softmax(dim))
    ROW(21, std::get<1>(x.sort(dim, true)))
    ROW(22, std::get<0>(x.topk(count, dim)))
    ROW(23, x.index_select(dim, zeros))
    ROW(24, x.gather(dim, at::zeros(x.sizes(), at::kLong)))
    ROW(25, x.flip({dim}))
    ROW(26, x.repeat(y.sizes()))
    ROW(27, at::cat({x, y}, dim))
    ROW(28, at::stack({x, x}, dim))
    ROW(29, at::constant_pad_nd(x, {count, 1}))
    ROW(30, x.chunk(count, dim).back())
    ROW(31, x.split_with_sizes({1, count}, dim)[1])
    ROW(32, x.matmul(matrix))
    ROW(33, at::addmm(zeros.to(x.dtype()), x, matrix))
    ROW(34, at::linear(x, matrix.t()))
    ROW(35, at::arange(dim, 7, count + 1))
    ROW(36, x.new_empty({0}).resize_(y.sizes()))
    ROW(37, at::maximum(x, y))
    ROW(38, x.mean(dim))
    ROW(39, x.index({Slice(dim, None, count + 1), None}))
    ROW(40, x.index({Ellipsis, dim}))
    ROW(41, x.index({zeros}))
    ROW(42, x.index({at::zeros(x.sizes().slice(0, std::min<int64_t>(count, rank)), at::kBool)}))
    ROW(43, x.clone().index_put_({Slice(0, count)}, y.to(x.dtype())))
    ROW(44, at::zeros_like(x).flatten().nonzero())
    ROW(45, std::get<1>(at::_unique(at::zeros(x.sizes()), true, true)))
    ROW(46, std::get<0>(at::unique_dim(at::zeros({count + 1, 2}), dim % 2, true, true, true)))
    ROW(47, x.scatter(dim, at::zeros(x.sizes(), at::kLong), 1))
    ROW(48, x.as_strided({count, 2}, {1, keeps}))
    ROW(49, x.atan2(y))
    ROW(50, x.tan())
    ROW(51, x.tile({count, 2}))
    ROW(52, x[keeps ? at::full({}, count, at::kLong) : at::zeros_like(y)].clone())
    default: return line += " pow", x.pow(2);
  }
}

// No address depends on the stride of a dimension that has less than two elements.
static void describe_result(const Tensor& x) {
  line += " =>";
  for (int dim = 0; dim < x.dim(); ++dim) say(x.size(dim)), say(x.size(dim) > 1 && x.numel() ? x.stride(dim) : 0);
  say(int64_t(x.scalar_type()));
}

static void describe(const Tensor& x) {
  line += " =>";
  for (int dim = 0; dim < x.dim(); ++dim) say(x.size(dim)), say(x.stride(dim - x.dim()));
  line += " |";
  for (int64_t answer : Sizes{x.numel(), x.storage_offset(), x.element_size(), int64_t(x.scalar_type()),
                              x.is_floating_point(), x.data_ptr() == nullptr, x.is_non_overlapping_and_dense()})
    say(answer);
  for (auto format : formats) say(x.is_contiguous(format));
  line += ";";
}

template <class Chain>
static void print(Chain chain) {
  line.clear(), is_unmodelled = false;
  try {
    chain();
  } catch (const std::exception&) {
    line += is_unmodelled ? " unmodelled" : " rejected";
  }
  puts(line.c_str());
}

#define SIZES [&] { say(sizeof(scalar_t)), say(sizeof(at::acc_type<scalar_t, true>)); }

int main(int, char** arguments) {
  for (int seed = 0; seed < atoi(arguments[1]); ++seed) {
    bits.seed(seed);
    print([] {
      const Sizes sizes = some_sizes();
      Tensor x = at::empty(sizes, at::dtype(dtypes[pick(0, 9)]));
      for (int step = 0; step < 5; ++step) describe(x), x = changed(x);
    });
  }
  for (int seed = 0; seed < atoi(arguments[1]); ++seed) {
    bits.seed(seed);
    print([] {
      line += "operator";
      const Sizes sizes = some_sizes();
      Tensor x = at::ones(sizes, at::dtype(dtypes[pick(0, 9)]));
      if (pick(0, 7) == 0) x = x.permute(reordered(x));
      if (pick(0, 3) == 0) x = x.unsqueeze(pick(0, x.dim())).slice(-1, 0, 3, 2).transpose(0, pick(-1, 0) ? 0 : x.dim() > 0);
      if (pick(0, 15) == 0) x = x.unsqueeze(-1).expand(widened(x.unsqueeze(-1)));
      describe_result(x), describe_result(operated(x));
    });
  }
  for (auto dtype : dtypes) {
    const Tensor x = at::ones({1}, dtype);
    print([&] { AT_DISPATCH_FLOATING_TYPES(dtype, "", SIZES); });
    print([&] { AT_DISPATCH_FLOATING_TYPES_AND_HALF(dtype, "", SIZES); });
    print([&] { AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, dtype, "", SIZES); });
    print([&] { AT_DISPATCH_REDUCED_FLOATING_TYPES(dtype, "", SIZES); });
    print([&] { AT_DISPATCH_INTEGRAL_TYPES(dtype, "", SIZES); });
    print([&] { AT_DISPATCH_ALL_TYPES_AND(at::kBool, dtype, "", SIZES); });
    print([&] { AT_DISPATCH_INDEX_TYPES(dtype, "", [&] { say(sizeof(index_t)); }); });
    print([&] { x.data_ptr<float>(), x.data_ptr<int>(); });
    print([&] { x.data_ptr<at::Half>(), say(x.dtype() == at::kHalf); });
  }
  for (float value : {0.1f, -3.7f, 65504.f, 1e-7f, 1e30f}) {
    print([&] { say(at::Half(value).x), say((at::Half(value) * 3).x), say(at::Half(value) < 1); });
    print([&] { say(at::BFloat16(value).x), say((at::BFloat16(value) + at::BFloat16(1)).x); });
  }
  print([] { say(std::numeric_limits<at::Half>::lowest().x), say(std::numeric_limits<at::BFloat16>::epsilon().x); });
  print([] { say(at::full({2, 3}, 7)[1][-1].item<int>()), describe(at::full({2}, 0.5)), describe(at::full({}, true)); });
  print([] { say(at::full({1}, int64_t(1) << 40).item<int>()); });
  print([] { at::empty({1ll << 40, 1ll << 40}); });
  print([] { at::empty({2, -1}); });
  print([] { say(Tensor().defined()), say(Tensor().numel()), say(Tensor().dim()), say(Tensor().size(0)); });
  print([] { Tensor().data_ptr(); });
}
