// Prints what happens as JSON, one event a line. Part of main.cpp.
#pragma once

#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <set>

#include "harness.h"

namespace guardproof {

// Statuses that no code under test is likely to exit with.
constexpr int kFinished = 86, kRetry = 87;

static int event_stream = STDOUT_FILENO;
static bool saw_fault = false, ran_in_part = false;
static bool was_derailed = false;  // by a fault after which coverage says nothing

std::string format(const char* pattern, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(text, sizeof text, pattern, arguments);
  va_end(arguments);
  return text;
}

static std::string member(const char* name, const std::string& text) {
  std::string json = format(", \"%s\": \"", name);
  for (const unsigned char c : text)
    json += c < ' ' || c == '"' || c == '\\' ? format("\\u%04x", c) : std::string(1, c);
  return text.empty() ? "" : json + '"';
}

static std::string member(const char* name, const Triple& triple) {
  return format(", \"%s\": [%u, %u, %u]", name, triple[0], triple[1], triple[2]);
}

static void print_event(const char* event, const std::string& members) {
  const std::string line = format("{\"event\": \"%s\"", event) + members + "}\n";
  if (write(event_stream, line.data(), line.size()) < 0) _exit(1);
}

Fault fault_of(const char* kind, const std::string& message) {
  Fault fault;
  fault.kind = kind;
  fault.message = message;
  return fault;
}

void report(const Fault& fault) {
  std::string members =
      member("kind", fault.kind) + member("message", fault.message) + member("file", fault.file);
  if (fault.line) members += format(", \"line\": %d, \"column\": %d", fault.line, fault.column);
  members +=
      member("function", fault.function) + member("buffer", fault.buffer) + member("clause", fault.clause);
  if (fault.on_device) members += member("block", fault.block) + member("thread", fault.thread);
  print_event("fault", members + (fault.certain ? "" : ", \"certain\": false"));

  const bool may_be_harmless = !fault.certain || fault.kind == "wrap" || fault.kind == "narrowing";
  saw_fault |= !may_be_harmless;
  was_derailed |= !may_be_harmless && fault.kind != "uninitialised";
  if (fault.kind == current.sought_kind && fault.line == current.sought_line) finish("stopped");
  if (current.stop_at_fault && !may_be_harmless) finish("stopped");
}

void note(const char* event, const std::string& text) {
  static std::set<std::string> said;
  ran_in_part |= event == std::string("partial");
  if (said.insert(text).second) print_event(event, member("text", text));
}

void finish(const char* status, const std::string& reason) {
  print_event("end", member("status", status) + member("reason", reason));
  _exit(kFinished);
}

void retry_with_host_memory() { _exit(kRetry); }

}  // namespace guardproof
