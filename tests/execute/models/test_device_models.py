import pytest

SIZES = """
positive = ["n"]
assume = ["n <= 2**20"]
[buffers]
x = "n"
y = "n"
"""
KERNEL = """
__global__ void kernel(const float* x, float* y, int n) {{
  int i = blockIdx.x * 64 + threadIdx.x;
  {body}
}}
void run(const float* x, float* y, int n) {{ kernel<<<(n + 63) / 64, 64>>>(x, y, n); }}
"""


@pytest.mark.parametrize(
    ("suffix", "text"), [("cu", "again: bra again;"), ("hip", "global_store_dword v0, v1, off")]
)
def test_assembly_that_is_not_modelled_is_named(check, suffix, text):
    result = check(KERNEL.format(body=f'asm volatile("{text}");'), SIZES, suffix)
    assert result.verdict == "unknown"
    assert f"inline assembly '{text.split()[0]}'" in result.undecided[0].reason
