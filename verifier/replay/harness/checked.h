// The runtime under code that guardproof compiled with checks. cpu.cpp or gpu.cpp supplies its device.
#pragma once

#include <deque>

#include "checks.h"
#include "harness.h"

namespace guardproof {

struct Site {
  std::string kind, message, file, function;
  int line, column;
  bool certain;
  bool in_runtime;  // it lies in a bundled runtime header, or calls into one
};

// What ptxas counts, between the bounds of what other compilers may. All are 0 where there is no count.
struct Registers {
  unsigned least, counted, most;
};

// What one multiprocessor holds.
struct Multiprocessor {
  uint64_t threads, blocks, shared_bytes, reserved_shared, shared_granule;
};

struct Kernel {
  std::string symbol, name;
  unsigned max_threads;
  uint64_t static_shared;
  bool synchronises;
  std::vector<uint64_t> layout;  // where each argument starts when they are packed, and where the last ends
  uint64_t opted_in_shared = 0;
  bool has_opted_in = false;
  Registers registers{};
};

// A kernel that the host compiles at run time.
struct Compiled {
  std::string request, symbol;
  int failure;            // the site of its error, if it does not compile
  Triple required_block;  // or zeros
};

struct SharedVariable {
  std::string name;
  uint64_t address, bytes;
};

// What the compiler learnt of the source and its target.
struct Program {
  std::string target;
  bool is_amd;
  unsigned warp;
  uint64_t shared_bytes, opt_in_shared_bytes, max_threads;
  Triple max_block, max_grid;
  std::vector<Site> sites;
  std::vector<Kernel> kernels;
  std::vector<std::string> variables;
  std::vector<SharedVariable> shared;
  std::vector<Compiled> compiled;
  uint64_t memory_bytes = 0;
  bool tracks_writes = false;
  Multiprocessor multiprocessor{};
};

struct Region {
  Extent extent;
  std::string description;
  const Buffer* buffer;
  bool is_freed;
  Memory memory;
  bool may_be_freed = false;  // by the runtime, which allocated it
};

// A lone thread's accesses to it are checked, but not made: a page for each would cost all the time and memory.
inline bool is_hollow(const Region& region) {
  const bool has_contents = region.buffer && !region.buffer->contents.empty();
  return current.is_lone && region.extent.bytes >= uint64_t{1} << 30 && !has_contents;
}

struct HeapBlock {
  uint64_t base, bytes;
  bool on_device, is_new, is_freed;
  bool is_registered = false;  // with the runtime, so that kernels may touch it
};

struct Launch {
  long number;
  size_t kernel;
  Triple grid, block;
  uint64_t shared_bytes;
  void** arguments;
  bool is_cooperative = false;
};

// A thread of a kernel, or the host where it is null.
struct Thread {
  const unsigned* block;
  const unsigned* thread;
};

extern Program program;
extern std::deque<Region> regions;
extern uint64_t largest_refused_allocation, device_heap_bytes;
extern bool has_registered_variable;  // of the host, which opens them all to kernels

Region& add_region(const Extent& extent, const std::string& description, Memory memory);
// The block that an address of the heap was meant for, or null for any other address.
HeapBlock* heap_block_at(uint64_t address);
// The threads of a block have ended, and no longer hold what they have freed.
void settle_device_heap();
// Whether an address lies in one of the host's globals, or on its stack.
bool is_variable_of_host(uint64_t address);
Fault fault_at(int site, int caller, const Thread* thread);
// Reports a fault of the call that the user's code made last.
void report_call(const char* kind, const std::string& message, bool certain = true);
void* map_sparse(uint64_t bytes, uint64_t address = 0);
void report_site(int site, int caller, uint64_t a, uint64_t b, const Thread* thread);
void report_access(int site, int caller, const BadAccess& access, const Thread* thread);

// Which bytes nothing has written. These do nothing unless the program tracks writes.
namespace marks {
extern bool misses_writes;  // some were left out or come too late, so no report is certain
void set_unwritten(uint64_t address, uint64_t bytes);
void set_written(uint64_t address, uint64_t bytes);
void copy(uint64_t to, uint64_t from, uint64_t bytes);
}  // namespace marks

namespace device {
extern const bool tracks_writes;  // whether its kernels can
void register_host_memory();
void limit_heap(uint64_t bytes);
void open();
Extent allocate(uint64_t bytes, uint64_t skew);
void release(const Region& region);
int region_at(uint64_t address);
// Whether the processor's running code may use an address that is in no region, or one that is.
bool owns(uint64_t address);
void touch_from_host();
void expect_local_arrays();
const Thread* running_thread();
void copy(void* to, const void* from, uint64_t bytes);
void fill(void* to, int byte, uint64_t bytes);
void* variable(size_t number);
int fact(int which);
void run(const Launch& launch);
void wait_for_grid();
// What the card answers to a launch that the target refuses, or nothing if that has to be emulated.
std::string refusal(const Launch& launch);
void track_buffer(Region& region);
void collect_coverage(Region& region);
}  // namespace device

}  // namespace guardproof

extern "C" int __guardproof_caller;
extern "C" struct LocalArray* __guardproof_locals;
