// What the printf family returns.
#include <cstdio>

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
