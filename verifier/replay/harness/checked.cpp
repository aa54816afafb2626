// Reports the checks that fail, and keeps the regions that accesses are checked against.
#include "checked.h"

#include <sys/mman.h>

#include <algorithm>
#include <cinttypes>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

extern "C" const char __guardproof_program[];

struct HostGlobal {
  uint64_t address, bytes;
};
extern "C" const HostGlobal __guardproof_host_globals[];  // up to one of no bytes
extern "C" void* __libc_stack_end;

// It lies in the padding before its array.
struct LocalArray {
  LocalArray* outer;
  uint64_t bytes;
};

int __guardproof_caller;
LocalArray* __guardproof_locals;

namespace guardproof {

const char* const backend::detector = "checks";
std::deque<Region> regions;

namespace {

constexpr uint64_t kHostStackBytes = 8 << 20;

Program read_program() {
  Program read;
  std::istringstream lines(__guardproof_program);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    const auto text = [&] {
      std::string field;
      std::getline(fields, field, '\t');
      return field;
    };
    const auto number = [&] { return uint64_t(std::stoull(text())); };
    const auto triple = [&] { return Triple{unsigned(number()), unsigned(number()), unsigned(number())}; };
    const std::string key = text();
    if (key == "target")
      read = {text(),
              number() != 0,
              unsigned(number()),
              number(),
              number(),
              number(),
              triple(),
              triple(),
              {},
              {},
              {},
              {}};
    if (key == "site")
      read.sites.push_back({text(), text(), text(), text(), int(number()), int(number()), number() != 0,
                            number() != 0});
    if (key == "memory") read.memory_bytes = number(), read.tracks_writes = number() != 0;
    if (key == "kernel") {
      read.kernels.push_back({text(), text(), unsigned(number()), number(), number() != 0, {}});
      while (!fields.eof()) read.kernels.back().layout.push_back(number());
    }
    if (key == "multiprocessor") read.multiprocessor = {number(), number(), number(), number(), number()};
    if (key == "needs") {
      const std::string symbol = text();
      for (Kernel& kernel : read.kernels) {
        if (kernel.symbol != symbol) continue;
        kernel.static_shared = number();
        kernel.registers = {unsigned(number()), unsigned(number()), unsigned(number())};
      }
    }
    if (key == "compiled") read.compiled.push_back({text(), text(), int(number()), triple()});
    if (key == "variable") read.variables.push_back(text());
    if (key == "shared") read.shared.push_back({text(), number(), number()});
  }
  return read;
}

// A check in a loop fails again and again. Only its first failure for each caller is news.
bool is_new(int site, int caller, bool misaligned) {
  static std::vector<int> last_caller(2 * program.sites.size(), -1);
  static std::set<std::tuple<int, int, bool>> seen;
  if (program.sites[site].line) caller = 0;
  if (last_caller[2 * site + misaligned] == caller) return false;
  last_caller[2 * site + misaligned] = caller;
  return seen.insert({site, caller, misaligned}).second;
}

std::string with_numbers(const std::string& pattern, uint64_t a, uint64_t b) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '%' && (pattern[i + 1] == 'd' || pattern[i + 1] == 'u')) {
      text += pattern[++i] == 'd' ? std::to_string(int64_t(a)) : std::to_string(a);
      a = b;
    } else {
      text += pattern[i];
    }
  }
  return text;
}

void mark(uint64_t* bits, uint64_t offset, uint64_t width) {
  while (width) {
    const uint64_t count = std::min(width, 64 - offset % 64);
    bits[offset / 64] |= ~uint64_t{0} >> (64 - count) << offset % 64;
    offset += count, width -= count;
  }
}

void check_covered(const Region& region, const uint64_t* bits, const char* verb) {
  const Buffer& buffer = *region.buffer;
  const View view = buffer.view();
  uint64_t missing = 0, first = 0;
  for (uint64_t offset = 0; offset < buffer.bytes; offset += 64) {
    uint64_t absent = ~bits[offset / 64] & ~uint64_t{0} >> (64 - std::min<uint64_t>(64, buffer.bytes - offset));
    for (uint64_t byte = 0; view.rank && byte < 64 && absent >> byte; ++byte)
      if (!view.run_from(offset + byte)) absent &= ~(uint64_t{1} << byte);
    if (absent && !missing) first = offset + __builtin_ctzll(absent);
    missing += absent ? __builtin_popcountll(absent) : 0;
  }
  if (!missing) return;
  Fault fault = fault_of(
      "uncovered", format("%" PRIu64 " of the %" PRIu64 " bytes of '%s' are never %s, from element %" PRIu64,
                          missing, buffer.bytes, buffer.name.c_str(), verb, first / buffer.element));
  fault.buffer = buffer.name;
  report(fault);
}

__attribute__((noinline)) bool refuse(int site, const BadAccess& access) {
  report_access(site, __guardproof_caller, access, device::running_thread());
  return false;
}

bool allows_elsewhere(uint64_t address, uint64_t width, unsigned align, int mode, int site) {
  for (const LocalArray* array = __guardproof_locals; array; array = array->outer) {
    const uint64_t into_padding = address - uint64_t(array), offset = into_padding - kLocalPadding;
    if (into_padding < array->bytes + 2 * kLocalPadding &&
        (offset > array->bytes || width > array->bytes - offset))
      return refuse(site, {kLocalRegion, mode, 0, int64_t(offset), width, array->bytes});
  }
  if (const HeapBlock* const block = heap_block_at(address)) {
    const uint64_t offset = address - block->base;
    const bool is_foreign = !block->is_registered && block->on_device != (device::running_thread() != nullptr);
    const Reason reason = is_foreign ? Reason::other_side : block->is_freed ? Reason::freed : Reason::outside;
    if (reason != Reason::outside || offset > block->bytes || width > block->bytes - offset)
      return refuse(site, {block->on_device ? kDeviceHeap : kHostHeap, mode, 0, int64_t(offset), width, block->bytes, reason});
  } else if (!device::owns(address)) {
    const Reason reason = is_variable_of_host(address) ? Reason::other_side : Reason::outside;
    return refuse(site, {kNoRegion, mode, 0, int64_t(address), width, 0, reason});
  }
  return address % align == 0 || refuse(site, {kNoRegion, mode, align, int64_t(address), width, 0});
}

bool is_other_sides(Memory memory, int site) {
  if (device::running_thread()) return memory == Memory::host;
  if (memory != Memory::device) return false;
  // The runtime's own calls reach device memory, also through the standard library.
  const Site& place = program.sites[site];
  return place.line || !(place.in_runtime || program.sites[__guardproof_caller].in_runtime);
}

const char* name_of(int region) {
  switch (region) {
    case kSharedRegion: return "shared memory";
    case kLocalRegion: return "a local array";
    case kHostHeap: return "a block of the host's heap";
    case kDeviceHeap: return "a block of the device's heap";
    default: return regions[region].description.c_str();
  }
}

std::string why_out_of_bounds(const BadAccess& access, const Thread* thread) {
  if (access.reason == Reason::other_side) return thread ? "is host memory" : "is device memory";
  if (access.reason == Reason::gap) return "has a gap there, between the elements of its view";
  if (access.reason == Reason::freed || (access.region >= 0 && regions[access.region].is_freed)) return "was freed";
  if (access.region != kNoRegion) return format("has %" PRIu64 " bytes", access.bytes);
  return uint64_t(access.offset) < largest_refused_allocation ? "is in no buffer: an allocation has failed" : "is in no buffer";
}

}  // namespace

Program program = read_program();

Region& add_region(const Extent& extent, const std::string& description, Memory memory) {
  return regions.emplace_back(Region{extent, description, nullptr, false, memory});
}

bool is_variable_of_host(uint64_t address) {
  static const std::map<uint64_t, uint64_t> starts = [] {
    std::map<uint64_t, uint64_t> by_end;
    for (const HostGlobal* each = __guardproof_host_globals; each->bytes; ++each)
      by_end[each->address + each->bytes] = each->address;
    return by_end;
  }();
  const auto next = starts.upper_bound(address);
  return (next != starts.end() && next->second <= address) || uint64_t(__libc_stack_end) - address < kHostStackBytes;
}

Fault fault_at(int site, int caller, const Thread* thread) {
  const Site& place = program.sites[program.sites[site].line ? site : caller];
  Fault fault;
  fault.file = place.file, fault.function = place.function, fault.line = place.line,
  fault.column = place.column;
  fault.certain = program.sites[site].certain;
  if (thread) {
    fault.on_device = true;
    std::copy_n(thread->block, 3, fault.block.begin());
    std::copy_n(thread->thread, 3, fault.thread.begin());
  }
  return fault;
}

void report_call(const char* kind, const std::string& message, bool certain) {
  static std::set<std::pair<int, std::string>> seen;
  if (!seen.emplace(__guardproof_caller, message).second) return;
  Fault fault = fault_at(0, __guardproof_caller, device::running_thread());
  fault.kind = kind, fault.message = message, fault.certain = certain;
  report(fault);
}

void* map_sparse(uint64_t bytes, uint64_t address) {
  void* mapped = mmap(reinterpret_cast<void*>(address), bytes + 1, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED || (address && uint64_t(mapped) != address))
    finish("not run", format("too little memory: %" PRIu64 " bytes could not be mapped", bytes));
  return mapped;
}

static bool is_shared(uint64_t address) {
  const int region = device::region_at(address);
  return region >= 0 && regions[region].memory == Memory::shared;
}

void report_site(int site, int caller, uint64_t a, uint64_t b, const Thread* thread) {
  if (!is_new(site, caller, false)) return;
  Fault fault = fault_at(site, caller, thread);
  fault.kind = program.sites[site].kind;
  fault.message = with_numbers(program.sites[site].message, a, b);
  // Inline PTX takes a shared address in 32 bits, which on a GPU loses nothing.
  if (fault.kind == "narrowing" && thread && is_shared(a)) return;
  if (fault.kind == "emulated") return note("emulated", fault.message);
  if (fault.kind == "unmodelled")
    finish("not run", format("line %d cannot run here: %s", fault.line, fault.message.c_str()));
  report(fault);
}

void report_access(int site, int caller, const BadAccess& access, const Thread* thread) {
  if (!is_new(site, caller, access.align != 0)) return;
  Fault fault = fault_at(site, caller, thread);
  fault.kind = access.align ? "misaligned" : "out-of-bounds";
  fault.message =
      format("a %s of %" PRIu64 " bytes at ", access.mode & kWrite ? "write" : "read", access.width);
  fault.message += access.region == kNoRegion ? format("address 0x%" PRIx64, access.offset)
                                              : format("offset %" PRId64 " of %s", access.offset, name_of(access.region));
  fault.message +=
      access.align ? format(" is not aligned to %u", access.align) : ", which " + why_out_of_bounds(access, thread);
  if (access.region >= 0 && regions[access.region].buffer) fault.buffer = regions[access.region].buffer->name;
  report(fault);
}

void backend::place(Buffer& buffer) {
  Region& region = add_region(device::allocate(buffer.bytes, buffer.skew), "'" + buffer.name + "'", buffer.memory);
  region.buffer = &buffer;
  region.extent.view = buffer.view();
  buffer.base = reinterpret_cast<char*>(region.extent.base);
  if (buffer.read) region.extent.read = static_cast<uint64_t*>(map_sparse(buffer.bytes / 8 + 8));
  if (buffer.written) region.extent.written = static_cast<uint64_t*>(map_sparse(buffer.bytes / 8 + 8));
  device::track_buffer(region);
}

void backend::check_coverage() {
  for (Region& region : regions) {
    device::collect_coverage(region);
    if (region.extent.written) check_covered(region, region.extent.written, "written");
    if (region.extent.read) check_covered(region, region.extent.read, "read");
  }
}

void backend::write(char* to, const void* from, size_t bytes) { device::copy(to, from, bytes); }
void backend::wait() {}  // Each launch has waited.
void backend::on_signal(int, void*) {}

namespace {
std::vector<uint64_t> rounds(program.sites.size());  // of each loop
}

void backend::forget_rounds() { std::fill(rounds.begin(), rounds.end(), 0); }

void backend::report_running_loops() {
  for (size_t site = 1; site < rounds.size(); ++site) {
    if (!rounds[site]) continue;
    Fault fault = fault_at(site, site, device::running_thread());
    fault.kind = "hang";
    fault.message = format("after %u s this loop still runs, and has gone round %" PRIu64 " times in the second half",
                           current.seconds, rounds[site]);
    report(fault);
  }
}

}  // namespace guardproof

using namespace guardproof;

extern "C" {

int __guardproof_allows(void* pointer, uint64_t width, unsigned align, int mode, int site) {
  if (width == 0) return true;
  const uint64_t address = uint64_t(pointer);
  const int number = device::region_at(address);
  if (number == kNoRegion) return allows_elsewhere(address, width, align, mode, site);
  const Extent& extent = regions[number].extent;
  const uint64_t offset = address - extent.base;
  const bool inside = offset <= extent.bytes && width <= extent.bytes - offset,
             aligned = !(address & (align - 1));
  if (!aligned) refuse(site, {number, mode, align, int64_t(offset), width, extent.bytes});
  if (!inside) refuse(site, {number, mode, 0, int64_t(offset), width, extent.bytes});
  if (!inside || !aligned) return false;
  if (is_other_sides(regions[number].memory, site))
    return refuse(site, {number, mode, 0, int64_t(offset), width, extent.bytes, Reason::other_side});
  if (mode & kWrite && !extent.view.holds(offset, width))
    return refuse(site, {number, mode, 0, int64_t(offset), width, extent.bytes, Reason::gap});
  if (!(mode & kBulk)) device::touch_from_host();
  if (mode & kRead && extent.read) mark(extent.read, offset, width), progress.has_read_owed = true;
  if (mode & kWrite && extent.written) mark(extent.written, offset, width), progress.has_written_owed = true;
  progress.has_written |= mode & kWrite && regions[number].buffer;
  return !is_hollow(regions[number]);
}

void __guardproof_report(int site, uint64_t a, uint64_t b) {
  report_site(site, __guardproof_caller, a, b, device::running_thread());
}

void __guardproof_go_round(int site) { ++rounds[site]; }

void __guardproof_halt() { finish("stopped"); }

void __guardproof_enter_local(LocalArray* array, uint64_t bytes) {
  device::expect_local_arrays();
  *array = {__guardproof_locals, bytes};
  __guardproof_locals = array;
}

void __guardproof_copy(void* to, const void* from, uint64_t bytes) { device::copy(to, from, bytes); }
void __guardproof_fill(void* to, int byte, uint64_t bytes) { device::fill(to, byte, bytes); }

int __guardproof_device_fact(int which) { return device::fact(which); }

// The middle of a range is closer to a real card than either end.
long long __guardproof_any(long long low, long long high) { return low + (high - low) / 2; }

int __guardproof_unmodelled(const char* what) { finish("not run", format("it uses %s", what)); }
}
