// Hands the solver's own answers to guardproof.
#include <guardproof/jit.h>

#include "solver.cpp"

bool is_applicable(size_t outer, size_t inner, size_t stride) {
    return LayerNormBackward{}.IsApplicable(Context{}, {outer, inner, stride});
}

void layernorm_backward_weight_bias(const float* x, const float* dy, const float* mean, const float* rstd,
                                    float* dw, float* db, size_t outer, size_t inner, size_t stride) {
    const Solution solution = LayerNormBackward{}.GetSolution(Context{}, {outer, inner, stride});
    for (const KernelInfo& k : solution.construction_params)
        guardproof::launch(k.kernel_file, k.kernel_name, k.comp_options, k.g_wk, k.l_wk, x, dy, mean, rstd, dw, db);
}
