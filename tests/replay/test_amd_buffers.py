"""Check and replay agree on a wide AMD buffer access that is only partly within its resource."""

import pytest

from verifier import spec as specs
from verifier.engine import verify
from verifier.replay.oracle import Oracle

SOURCE = """
__global__ void copy(int* x, int* y, int bytes) {
  const auto from = __builtin_amdgcn_make_buffer_rsrc(x, 0, bytes, 0);
  const auto to = __builtin_amdgcn_make_buffer_rsrc(y, 0, 8, 0);
  __builtin_amdgcn_raw_buffer_store_b128(__builtin_amdgcn_raw_buffer_load_b128(from, 0, 0, 0), to, 0, 0, 0);
}
void run(int* x, int* y, int bytes) { copy<<<1, 1>>>(x, y, bytes); }
"""
SPEC = """
source = "copy.hip"
entry = "run"
assume = ["0 <= bytes <= 15"]
[buffers]
x = "2"
y = { size = "2", written = true }
"""


@pytest.fixture
def spec(write):
    write("copy.hip", SOURCE)
    return specs.load(write("copy.toml", SPEC))


def test_the_check_takes_each_word_by_itself(spec):
    (finding,) = verify(spec, {})[0].findings
    assert (finding.kind, finding.witness) == ("out-of-bounds", {"bytes": 12})


def test_the_replay_takes_each_word_by_itself(spec):
    with Oracle(spec) as oracle:
        kinds = [[fault.kind for fault in oracle.run({"bytes": size}).faults] for size in (8, 11, 12)]
    assert kinds == [[], [], ["out-of-bounds"]]
