// What hipRTC and NVRTC share. A program only keeps its words, and is never freed;
// the kernel is built where it is launched.
#pragma once

#include <guardproof/modules.h>

#include <string>

namespace __guardproof {

struct rtc_program : loaded_module {
  struct word {
    std::string text;
    word* next;
  };
  word* first = nullptr;
  word** end = &first;
  int count = 0;

  void add(const char* key, const char* value) {
    for (const char* text : {key, value}) end = &(*end = new word{text, nullptr})->next, ++count;
  }

  const void* kernel(const char* name) const override {
    const char** words = new const char*[count + 2];
    int filled = 0;
    for (const word* each = first; each; each = each->next) words[filled++] = each->text.c_str();
    words[filled] = "kernel", words[filled + 1] = name;
    const void* handle = __guardproof_compile(words, filled + 2);
    delete[] words;
    return handle;
  }
};

}  // namespace __guardproof

#define GUARDPROOF_RTC_CODE(prefix, PREFIX, code)                                                    \
  inline prefix##Result prefix##Get##code##Size(prefix##Program, size_t* bytes) {                    \
    return *bytes = sizeof(__guardproof::rtc_image), PREFIX##_SUCCESS;                               \
  }                                                                                                  \
  inline prefix##Result prefix##Get##code(prefix##Program program, char* to) {                       \
    const __guardproof::rtc_image image{'\1', program};                                              \
    return __builtin_memcpy(to, &image, sizeof image), PREFIX##_SUCCESS;                             \
  }

#define GUARDPROOF_RTC(prefix, PREFIX)                                                                         \
  enum prefix##Result {                                                                                        \
    PREFIX##_SUCCESS, PREFIX##_ERROR_OUT_OF_MEMORY, PREFIX##_ERROR_PROGRAM_CREATION_FAILURE,                   \
    PREFIX##_ERROR_INVALID_INPUT, PREFIX##_ERROR_INVALID_PROGRAM, PREFIX##_ERROR_INVALID_OPTION,               \
    PREFIX##_ERROR_COMPILATION, PREFIX##_ERROR_BUILTIN_OPERATION_FAILURE,                                      \
    PREFIX##_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, PREFIX##_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,  \
    PREFIX##_ERROR_NAME_EXPRESSION_NOT_VALID, PREFIX##_ERROR_INTERNAL_ERROR,                                   \
  };                                                                                                           \
  using prefix##Program = __guardproof::rtc_program*;                                                          \
  inline const char* prefix##GetErrorString(prefix##Result) { return "compiler status"; }                      \
  inline prefix##Result prefix##Version(int* major, int* minor) {                                              \
    return *major = 12, *minor = 8, PREFIX##_SUCCESS;                                                          \
  }                                                                                                            \
  inline prefix##Result prefix##CreateProgram(prefix##Program* program, const char* source, const char* name,  \
                                              int count, const char* const* texts, const char* const* names) { \
    *program = new __guardproof::rtc_program;                                                                  \
    (*program)->add("file", name ? name : ""), (*program)->add("source", source);                              \
    for (int i = 0; i < count; ++i) (*program)->add("header", names[i]), (*program)->add("text", texts[i]);    \
    return PREFIX##_SUCCESS;                                                                                   \
  }                                                                                                            \
  inline prefix##Result prefix##CompileProgram(prefix##Program program, int count, const char* const* options) { \
    for (int i = 0; i < count; ++i) program->add("option", options[i]);                                        \
    return PREFIX##_SUCCESS;                                                                                   \
  }                                                                                                            \
  inline prefix##Result prefix##DestroyProgram(prefix##Program* program) {                                     \
    return *program = nullptr, PREFIX##_SUCCESS;                                                               \
  }                                                                                                            \
  inline prefix##Result prefix##AddNameExpression(prefix##Program, const char*) { return PREFIX##_SUCCESS; }   \
  inline prefix##Result prefix##GetLoweredName(prefix##Program, const char* expression, const char** name) {   \
    return *name = (new std::string(expression))->c_str(), PREFIX##_SUCCESS;                                   \
  }                                                                                                            \
  inline prefix##Result prefix##GetProgramLogSize(prefix##Program, size_t* bytes) {                            \
    return *bytes = 1, PREFIX##_SUCCESS;                                                                       \
  }                                                                                                            \
  inline prefix##Result prefix##GetProgramLog(prefix##Program, char* log) { return *log = 0, PREFIX##_SUCCESS; }
