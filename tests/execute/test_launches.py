def test_a_null_buffer_is_tried(as_marked):
    source = """
    __global__ void kernel(const float* bias, float* y) {
      if (bias) y[0] = bias[0];
      y[0] += bias[0];  //! out-of-bounds
    }
    void run(const float* bias, float* y) { kernel<<<1, 1>>>(bias, y); }
    """
    result = as_marked(source, '[buffers]\nbias = { size = "1", nullable = true }\ny = "1"')
    assert result.findings[0].null_buffers == ("bias",)


def test_what_another_thread_stores_is_not_taken_for_the_callers(check):
    source = """
    __global__ void kernel(int* ids, float* y) {
      const int first = ids[0];
      __syncthreads();
      if (threadIdx.x == 1) ids[0] = 5;
      __syncthreads();
      if (first == 0) y[ids[0]] = 0;
    }
    void run(int* ids, float* y) { kernel<<<1, 2>>>(ids, y); }
    """
    assert [each.kind for each in check(source, '[buffers]\nids = "1"\ny = "1"').findings] == [
        "out-of-bounds"
    ]


def test_a_call_with_no_source_is_unknown_at_its_line(check):
    result = check("int elsewhere(int);\nint run(int n) { return n > 5 ? elsewhere(n) : 0; }")
    assert (result.verdict, [each.line for each in result.undecided]) == ("unknown", [2])
