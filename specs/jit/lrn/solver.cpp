// The solver for local response normalisation across channels. Every size and stride is a macro.
// REVISION 0 passes the raw global size, 1 rounds it up, and 2 also stops the extra threads.
#include "../solver.hpp"

#include <cstdint>

struct LrnProblem {
    std::size_t n, c, h, w;
    unsigned window;

    std::size_t ChannelStride() const { return h * w; }
    std::size_t BatchStride() const { return c * h * w; }
};

struct LrnForward : Solver<LrnProblem> {
    static constexpr std::size_t kGroup = 64;

    bool IsApplicable(const Context&, const LrnProblem& problem) const override {
        return problem.window % 2 == 1 && problem.window <= 255 && problem.n <= 65535 &&
               problem.n * problem.BatchStride() <= std::size_t{1} << 30;
    }

    Solution GetSolution(const Context&, const LrnProblem& problem) const override {
        const std::size_t pixels = problem.h * problem.w;
        const std::size_t read_unit = pixels % 4 == 0 ? 4 : pixels % 2 == 0 ? 2 : 1;
        const std::size_t units = pixels / read_unit;

        KernelInfo kernel;
        kernel.kernel_file = "lrn_forward.cl";
        kernel.kernel_name = "LrnForwardAcrossChannels";
        kernel.comp_options = "-DGROUP=" + std::to_string(kGroup) +
                              " -DCHANNELS=" + std::to_string(problem.c) +
                              " -DCHANNEL_STRIDE=" + std::to_string(problem.ChannelStride()) +
                              " -DBATCH_STRIDE=" + std::to_string(problem.BatchStride()) +
                              " -DWINDOW=" + std::to_string(problem.window) +
                              " -DREAD_UNIT=" + std::to_string(read_unit) +
                              " -DUNITS=" + std::to_string(units);
        if (REVISION >= 2) kernel.comp_options += " -DSTOP_EXTRA_THREADS";
        kernel.l_wk = {kGroup, 1, 1};
#if REVISION >= 1
        kernel.g_wk = {AlignUp(units, kGroup), 1, problem.n};
#else
        kernel.g_wk = {units, 1, problem.n};
#endif
        return {{kernel}};
    }
};
