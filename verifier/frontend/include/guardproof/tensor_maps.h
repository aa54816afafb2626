// The rules by which the driver encodes or refuses a tensor map. A part of cuda.h.
#pragma once

#include <guardproof/rules.h>

#define GUARDPROOF_MAP_RULE(holds, rule) GUARDPROOF_RULE(holds, invalid_value, "the tensor map is refused: " rule)

namespace __guardproof {

// What tiled and im2col maps share.
struct tensor_map {
  CUtensorMapDataType type;
  cuuint32_t rank;
  const void* address;
  const cuuint64_t *lengths, *strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;

  // Whether 16 values of 4 or 6 bits are padded to 16 bytes.
  bool is_padded() const {
    return type == CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B || type == CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B;
  }

  cuuint64_t element_bits() const {
    constexpr cuuint64_t bits[] = {8, 16, 32, 32, 64, 64, 16, 32, 64, 16, 32, 32, 32, 4, 8, 8};
    return bits[type];
  }

  cuuint64_t swizzle_span() const {
    return swizzle == CU_TENSOR_MAP_SWIZZLE_32B ? 32 : swizzle == CU_TENSOR_MAP_SWIZZLE_64B ? 64 : 128;
  }
};

constexpr cuuint64_t most_box_bits = 8 * (GUARDPROOF_OPT_IN_SHARED_BYTES + GUARDPROOF_RESERVED_SHARED_BYTES);

inline int check_formats(const tensor_map& map) {
  GUARDPROOF_RULE(!is_amd && GUARDPROOF_MAJOR >= 9, not_supported, "the tensor map is refused: it needs sm_90 or later");
  GUARDPROOF_MAP_RULE(unsigned(map.type) <= 15 && unsigned(map.interleave) <= 2 && unsigned(map.swizzle) <= 6 &&
                          unsigned(map.promotion) <= 3 && unsigned(map.fill) <= 1,
                      "an option is none of its enumerators");
  GUARDPROOF_MAP_RULE(GUARDPROOF_MAJOR >= 10 || (map.type < CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B &&
                                                 map.swizzle <= CU_TENSOR_MAP_SWIZZLE_128B),
                      "packed types and swizzles in atoms need sm_100 or later");
  GUARDPROOF_MAP_RULE(map.rank >= 1 && map.rank <= 5, "its rank is not from 1 to 5");
  GUARDPROOF_MAP_RULE(map.interleave == CU_TENSOR_MAP_INTERLEAVE_NONE || map.rank >= 3, "interleaving needs a rank of 3");
  // Documented, although some drivers let it pass.
  GUARDPROOF_RULE(map.interleave != CU_TENSOR_MAP_INTERLEAVE_32B || map.swizzle == CU_TENSOR_MAP_SWIZZLE_32B, invalid_value,
                  "the tensor map is invalid: interleaving by 32 bytes needs the swizzle of 32 bytes");
  GUARDPROOF_MAP_RULE(map.fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ||
                          (map.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && map.type <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ),
                      "a fill with NaN needs a floating-point type");
  if (!map.is_padded()) return 0;
  const bool has_six_bits = map.type == CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B;
  GUARDPROOF_MAP_RULE(!has_six_bits || map.interleave == CU_TENSOR_MAP_INTERLEAVE_NONE, "6-bit values cannot be interleaved");
  GUARDPROOF_MAP_RULE(map.swizzle == CU_TENSOR_MAP_SWIZZLE_NONE || map.swizzle == CU_TENSOR_MAP_SWIZZLE_128B ||
                          map.swizzle == CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B ||
                          (has_six_bits && map.swizzle == CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B),
                      "its packed type does not have this swizzle");
  return 0;
}

inline int check_tensor(const tensor_map& map) {
  const bool is_wide = map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B || map.is_padded();
  const uintptr_t address = reinterpret_cast<uintptr_t>(map.address);
  GUARDPROOF_MAP_RULE(address % 16 == 0, "its address is not aligned to 16 bytes");
  GUARDPROOF_MAP_RULE(!is_wide || address % 32 == 0, "its address is not aligned to the 32 bytes that its format needs");
  GUARDPROOF_MAP_RULE(map.strides != nullptr, "its strides are null");
  for (cuuint32_t axis = 0; axis < 5; ++axis) {
    if (axis >= map.rank) break;
    GUARDPROOF_MAP_RULE(map.lengths[axis] >= 1 && map.lengths[axis] <= 1ull << 32, "a dimension is not from 1 to 2^32");
    GUARDPROOF_MAP_RULE(map.steps[axis] >= 1 && map.steps[axis] <= 8, "an element stride is not from 1 to 8");
    if (axis == 0) continue;
    const cuuint64_t stride = map.strides[axis - 1];
    GUARDPROOF_MAP_RULE(stride % 16 == 0, "a stride is no multiple of 16 bytes");
    GUARDPROOF_MAP_RULE(!is_wide || stride % 32 == 0, "a stride is no multiple of the 32 bytes that its format needs");
    GUARDPROOF_MAP_RULE(stride < 1ull << 40, "a stride is 2^40 bytes or more");
  }
  GUARDPROOF_MAP_RULE(map.is_padded() ? map.lengths[0] % 128 == 0 : map.element_bits() > 4 || map.lengths[0] % 2 == 0,
                      "its first dimension is no whole number of packed groups");
  return 0;
}

// `inner` is the box's first dimension, or the channels of a pixel.
inline int check_map(const tensor_map& map, const cuuint32_t& inner) {
  if (const int status = check_formats(map)) return status;
  if (const int status = check_tensor(map)) return status;
  GUARDPROOF_MAP_RULE(inner >= 1 && inner <= 256, "a dimension of its box is not from 1 to 256");
  GUARDPROOF_MAP_RULE(!map.is_padded() || inner == 128, "its packed type needs a box that is 128 wide");
  const cuuint64_t bits = inner * map.element_bits();
  GUARDPROOF_MAP_RULE(bits % 128 == 0, "a row of its box is no multiple of 16 bytes");
  if (map.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE || map.swizzle == CU_TENSOR_MAP_SWIZZLE_NONE) return 0;
  GUARDPROOF_MAP_RULE(bits <= 8 * map.swizzle_span(), "a row of its box is wider than its swizzle");
  return 0;
}

inline int check_tiled(const tensor_map& map, const cuuint32_t* box) {
  if (const int status = check_map(map, box[0])) return status;
  cuuint64_t bits = map.element_bits();
  for (cuuint32_t axis = 0; axis < 5; ++axis) {
    if (axis >= map.rank) break;
    GUARDPROOF_MAP_RULE(box[axis] >= 1 && box[axis] <= 256, "a dimension of its box is not from 1 to 256");
    bits *= box[axis] / map.steps[axis];
  }
  GUARDPROOF_MAP_RULE(bits <= most_box_bits, "its box is larger than shared memory");
  return 0;
}

inline int check_im2col(const tensor_map& map, const int* lower, const int* upper, cuuint32_t channels, cuuint32_t pixels) {
  if (const int status = check_map(map, channels)) return status;
  GUARDPROOF_MAP_RULE(map.rank >= 3, "im2col needs a rank of 3");
  GUARDPROOF_MAP_RULE(pixels >= 1 && pixels <= 1024, "the pixels of a column are not from 1 to 1024");
  GUARDPROOF_MAP_RULE(map.element_bits() * channels * pixels <= most_box_bits, "its box is larger than shared memory");
  const int reach = map.rank == 3 ? 32768 : map.rank == 4 ? 128 : 16;
  for (cuuint32_t axis = 0; axis < 3; ++axis) {
    if (axis + 2 >= map.rank) break;
    GUARDPROOF_MAP_RULE(lower[axis] >= -reach && lower[axis] < reach && upper[axis] >= -reach && upper[axis] < reach,
                        "a corner is out of the range for its rank");
    // The driver keeps 32 bits of the dimension.
    const long long length = map.lengths[axis + (map.interleave == CU_TENSOR_MAP_INTERLEAVE_NONE)] % (1ull << 32);
    GUARDPROOF_MAP_RULE(length + upper[axis] - lower[axis] > 0, "its corners leave no pixel between them");
  }
  return 0;
}

// What stands for a map's bits, which only the hardware knows. execute/models/tensor_copies.py reads it.
struct encoded_map {
  const void* address;
  cuuint64_t flags;  // libraries patch this word, to work round faults of drivers
  cuuint64_t lengths[5], strides[5];
  unsigned short box[5], unused;
  unsigned char rank;
  bool is_plain;  // each element of a box is copied, and its rows lie side by side
};

// An im2col map has no box.
inline CUresult encode_map(CUtensorMap* map, const tensor_map& asked, const cuuint32_t* box, int status) {
  if (status != 0) return CUresult(status);
  for (cuuint64_t& word : map->opaque) word = 2ull * __guardproof_any(0, __LONG_LONG_MAX__) + __guardproof_any(0, 1);
  encoded_map& encoded = *reinterpret_cast<encoded_map*>(map);
  encoded.address = asked.address;
  encoded.rank = asked.rank;
  encoded.is_plain = box && asked.interleave == CU_TENSOR_MAP_INTERLEAVE_NONE && asked.type < CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B &&
                     (asked.swizzle == CU_TENSOR_MAP_SWIZZLE_NONE || box[0] * asked.element_bits() == 8 * asked.swizzle_span());
  for (cuuint32_t axis = 0; axis < 5; ++axis) {
    if (!box || axis >= asked.rank) break;
    encoded.lengths[axis] = asked.lengths[axis];
    encoded.strides[axis] = axis == 0 ? asked.element_bits() / 8 : asked.strides[axis - 1];
    encoded.box[axis] = box[axis];
    encoded.is_plain = encoded.is_plain && asked.steps[axis] == 1;
  }
  return CUDA_SUCCESS;
}

inline int replace_address(CUtensorMap* map, const void* address) {
  GUARDPROOF_MAP_RULE(reinterpret_cast<uintptr_t>(address) % 16 == 0, "its address is not aligned to 16 bytes");
  reinterpret_cast<encoded_map*>(map)->address = address;
  return 0;
}

}  // namespace __guardproof
