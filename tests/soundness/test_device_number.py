"""A proof says when it rests on the device's number being 0."""

import pytest

from verifier.targets import ONE_DEVICE


@pytest.mark.parametrize(
    ("asking", "is_assumed"),
    [("", False), ("cudaGetDevice(&device);", True), ("if (was_called) cudaGetDevice(&device);", True)],
)
def test_a_table_by_device(check, asking, is_assumed):
    source = f"""
    int run() {{
      static bool was_called;
      const int limits[2] = {{1, 2}};
      int device = 0;
      {asking}
      was_called = true;
      return limits[device];
    }}"""
    result = check(source)
    assert result.verdict == "proved"
    assert (ONE_DEVICE in result.assumptions) == is_assumed
