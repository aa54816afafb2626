"""Parts of the vendors' headers that released libraries use."""

ONE_THREAD = "\nvoid run(float* x, int n) { kernel<<<1, 1>>>(x, n); }"
FOUR = '[buffers]\nx = "4"'


def test_a_barrier_in_memory_compiles_and_is_named_where_it_runs(check):
    code = """#include <cuda/barrier>
    __global__ void kernel(float* x, int n) {
      __shared__ cuda::barrier<cuda::thread_scope_block> ready;
      cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
      init(&ready, 1);
    }"""
    (place,) = check(code + ONE_THREAD, FOUR).undecided
    assert (place.line, place.reason) == (5, "not modelled: cuda::barrier")
