// What every build of the harness shares: the case that is run, and the events that it prints.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "call.h"
#include "checks.h"

namespace guardproof {

using Triple = std::array<unsigned, 3>;

// Equal integers, side by side.
struct Run {
  uint64_t offset, count, width, value;
};

// The first four are as in guardproof/primitives.h. Both sides may touch all but device and host memory.
enum class Memory { device, managed, pinned, host, unknown, shared };

struct Buffer {
  std::string name;
  size_t argument;
  uint64_t bytes, element;
  uint64_t skew;  // how far its base lies past a multiple of 256
  bool written, read;
  int fenced_side;  // 1 or -1: its end or its start must touch unmapped memory
  std::vector<Run> contents;
  Run in_table{};  // where the argument's own buffer holds the address of this one, if it is a table of pointers
  Memory memory = Memory::unknown;
  uint64_t run = 0;  // with `axes`, its view
  std::vector<View::Axis> axes;
  bool is_earlier = false;  // it belongs to the earlier call
  char* base = nullptr;

  View view() const { return {int(axes.size()), run, axes.data()}; }
};

// An expression of the spec in postfix form, in which `result` is the only name.
struct Condition {
  std::string postfix, text;
};

struct Case {
  std::vector<Value> arguments;
  std::vector<Value> earlier_arguments;  // of a call that runs first
  bool has_earlier_call = false, in_earlier_call = false;
  std::vector<Buffer> buffers;
  std::array<int, 2> facts{};  // multiprocessors and resident blocks; 0 leaves them to the device
  bool states_occupancy = false;  // the spec names device.resident_blocks
  long witness_launch = -1;
  Triple witness_block{}, witness_thread{};
  bool is_lone = false;  // of all kernels' threads, the CPU runs only the witness's
  Triple partner_block{};  // of a race's other thread
  bool watches_threads = false;
  bool may_never_end = false;  // the sought fault shows as a time-out
  std::string sought_kind;  // with a line, the fault that ends the run
  int sought_line = 0;
  bool stop_at_fault = false;
  uint64_t max_threads = 0;  // the CPU runs only some blocks of a larger grid
  unsigned seconds = 0;
  bool has_guard = false, must_accept = false;
  Condition rejects;
  std::vector<uint64_t> failures;  // the entry's enumerators that are named as one
  std::vector<Condition> ensure;
  bool host_memory = false;  // set on a second try, when host code touched device memory
};

struct Fault {
  std::string kind, message, file, function, buffer, clause;
  int line = 0, column = 0;
  bool certain = true;
  bool on_device = false;
  Triple block{}, thread{};
};

// What the present call has done. The vendor's build sees none of it.
struct Progress {
  bool has_launched = false, is_out_of_memory = false;
  bool has_written = false, has_written_owed = false, has_read_owed = false;  // of its buffers
  bool sees_kernels = true;  // whether those three include what kernels do
};

extern Case current;
extern Progress progress;

std::string format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
Fault fault_of(const char* kind, const std::string& message);
void report(const Fault& fault);
// "device", "emulated", "unwatched", or "partial" when some of the work was left out.
void note(const char* event, const std::string& text);
// "accepted", "rejected", "stopped", "crashed" or "not run".
[[noreturn]] void finish(const char* status, const std::string& reason = "");
[[noreturn]] void retry_with_host_memory();

// Each build defines these.
namespace backend {
extern const char* const detector;
void open();
void place(Buffer& buffer);
void write(char* to, const void* from, size_t bytes);
void wait();  // for the device, and report what it found
void check_coverage();
void report_running_loops();  // those that have gone round since the last call of `forget_rounds`
void forget_rounds();
void on_signal(int number, void* address);  // may end the run; otherwise it has crashed
}  // namespace backend

}  // namespace guardproof
