// Evaluates `ensure` and `rejects` on the value that the entry returned. Part of main.cpp.
#pragma once

#include <algorithm>
#include <optional>
#include <sstream>

#include "harness.h"

namespace guardproof {

using Wide = __int128;
using Number = std::optional<Wide>;  // empty where it is undefined, as after a division by zero

static Number arithmetic(const std::string& operation, Wide a, Wide b) {
  Wide value = 1;
  bool overflows = false;
  if (operation == "+") overflows = __builtin_add_overflow(a, b, &value);
  else if (operation == "-") overflows = __builtin_sub_overflow(a, b, &value);
  else if (operation == "*") overflows = __builtin_mul_overflow(a, b, &value);
  else if (operation == "min") value = std::min(a, b);
  else if (operation == "max") value = std::max(a, b);
  else if (operation == "<") value = a < b;
  else if (operation == "==") value = a == b;
  else if (operation == "**") {
    if (b < 0) return {};
    for (b = std::min<Wide>(b, 128 + b % 2); b > 0; --b)
      overflows |= __builtin_mul_overflow(value, a, &value);
  } else {
    if (b == 0) return {};
    const Wide floor = a / b - (a % b != 0 && (a < 0) != (b < 0));
    value = operation == "//" ? floor : a - floor * b;
  }
  if (overflows) finish("not run", "a condition of the spec passes 128 bits at this size");
  return value;
}

static bool holds(const Condition& condition, Wide result) {
  std::vector<Number> stack;
  const auto pop = [&] {
    const Number top = stack.back();
    stack.pop_back();
    return top;
  };
  std::istringstream words(condition.postfix);
  for (std::string word; words >> word;) {
    if (word == "result") {
      stack.push_back(result);
    } else if (word == "undefined") {
      stack.push_back({});
    } else if (word[0] >= '0' && word[0] <= '9') {
      Wide value = 0;
      for (const char digit : word) value = *arithmetic("+", *arithmetic("*", value, 10), digit - '0');
      stack.push_back(value);
    } else if (word == "?") {
      const Number otherwise = pop(), then = pop(), test = pop();
      stack.push_back(!test ? Number{} : *test ? then : otherwise);
    } else {
      const Number b = pop(), a = pop();
      stack.push_back(a && b ? arithmetic(word, *a, *b) : Number{});
    }
  }
  return pop().value_or(0) != 0;
}

}  // namespace guardproof
