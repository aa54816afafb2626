// Threads that never meet run one after another. The others each get a stack, and take turns from
// one barrier or exchange to the next.
#include "blocks.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <list>
#include <utility>

#include "cpu_races.h"

unsigned __guardproof_indices[12];

// The mark of the value that a thread gives to a shuffle, and then of the one that it gets.
extern "C" {
uint64_t __guardproof_lane_mark;
uint64_t __guardproof_call_path;  // a hash of the calls that have led to a barrier
}

// Saves the registers that a call must keep and the stack pointer, then resumes another stack.
extern "C" void __guardproof_switch(void** save, void* resume);
asm(R"(
  .text
  .globl __guardproof_switch
__guardproof_switch:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  ret
)");

namespace guardproof {
namespace {

constexpr uint64_t kStackBytes = 1 << 20;
constexpr int kSavedRegisters = 6;

enum class State { ready, at_barrier, at_exchange, at_grid, done };

struct Fiber {
  Triple index;
  void* stack_pointer;
  char* stack_top;
  State state;
  uint64_t given;
  int source_lane;  // negative for a vote
  uint64_t received;
  uint64_t given_mark = 0, received_mark = 0;
  uint64_t call_path = 0;  // to where it waits
  int site = 0;
};

// A block that waits for the rest of its grid. Its shared memory is put aside meanwhile.
struct WaitingBlock {
  Triple index;
  std::vector<Fiber> fibers;
  std::vector<std::string> shared;
};

std::vector<Fiber> fibers;
std::list<WaitingBlock> waiting_blocks;
std::vector<Triple> exited_blocks;  // of a cooperative launch
std::vector<char*> stacks;          // of the running block, after those of each waiting one
Fiber* running = nullptr;
void* scheduler_stack_pointer;
void (*running_kernel)(void**);
void** running_arguments;

uint64_t wait_at(State state, uint64_t given, int source_lane = -1) {
  Fiber& self = *running;
  const int caller = __guardproof_caller;
  LocalArray* const locals = __guardproof_locals;
  self.state = state, self.given = given, self.source_lane = source_lane;
  self.given_mark = __guardproof_lane_mark;
  self.call_path = __guardproof_call_path, self.site = caller;
  __guardproof_switch(&self.stack_pointer, scheduler_stack_pointer);
  __guardproof_lane_mark = self.received_mark;
  __guardproof_caller = caller, __guardproof_call_path = self.call_path;
  __guardproof_locals = locals;
  return self.received;
}

void start_fiber() {
  __guardproof_locals = nullptr;
  __guardproof_call_path = 0;
  running_kernel(running_arguments);
  wait_at(State::done, 0);
}

void resume(Fiber& fiber) {
  if (fiber.state != State::ready) return;
  std::copy_n(fiber.index.begin(), 3, __guardproof_indices);
  running = &fiber;
  __guardproof_switch(&scheduler_stack_pointer, fiber.stack_pointer);
  running = nullptr;
}

bool release_warp(Fiber* lanes, int count) {
  uint64_t waiting = 0, votes = 0;
  for (int lane = 0; lane < count; ++lane) {
    if (lanes[lane].state != State::at_exchange) continue;
    waiting |= uint64_t{1} << lane;
    votes |= uint64_t{lanes[lane].given != 0} << lane;
  }
  for (int lane = 0; lane < count; ++lane) {
    if (!(waiting >> lane & 1)) continue;
    const int source = lanes[lane].source_lane;
    const Fiber& giver = lanes[source >= 0 && source < count && waiting >> source & 1 ? source : lane];
    lanes[lane].received = source < 0 ? votes : giver.given;
    lanes[lane].received_mark = giver.given_mark;
    lanes[lane].state = State::ready;
  }
  if (waiting) races::pass_barrier(lanes - fibers.data(), count, true);
  return waiting != 0;
}

const Fiber& first_live(const std::vector<Fiber>& threads) {
  const auto is_live = [](const Fiber& each) { return each.state != State::done; };
  const auto found = std::find_if(threads.begin(), threads.end(), is_live);
  return found == threads.end() ? threads[0] : *found;
}

void report_divergence(const Fiber& fiber, const unsigned* block, const std::string& message) {
  const Thread thread{block, fiber.index.data()};
  Fault fault = fault_at(fiber.site, fiber.site, &thread);
  fault.kind = "divergence", fault.message = message;
  report(fault);
}

// Every live thread of the block waits at a barrier of the block or of the grid.
void check_one_barrier() {
  const Fiber& first = first_live(fibers);
  std::vector<uint64_t> paths;
  for (const Fiber& fiber : fibers) {
    if (fiber.state == State::done || fiber.call_path == first.call_path) continue;
    if (std::find(paths.begin(), paths.end(), fiber.call_path) != paths.end()) continue;
    paths.push_back(fiber.call_path);
    for (const auto& [own, other] : {std::pair{&first, &fiber}, std::pair{&fiber, &first}})
      report_divergence(*own, __guardproof_indices + 3,
                        format("thread (%u, %u, %u) waits at another barrier, on line %d", other->index[0],
                               other->index[1], other->index[2], program.sites[other->site].line));
  }
  if (!paths.empty()) finish("stopped");
}

// Every thread now waits or is done. Returns whether any can go on.
bool release_threads() {
  bool released = false;
  for (size_t first = 0; first < fibers.size(); first += program.warp)
    released |= release_warp(&fibers[first], std::min<size_t>(program.warp, fibers.size() - first));
  if (released) return true;
  // A race may lie past barriers that differ, where a card lets the threads go on.
  if (races::is_watching() && current.sought_kind != "race") check_one_barrier();
  uint64_t count = 0;
  for (const Fiber& fiber : fibers) count += fiber.state == State::at_barrier && fiber.given;
  for (Fiber& fiber : fibers)
    if (fiber.state == State::at_barrier) fiber.state = State::ready, fiber.received = count, released = true;
  if (released) races::pass_barrier(0, fibers.size(), false);
  return released;
}

void add_fiber(const Triple& index) {
  if (stacks.size() == waiting_blocks.size())
    stacks.push_back(static_cast<char*>(map_sparse(program.max_threads * kStackBytes)));
  char* const top = stacks[waiting_blocks.size()] + (fibers.size() + 1) * kStackBytes;
  // As if start_fiber's caller had been switched away from, with the alignment that a call leaves.
  void** const return_address = reinterpret_cast<void**>(top) - 2;
  *return_address = reinterpret_cast<void*>(&start_fiber);
  fibers.push_back({index, return_address - kSavedRegisters, top, State::ready, 0, -1, 0});
}

bool seeks_arithmetic() {
  const std::string& kind = current.sought_kind;
  return current.sought_line > 0 && (kind == "overflow" || kind == "wrap" || kind == "narrowing");
}

// A counter may overflow only after 2^27 barriers, which a whole block cannot pass in time.
[[noreturn]] void run_alone(Fiber& witness) {
  while (witness.state != State::done) {
    witness.state = State::ready, witness.received = witness.given;
    resume(witness);
  }
  finish("not run", format("its block needs over %u s, and its thread alone shows no such fault", current.seconds / 2));
}

template <class Action>
void for_each_thread(const Triple block, Action action) {
  for (unsigned z = 0; z < block[2]; ++z)
    for (unsigned y = 0; y < block[1]; ++y)
      for (unsigned x = 0; x < block[0]; ++x) action(Triple{x, y, z});
}

// The running block has exited, or else is put aside until the grid's barrier is passed.
void leave_block(bool is_cooperative) {
  const Triple index{__guardproof_indices[3], __guardproof_indices[4], __guardproof_indices[5]};
  if (first_live(fibers).state == State::done) {
    if (is_cooperative) exited_blocks.push_back(index);
    return races::end_block();
  }
  WaitingBlock& block = waiting_blocks.emplace_back(WaitingBlock{index, std::move(fibers), {}});
  for (size_t shared = 0; shared <= program.shared.size(); ++shared)
    block.shared.emplace_back(reinterpret_cast<const char*>(regions[shared].extent.base), regions[shared].extent.bytes);
}

}  // namespace

void finish_grid() {
  while (!waiting_blocks.empty()) {
    if (!exited_blocks.empty()) {
      const Triple& gone = exited_blocks[0];
      for (const WaitingBlock& block : waiting_blocks)
        report_divergence(first_live(block.fibers), block.index.data(),
                          format("block (%u, %u, %u) has exited, and never reaches this barrier of the grid", gone[0],
                                 gone[1], gone[2]));
      finish("stopped");
    }
    races::pass_grid_barrier();
    for (WaitingBlock& block : std::exchange(waiting_blocks, {})) {
      std::copy_n(block.index.begin(), 3, __guardproof_indices + 3);
      for (size_t shared = 0; shared < block.shared.size(); ++shared)
        block.shared[shared].copy(reinterpret_cast<char*>(regions[shared].extent.base), std::string::npos);
      fibers = std::move(block.fibers);
      for (Fiber& fiber : fibers) fiber.state = fiber.state == State::done ? State::done : State::ready;
      do {
        for (Fiber& fiber : fibers) resume(fiber);
      } while (release_threads());
      leave_block(true);
    }
  }
  exited_blocks.clear();
}

void device::wait_for_grid() { wait_at(State::at_grid, 0); }

void run_block(void (*kernel)(void**), const Launch& launch, const Triple* first) {
  const Triple& block = launch.block;
  if (first && ((*first)[0] >= block[0] || (*first)[1] >= block[1] || (*first)[2] >= block[2]))
    first = nullptr;
  if (!program.kernels[launch.kernel].synchronises) {
    const auto run_thread = [&](const Triple& index) {
      __guardproof_indices[0] = index[0], __guardproof_indices[1] = index[1],
      __guardproof_indices[2] = index[2];
      kernel(launch.arguments);
    };
    if (first) run_thread(*first);
    if (current.is_lone) return;
    for_each_thread(block, [&](const Triple& index) {
      if (!first || index != *first) run_thread(index);
    });
    return races::end_block();
  }
  running_kernel = kernel, running_arguments = launch.arguments;
  fibers.clear();
  for_each_thread(block, add_fiber);
  Fiber* const witness = first ? &fibers[((*first)[2] * block[1] + (*first)[1]) * block[0] + (*first)[0]] : nullptr;
  if (witness && current.is_lone) run_alone(*witness);
  const time_t half_time = time(nullptr) + current.seconds / 2 + 1;
  do {
    if (witness) resume(*witness);
    for (Fiber& fiber : fibers) resume(fiber);
    if (witness && seeks_arithmetic() && time(nullptr) > half_time) {
      note("partial", "after half of the time, the witness's thread went on without the rest of its block");
      run_alone(*witness);
    }
  } while (release_threads());
  leave_block(launch.is_cooperative);
}

const char* running_stack_top() { return running ? running->stack_top : nullptr; }

}  // namespace guardproof

using guardproof::State;
using guardproof::wait_at;

extern "C" {

void __guardproof_barrier() { wait_at(State::at_barrier, 0); }
int __guardproof_barrier_count(int predicate) { return wait_at(State::at_barrier, predicate != 0); }
uint64_t __guardproof_ballot(int predicate) { return wait_at(State::at_exchange, predicate != 0); }
uint64_t __guardproof_shuffle(uint64_t bits, int source_lane) {
  return wait_at(State::at_exchange, bits, source_lane);
}

double __guardproof_shuffle_float(double value, int source_lane) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = __guardproof_shuffle(bits, source_lane);
  memcpy(&value, &bits, sizeof bits);
  return value;
}
}
