// Hands the solver's own answers to guardproof.
#include <guardproof/jit.h>

#include "solver.cpp"

bool is_applicable(size_t n, size_t c, size_t h, size_t w, unsigned window) {
    return LrnForward{}.IsApplicable(Context{}, {n, c, h, w, window});
}

void lrn_forward(const float* x, float* y, float* scale, size_t n, size_t c, size_t h, size_t w, unsigned window,
                 float alpha, float beta, float bias) {
    const Solution solution = LrnForward{}.GetSolution(Context{}, {n, c, h, w, window});
    for (const KernelInfo& k : solution.construction_params)
        guardproof::launch(k.kernel_file, k.kernel_name, k.comp_options, k.g_wk, k.l_wk, x, y, scale, alpha, beta, bias);
}
