"""What accepts a size, what rejects it, and what an accepted size owes."""

import itertools
from dataclasses import replace

import pytest

import verifier
from verifier.errors import InputError
from verifier.replay.cases import Limits, ReplayCase, cases_for
from verifier.spec import evaluate

REFUSALS = """
    #include <cassert>
    #include <stdexcept>
    #include <vector>
    int limit;
    void start() { limit = 6; }
    bool small(int n) { return n < limit; }
    cudaError_t run(int n) {
      if (n == 1) throw std::runtime_error("one");
      if (n == 2) exit(0);
      assert(n != 3);
      printf("{\\"event\\": \\"end\\", \\"status\\": \\"crashed\\"}\\n");
      fflush(stdout);
      return std::vector<int>(n).size() == 4 ? cudaErrorInvalidValue : cudaSuccess;
    }
"""


def test_an_entry_rejects_by_throwing_exiting_aborting_or_failing(oracle_of):
    oracle = oracle_of(REFUSALS, 'must_accept = "n == 4"')
    seen = [oracle.run({"n": n}) for n in (1, 2, 3, 5)]
    assert [(each.ending, each.reason, each.faults) for each in seen] == [
        ("rejected", "the entry threw an exception", []),
        ("rejected", "the entry exited", []),
        ("rejected", "the entry aborted", []),
        ("accepted", "", []),
    ]
    assert [fault.clause for fault in oracle.run({"n": 4}).faults] == ["must_accept"]


def test_an_entry_may_not_refuse_what_its_guard_accepted(oracle_of):
    oracle = oracle_of(REFUSALS, 'guard = "small"\nsetup = "start"')
    assert [fault.clause for fault in oracle.run({"n": 1}).faults] == ["guard"]
    assert [oracle.run({"n": n}).ending for n in (5, 6)] == ["accepted", "rejected"]


def test_conditions_on_the_result_agree_with_the_spec_language(oracle_of):
    conditions = [
        "result // b == -2 or result % b == 1",
        "b == 0 or cdiv(result, b) >= 1",
        "-3 < result <= b != 2",
        "abs(result) ** 2 > max(b, 3, -result) and not min(result, b) == -1",
        "(result if result > b else 2**70 * b) * 3 - 1 >= +result",
    ]
    oracle = oracle_of(
        "long run(long a, long b) { return a; }", f"ensure = {conditions}\nrejects = 'result > 3'"
    )
    for a, b in itertools.product(range(-4, 4), repeat=2):
        expected = []
        for condition in oracle.subject.spec.ensure:
            try:
                expected += [] if evaluate(condition, {"result": a, "b": b}) else [condition.text]
            except ZeroDivisionError:
                expected.append(condition.text)
        assert [
            fault.message.split("'")[1] for fault in oracle.run_case(ReplayCase({"a": a, "b": b})).faults
        ] == expected
    assert oracle.run({"a": 4, "b": 0}).ending == "rejected"


def test_buffers_hold_what_the_spec_and_the_witness_say(oracle_of):
    source = (
        "long run(const short* ids, const long* starts, int n, int i) { return ids[i] * 100 + starts[i]; }"
    )
    settings = """ensure = ["result == 0"]
        [buffers]
        ids = { size = "n", values = "n <= value < 2 * n" }
        starts = { size = "n", sorted = true, first = "1", last = "9" }"""
    oracle = oracle_of(source, settings)
    contents = {"ids": {2: 7}, "starts": {8: 5}}
    seen = [oracle.run_case(ReplayCase({"n": 4, "i": i}, contents=contents)).faults[0] for i in range(4)]
    assert [fault.message.split()[3] for fault in seen] == ["401,", "705,", "405,", "409,"]


def test_a_table_rises_to_a_witness_by_no_more_than_its_longest_segment(oracle_of):
    settings = """ensure = ["result == -1"]
        buffers.starts = { size = "n", sorted = true, first = "0", longest = "3" }"""
    oracle = oracle_of("long run(const long* starts, int n, int i) { return starts[i]; }", settings)
    cases = [ReplayCase({"n": 6, "i": i}, contents={"starts": {32: 8}}) for i in range(6)]
    seen = [oracle.run_case(each).faults[0].message.split()[3] for each in cases]
    assert seen == ["0,", "3,", "6,", "6,", "8,", "8,"]


def test_counts_have_their_sum_around_those_of_a_witness(oracle_of):
    settings = """ensure = ["result == -1"]
        buffers.counts = { size = "n", sum = "300" }"""
    oracle = oracle_of("int run(const unsigned char* counts, int n, int i) { return counts[i]; }", settings)
    cases = [ReplayCase({"n": 4, "i": i}, contents={"counts": {1: 5}}) for i in range(4)]
    seen = [oracle.run_case(each).faults[0].message.split()[3] for each in cases]
    assert seen == ["255,", "5,", "40,", "0,"]


def test_a_buffer_is_owed_only_where_its_condition_holds(oracle_of):
    source = "__global__ void idle() {}\nvoid run(float* y, bool saves) { idle<<<1, 1>>>(); }"
    oracle = oracle_of(source, 'buffers.y = { size = "1", written = "saves != 0" }')
    seen = [oracle.run_case(ReplayCase({"saves": saves})).faults for saves in (0, 1)]
    assert [[each.kind for each in faults] for faults in seen] == [[], ["uncovered"]]


def test_null_buffers_weak_alignment_and_device_facts_reach_the_code(oracle_of):
    source = """
        __global__ void load(const float4* view, const float* bias, float* out) {
          *out = float4(*view).x + *bias;
        }
        void run(const float* view, const float* bias, float* out) {
          int count;
          cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
          load<<<count - 7, 1>>>(reinterpret_cast<const float4*>(view), bias, out);
        }
    """
    oracle = oracle_of(source, "[buffers]\nview = { size = '8', align = 4 }\nbias = '1'\nout = '1'")

    def kinds(count, **choices):
        return [
            fault.kind
            for fault in oracle.run_case(ReplayCase({}, {"multiprocessors": count}, **choices)).faults
        ]

    assert kinds(7) == ["launch"]
    assert kinds(8) == ["misaligned"]
    assert kinds(8, fully_aligned=True) == []
    assert kinds(8, fully_aligned=True, null_buffers=["bias"]) == ["out-of-bounds"]


def test_a_huge_grid_runs_its_corners_and_owes_no_coverage(oracle_of):
    source = """
        __global__ void fill(char* out, long n) { out[blockIdx.x * 1024L + threadIdx.x] = 1; }
        void run(char* out, long n) { fill<<<(n + 1023) / 1024, 1024>>>(out, n); }
    """
    oracle = oracle_of(source, "[buffers]\nout = { size = 'n', written = true }")
    whole, ragged = (oracle.run({"n": n}) for n in (2**40, 2**40 - 1))
    assert (whole.ending, whole.faults, len(whole.left_out)) == ("accepted", [], 1)
    assert ragged.faults[0].thread.block == (2**30 - 1, 0, 0)
    assert oracle.run({"n": 2**60}).reason.startswith("too little memory")


def test_a_run_that_the_system_kills_is_no_fault_of_the_source(oracle_of):
    oracle = oracle_of("#include <csignal>\nvoid run(int n) { raise(n ? SIGKILL : SIGTERM); }")
    killed, ended = (oracle.run({"n": n}) for n in (1, 0))
    assert (killed.ending, ended.ending) == ("not run", "crashed")
    assert killed.reason.startswith("too little memory")


def test_amd_has_its_own_launch_limits_and_warps(oracle_of):
    source = """
        #include <hip/hip_ext.h>
        __global__ void vote(int* out) { out[__popcll(__ballot(1))] = 1; }
        void run(int* out, unsigned global) {
          void* arguments[] = {&out};
          hipExtModuleLaunchKernel((hipFunction_t)vote, global, 1, 1, 64, 1, 1, 0, 0, arguments, nullptr);
        }
    """
    oracle = oracle_of(source, "[buffers]\nout = '64'", suffix="hip")
    assert oracle.run({"global": 63}).faults == []
    assert "offset 256 of 'out'" in oracle.run({"global": 64}).faults[0].message
    cut = oracle.run({"global": 65})
    assert (cut.faults[0].kind, "AMD's dispatch" in cut.emulated[0]) == ("launch", True)


def test_an_allowance_silences_its_function_only(oracle_of):
    source = """
        namespace mix { template <class T> T hash(T n) { return n * 65536; } }
        int run(int n) { return mix::hash(n) + n * 32768; }
    """
    oracle = oracle_of(source, "[[allow]]\nkind = 'overflow'\nfunction = 'mix::hash'\nreason = 'a hash'")
    assert oracle.run({"n": 32768}).faults == []
    assert [fault.function for fault in oracle.run({"n": 65536}).faults] == ["run"]


def test_what_cannot_run_is_never_clean(oracle_of):
    source = """
        __global__ void kernel(int n) { if (n == 1) asm volatile("bar.arrive 1, 32;"); while (n == 2) {} }
        void run(int n) { kernel<<<1, 1>>>(n); if (n == 3) *(volatile int*)0x70000000 = 1; }
    """
    oracle = oracle_of(source)
    seen = [
        oracle.run_case(ReplayCase({"n": n}, limits=Limits(seconds=0 if n == 2 else 60))) for n in range(4)
    ]
    assert [each.ending for each in seen] == ["accepted", "not run", "not run", "crashed"]
    assert "inline assembly" in seen[1].reason


def test_what_has_no_definition_stops_only_the_run_that_reaches_it(oracle_of):
    source = """
        int elsewhere(int);
        extern "C" void in_c();
        extern int setting;
        __device__ int on_device(int);
        __global__ void never(int* x) { __shared__ int tile[4]; tile[on_device(0)] = *x; }
        __global__ void kernel(int n) { if (n == 4) on_device(n); }
        int run(int n) {
          if (n == 2) in_c();
          kernel<<<1, 1>>>(n);
          return n == 1 ? elsewhere(n) : n == 3 ? setting : 0;
        }
    """
    oracle = oracle_of(source)
    assert oracle.run({"n": 0}).ending == "accepted"
    for n, name in enumerate(("elsewhere", "in_c", "setting", "on_device"), 1):
        seen = oracle.run({"n": n})
        assert (seen.ending, seen.reason.partition(": ")[2]) == ("not run", f"'{name}' has no definition")


def test_a_run_stays_within_the_memory_of_its_container(oracle_of, monkeypatch):
    monkeypatch.setattr("verifier.replay.native.cpu_program.available_memory", lambda: 256 << 20)
    source = "void run(char* x, long n) { for (long i = 0; i < n; i += 4096) x[i] = 1; }"
    oracle = oracle_of(source, '[buffers]\nx = "n"')
    assert oracle.run({"n": 2**24}).ending == "accepted"
    seen = oracle.run({"n": 2**31})
    assert (seen.ending, "more than the 128 MiB" in seen.reason) == ("not run", True)


def test_an_earlier_call_has_buffers_of_its_own_and_leaves_its_statics(oracle_of):
    source = "void run(int* x, int n) { static int last = n - 1; x[last] = 1; }"
    oracle = oracle_of(source, '[buffers]\nx = { size = "n", written = true }')
    runs = [
        oracle.run_case(ReplayCase({"n": 1}, earlier_call=earlier)) for earlier in (None, {"n": 1}, {"n": 5})
    ]
    assert [[fault.kind for fault in seen.faults] for seen in runs] == [[], [], ["out-of-bounds"]]


def test_a_filled_buffer_has_one_value_wherever_its_contents_give_none(oracle_of):
    source = "void run(const short* x, int n) { int sum = 0; while (n) sum += x[--n] * 1024; }"
    oracle = oracle_of(source, '[buffers]\nx = "n"')
    case = ReplayCase({"n": 128}, filled={"x": 2**14})
    assert [fault.kind for fault in oracle.run_case(case).faults] == ["overflow"]
    assert oracle.run_case(replace(case, contents={"x": {6: 0}})).faults == []


def test_a_result_refuses_a_size_only_before_the_work_or_by_its_name(oracle_of):
    source = """
        enum Way { kDone, kSlowly, kFailed };
        __global__ void first(int* x) { *x = 1; }
        Way run(int* x, int n) { if (n > 1) first<<<1, 1>>>(x); return n == 3 ? kFailed : kSlowly; }
    """
    oracle = oracle_of(source, '[buffers]\nx = { size = "n", written = true }')
    runs = [oracle.run({"n": n}) for n in (1, 2, 3)]
    assert [[fault.kind for fault in seen.faults] or seen.ending for seen in runs] == [
        "rejected",
        ["uncovered"],
        "rejected",
    ]


@pytest.mark.parametrize(
    ("flags", "faults"),
    [([], [0, 1, 2, 3, 5]), (["-fmad=false"], [5]), (["--use_fast_math"], [0, 1, 2, 3, 4, 5])],
)
def test_a_kernel_rounds_as_its_flags_say(oracle_of, flags, faults):
    source = """
        __device__ float times(float a, float b) { return a * b; }
        __global__ void k(int* x, int n, float three, float third, float wide, double tenth) {
          const float product = three * third, rounded = __fmul_rn(three, third);
          const bool differs[] = {
            three * third - 1 != 0, 1 - product != 0, times(three, third) + -1 != 0, 10 * tenth - 1 != 0,
            wide / wide != 1, __fdividef(wide, wide) != 1, rounded - 1 != 0};
          x[differs[n]] = 1;
        }
        void run(int* x, int n) { k<<<1, 1>>>(x, n, 3, 1.f / 3, 41, 0.1); }
    """
    oracle = oracle_of(source, f"flags = {flags}\n[buffers]\nx = '1'")
    assert [n for n in range(7) if oracle.run({"n": n}).faults] == faults


def test_only_the_elements_of_a_view_are_owed(oracle_of):
    source = "void run(int* x, int n) { for (int i = 0; i < n; ++i) x[i / 3 * 3 + i % 3 * 2] = 1; }"
    oracle = oracle_of(source, "[buffers]\nx = { shape = [2, 3], strides = [3, 2], written = true }")
    assert [[fault.kind for fault in oracle.run({"n": n}).faults] for n in (6, 5)] == [[], ["uncovered"]]


def test_a_pointer_needs_a_buffer(oracle_of):
    with pytest.raises(InputError, match="'x' has no buffer"):
        oracle_of("void run(float* x, cudaStream_t stream) {}")


def test_amd_buffer_accesses_are_dropped_past_the_descriptor_only(oracle_of):
    source = """
        __global__ void shift(int* x, int bytes) {
          const auto buffer = __builtin_amdgcn_make_buffer_rsrc(x, 0, bytes, 0);
          const int next = __builtin_amdgcn_raw_buffer_load_b32(buffer, threadIdx.x * 4 + 4, 0, 0);
          __builtin_amdgcn_raw_buffer_store_b32(next, buffer, threadIdx.x * 4, 0, 0);
        }
        void run(int* x, int bytes) { shift<<<1, 64>>>(x, bytes); }
    """
    oracle = oracle_of(source, "[buffers]\nx = { size = '8', written = true }", suffix="hip")
    kinds = [[fault.kind for fault in oracle.run({"bytes": size}).faults] for size in (28, 32, 36)]
    assert kinds == [["uncovered"], [], ["out-of-bounds"]]


def test_a_guard_with_a_narrower_parameter_narrows_at_its_head(spec_of, oracle_of):
    source = "void run(long n) {}\nbool fits(int n) {\n  return n < 9;\n}\n"
    settings = 'guard = "fits"\npositive = ["n"]'
    (result,) = verifier.check(spec_of(source, settings)).results
    (finding,) = result.findings
    assert (finding.kind, finding.line, finding.witness) == ("narrowing", 2, {"n": 2**31})
    oracle = oracle_of(source, settings)
    assert [(each.kind, each.line) for each in oracle.run({"n": 2**31}).value_changes] == [("narrowing", 2)]
    assert oracle.run({"n": 8}).value_changes == []


def test_a_fault_behind_too_many_barriers_is_reached_by_its_thread_alone(spec_of, oracle_of):
    source = """
        __global__ void k(int* y, int n) { for (int i = 0; i < n; ++i) { __syncthreads(); *y = i * 512; } }
        void run(int* y, int n) { k<<<1, 1024>>>(y, n); }
    """
    settings = '[buffers]\ny = "1"'
    (result,) = verifier.check(spec_of(source, settings)).results
    oracle = oracle_of(source, settings)
    (case,) = cases_for(oracle.subject, result.findings[0], Limits(seconds=8))
    seen = oracle.run_case(case)
    assert [fault.kind for fault in seen.faults] == ["overflow"]
    assert "without the rest of its block" in seen.left_out[0]
