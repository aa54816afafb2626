// Missing tests for the end of a row, which a longer buffer would excuse, and correct code that resembles them.
#include <cuda_runtime.h>

#include <cassert>

// A kernel in which thread `t` of block `b` runs the body, and an entry that launches a block for each row.
#define ROWS(name, threads, guard, ...)                                                                    \
  __global__ void name##_kernel(const float* x, float* y, const int* table, long rows, long n) {           \
    const long t = threadIdx.x, b = blockIdx.x;                                                            \
    float sum = 0;                                                                                         \
    __VA_ARGS__;                                                                                           \
    atomicAdd(y, sum);                                                                                     \
  }                                                                                                        \
  bool name(const float* x, float* y, const int* table, int rows, int n) {                                 \
    if (rows < 1 || rows > 9999 || n < 1 || n > 9999 || !(guard)) return false;                            \
    name##_kernel<<<rows, threads>>>(x, y, table, rows, n);                                                \
    return true;                                                                                           \
  }

ROWS(last_tile, 16, true, for (long k = 0; k < n; k += 16) sum += x[b * n + k + t])
ROWS(last_tile_of_rows, 8, true, for (long k = 0; k < n; k += 8) sum += x[(k + t) * rows + b])
ROWS(last_of_four, 32, true, for (long k = 4 * t; k < n; k += 128) sum += x[k] + x[k + 3])
ROWS(tile_by_a_parameter, 1, true, for (long k = 0; k < n; k += rows) for (long d = 0; d < rows; ++d) sum += x[k + d])
ROWS(unrolled_stride, 4, true, for (long k = t; k < n; k += 16) for (int u = 0; u < 4; ++u) sum += x[k + 4 * u])
ROWS(last_tile_of_a_segment, 8, true, for (long k = table[b]; k < table[b + 1]; k += 8) sum += x[k + t])
ROWS(first_tile, 8, true, sum = x[b * n + t]; for (long k = 8 + t; k < n; k += 8) sum += x[b * n + k])
ROWS(next_tile, 8, n % 8 == 0, sum = x[b * n + t]; for (long k = t; k < n; k += 8) sum += x[b * n + k + 8])
ROWS(block_wider_than_a_row, 16, n <= 16, sum = x[b * n + t])
ROWS(block_of_a_power_of_two, n > 64 ? 128 : n > 32 ? 64 : 32, n <= 128, sum = x[b * n + t])
ROWS(tested_for_another, 64, n <= 64, sum = x[t]; if (t < n) sum += table[t])
ROWS(one_column_too_many, 32, true, for (long k = t; k <= n; k += 32) sum += x[b * n + k])
ROWS(next_column, 32, true, for (long k = t; k < n; k += 32) sum += x[b * n + k + 1] - x[b * n + k])
ROWS(row_past_a_batch, 1, true, for (long k = 0; k < n * rows; ++k) sum += x[b * n * rows + k] - x[b * n * rows + k + rows])
ROWS(tested_in_the_same_loop, 32, n <= 256, for (long k = t; k < 256; k += 32) sum += x[k] + (k < n ? table[k] : 0))
ROWS(scale_of_a_last_group, 32, true, for (long k = t; k < n; k += 32) sum += x[b * (n / 32) + k / 32])
ROWS(reversed_from_the_end, 32, true, for (long k = t; k < n; k += 32) sum += x[n - k])
ROWS(clamped_to_the_end, 1, true, sum = x[min(b, n)])
ROWS(partner_of_the_last, 32, true, for (long k = t; k < n; k += 32) sum += x[k ^ 1])
ROWS(ignored_too_late, 1, true, const float picked = x[b * n + table[b]]; sum = table[b] == -100 ? 0 : picked)
ROWS(sign_tested_too_late, 1, true, const float picked = x[b * n + table[b]]; if (table[b] >= 0) sum = picked)

ROWS(segments_taken_not_to_be_empty, 1, true, sum = x[table[b]]; for (long k = table[b]; k < table[b + 1]; ++k) sum += x[k])

ROWS(byte_as_a_column, 1, rows <= 256, sum = x[b * n + (unsigned char)table[b]])

ROWS(tested_tiles, 16, true, for (long k = 0; k < n; k += 16) if (k + t < n) sum += x[b * n + k + t])
ROWS(every_fourth, 32, true, for (long k = 4 * t; k < n; k += 128) sum += x[rows + k])
ROWS(behind_a_header, 32, true, sum = x[0]; for (long k = t; k < n; k += 32) sum += x[4 + b * n + k])
ROWS(total_behind_the_rows, 32, true, sum = x[rows * n]; for (long k = t; k < n; k += 32) sum += x[b * n + k])
ROWS(partners, 32, n % 2 == 0, for (long k = t; k < n; k += 32) sum += x[k ^ 1])
ROWS(first_of_a_pair, 32, true, for (long k = t; k < n; k += 32) sum += x[k & ~1])
ROWS(inside_a_border, 1, true, for (long r = 1; r <= n; ++r) for (long c = 1; c <= n; ++c) sum += x[(b * (n + 2) + r) * (n + 2) + c])
ROWS(halo, 32, true, for (long k = t; k < n; k += 32) sum += x[k] + x[k + 2])
ROWS(named_columns, 32, true, sum = x[b * n + 2]; for (long k = t; k < n; k += 32) sum += x[b * n + k])
ROWS(first_columns, 32, true, if (t < 8) sum = x[b * n + t]; for (long k = t; k < n; k += 32) sum += x[b * n + k])
ROWS(sign_asserted, 1, true, assert(table[b] >= 0); sum = x[b * n + table[b]])
ROWS(sign_trapped, 1, true, if (table[b] < 0) __trap(); sum = x[b * n + table[b]])
ROWS(skipped_and_asserted, 1, true, if (table[b] < 0) return; assert(table[b] < n); sum = x[b * n + table[b]])
