// What the printf family writes and returns, and what other functions of text return.
#include <cctype>
#include <cstdarg>
#include <cstdio>
#include <cstring>

__global__ void put(int* y, int at) { y[at] = 0; }

//= unknown
//: buffers.y = "1"
namespace a_wide_character_may_have_no_encoding {
void run(int* y) { put<<<1, 1>>>(y, snprintf(nullptr, 0, "%ls", L"\x1234") < 0); }
}

//= unknown
//: buffers.y = "1"
namespace a_width_may_be_any_int {
void run(int* y, int n) { put<<<1, 1>>>(y, snprintf(nullptr, 0, "%*d", n, 1) > 1 << 30); }
}

//= proved
//: buffers.y = "1"
namespace a_plain_format_does_not_fail {
void run(int* y, int n) { put<<<1, 1>>>(y, snprintf(nullptr, 0, "%08x %.*s", n, 2, "text") < 0); }
}

//= unknown
//: buffers.y = "1"
namespace printf_counts_its_letters {
void run(int* y, int n) { put<<<1, 1>>>(y, printf("%d", n)); }
}

//= unknown
//: buffers.y = "1"
namespace a_format_stores_its_count {
void run(int* y) {
  int count = 0;
  printf("text%n", &count);
  put<<<1, 1>>>(y, count);
}
}

//= unknown
//: buffers = { y = "1", format = "8" }
namespace a_list_of_arguments_may_hold_a_count {
void log(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
}
void run(int* y, const char* format) {
  int count = 0;
  log(format, &count);
  put<<<1, 1>>>(y, count);
}
}

//= unknown|refuted ...
//: buffers.y = "1"
namespace the_tail_of_the_buffer_is_not_written {
void run(int* y, int n) {
  char text[32];
  snprintf(text, sizeof text, "%d", n);
  if (text[20]) put<<<1, 1>>>(y, 0);
}
}

//= proved
//: buffers.y = "1"
namespace the_text_and_its_end_are_written {
void run(int* y, int n) {
  char text[32];
  const int length = snprintf(text, sizeof text, "%d%%n", n);
  if (text[0] == '-' || text[length]) put<<<1, 1>>>(y, 0);
  printf("%s: 100%%n\n", text);
}
}

//= unknown
//: buffers.y = "2"
namespace a_class_of_letters_is_any_true_value {
void run(int* y) { put<<<1, 1>>>(y, isalpha('a')); }
}

//= unknown
//: buffers.y = "2"
namespace an_order_has_only_a_sign {
void run(int* y) {
  char a[] = "z", b[] = "a";
  put<<<1, 1>>>(y, strcmp(a, b) > 1 && memcmp(a, b, 1) > 1 ? 2 : 0);
}
}

//= proved
//: buffers.y = "1"
namespace signs_and_truths_are_known {
void run(int* y) {
  char a[] = "z", b[] = "a";
  put<<<1, 1>>>(y, strcmp(a, b) <= 0 || memcmp(b, a, 1) >= 0 || !isalpha(*a) || isdigit(*a) || toupper(*a) != 'Z');
}
}
