// The solver for the weight and bias gradients of layer normalisation over the middle axis of an
// [outer, inner, stride] tensor. Every size is a macro.
// REVISION 0 passes the raw global size, 1 rounds it up, and 2 also stops the extra threads.
#include "../solver.hpp"

#include <cstdint>
#include <sstream>

struct LayerNormProblem {
    std::size_t outer, inner, stride;
};

struct LayerNormBackward : Solver<LayerNormProblem> {
    static constexpr std::size_t kLocalSize = 128;

    // The runtime takes the global size in 32 bits.
    bool IsApplicable(const Context&, const LayerNormProblem& problem) const override {
        return AlignUp(problem.inner, kLocalSize) <= UINT32_MAX;
    }

    Solution GetSolution(const Context&, const LayerNormProblem& problem) const override {
        std::ostringstream options;
        options << "-DDTYPE=float -DLOCAL_SIZE=" << kLocalSize << " -DOUTER=" << problem.outer
                << " -DINNER=" << problem.inner << " -DSTRIDE=" << problem.stride;
        if (REVISION >= 2) options << " -DSTOP_EXTRA_THREADS";

        KernelInfo kernel;
        kernel.kernel_file = "layernorm.hip";
        kernel.kernel_name = "LayerNormBackwardWeightBias";
        kernel.comp_options = options.str();
        kernel.l_wk = {kLocalSize, 1, 1};
#if REVISION >= 1
        kernel.g_wk = {AlignUp(problem.inner, kLocalSize), 1, 1};
#else
        kernel.g_wk = {problem.inner, 1, 1};
#endif
        Solution solution;
        solution.construction_params.push_back(kernel);
        return solution;
    }
};
