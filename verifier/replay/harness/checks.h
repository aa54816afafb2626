// What the checks in compiled code call, on the host and on the device.
#pragma once

#include <cstdint>

namespace guardproof {

// As in native/memory_checks.py.
constexpr int kRead = 1, kWrite = 2, kBulk = 4;
constexpr uint64_t kLocalPadding = 256;

constexpr int kNoRegion = -1, kSharedRegion = -2;

// An access that may not happen.
struct BadAccess {
  int region;
  int mode;
  unsigned align;  // 0 where the fault is not one of alignment
  int64_t offset;
  uint64_t width, bytes;
};

// A buffer or an allocation. Addresses within its fence were meant for it.
struct Extent {
  uint64_t base, bytes;
  uint64_t fence, fence_bytes;
  uint64_t* read;  // one bit a byte, where coverage is owed
  uint64_t* written;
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
