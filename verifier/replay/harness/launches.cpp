// Launches of checked kernels, held to the limits of the spec's target.
#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <map>
#include <set>

#include "checked.h"
#include "occupancy.h"

namespace guardproof {
namespace {

constexpr int kInvalidValue = 1, kInvalidConfiguration = 9;
constexpr int kCountsThreads = 1, kCooperative = 2;  // the modes of primitives.h

const Launch* current_launch;

struct Variable {
  void* on_host;
  std::string symbol;
  uint64_t bytes;
};

// The source registers these before main, and perhaps before this file's globals are built.
struct Registry {
  std::map<const void*, std::string> kernels;
  std::vector<Variable> variables;
  std::set<std::string> requests;  // to compile a kernel; the address of each is its handle
};

Registry& registry() {
  static Registry registered;
  return registered;
}

// Null for a kernel of the source itself.
const Compiled* compiled_kernel(const void* handle) {
  for (const std::string& request : registry().requests) {
    if (&request != handle) continue;
    for (const Compiled& kernel : program.compiled) {
      if (kernel.request != request) continue;
      if (!kernel.failure) return &kernel;
      report_site(kernel.failure, __guardproof_caller, 0, 0, nullptr);
      finish("stopped");
    }
    note("compile", request);
    finish("not run", "it compiles a kernel at run time that this build does not hold");
  }
  return nullptr;
}

// A run that only looks for the kernels that are compiled sets this to 0.
bool runs_kernels() {
  const char* const setting = getenv("GUARDPROOF_RUNS_KERNELS");
  return !setting || *setting != '0';
}

size_t kernel_number(const void* address) {
  if (const Compiled* compiled = compiled_kernel(address)) registry().kernels[address] = compiled->symbol;
  for (size_t number = 0; number < program.kernels.size(); ++number)
    if (program.kernels[number].symbol == registry().kernels[address]) return number;
  finish("not run", "it launches a kernel whose source is missing");
}

// The host works on its own copy of each __device__ and __constant__ variable.
void exchange_variables(bool to_device) {
  for (const Variable& variable : registry().variables) {
    const auto found = std::find(program.variables.begin(), program.variables.end(), variable.symbol);
    if (found == program.variables.end()) continue;
    void* on_device = device::variable(found - program.variables.begin());
    device::copy(to_device ? on_device : variable.on_host, to_device ? variable.on_host : on_device,
                 variable.bytes);
  }
}

std::string why_refused(const Launch& launch) {
  const Kernel& kernel = program.kernels[launch.kernel];
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const char name = "xyz"[axis];
    const unsigned grid = launch.grid[axis], block = launch.block[axis];
    if (grid == 0 || block == 0) return format("%s.%c is 0", block ? "grid" : "block", name);
    if (block > program.max_block[axis])
      return format("block.%c = %u > %u", name, block, program.max_block[axis]);
    if (grid > program.max_grid[axis]) return format("grid.%c = %u > %u", name, grid, program.max_grid[axis]);
    if (program.is_amd && uint64_t{grid} * block > UINT32_MAX)
      return format("grid.%c * block.%c = %u * %u > %u", name, name, grid, block, UINT32_MAX);
    threads *= block;
  }
  const uint64_t most_threads = std::min<uint64_t>(program.max_threads, kernel.max_threads);
  if (threads > most_threads)
    return format("a block of %" PRIu64 " threads > %" PRIu64, threads, most_threads);
  if (const uint64_t most = occupancy::threads_with(kernel.registers.least); threads > most)
    return format("a block of %" PRIu64 " threads > %" PRIu64 ", at %u registers a thread", threads, most,
                  kernel.registers.counted);
  const uint64_t most_shared = kernel.has_opted_in ? kernel.opted_in_shared + kernel.static_shared : program.shared_bytes;
  if (launch.shared_bytes > most_shared || launch.shared_bytes + kernel.static_shared > most_shared)
    return format("%" PRIu64 " bytes of shared memory > %" PRIu64, launch.shared_bytes + kernel.static_shared,
                  most_shared);
  if (!launch.is_cooperative) return "";
  const uint64_t blocks = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  const uint64_t resident = occupancy::cooperating_blocks(kernel, threads, launch.shared_bytes);
  if (blocks > resident)
    return format("%" PRIu64 " cooperating blocks > %" PRIu64 " that can be resident", blocks, resident);
  return "";
}

void report_launch(const std::string& message) {
  const Site& call = program.sites[__guardproof_caller];
  Fault fault = fault_of("launch", message);
  fault.file = call.file, fault.function = call.function, fault.line = call.line, fault.column = call.column;
  report(fault);
}

// Turns a global size into blocks as AMD's runtime does. Returns what is lost, if anything is.
std::string count_blocks(Launch& launch) {
  std::string lost;
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned global = launch.grid[axis];
    if (global == 0 || launch.block[axis] == 0) continue;
    const unsigned block = launch.block[axis] = std::min(launch.block[axis], global);
    launch.grid[axis] = global / block;
    if (global % block && lost.empty())
      lost = format("a global size of %u in blocks of %u loses its last %u threads in %c", global, block,
                    global % block, "xyz"[axis]);
  }
  return lost;
}

}  // namespace

void backend::open() {
  device::open();
  exchange_variables(false);
}

}  // namespace guardproof

using namespace guardproof;

extern "C" {

int __guardproof_launch(const void* kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                        unsigned bz, size_t shared_bytes, void** arguments, int mode) {
  static long launches = 0;
  Launch launch{launches++, kernel_number(kernel), {gx, gy, gz}, {bx, by, bz}, shared_bytes, arguments};
  launch.is_cooperative = mode == kCooperative;
  const std::string& name = program.kernels[launch.kernel].name;
  if (!runs_kernels()) return 0;
  const Compiled* const compiled = compiled_kernel(kernel);
  if (compiled && compiled->required_block[0] && compiled->required_block != launch.block) {
    report_launch(name + " is refused: its block is not its reqd_work_group_size");
    return kInvalidConfiguration;
  }
  const std::string lost = mode == kCountsThreads ? count_blocks(launch) : "";
  if (const std::string reason = why_refused(launch); !reason.empty()) {
    const std::string answer = launch.is_cooperative ? "" : device::refusal(launch);
    if (answer.empty()) note("emulated", "the launch limits of " + program.target);
    report_launch(name + " is refused: " + reason + (answer.empty() ? "" : "; the driver answers " + answer));
    return kInvalidConfiguration;
  }
  if (!lost.empty()) {
    note("emulated", "AMD's dispatch, which drops a last block that is not full");
    report_launch(name + " is cut short: " + lost);
  }
  const int caller = __guardproof_caller;
  exchange_variables(true);
  current_launch = &launch;
  device::run(launch);
  exchange_variables(false);
  __guardproof_caller = caller;
  return 0;
}

int __guardproof_launch_with(const void* kernel, size_t gx, size_t gy, size_t gz, size_t bx, size_t by, size_t bz,
                             size_t shared_bytes, void* arguments, int mode, int is_packed,
                             size_t packed_bytes) {
  const Kernel& found = program.kernels[kernel_number(kernel)];
  std::string problem;
  if (const size_t largest = std::max({gx, gy, gz, bx, by, bz}); largest > UINT32_MAX)
    problem = format("a size of %zu > %u", largest, UINT32_MAX);
  else if (is_packed && packed_bytes < found.layout.back())
    problem = format("it takes %" PRIu64 " bytes of arguments, but is given %zu", found.layout.back(), packed_bytes);
  if (!problem.empty()) {
    report_launch(found.name + " is refused: " + problem);
    return kInvalidConfiguration;
  }
  std::vector<void*> addresses;
  for (const uint64_t start : found.layout) addresses.push_back(static_cast<char*>(arguments) + start);
  return __guardproof_launch(kernel, gx, gy, gz, bx, by, bz, shared_bytes,
                             is_packed ? addresses.data() : static_cast<void**>(arguments), mode);
}

const void* __guardproof_compile(const char* const* words, int count) {
  std::string request;
  for (int word = 0; word < count; ++word) {
    for (const char* letter = words[word]; *letter; ++letter) request += format("%02x", *letter & 0xff);
    request += "00";
  }
  return &*registry().requests.insert(request).first;
}

int __guardproof_allow_shared(const void* address, int bytes) {
  Kernel& kernel = program.kernels[kernel_number(address)];
  if (bytes < 0 || bytes + kernel.static_shared > program.opt_in_shared_bytes) return kInvalidValue;
  kernel.opted_in_shared = bytes;
  kernel.has_opted_in = !program.is_amd;
  return 0;
}

int __guardproof_kernel_fact(const void* address, int which) {
  const Kernel& kernel = program.kernels[kernel_number(address)];
  switch (which) {
    case 0: return kernel.static_shared;
    case 1: return kernel.has_opted_in ? kernel.opted_in_shared : program.shared_bytes - kernel.static_shared;
    case 2: return std::min<uint64_t>(kernel.max_threads, occupancy::threads_with(kernel.registers.counted));
    default: return kernel.registers.counted ? kernel.registers.counted : 32;
  }
}

int __guardproof_occupancy(const void* address, int threads, size_t dynamic) {
  const Kernel& kernel = program.kernels[kernel_number(address)];
  const bool fits = uint64_t(threads) <= occupancy::threads_with(kernel.registers.least);
  return fits && occupancy::has_room(kernel, dynamic) ? occupancy::blocks(kernel, threads, dynamic) : 0;
}

int __guardproof_best_block(const void* address, size_t dynamic, int limit) {
  return occupancy::best_block(program.kernels[kernel_number(address)], dynamic, limit);
}

bool __guardproof_is_on_host(const void* pointer) {
  const uint64_t address = uint64_t(pointer);
  for (const Variable& variable : registry().variables)
    if (address - uint64_t(variable.on_host) <= variable.bytes) return false;
  const int number = device::region_at(address);
  return number == kNoRegion ? address >= 4096 : regions[number].memory == Memory::host;
}

void __guardproof_prefer_cache() { occupancy::prefers_cache = true; }

bool __guardproof_is_cooperative() { return current_launch->is_cooperative; }

void __guardproof_join_grid() {
  if (!current_launch->is_cooperative) {
    report_launch(program.kernels[current_launch->kernel].name + " synchronises its grid, but its launch is not cooperative");
    finish("stopped");
  }
  device::wait_for_grid();
}

// clang calls these for a source with kernels.
void* __guardproof_RegisterFatBinary(void* binary) { return binary; }
void __guardproof_RegisterFatBinaryEnd(void*) {}
void __guardproof_UnregisterFatBinary(void*) {}

int __guardproof_RegisterFunction(void*, const void* address, const char* symbol) {
  registry().kernels[address] = symbol;
  return 0;
}

void __guardproof_RegisterVar(void*, void* address, const char* symbol, const char*, int, uint64_t bytes) {
  registry().variables.push_back({address, symbol, bytes});
}
}
