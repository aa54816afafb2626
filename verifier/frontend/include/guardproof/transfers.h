// Copies and fills of rows, slices and symbols, with what the runtime refuses. Each returns a status.
// One that moves nothing succeeds, whatever its other arguments are.
#pragma once

#include <guardproof/rules.h>

namespace __guardproof {

// CUDA takes registered memory for either side. Which memory that is, is not kept.
inline bool has_registered_memory;

inline bool may_be_on_device(const void* pointer) {
  return is_amd || !__guardproof_is_on_host(pointer) || has_registered_memory;
}

// A kind's bits say whether the destination (1) and the source (2) are on the device. 4 leaves that open.
inline int check_direction(const void* to, const void* from, size_t bytes, int kind) {
  GUARDPROOF_RULE(may_be_on_device(to) || (kind != 1 && kind != 3) || bytes == 0, invalid_value,
                  "the copy is refused: its kind is to the device, but the destination is in the host's memory");
  GUARDPROOF_RULE(may_be_on_device(from) || (kind != 2 && kind != 3) || bytes == 0, invalid_value,
                  "the copy is refused: its kind is from the device, but the source is in the host's memory");
  return 0;
}

inline int copy_bytes(void* to, const void* from, size_t bytes, int kind) {
  if (const int status = check_direction(to, from, bytes, kind)) return status;
  return __builtin_memcpy(to, from, bytes), 0;
}

inline int fill_bytes(void* to, int value, size_t bytes) {
  GUARDPROOF_RULE(may_be_on_device(to) || bytes == 0, invalid_value, "the fill is refused: it is of the host's memory");
  return __builtin_memset(to, value & 0xff, bytes), 0;
}

// A box of bytes, and where it starts in pitched memory.
struct box {
  size_t width, height, depth;
};

struct pitched {
  const void* base;
  size_t pitch, rows;  // of a slice
  size_t x, y, z;

  char* row(size_t down, size_t deep) const { return (char*)base + ((z + deep) * rows + y + down) * pitch + x; }
};

inline int copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                     int kind) {
  if (width == 0 || height == 0) return 0;
  if (const int status = check_direction(to, from, width, kind)) return status;
  const bool may_omit = !is_amd && height == 1;
  GUARDPROOF_RULE(width <= to_pitch || (may_omit && to_pitch == 0), invalid_pitch,
                  "the copy is refused: the destination's pitch is shorter than a row");
  GUARDPROOF_RULE(width <= from_pitch || (may_omit && from_pitch == 0), invalid_pitch,
                  "the copy is refused: the source's pitch is shorter than a row");
  for (size_t row = 0; row < height; ++row)
    __builtin_memcpy((char*)to + row * to_pitch, (const char*)from + row * from_pitch, width);
  return 0;
}

inline int fill_rows(void* to, size_t pitch, int value, size_t width, size_t height) {
  if (width == 0 || height == 0) return 0;
  GUARDPROOF_RULE(width <= pitch || height == 1, invalid_value, "the fill is refused: the pitch is shorter than a row");
  for (size_t row = 0; row < height; ++row) __builtin_memset((char*)to + row * pitch, value & 0xff, width);
  return 0;
}

inline bool holds_row(const pitched& side, const box& size) {
  return side.x + size.width <= side.pitch || (side.pitch == 0 && size.height == 1 && size.depth == 1);
}

inline bool holds_slice(const pitched& side, const box& size) {
  return side.y + size.height <= side.rows || (side.rows == 0 && size.depth == 1);
}

inline int copy_box(const pitched& to, const pitched& from, const box& size) {
  if (size.width == 0 || size.height == 0 || size.depth == 0) return 0;
  GUARDPROOF_RULE(holds_row(to, size), invalid_pitch, "the copy is refused: a row ends past the destination's pitch");
  GUARDPROOF_RULE(holds_row(from, size), invalid_pitch, "the copy is refused: a row ends past the source's pitch");
  GUARDPROOF_RULE(holds_slice(to, size), invalid_pitch, "the copy is refused: it has more rows than the destination's slice");
  GUARDPROOF_RULE(holds_slice(from, size), invalid_pitch, "the copy is refused: it has more rows than the source's slice");
  for (size_t deep = 0; deep < size.depth; ++deep)
    for (size_t down = 0; down < size.height; ++down) __builtin_memcpy(to.row(down, deep), from.row(down, deep), size.width);
  return 0;
}

inline int fill_box(const pitched& to, int value, const box& size) {
  if (size.width == 0 || size.height == 0 || size.depth == 0) return 0;
  GUARDPROOF_RULE(size.width <= to.pitch || (size.height == 1 && size.depth == 1), invalid_value,
                  "the fill is refused: the pitch is shorter than a row");
  GUARDPROOF_RULE(holds_slice(to, size), invalid_value, "the fill is refused: it has more rows than a slice");
  for (size_t deep = 0; deep < size.depth; ++deep)
    for (size_t down = 0; down < size.height; ++down) __builtin_memset(to.row(down, deep), value & 0xff, size.width);
  return 0;
}

// Where the type gives no size, the access itself is still checked.
constexpr size_t any_size = __SIZE_MAX__;
template <class _Type>
constexpr size_t symbol_bytes = sizeof(_Type);
template <class _Type>
constexpr size_t symbol_bytes<_Type[]> = any_size;

inline int check_symbol_copy(size_t symbol_bytes, size_t offset, size_t bytes, bool has_direction) {
  GUARDPROOF_RULE(has_direction, invalid_direction, "the copy is refused: its kind puts the symbol on the host");
  GUARDPROOF_RULE(offset <= symbol_bytes && bytes <= symbol_bytes - offset, invalid_value,
                  "the copy is refused: it ends past the symbol");
  return 0;
}

inline int copy_to_symbol(const void* symbol, size_t symbol_bytes, const void* from, size_t bytes, size_t offset, int kind) {
  if (bytes == 0) return 0;
  if (const int status = check_symbol_copy(symbol_bytes, offset, bytes, kind != 0 && kind != 2)) return status;
  return __builtin_memcpy((char*)symbol + offset, from, bytes), 0;
}

inline int copy_from_symbol(void* to, const void* symbol, size_t symbol_bytes, size_t bytes, size_t offset, int kind) {
  if (bytes == 0) return 0;
  if (const int status = check_symbol_copy(symbol_bytes, offset, bytes, kind != 0 && kind != 1)) return status;
  return __builtin_memcpy(to, (const char*)symbol + offset, bytes), 0;
}

}  // namespace __guardproof
