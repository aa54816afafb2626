"""What a caller can set apart from the arguments is a need, so that a baseline sees a new one."""

import pytest

SOURCE = """
#include <cstdlib>
__global__ void idle() {}

static int set_threads = 256, fixed_threads = 128;
void set(int threads) { set_threads = threads; }
int fixed() { return fixed_threads; }
void set_elsewhere() { idle<<<1, set_threads + fixed_threads>>>(); }

static int& shared_threads() {
  static int threads = 256;
  return threads;
}
void set_shared(int threads) { shared_threads() = threads; }
void set_by_reference() { idle<<<1, shared_threads()>>>(); }

__constant__ int device_step = 1;
__global__ void divide(int* y) { y[0] /= device_step; }
void set_step(int step) { cudaMemcpyToSymbol(device_step, &step, sizeof step); }
void set_on_the_device(int* y) { divide<<<1, 1>>>(y); }

static int exported_threads = 32, private_threads = 32, started_threads = 32;
void set_exported(int threads) { exported_threads = threads; }
static void set_private(int threads) { private_threads = threads; }
int set_started(int threads) { return started_threads = threads; }
static int started = set_started(64);
int count_once() { static int count = 0; return count ? count : count = 4; }
void set_here_too(bool resets) {
  if (resets) set_exported(64), set_private(64);
  idle<<<count_once(), exported_threads + private_threads + started_threads>>>();
}

void from_the_environment() { srand(1), idle<<<1, getenv("WIDE") ? 2048 : 32>>>(); }
"""


def test_a_global_that_another_call_may_change_and_a_variable_of_the_environment_are_needs(scanned, write):
    found = scanned(write("settings.cu", SOURCE))
    assert {
        entry: [x.text for x in each[0].needs if "y holds" not in x.text] for entry, each in found.items()
    } == {
        "set_elsewhere": ["no other call changes set_threads"],
        "set_by_reference": ["no other call changes threads"],
        "set_on_the_device": ["no other call changes device_step"],
        "set_here_too": ["no other call changes started_threads", "no other call changes exported_threads"],
        "from_the_environment": ["the environment variable WIDE is not set"],
    }
    assert not [each.undecided for results in found.values() for each in results if each.undecided]


@pytest.mark.parametrize(
    "names", ["WIDE = 1, TALL = 2, DEEP = 4", "NONE, WIDE, DEEP", "WIDE = 1, DEEP = 4, ALL = 7"]
)
def test_flags_that_are_not_checked_together_are_a_need(scanned, write, names):
    source = (
        f"enum Flags {{ {names} }};"
        + """
    __global__ void idle() {}
    void run(Flags flags) { idle<<<1, flags == (WIDE | DEEP) ? 2048 : 32>>>(); }
    """
    )
    (result,) = scanned(write("flags.cu", source))["run"]
    assert [each.text for each in result.needs] == ["flags is one of its enumerators"]


SUPPOSED = """
#include <torch/extension.h>
__global__ void idle() {}
void go(bool is_wrong) { idle<<<1, is_wrong ? 2048 : 1>>>(); }
void in_place(at::Tensor x, at::Tensor y) { go(x.data_ptr() == y.data_ptr()); }
void pointers(const float* x, float* y) { go(!(x != y)); }
void same(at::Tensor x, at::Tensor y) { go(y.is_same(x)); }
void shifted(at::Tensor x) { go(x.storage_offset() % 4); }
void boolean(const at::Scalar& value) { go(value.isBoolean()); }
void checked(at::Tensor x, at::Tensor y, const at::Scalar& value) {
  TORCH_CHECK(x.data_ptr() != y.data_ptr() && x.storage_offset() == 0 && !value.isBoolean());
  go(x.is_same(y));
}
"""


def test_what_the_code_asks_and_no_spec_varies_is_a_need_unless_it_is_checked(scanned, write):
    def supposed(needs):
        return [x.text for x in needs if any(word in x.text for word in ("share", "offset", "bool"))]

    found = scanned(write("supposed.cu", SUPPOSED))
    assert {each.verdict for results in found.values() for each in results} == {"proved"}
    assert {entry: supposed(results[0].needs) for entry, results in found.items()} == {
        "in_place": ["x and y do not share memory"],
        "pointers": ["x and y do not share memory"],
        "same": ["x and y do not share memory"],
        "shifted": ["x.storage_offset() == 0"],
        "boolean": ["no Scalar is a bool"],
        "checked": [],
    }
