// Which bytes of memory hold something that nothing wrote. native/unwritten_checks.py follows them through values.
#include <algorithm>
#include <cstring>
#include <set>

#include "checked.h"

namespace guardproof {
namespace {

// Each byte of memory has a state: one of these two, or the number of a load that it was copied from.
using ByteState = unsigned char;
constexpr ByteState kWritten = 0, kUnwritten = 1;

// A value's mark is 0, or this bit, the site of its load, and a bit for each of its bytes that was written.
constexpr uint64_t kMarked = uint64_t{1} << 63, kMaskBytes = 32, kMask = (uint64_t{1} << kMaskBytes) - 1;
// A finding may name any load on the value's way. A mark that has passed its line has this bit, and prevails.
constexpr uint64_t kSought = uint64_t{1} << 62;

// States lie in chunks. A null chunk is all written, and all that are wholly unwritten share one.
constexpr uint64_t kChunk = 1 << 16, kChunksATable = 1 << 16, kTables = 1 << 15;
constexpr uint64_t kLongestRange = uint64_t{1} << 44, kLongestResult = 4096;
ByteState** chunk_tables[kTables];
std::array<int, 256> origins;  // the site for each state
int origin_count = kUnwritten + 1;

const char* const kUses[] = {"a branch",    "an address",         "a divisor",       "a launch",
                             "a size",      "the entry's result", "an atomic operation", "a caller's buffer"};
constexpr int kUseInBuffer = 7;

ByteState* unwritten_chunk() {
  static ByteState* const chunk = static_cast<ByteState*>(memset(map_sparse(kChunk), kUnwritten, kChunk));
  return chunk;
}

ByteState**& table_at(uint64_t address) { return chunk_tables[address / kChunk / kChunksATable % kTables]; }

ByteState* chunk_at(uint64_t address) {
  ByteState** const table = table_at(address);
  return table ? table[address / kChunk % kChunksATable] : nullptr;
}

ByteState state_at(uint64_t address) {
  const ByteState* const chunk = chunk_at(address);
  return chunk ? chunk[address % kChunk] : kWritten;
}

void replace_chunk(uint64_t address, ByteState* chunk) {
  ByteState**& table = table_at(address);
  if (!table) table = static_cast<ByteState**>(map_sparse(kChunksATable * sizeof chunk));
  ByteState*& slot = table[address / kChunk % kChunksATable];
  if (slot != unwritten_chunk()) delete[] slot;
  slot = chunk;
}

ByteState* own_states(uint64_t address) {
  ByteState* chunk = chunk_at(address);
  if (!chunk || chunk == unwritten_chunk()) {
    chunk = static_cast<ByteState*>(memset(new ByteState[kChunk], chunk ? kUnwritten : kWritten, kChunk));
    replace_chunk(address, chunk);
  }
  return chunk + address % kChunk;
}

void set_states(uint64_t address, uint64_t bytes, ByteState state) {
  if (!program.tracks_writes || bytes > kLongestRange) return;
  ByteState* const uniform = state == kWritten ? nullptr : unwritten_chunk();
  for (uint64_t count; bytes; address += count, bytes -= count) {
    count = std::min(bytes, kChunk - address % kChunk);
    if (state <= kUnwritten && chunk_at(address) == uniform) continue;
    if (state <= kUnwritten && count == kChunk) replace_chunk(address, uniform);
    else memset(own_states(address), state, count);
  }
}

int site_of(uint64_t mark) { return (mark & ~kMarked & ~kSought) >> kMaskBytes; }

bool is_sought(int site) {
  return site && program.sites[site].line == current.sought_line && current.sought_kind == "uninitialised";
}

uint64_t mark_at(int site) { return kMarked | (is_sought(site) ? kSought : 0) | uint64_t(site) << kMaskBytes; }

ByteState state_for(int site) {
  const int found = std::find(origins.begin() + kUnwritten + 1, origins.begin() + origin_count, site) - origins.begin();
  if (!site || found == int(origins.size())) return kUnwritten;
  if (found == origin_count) origins[origin_count++] = site;
  return found;
}

uint64_t mark_for(ByteState state, int site) {
  site = site ? site : __guardproof_caller;
  return mark_at(state > kUnwritten && !is_sought(site) ? origins[state] : site);
}

void report_use(uint64_t mark, int site, int use, bool certain) {
  static std::set<std::pair<int, bool>> seen;
  site = site ? site : __guardproof_caller;
  const int origin = site_of(mark) ? site_of(mark) : site;
  certain &= !marks::misses_writes;
  if (!seen.emplace(origin, certain).second) return;
  Fault fault = fault_at(origin, 0, device::running_thread());
  fault.kind = "uninitialised", fault.certain = certain;
  fault.message = format("a value that nothing wrote reaches %s", kUses[use]);
  if (const int line = program.sites[site].line; line && line != fault.line) fault.message += format(" at line %d", line);
  report(fault);
}

const Buffer* buffer_at(uint64_t address) {
  const int number = device::region_at(address);
  return number == kNoRegion ? nullptr : regions[number].buffer;
}

// Unwritten bytes are a fault where they fill an element, or all that is stored. Fewer may be a struct's padding.
template <class StateAt>
void check_stored(const Buffer& buffer, uint64_t bytes, int site, StateAt state_of) {
  const uint64_t enough = buffer.element > 1 ? std::min(buffer.element, bytes) : bytes;
  ByteState first = kWritten;
  for (uint64_t offset = 0, run = 0; offset < bytes; ++offset) {
    const ByteState state = state_of(offset);
    run = state ? run + 1 : 0;
    if (run == enough) return report_use(mark_for(state, site), site, kUseInBuffer, true);
    first = first ? first : state;
  }
  if (first) report_use(mark_for(first, site), site, kUseInBuffer, false);
}

bool has_states(uint64_t address, uint64_t bytes) {
  for (uint64_t at = address / kChunk * kChunk; at < address + bytes; at += kChunk)
    if (chunk_at(at)) return true;
  return false;
}

}  // namespace

bool marks::misses_writes = false;

void marks::set_unwritten(uint64_t address, uint64_t bytes) { set_states(address, bytes, kUnwritten); }
void marks::set_written(uint64_t address, uint64_t bytes) { set_states(address, bytes, kWritten); }

void marks::copy(uint64_t to, uint64_t from, uint64_t bytes) {
  const bool goes_down = to - from < bytes;  // as memmove does, where the ranges overlap
  for (uint64_t done = 0, count; done < bytes; done += count) {
    const uint64_t left = bytes - done;
    count = goes_down ? std::min({left, (to + left - 1) % kChunk + 1, (from + left - 1) % kChunk + 1})
                      : std::min({left, kChunk - (to + done) % kChunk, kChunk - (from + done) % kChunk});
    const uint64_t offset = goes_down ? left - count : done;
    const ByteState* const chunk = chunk_at(from + offset);
    if (!chunk || chunk == unwritten_chunk()) set_states(to + offset, count, chunk ? kUnwritten : kWritten);
    else memmove(own_states(to + offset), chunk + (from + offset) % kChunk, count);
  }
}

}  // namespace guardproof

using namespace guardproof;

extern "C" {

void __guardproof_use_mark(uint64_t mark, int site, int use) { report_use(mark, site, use, true); }

uint64_t __guardproof_load_mark(uint64_t address, uint64_t width, int site) {
  if (!chunk_at(address) && !chunk_at(address + width - 1)) return 0;
  uint64_t written = 0;
  ByteState first = kWritten;
  for (uint64_t byte = 0; byte < width; ++byte) {
    const ByteState state = state_at(address + byte);
    if (!state && width > kMaskBytes) return 0;  // too wide to follow in part
    if (!state) written |= uint64_t{1} << byte;
    first = first ? first : state;
  }
  // A small struct is passed as words, and the load of its member names the line.
  if (written && first == kUnwritten && !is_sought(site)) return kMarked | written;
  return first ? mark_for(first, site) | written : 0;
}

uint64_t __guardproof_place_mark(uint64_t mark, uint64_t site) {
  return mark == kMarked || is_sought(site) ? mark_at(site) | (mark & kMask) : mark;
}

void __guardproof_store_mark(uint64_t address, uint64_t width, uint64_t mark, int site) {
  if (!mark) {
    if (chunk_at(address) || chunk_at(address + width - 1)) set_states(address, width, kWritten);
    return;
  }
  const ByteState state = state_for(site_of(mark));
  const auto state_of = [&](uint64_t byte) { return byte < kMaskBytes && mark >> byte & 1 ? kWritten : state; };
  if (const Buffer* const buffer = buffer_at(address)) return check_stored(*buffer, width, site, state_of);
  for (uint64_t byte = 0; byte < width; ++byte) *own_states(address + byte) = state_of(byte);
}

void __guardproof_copy_marks(uint64_t to, uint64_t from, uint64_t bytes, int site) {
  if (bytes > kLongestRange || !from) return;
  const Buffer* const buffer = buffer_at(to);
  if (buffer) {
    if (bytes <= buffer->bytes && has_states(from, bytes))
      check_stored(*buffer, bytes, site, [&](uint64_t offset) { return state_at(from + offset); });
    return;
  }
  marks::copy(to, from, bytes);
  site = site ? site : __guardproof_caller;
  if (!is_sought(site) || bytes > kChunk) return;
  for (uint64_t offset = 0; offset < bytes; ++offset)
    if (state_at(to + offset)) *own_states(to + offset) = state_for(site);
}

void __guardproof_fill_marks(uint64_t address, uint64_t bytes, uint64_t mark, int site) {
  if (mark && bytes && buffer_at(address)) report_use(mark, site, kUseInBuffer, true);
  else set_states(address, bytes, mark ? state_for(site_of(mark)) : kWritten);
}

// It holds zeros, so that a run does not depend on what the stack held.
void __guardproof_begin_variable(void* variable, uint64_t bytes) {
  marks::set_unwritten(uint64_t(memset(variable, 0, bytes)), bytes);
}

// Code without checks gets this pointer, and may write what lies there.
void __guardproof_lend(uint64_t address) {
  const HeapBlock* const block = heap_block_at(address);
  if (block && address - block->base < block->bytes)
    return marks::set_written(address, block->base + block->bytes - address);
  uint64_t bytes = 0;
  while (bytes < kLongestResult && state_at(address + bytes)) ++bytes;
  marks::set_written(address, bytes);
}
}
