#include <flashinfer/attention/decode.cuh>
#include <flashinfer/attention/default_decode_params.cuh>
#include <flashinfer/attention/variants.cuh>

using namespace flashinfer;

// One block for each request and KV head, as FlashInfer plans a batch that
// fills the card.
cudaError_t batch_decode(half *q, half *k, half *v, half *o, int *indices,
                         int *indptr, int *last_page_len, int *request_indices,
                         int *kv_tile_indices, int *kv_chunk_size,
                         uint32_t batch_size, uint32_t page_size,
                         uint32_t num_qo_heads, uint32_t num_kv_heads) {
  using Params = BatchDecodeParams<half, half, half, int>;
  using Variant = DefaultAttention<false, false, false, false>;
  const paged_kv_t<half, int> cache(num_kv_heads, page_size, HEAD_SIZE,
                                    batch_size, QKVLayout::kNHD, k, v, indices,
                                    indptr, last_page_len);
  Params params(q, /*q_rope_offset=*/nullptr, cache, o, /*lse=*/nullptr,
                /*alibi_slopes=*/nullptr, num_qo_heads,
                num_qo_heads * HEAD_SIZE, HEAD_SIZE, /*window_left=*/-1,
                /*logits_soft_cap=*/0, /*sm_scale=*/1,
                /*rope_scale=*/1, /*rope_theta=*/1e4);
  params.padded_batch_size = batch_size;
  params.request_indices = request_indices;
  params.kv_tile_indices = kv_tile_indices;
  params.kv_chunk_size_ptr = kv_chunk_size;
  return BatchDecodeWithPagedKVCacheDispatched<HEAD_SIZE,
                                               PosEncodingMode::kNone, Variant>(
      params, nullptr, nullptr, false, nullptr);
}
