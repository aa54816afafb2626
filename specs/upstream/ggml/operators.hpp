// Each operator is built by ggml's own constructor, guarded by `supports_op`, and run by the back end's dispatch.
#include <ggml.h>

#include <cstdint>
#include <cstdlib>

bool backend_supports(const ggml_tensor* node);
bool backend_computes(ggml_tensor* node);

namespace {
struct Graph {
  Graph() {
    ggml_set_abort_callback([](const char*) { std::abort(); });  // the default attaches a debugger
  }

  operator ggml_context*() const { return context; }

  ggml_tensor* f32(const float* data, int64_t ne0, int64_t ne1 = 1, int64_t ne2 = 1, int64_t ne3 = 1) {
    return at(data, ggml_new_tensor_4d(context, GGML_TYPE_F32, ne0, ne1, ne2, ne3));
  }

  ggml_tensor* i32(const int32_t* data, int64_t ne0, int64_t ne1 = 1) {
    return at(data, ggml_new_tensor_2d(context, GGML_TYPE_I32, ne0, ne1));
  }

  static ggml_tensor* at(const void* data, ggml_tensor* tensor) {
    tensor->data = const_cast<void*>(data);
    return tensor;
  }

  ggml_context* context = ggml_init({8 * ggml_tensor_overhead(), nullptr, /*no_alloc=*/true});
};
}  // namespace

// NAME::supported is the guard and NAME::run the entry. The result goes to `y`.
#define OPERATOR(name, parameters, node)    \
  namespace name {                          \
  bool supported parameters {               \
    Graph g;                                \
    return backend_supports(node);          \
  }                                         \
  bool run parameters {                     \
    Graph g;                                \
    return backend_computes(g.at(y, node)); \
  }                                         \
  }

#define X_TO_Y const float *x, float *y, int64_t ne0, int64_t ne1, int64_t ne2, int64_t ne3
#define X g.f32(x, ne0, ne1, ne2, ne3)

OPERATOR(gelu, (X_TO_Y), ggml_gelu(g, X))
OPERATOR(swiglu, (X_TO_Y), ggml_swiglu(g, X))
OPERATOR(scale, (X_TO_Y), ggml_scale(g, X, 0.5f))
OPERATOR(clamp, (X_TO_Y), ggml_clamp(g, X, -1.0f, 1.0f))
OPERATOR(fill, (X_TO_Y), ggml_fill(g, X, 1.0f))
OPERATOR(norm, (X_TO_Y), ggml_norm(g, X, 1e-5f))
OPERATOR(rms_norm, (X_TO_Y), ggml_rms_norm(g, X, 1e-5f))
OPERATOR(l2_norm, (X_TO_Y), ggml_l2_norm(g, X, 1e-5f))
OPERATOR(group_norm, (X_TO_Y, int groups), ggml_group_norm(g, X, groups, 1e-5f))
OPERATOR(sum_rows, (X_TO_Y), ggml_sum_rows(g, X))
OPERATOR(tri, (X_TO_Y), ggml_tri(g, X, GGML_TRI_TYPE_LOWER))
OPERATOR(diag, (X_TO_Y), ggml_diag(g, X))
OPERATOR(roll, (X_TO_Y, int shift0, int shift1), ggml_roll(g, X, shift0, shift1, 0, 0))
OPERATOR(pad, (X_TO_Y, int left, int right), ggml_pad_ext(g, X, left, right, 0, 0, 0, 0, 0, 0))
OPERATOR(pad_circular, (X_TO_Y, int left, int right), ggml_pad_ext_circular(g, X, left, right, 0, 0, 0, 0, 0, 0))
OPERATOR(concat, (X_TO_Y, const float* more, int64_t rows), ggml_concat(g, X, g.f32(more, ne0, rows, ne2, ne3), 1))
OPERATOR(soft_max, (X_TO_Y, const float* mask), ggml_soft_max_ext(g, X, g.f32(mask, ne0, ne1), 0.125f, 0.0f))
OPERATOR(soft_max_back, (X_TO_Y, const float* output),
         ggml_soft_max_ext_back(g, X, g.f32(output, ne0, ne1, ne2, ne3), 0.125f, 0.0f))
OPERATOR(silu_back, (X_TO_Y, const float* input), ggml_silu_back(g, X, g.f32(input, ne0, ne1, ne2, ne3)))
OPERATOR(rms_norm_back, (X_TO_Y, const float* input), ggml_rms_norm_back(g, X, g.f32(input, ne0, ne1, ne2, ne3), 1e-5f))
OPERATOR(argmax, (const float* x, int32_t* y, int64_t width, int64_t rows), ggml_argmax(g, g.f32(x, width, rows)))
OPERATOR(timestep_embedding, (const float* x, float* y, int64_t steps, int width),
         ggml_timestep_embedding(g, g.f32(x, steps), width, 10000))
OPERATOR(get_rows, (const float* x, const int32_t* ids, float* y, int64_t width, int64_t rows, int64_t tokens),
         ggml_get_rows(g, g.f32(x, width, rows), g.i32(ids, tokens)))
OPERATOR(get_rows_back, (const float* x, const int32_t* ids, float* y, int64_t width, int64_t rows, int64_t tokens),
         ggml_get_rows_back(g, g.f32(x, width, tokens), g.i32(ids, tokens), g.f32(y, width, rows)))
OPERATOR(rope, (const float* x, const int32_t* positions, float* y, int width, int64_t heads, int64_t tokens),
         ggml_rope(g, g.f32(x, width, heads, tokens), g.i32(positions, tokens), width, GGML_ROPE_TYPE_NEOX))
OPERATOR(add_id,
         (const float* x, const float* bias, const int32_t* ids, float* y, int64_t width, int64_t used, int64_t tokens,
          int64_t experts),
         ggml_add_id(g, g.f32(x, width, used, tokens), g.f32(bias, width, experts), g.i32(ids, used, tokens)))
