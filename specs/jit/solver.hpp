// What the solvers share, in the shape that MIOpen gives it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

struct Context {
    std::string device = "gfx942";
};

struct KernelInfo {
    std::string kernel_file, kernel_name, comp_options;
    std::vector<std::size_t> l_wk, g_wk;  // the local and the global size, both in threads
};

struct Solution {
    std::vector<KernelInfo> construction_params;
};

template <class Problem>
struct Solver {
    virtual ~Solver() = default;
    virtual bool IsApplicable(const Context& context, const Problem& problem) const = 0;
    virtual Solution GetSolution(const Context& context, const Problem& problem) const = 0;
};

constexpr std::size_t AlignUp(std::size_t value, std::size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}
