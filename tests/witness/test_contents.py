def test_a_loaded_index_in_a_witness_is_small(check):
    source = """
    __global__ void kernel(const long* row, float* y, int n) { if (*row < n) y[*row] = 0; }
    void run(const long* row, float* y, int n) { kernel<<<1, 1>>>(row, y, n); }
    """
    (finding,) = check(source, 'positive = ["n"]\nbuffers = { row = "1", y = "n" }').findings
    assert finding.access.offset == -4
