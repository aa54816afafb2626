// What the checks in compiled code call, on the host and on the device.
#pragma once

#include <cstdint>

namespace guardproof {

// As in native/memory_checks.py.
constexpr int kRead = 1, kWrite = 2, kBulk = 4;
constexpr uint64_t kLocalPadding = 256;

constexpr int kNoRegion = -1, kSharedRegion = -2, kLocalRegion = -3, kHostHeap = -4, kDeviceHeap = -5;

enum class Reason { outside, freed, other_side, gap };

// An access that may not happen.
struct BadAccess {
  int region;
  int mode;
  unsigned align;  // 0 where the fault is not one of alignment
  int64_t offset;
  uint64_t width, bytes;
  Reason reason = Reason::outside;
};

#ifdef __CUDACC__
#define GUARDPROOF_ANYWHERE __host__ __device__
#else
#define GUARDPROOF_ANYWHERE
#endif

// The bytes of a buffer that a strided view has: runs of `run` bytes, on axes that come largest stride first.
struct View {
  struct Axis {
    uint64_t size, stride, reach;  // `reach` is the span of the axes after it, and of a run
  };
  static constexpr int kMostAxes = 8;  // as in views.py
  int rank;  // 0 where it has no gaps
  uint64_t run;
  const Axis* axes;

  // How many of its bytes follow one another from `offset`, in one run; 0 in a gap.
  // It is a template because a kernel that calls a recursive function has no known stack size.
  template <int kFirst = 0>
  GUARDPROOF_ANYWHERE uint64_t run_from(uint64_t offset) const {
    if constexpr (kFirst < kMostAxes) {
      if (kFirst < rank) {
        const Axis& axis = axes[kFirst];
        // Where axes interleave, several indices may reach the offset.
        uint64_t index = offset / axis.stride < axis.size ? offset / axis.stride + 1 : axis.size;
        while (index-- && offset - index * axis.stride < axis.reach)
          if (const uint64_t left = run_from<kFirst + 1>(offset - index * axis.stride)) return left;
        return 0;
      }
    }
    return offset < run ? run - offset : 0;
  }

  GUARDPROOF_ANYWHERE bool holds(uint64_t offset, uint64_t width) const {
    for (uint64_t done = 0, left; rank && done < width; done += left)
      if (!(left = run_from(offset + done))) return false;
    return true;
  }
};

// A buffer or an allocation. Addresses within its fence were meant for it.
struct Extent {
  uint64_t base, bytes;
  uint64_t fence, fence_bytes;
  uint64_t* read;  // one bit a byte, where coverage is owed
  uint64_t* written;
  View view = {};
};

// What the device leaves for the host. There are two for each site: the second is for alignment.
struct DeviceRecord {
  volatile int is_ready;
  int is_access;
  uint64_t a, b;
  BadAccess access;
  unsigned block[3], thread[3];
};

struct DeviceState {
  const Extent* regions;
  int region_count;
  int* claimed;
  DeviceRecord* records;
};

}  // namespace guardproof
