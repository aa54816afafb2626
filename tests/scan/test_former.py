"""Instances that a baseline has, and a later scan does not."""

import pytest

SOURCE = """
#include <torch/extension.h>
template <class T> __global__ void clear_kernel(T* x) { x[threadIdx.x] = 0; }
void clear(at::Tensor x) {
  TORCH_CHECK(x.dim() == 1 && x.is_cuda() && x.is_contiguous() && x.numel() <= 1024);
  TORCH_CHECK(1024 / (x.numel() - 7) != 5);
  if (x.scalar_type() == at::kDouble) return clear_kernel<<<1, x.numel()>>>(x.data_ptr<double>());
  clear_kernel<<<1, x.numel()>>>(x.data_ptr<float>());
}
"""
DOUBLE = "return clear_kernel<<<1, x.numel()>>>(x.data_ptr<double>());"


@pytest.fixture
def rescanned(write, scan_json):
    """The statuses of a scan after the branch for doubles has changed. Both dtypes have a known finding."""

    def rescanned(branch, *options):
        write("clear.cu", SOURCE.replace(DOUBLE, branch))
        return scan_json("clear.cu", "--baseline=known.json", "-j1", *options)

    status, results = rescanned(DOUBLE, "--update-baseline")
    assert (status, [each["verdict"] for each in results]) == (0, ["refuted"] * 2)
    return rescanned


def test_a_dtype_that_is_dropped_passes_and_one_that_is_only_unchecked_fails(rescanned):
    status, results = rescanned('TORCH_CHECK(false, "no doubles");')
    assert (status, [each["verdict"] for each in results]) == (0, ["refuted"])

    branch = "x = x.view(at::kFloat).narrow(0, 0, x.numel());"
    status, results = rescanned(branch)
    (lost,) = (each for each in results if each["verdict"] == "unknown")
    assert status != 0
    assert (lost["exit_status"], "still accepts" in lost["undecided"][0]["reason"]) == (3, True)
    assert rescanned(branch, "--update-baseline")[0] == rescanned(branch)[0] == 0
