#include <flashinfer/attention/decode.cuh>
#include <flashinfer/attention/default_decode_params.cuh>
#include <flashinfer/attention/variants.cuh>

using namespace flashinfer;

cudaError_t single_decode(half* q, half* k, half* v, half* o, half* tmp, uint32_t kv_len, uint32_t num_qo_heads,
                          uint32_t num_kv_heads) {
  using Params = SingleDecodeParams<half, half, half>;
  using Variant = DefaultAttention<false, false, false, false>;
  const Params params(q, k, v, o, /*alibi_slopes=*/nullptr, kv_len, num_qo_heads, num_kv_heads, QKVLayout::kNHD,
                      HEAD_SIZE, /*window_left=*/-1, /*logits_soft_cap=*/0, /*sm_scale=*/1, /*rope_scale=*/1,
                      /*rope_theta=*/1e4);
  return SingleDecodeWithKVCacheDispatched<HEAD_SIZE, PosEncodingMode::kNone, Variant>(params, tmp, nullptr);
}
