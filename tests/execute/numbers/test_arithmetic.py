def test_an_allowed_wrap_is_modelled_exactly(as_marked):
    source = """
    __device__ unsigned mix(unsigned a) { return a * 2654435761u; }
    __global__ void kernel(int* y, int n) {
      y[mix(threadIdx.x) % n] = 0;
      y[mix(threadIdx.x) / 2] = 0;  //! out-of-bounds
    }
    void run(int* y, int n) { kernel<<<1, 32>>>(y, n); }
    """
    allowance = 'allow = [{ kind = "wrap", function = "mix", reason = "a hash" }]'
    result = as_marked(source, f'positive = ["n"]\nbuffers.y = "n"\n{allowance}')
    assert result.findings[0].access.offset == 2654435761 // 2 * 4
