// The harness for a source that the vendor's compiler built as it is. It sees only what the hardware
// and the runtime show: unmapped pages, canaries, launch status, poison that stays, and SIGFPE.
#include "card.h"
#include "main.cpp"

namespace guardproof {

const char* const backend::detector = "hardware";

namespace {

constexpr unsigned char kPoison = 0xa5;
constexpr uint64_t kChunkBytes = 1 << 26;

std::vector<Extent> pages;  // of each buffer

std::vector<unsigned char> download(const char* from, uint64_t bytes) {
  std::vector<unsigned char> copied(bytes);
  if (bytes) card::copy(copied.data(), from, bytes);
  return copied;
}

void check_canary(const Buffer& buffer, const char* from, const char* to) {
  const std::vector<unsigned char> canary = download(from, to - from);
  const auto changed =
      std::find_if(canary.begin(), canary.end(), [](unsigned char byte) { return byte != kPoison; });
  if (changed == canary.end()) return;
  const int64_t offset = from - buffer.base + (changed - canary.begin());
  Fault fault = fault_of("out-of-bounds", format("the canary at offset %" PRId64
                                                 " of '%s', which has %" PRIu64 " bytes, was overwritten",
                                                 offset, buffer.name.c_str(), buffer.bytes));
  fault.buffer = buffer.name;
  report(fault);
}

void check_poison(const Buffer& buffer) {
  const std::vector<unsigned char> poisoned(buffer.element, kPoison);
  const uint64_t step = kChunkBytes / buffer.element * buffer.element;
  uint64_t kept = 0;
  for (uint64_t first = 0; first < buffer.bytes; first += step) {
    const std::vector<unsigned char> chunk =
        download(buffer.base + first, std::min(step, buffer.bytes - first));
    for (uint64_t at = 0; at + buffer.element <= chunk.size(); at += buffer.element)
      kept += chunk[at] == kPoison && memcmp(&chunk[at], poisoned.data(), buffer.element) == 0 &&
              buffer.view().holds(first + at, buffer.element);
  }
  if (!kept) return;
  Fault fault =
      fault_of("uncovered", format("%" PRIu64 " of the %" PRIu64 " elements of '%s' keep their poison", kept,
                                   buffer.bytes / buffer.element, buffer.name.c_str()));
  fault.buffer = buffer.name;
  report(fault);
}

// Of the source's own allocations. The spec does not say where a buffer lies.
bool is_device_memory(void* address) {
  for (const Extent& mapped : pages)
    if (uint64_t(address) - mapped.fence < mapped.fence_bytes) return false;
#ifdef __HIP_PLATFORM_AMD__
  return false;
#else
  cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type == cudaMemoryTypeDevice;
#endif
}

}  // namespace

int seen_status(int status) {
  const card::Status known = card::Status(status);
  const char* const kind = card::kind_of(known);
  if (kind && kind == std::string("launch"))
    report(fault_of(kind, format("the runtime answers %s", GUARDPROOF_RUNTIME(GetErrorName)(known))));
  else if (known == GUARDPROOF_RUNTIME(ErrorMemoryAllocation))
    finish("not run", "too little memory: an allocation of the source failed");
  else if (status) card::report_failure(known);
  return status;
}

void note_emulation(const char* what) { note("emulated", what); }

void backend::open() { card::open(); }

void backend::place(Buffer& buffer) {
  const Extent& mapped = pages.emplace_back(card::map_fenced(buffer.bytes + buffer.skew));
  char* const start = reinterpret_cast<char*>(mapped.base);
  const uint64_t slack = mapped.bytes - buffer.bytes;
  // Only a buffer that is to be overrun gives up its alignment to touch the fence.
  const uint64_t aligned = (slack - buffer.skew) / 256 * 256 + buffer.skew;
  buffer.base = start + (buffer.fenced_side > 0 ? slack : buffer.fenced_side < 0 ? 0 : aligned);
  card::fill(start, kPoison, mapped.bytes);
  if (!buffer.written && buffer.bytes) card::fill(buffer.base, 0, buffer.bytes);
}

void backend::write(char* to, const void* from, size_t bytes) { card::copy(to, from, bytes); }

void backend::wait() {
  seen_status(GUARDPROOF_RUNTIME(GetLastError)());
  seen_status(GUARDPROOF_RUNTIME(DeviceSynchronize)());
  for (size_t i = 0; i < pages.size(); ++i) {
    const Buffer& buffer = current.buffers[i];
    const char* const start = reinterpret_cast<const char*>(pages[i].base);
    check_canary(buffer, start, buffer.base);
    check_canary(buffer, buffer.base + buffer.bytes, start + pages[i].bytes);
  }
}

void backend::check_coverage() {
  for (const Buffer& buffer : current.buffers)
    if (buffer.written) check_poison(buffer);
}

void backend::forget_rounds() {}
void backend::report_running_loops() {}

void backend::on_signal(int number, void* address) {
  if (number == SIGSEGV && is_device_memory(address)) {
    report(fault_of("out-of-bounds", "the host raises SIGSEGV on device memory"));
    finish("stopped");
  }
  if (number == SIGSEGV && !current.host_memory) retry_with_host_memory();
  if (number != SIGFPE) return;
  report(fault_of("div-zero", "the host raises SIGFPE"));
  finish("stopped");
}

}  // namespace guardproof
