// Modules of kernels: those of a run-time compiler, and binaries, whose kernels have only a name.
#pragma once

#include <guardproof/launch.h>

namespace __guardproof {

struct loaded_module {
  virtual const void* kernel(const char* name) const {
    const char* words[] = {"file", "", "binary", "", "kernel", name};
    return __guardproof_compile(words, 6);
  }
};

// What a run-time compiler gives for code. No real binary starts with its mark.
struct rtc_image {
  char mark;
  const loaded_module* module;
};

inline const loaded_module* load_module(const void* data) {
  if (!data || *static_cast<const char*>(data) != '\1') return new loaded_module;
  rtc_image image;
  __builtin_memcpy(&image, data, sizeof image);
  return image.module;
}

}  // namespace __guardproof

#define GUARDPROOF_MODULES(prefix, Status, Module, Function, Option)                                      \
  enum Option : int;                                                                                      \
  inline Status prefix##ModuleLoadData(Module* module, const void* image) {                               \
    return *module = (Module)__guardproof::load_module(image), Status(0);                                 \
  }                                                                                                       \
  inline Status prefix##ModuleLoad(Module* module, const char*) {                                         \
    return prefix##ModuleLoadData(module, nullptr);                                                       \
  }                                                                                                       \
  inline Status prefix##ModuleLoadDataEx(Module* module, const void* image, unsigned, Option*, void**) {  \
    return prefix##ModuleLoadData(module, image);                                                         \
  }                                                                                                       \
  inline Status prefix##ModuleGetFunction(Function* function, Module module, const char* name) {          \
    return *function = (Function)((const __guardproof::loaded_module*)module)->kernel(name), Status(0);   \
  }                                                                                                       \
  inline Status prefix##ModuleUnload(Module) { return Status(0); }
