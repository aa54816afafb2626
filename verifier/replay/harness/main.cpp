// Reads cases from standard input, and runs each in a process of its own: setup, guard, entry, and
// then what an accepted size owes.
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <cstdlib>
#include <cstring>
#include <iostream>

#include "conditions.h"
#include "events.h"

namespace guardproof {

Case current;
Progress progress;

namespace {

enum class Stage { harness, setup, earlier_call, guard, entry };
Stage stage = Stage::harness;
constexpr int kTicksASecond = 20;
constexpr long kHarmlessKiB = 256 << 10;

// What this process may hold in all, as in a container; 0 if only the machine limits it.
const char* const memory_setting = getenv("GUARDPROOF_MEMORY_KIB");
const long limit_kib = memory_setting ? atol(memory_setting) : 0;

void report_contract(const char* clause, const std::string& message) {
  Fault fault = fault_of("assertion", message);
  fault.clause = clause;
  report(fault);
}

[[noreturn]] void reject(const std::string& how) {
  const Stage rejecting = stage;
  stage = Stage::harness;
  if (rejecting == Stage::setup) finish("not run", "setup " + how);
  if (rejecting == Stage::earlier_call) finish("not run", "the earlier call " + how);
  backend::wait();
  const std::string reason = (rejecting == Stage::guard ? "the guard " : "the entry ") + how;
  // After a fault, a failure that the entry passes on is an effect and no second cause.
  const bool is_excused = saw_fault || progress.is_out_of_memory;
  if (rejecting == Stage::entry && current.has_guard && !is_excused)
    report_contract("guard", "the guard accepted this size, and " + reason);
  if (current.must_accept && !is_excused)
    report_contract("must_accept", "this size must be accepted, and " + reason);
  finish("rejected", reason);
}

// In KiB. It runs in a signal handler, so it uses no stream.
long available_memory(long otherwise) {
  char text[256] = {};
  const int file = open("/proc/meminfo", O_RDONLY);
  const bool is_read = file >= 0 && read(file, text, sizeof text - 1) > 0;
  if (file >= 0) close(file);
  const char* const line = is_read ? strstr(text, "MemAvailable:") : nullptr;
  return line ? strtol(strchr(line, ':') + 1, nullptr, 10) : otherwise;
}

// Only where a finding says that the code never ends does a slow run show a fault.
[[noreturn]] void time_out() {
  if (!current.may_never_end) finish("not run", format("it took over %u s", current.seconds));
  if (current.sought_kind == "hang") backend::report_running_loops();
  if (!saw_fault) report(fault_of(current.sought_kind.c_str(), format("it still runs after %u s", current.seconds)));
  finish("stopped");
}

void on_tick(int) {
  static unsigned ticks = 0;
  if (++ticks == current.seconds * kTicksASecond / 2) backend::forget_rounds();
  if (ticks > current.seconds * kTicksASecond) time_out();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  if (limit_kib && usage.ru_maxrss > limit_kib)
    finish("not run", format("too little memory: it touched more than the %ld MiB that a run may have here", limit_kib >> 10));
  // Runs side by side share what is left, so half of the whole machine would be too much.
  const long total = sysconf(_SC_PHYS_PAGES) * (sysconf(_SC_PAGESIZE) / 1024);
  if (usage.ru_maxrss > kHarmlessKiB && usage.ru_maxrss > available_memory(total - usage.ru_maxrss))
    finish("not run", "too little memory: it touched more than this machine has left");
}

void on_signal(int number, siginfo_t* details, void*) {
  // A runtime's own thread aborts when the device faults, which is no rejection.
  if (number == SIGABRT && stage != Stage::harness && syscall(SYS_gettid) == getpid()) reject("aborted");
  backend::on_signal(number, details->si_addr);
  finish("crashed", strsignal(number));
}

void watch_process() {
  static char signal_stack[1 << 18];
  const stack_t stack{signal_stack, 0, sizeof signal_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK | SA_RESTART | SA_SIGINFO;
  action.sa_sigaction = on_signal;
  for (const int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    sigaction(number, &action, nullptr);
  action.sa_flags &= ~SA_SIGINFO;
  action.sa_handler = on_tick;
  sigaction(SIGALRM, &action, nullptr);
  const timeval tick{0, 1000000 / kTicksASecond};
  const itimerval timer{tick, tick};
  setitimer(ITIMER_REAL, &timer, nullptr);
  // Registered after the runtime's own handlers, so that the device is still there when it runs.
  atexit([] { reject("exited"); });
}

void write_run(char* base, const Run& run) {
  const uint64_t batch = std::min<uint64_t>(run.count, 1 << 20);
  std::vector<char> bytes(batch * run.width);
  for (uint64_t i = 0; i < batch; ++i) memcpy(&bytes[i * run.width], &run.value, run.width);
  for (uint64_t done = 0; done < run.count; done += batch)
    backend::write(base + run.offset + done * run.width, bytes.data(),
                   std::min(batch, run.count - done) * run.width);
}

void place_buffers(std::vector<Value>& arguments) {
  for (Buffer& buffer : current.buffers) {
    if (buffer.is_earlier != current.in_earlier_call) continue;
    backend::place(buffer);
    for (const Run& run : buffer.contents) write_run(buffer.base, run);
    Value& argument = arguments[buffer.argument];
    buffer.in_table.value = reinterpret_cast<uintptr_t>(buffer.base);
    if (buffer.in_table.count) write_run(reinterpret_cast<char*>(argument.bits), buffer.in_table);
    else argument.bits = buffer.in_table.value;
  }
}

// It only leaves statics behind, so it owes nothing and may be rejected.
void run_earlier_call() {
  current.in_earlier_call = true;
  place_buffers(current.earlier_arguments);
  stage = Stage::earlier_call;
  Returned returned{};
  if (guardproof_guard(current.earlier_arguments.data())) guardproof_entry(current.earlier_arguments.data(), &returned);
  stage = Stage::harness;
  backend::wait();
  current.in_earlier_call = false;
  progress = {};
}

bool has_begun_work() {
  const auto owes = [](bool Buffer::*duty) {
    return std::any_of(current.buffers.begin(), current.buffers.end(), [&](const Buffer& each) { return each.*duty; });
  };
  // A finding may be that a launch touches nothing at all.
  if (progress.has_launched && (!progress.sees_kernels || !current.sought_kind.empty())) return true;
  if (owes(&Buffer::written)) return progress.has_written_owed;
  return owes(&Buffer::read) ? progress.has_read_owed : progress.has_launched || progress.has_written;
}

// Once the work has begun, a `false` or an enumerator that names no failure only says which path ran.
bool is_refusal(const Returned& returned) {
  const bool names_failure = std::count(current.failures.begin(), current.failures.end(), returned.bits);
  return returned.failed && (names_failure || progress.is_out_of_memory || !has_begun_work());
}

void run_entry() {
  place_buffers(current.arguments);
  stage = Stage::guard;
  if (!guardproof_guard(current.arguments.data())) reject("refused it");

  stage = Stage::entry;
  Returned returned{};
  guardproof_entry(current.arguments.data(), &returned);
  if (returned.threw) reject("threw an exception");
  const Wide result = returned.is_signed ? Wide(int64_t(returned.bits)) : Wide(returned.bits);
  const std::string shown = format(returned.is_signed ? "returned %lld" : "returned %llu", returned.bits);
  if (current.rejects.postfix.empty() ? is_refusal(returned) : holds(current.rejects, result)) reject(shown);

  stage = Stage::harness;
  backend::wait();
  for (const Condition& condition : current.ensure)
    if (!holds(condition, result))
      report_contract("ensure", "the entry " + shown + ", so '" + condition.text + "' is false");
  if (!was_derailed && !ran_in_part) backend::check_coverage();
}

[[noreturn]] void run_case() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  backend::open();
  watch_process();
  stage = Stage::setup;
  Returned returned{};
  guardproof_setup(&returned);
  if (returned.threw) reject("threw an exception");
  stage = Stage::harness;
  if (current.has_earlier_call) run_earlier_call();
  run_entry();
  finish("accepted");
}

void run_in_child() {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) run_case();
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    print_event("end", member("status", "not run") + member("reason", "no process could be started"));
  } else if (WIFEXITED(status) && WEXITSTATUS(status) == kRetry && !current.host_memory) {
    current.host_memory = true;
    run_in_child();
  } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
    // A container's limit ends a process in this way, and no fault of the source does.
    const char* const reason = "too little memory, or killed from outside";
    print_event("end", member("status", "not run") + member("reason", reason));
  } else if (!WIFEXITED(status) || WEXITSTATUS(status) != kFinished) {
    const std::string reason =
        WIFEXITED(status) ? format("status %d", WEXITSTATUS(status)) : strsignal(WTERMSIG(status));
    print_event("end", member("status", "crashed") + member("reason", reason));
  }
}

std::istream& operator>>(std::istream& words, Triple& triple) {
  return words >> triple[0] >> triple[1] >> triple[2];
}

std::istream& operator>>(std::istream& words, Condition& condition) {
  return std::getline(std::getline(words, condition.postfix, '\t'), condition.text);
}

void read_line(const std::string& line) {
  std::istringstream words(line);
  std::string key;
  words >> key;
  if (key == "argument") {
    Value& value = current.arguments.emplace_back();
    std::string real;
    words >> value.bits >> real;
    value.real = strtod(real.c_str(), nullptr);  // A stream would refuse inf and nan.
  } else if (key == "buffer") {
    Buffer& buffer = current.buffers.emplace_back();
    words >> buffer.name >> buffer.argument >> buffer.bytes >> buffer.element >> buffer.skew >>
        buffer.written >> buffer.read >> buffer.fenced_side;
  } else if (key == "fill") {
    Run& run = current.buffers.back().contents.emplace_back();
    words >> run.offset >> run.count >> run.width >> run.value;
  } else if (key == "in-table") {
    Run& run = current.buffers.back().in_table;
    words >> run.offset >> run.count >> run.width;
  } else if (key == "memory") {
    words >> key;
    current.buffers.back().memory = key == "device" ? Memory::device : Memory::host;
  } else if (key == "view") {
    Buffer& buffer = current.buffers.back();
    words >> buffer.run;
    for (View::Axis axis; words >> axis.size >> axis.stride >> axis.reach;) buffer.axes.push_back(axis);
  } else if (key == "earlier") {  // The arguments and buffers so far were those of the earlier call.
    current.has_earlier_call = true;
    current.earlier_arguments.swap(current.arguments);
    for (Buffer& buffer : current.buffers) buffer.is_earlier = true, buffer.written = buffer.read = false;
  } else if (key == "facts") {
    words >> current.facts[0] >> current.facts[1];
  } else if (key == "states-occupancy") {
    current.states_occupancy = true;
  } else if (key == "witness") {
    words >> current.witness_launch >> current.witness_block >> current.witness_thread;
  } else if (key == "lone") {
    current.is_lone = true;
  } else if (key == "watch") {
    words >> current.may_never_end >> current.partner_block;
    current.watches_threads = true;
  } else if (key == "seek") {
    words >> current.sought_kind >> current.sought_line;
  } else if (key == "limits") {
    words >> current.max_threads >> current.seconds >> current.stop_at_fault;
  } else if (key == "contract") {
    words >> current.has_guard >> current.must_accept;
  } else if (key == "failures") {
    for (uint64_t value; words >> value;) current.failures.push_back(value);
  } else if (key == "rejects") {
    words >> current.rejects;
  } else if (key == "ensure") {
    words >> current.ensure.emplace_back();
  } else if (key == "run") {
    std::string name;
    words >> name;
    print_event("start", member("case", name) + member("detector", backend::detector));
    run_in_child();
    current = {};
  }
}

}  // namespace
}  // namespace guardproof

int main() {
  // What the code under test prints must not pass for an event.
  guardproof::event_stream = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) guardproof::read_line(line);
}
