// The sizes and strides of a tensor, and how each view changes them.
#pragma once

#include <guardproof/torch/options.h>

namespace __guardproof::torch {
using c10::IntArrayRef;
using c10::MemoryFormat;

constexpr int max_rank = 12;

// Of two numbers that are not negative. PyTorch refuses a tensor whose extent passes 63 bits.
__attribute__((no_sanitize("signed-integer-overflow"))) inline int64_t checked_product(int64_t a, int64_t b) {
  require(static_cast<__int128>(a) * b <= INT64_MAX);
  return a * b;
}

inline int64_t at_least_one(int64_t size) { return size >= 1 ? size : 1; }

// What it does not use is zero, so that equal shapes have equal bytes.
struct Shape {
  int rank = 0;
  bool is_standard = true;  // its strides are known to be those of a new tensor, so no test need show it
  char padding[3] = {};
  int64_t count = 1;
  int64_t sizes[max_rank] = {}, strides[max_rank] = {};

  static Shape of(IntArrayRef sizes, MemoryFormat format = MemoryFormat::Contiguous) {
    Shape shape = sized(sizes);
    shape.is_standard = format == MemoryFormat::Contiguous;
    require(shape.fits(format));
    int64_t stride = 1;
    for (int place = shape.rank - 1; place >= 0; --place) {
      const int dim = shape.dim_at(place, format);
      shape.strides[dim] = stride;
      if (place > 0) stride = checked_product(stride, shape.is_standard ? at_least_one(sizes[dim]) : sizes[dim]);
    }
    return shape;
  }

  static Shape of(IntArrayRef sizes, IntArrayRef strides) {
    Shape shape = sized(sizes);
    shape.is_standard = false;
    require(strides.size() == sizes.size());
    for (int dim = 0; dim < shape.rank; ++dim) require((shape.strides[dim] = strides[dim]) >= 0);
    return shape;
  }

  IntArrayRef all_sizes() const { return {sizes, static_cast<size_t>(rank)}; }
  IntArrayRef all_strides() const { return {strides, static_cast<size_t>(rank)}; }
  int64_t wrapped(int64_t dim) const { return c10::maybe_wrap_dim(dim, rank, false); }

  // How many elements lie from the first to the last.
  int64_t span() const {
    if (is_standard || count == 0) return count;
    int64_t span = 1;
    for (int dim = 0; dim < rank; ++dim) span += (sizes[dim] - 1) * strides[dim];
    return span;
  }

  int64_t offset_of(int64_t element) const {
    if (is_standard) return element;
    int64_t offset = 0;
    for (int dim = rank - 1; dim >= 0; --dim) offset += element % sizes[dim] * strides[dim], element /= sizes[dim];
    return offset;
  }

  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    if (format == MemoryFormat::Preserve) format = MemoryFormat::Contiguous;
    if (format == MemoryFormat::Contiguous && (is_standard || count == 0)) return true;
    if (!fits(format)) return false;
    bool matches = true;
    int64_t stride = 1;
    for (int place = rank - 1; place >= 0; --place) {
      const int dim = dim_at(place, format);
      matches = matches && (sizes[dim] == 1 || strides[dim] == stride);
      stride *= sizes[dim];
    }
    return matches;
  }

  // Whether some order of its dimensions is contiguous.
  bool is_dense() const {
    if (is_contiguous()) return true;
    bool dense = true;
    for (int dim = 0; dim < rank; ++dim) {
      int64_t inner = 1;
      for (int other = 0; other < rank; ++other)
        if (other != dim && strides[other] <= strides[dim]) inner *= sizes[other];
      dense = dense && (sizes[dim] == 1 || (strides[dim] == inner && !shares_stride(dim)));
    }
    return dense;
  }

  // Whether its dimensions of more than one element lie in memory in their own order.
  bool is_in_order() const {
    if (is_standard || count == 0) return true;
    bool is_in_order = true;
    for (int dim = 0; dim < rank; ++dim) {
      is_in_order = is_in_order && (sizes[dim] == 1 || strides[dim] > 0);
      for (int inner = dim + 1; inner < rank; ++inner)
        is_in_order = is_in_order && (sizes[dim] == 1 || sizes[inner] == 1 || strides[dim] > strides[inner]);
    }
    return is_in_order;
  }

  // The shape of empty_like and of a copy.
  Shape like(MemoryFormat format) const {
    if (format != MemoryFormat::Preserve) return of(all_sizes(), format);
    if (is_standard || is_contiguous()) return *this;
    bool descends = true;
    for (int dim = 1; dim < rank; ++dim) descends = descends && strides[dim - 1] >= strides[dim];
    for (int dim = 1; dim < rank; ++dim) descends = descends && (strides[dim - 1] != strides[dim] || sizes[dim] == 1);
    if (descends && strides[rank - 1] > 0) return of(all_sizes());
    if (!is_dense()) unmodelled("the strides of a copy of a tensor that is both permuted and sliced");
    return *this;
  }

  // The sizes of a view, with the one that is -1 filled in.
  Shape resized(IntArrayRef wanted) const {
    if (wanted.size() > max_rank) unmodelled("a tensor of more than 12 dimensions");
    int64_t filled[max_rank], known = 1, open = 0;
    for (size_t dim = 0; dim < wanted.size(); ++dim) {
      require(wanted[dim] >= -1);
      if (wanted[dim] == -1) ++open;
      else known = checked_product(known, wanted[dim]);
    }
    require(open == 0 ? known == count : open == 1 && known > 0 && count % known == 0);
    for (size_t dim = 0; dim < wanted.size(); ++dim) filled[dim] = wanted[dim] == -1 ? count / known : wanted[dim];
    Shape shape = of({filled, wanted.size()});
    shape.count = count;
    return shape;
  }

  // Gives `view` the strides at which it holds the same elements in order, if there are any.
  bool lend_strides(Shape& view) const {
    if (is_standard || rank == 0) return true;
    view.is_standard = false;
    if (count == 0) {
      if (view.all_sizes() == all_sizes()) view = *this;
      return true;
    }
    // A run is a stretch of evenly spaced elements. No dimension of the view may cross into the next run.
    int64_t before[max_rank], inner = 1, run = 1, step = strides[rank - 1];
    int breaks = 0, met = 0;
    for (int dim = rank - 1; dim >= 0; --dim) {
      const bool starts_run = dim < rank - 1 && sizes[dim] != 1 && strides[dim] != run * step;
      before[dim] = starts_run ? inner : 0;
      if (starts_run) ++breaks, run = 1, step = strides[dim];
      inner *= sizes[dim], run *= sizes[dim];
    }
    inner = 1, step = strides[rank - 1];
    for (int place = view.rank - 1; place >= 0; --place) {
      for (int dim = 0; dim < rank - 1; ++dim)
        if (view.sizes[place] != 1 && before[dim] == inner) ++met, step = strides[dim];
      view.strides[place] = step;
      if (place > 0) inner *= view.sizes[place], step *= view.sizes[place];
    }
    return met == breaks;
  }

  void set_size(int64_t dim, int64_t size) {
    sizes[dim] = size;
    count = 1;
    for (int each = 0; each < rank; ++each) count = checked_product(count, sizes[each]);
    is_standard = is_standard && dim == 0;
  }

  void remove(int64_t dim) {
    for (int each = 0; each < rank - 1; ++each)
      if (each >= dim) sizes[each] = sizes[each + 1], strides[each] = strides[each + 1];
    --rank, sizes[rank] = strides[rank] = 0;
  }

  void insert_one(int64_t dim) {
    if (rank == max_rank) unmodelled("a tensor of more than 12 dimensions");
    const int64_t stride = dim < rank ? sizes[dim] * strides[dim] : 1;
    for (int each = rank; each > 0; --each)
      if (each > dim) sizes[each] = sizes[each - 1], strides[each] = strides[each - 1];
    ++rank, sizes[dim] = 1, strides[dim] = stride;
    is_standard = is_standard && count != 0;
  }

 private:
  static Shape sized(IntArrayRef sizes) {
    if (sizes.size() > max_rank) unmodelled("a tensor of more than 12 dimensions");
    Shape shape;
    shape.rank = static_cast<int>(sizes.size());
    for (int dim = 0; dim < shape.rank; ++dim) {
      require(sizes[dim] >= 0);
      shape.count = checked_product(shape.count, shape.sizes[dim] = sizes[dim]);
    }
    return shape;
  }

  bool fits(MemoryFormat format) const {
    return format == MemoryFormat::Contiguous || rank == (format == MemoryFormat::ChannelsLast ? 4 : 5);
  }

  // The dimension at a place in memory order, the outermost being 0.
  int dim_at(int place, MemoryFormat format) const {
    return format == MemoryFormat::Contiguous || place == 0 ? place : place == rank - 1 ? 1 : place + 1;
  }

  bool shares_stride(int dim) const {
    bool shares = false;
    for (int other = 0; other < rank; ++other)
      shares = shares || (other != dim && sizes[other] > 1 && strides[other] == strides[dim]);
    return shares;
  }
};
}  // namespace __guardproof::torch
