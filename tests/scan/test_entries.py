"""What a scan takes for an entry. Whatever callers can reach is checked, or is said not to be."""

import json
from dataclasses import replace

import pytest

from verifier.replay.cases import Limits, cases_for
from verifier.replay.oracle import Oracle
from verifier.results import Need, Verdict
from verifier.run.runner import Options
from verifier.scan.build_macros import with_build_macros
from verifier.scan.index import FileIndex
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings, units_of
from verifier.spec import load

LAMBDAS = """
#include <torch/extension.h>
__global__ void idle() {}
void wide(int threads) { idle<<<1, threads>>>(); }
void narrow() { idle<<<1, 1>>>(); }
static void old(torch::Tensor) { idle<<<1, 1>>>(); }
static auto registry = torch::RegisterOperators("ops::old", &old);
PYBIND11_MODULE(ops, m) {
  const int threads = rand();
  m.def("wide", [&](const torch::Tensor& x) { wide(x.size(0)); return x; }, py::arg("x"));
  m.def("wide", torch::wrap_pybind_function([](torch::Tensor) { wide(32); }));
  m.def("captures", [threads](torch::Tensor) { wide(threads); });
  m.def("by_address", [](uintptr_t) { narrow(); });
  m.def("version", [] { return 1; });
}
"""


def test_a_registered_lambda_is_an_entry_that_a_spec_can_name(write, tmp_path):
    request = Request([write("ops.cu", LAMBDAS)], Settings(), specs_folder=tmp_path)
    results = {each.entry: each for each in scan(request, Options(jobs=1)).results}
    assert {name: each.verdict for name, each in results.items()} == {
        "wide_lambda": Verdict.REFUTED,
        "wide2_lambda": Verdict.PROVED,
        "captures_lambda": Verdict.UNKNOWN,
        "narrow": Verdict.PROVED,
        "old": Verdict.PROVED,
    }
    with Oracle(load(tmp_path / "wide_lambda.toml")) as oracle:
        (case,) = cases_for(oracle.subject, results["wide_lambda"].findings[0], Limits())
        assert [each.kind for each in oracle.run_case(case).faults] == ["launch"]


def test_a_test_of_one_size_hides_no_exported_launcher(scanned, write):
    source = """
    __global__ void idle() {}
    static void own(int threads) { idle<<<1, threads>>>(); }
    void exported(int threads) { idle<<<1, threads>>>(); }
    void test() { own(32), exported(32); }
    """
    verdicts = {name: result.verdict for name, (result,) in scanned(write("a.cu", source)).items()}
    assert verdicts == {"exported": Verdict.REFUTED, "test": Verdict.PROVED}


def test_a_pointer_that_the_code_tests_may_be_null(scanned, write):
    source = """
    __global__ void pick(float* y, const float* x, const int* ids) {
      y[blockIdx.x] = x[ids ? ids[blockIdx.x] : blockIdx.x];
    }
    void gather(float* y, const float* x, const int* ids, int n) { if (y) pick<<<n, 1>>>(y, x, ids); }
    __global__ void idle() {}
    void fall_back(float* workspace) { idle<<<1, workspace ? 1 : 2000>>>(); }
    """
    results = scanned(write("a.cu", source))
    verdicts = {each.instance["ids"]: each.verdict for each in results["gather"]}
    assert verdicts == {"null": Verdict.PROVED, "given": Verdict.PROVED}
    assert [each.null_buffers for each in results["fall_back"][0].findings] == [("workspace",)]


def test_an_operator_that_shares_its_kernel_with_another_is_not_missed(scanned, write):
    source = """
    #include <torch/extension.h>
    using namespace torch::autograd;
    __global__ void idle() {}
    template <int Threads> void launch(int) { idle<<<1, Threads>>>(); }
    void by_helper(int n) { launch<1>(n); }
    void by_table(int n) { launch<2>(n); }
    void not_registered(int n) { idle<<<1, 3>>>(); }
    void only_a_wrapper(int n) { launch<1>(n); }
    static void gradient(int n) { launch<4>(n); }
    struct Idle : Function<Idle> {
      static at::Tensor forward(AutogradContext*, at::Tensor x) { return x; }
      static variable_list backward(AutogradContext*, variable_list all) { return gradient(1), all; }
    };
    const struct { const char* name; void (*function)(int); } rows[] = {{"by_table", by_table}};
    template <class F> void add(py::module& m, const char* name, F function) { m.def(name, function); }
    void add_rows(py::module& m) { for (auto& row : rows) add(m, row.name, row.function); }
    PYBIND11_MODULE(ops, m) { add(m, "by_helper", by_helper), add_rows(m); }
    """
    assert set(scanned(write("a.cu", source))) == {"by_helper", "by_table", "not_registered", "gradient"}


def test_a_launch_for_an_empty_tensor_is_left_out_by_a_need(scanned, write):
    source = """
    #include <torch/extension.h>
    __global__ void idle() {}
    void run(at::Tensor weight) {
      if (weight.numel() == 0) return idle<<<1, 1>>>();
      idle<<<2, 1>>>();
    }
    """
    (result,) = scanned(write("a.cu", source))["run"]
    assert [each.line for each in result.needs if each.text == "weight is not empty"] == [4]


def test_a_registered_predicate_is_not_its_own_guard(scanned, write):
    source = """
    #include <torch/extension.h>
    bool check_version(int version) { return version < 3; }
    PYBIND11_MODULE(m, m) { m.def("check_version", &check_version); }
    """
    (result,) = scanned(write("versions.cu", source))["check_version"]
    assert result.needs == ()


def test_a_module_that_binds_classes_and_constants_compiles(scanned, write):
    source = """
    #include <torch/extension.h>
    #include <pybind11/operators.h>
    __global__ void idle() {}
    void run() { idle<<<1, 1>>>(); }
    struct Box {
      bool operator==(const Box&) const;
      int side(int);
      int side(float) const;
      static int count;
    };
    struct Failure : std::exception {};
    PYBIND11_MODULE(ops, m, py::mod_gil_not_used()) {
      py::class_<Box>(m, "Box", py::dynamic_attr())
          .def(py::self == py::self)
          .def("__ne__", [](const Box& a, const Box& b) { return !(a == b); }, py::is_operator())
          .def("side", py::overload_cast<int>(&Box::side), py::pos_only(), py::keep_alive<1, 2>())
          .def("side", py::overload_cast<float>(&Box::side, py::const_))
          .def_readwrite_static("count", &Box::count)
          .def(py::pickle([](const Box&) { return py::make_tuple(); }, [](py::tuple) { return Box(); }));
      py::register_exception<Failure>(m, "Failure");
      py::module_::import("torch");
      m.attr("EPS") = py::float_(1e-6), m.attr("NAME") = py::str("ops"), m.attr("MOST") = py::int_(7);
      m.def("run", &run);
    }
    """
    found = scanned(write("ops.cu", source))
    assert found["run"][0].verdict is Verdict.PROVED
    assert Verdict.ERROR not in {each.verdict for results in found.values() for each in results}


def test_a_file_for_the_host_compiler_may_have_its_own_min(scanned, write):
    host = """
    #include <cuda_runtime_api.h>
    inline int min(int a, int b) { return a < b ? a : b; }
    void launch(int threads);
    void run(long count) { if (count > 0) launch(min(count, 256L)); }
    """
    device = "__global__ void idle() {}\nvoid launch(int threads) { idle<<<1, threads>>>(); }"
    (result,) = scanned(write("run.cpp", host), write("launch.cu", device))["run"]
    assert min(each.witness["count"] for each in result.findings) == 2**31  # it takes ints, unlike CUDA's


def test_only_a_file_that_does_not_compile_gets_the_macros_of_its_build(scanned, write):
    write("setup.py", """flags = ["-DFOR_TORCH", "-DSKIP"]; macros = [("SMALL", None)]""")
    needy = """
    #if defined(FOR_TORCH) && SMALL
    const int threads = 32;
    #endif
    const int block = threads;
    __global__ void idle() {}
    void needy() {
    #ifdef SKIP
      return;
    #endif
      idle<<<1, block>>>();
    }
    """
    optional = "__global__ void rest() {}\nvoid optional() {\n#if SMALL\nreturn;\n#endif\nrest<<<1, 1>>>(); }"
    found = scanned(write("needy.cu", needy), write("optional.cu", optional))
    assert {entry: each[0].verdict for entry, each in found.items()} == dict.fromkeys(
        ("needy", "optional"), Verdict.PROVED
    )
    assert [each[0].kernels for each in found.values()] == [("idle",), ("rest",)]
    assert [(each.text, each.line) for each in found["needy"][0].needs] == [
        ("the build defines FOR_TORCH", 1),
        ("the build defines SMALL", 1),
        ("the build does not define SKIP", 7),
    ]


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("Makefile", "FLAGS += -DWIDE=4"),
        ("cmake/kernels.cmake", "add_kernels(lib DEFINES WIDE=4)"),
        ("setup.py", 'define_macros = [("WIDE", "4")]'),
        ("CMakeLists.txt", "if(BIG)\n  target_compile_definitions(lib PRIVATE\n    OTHER WIDE=4)\nendif()"),
    ],
)
def test_code_that_a_macro_of_the_build_would_switch_on_is_not_passed_over(write, tmp_path, name, build):
    write(name, build)
    write(
        "some.cu", "__global__ void a() {}\nvoid some() {\n#if WIDE || UNHEARD_OF\n#endif\na<<<1, 1>>>(); }"
    )
    whole = write("whole.cu", "#ifdef WIDE\n__global__ void b() {}\nvoid whole() { b<<<0, 1>>>(); }\n#endif")
    report = scan(Request([tmp_path], Settings()), Options(jobs=1))
    assert [(x.text, x.line) for x in report.results[0].needs] == [("the build does not define WIDE", 3)]
    assert "does not define WIDE" in report.missing[str(whole)]
    given = scan(Request([tmp_path], Settings(defines={"WIDE": 4})), Options(jobs=1))
    assert [(x.verdict, x.needs) for x in given.results] == [(Verdict.PROVED, ()), (Verdict.REFUTED, ())]
    assert not given.missing


def test_a_file_that_ran_out_of_time_gets_no_macros(write):
    write("setup.py", 'flags = ["-DQUICK"]')
    source = write("slow.cu", "#ifdef QUICK\n#endif\n")
    units, _ = units_of([source], [source], Settings())
    late = FileIndex(str(source), {}, Verdict.UNKNOWN, problem="slow.cu does not compile in time")
    quick = FileIndex(str(source), {}, Verdict.UNKNOWN)
    assert with_build_macros([source], units, [late], lambda specs: [quick] * len(specs)) == (
        units,
        [replace(late, needs=(Need("the build does not define QUICK", str(source), 1),))],
    )


def test_a_second_try_does_not_hide_a_launch_in_a_header(scanned, write):
    write("kernels.h", "#ifdef __CUDACC__\nMissing broken;\nvoid launch() { idle<<<0, 1>>>(); }\n#endif\n")
    other = write("b.cu", "__global__ void rest() {}\nvoid fine() { rest<<<1, 1>>>(); }")
    found = scanned(write("a.cpp", '#include "kernels.h"\n'), other)
    assert Verdict.ERROR in {each.verdict for results in found.values() for each in results}


@pytest.mark.parametrize("launch", ["idle<<<0, 1>>>()", "cudaLaunchKernel(kernel, 0, 1, nullptr, 0, 0)"])
@pytest.mark.parametrize("include", ["<kernels.h>", "KERNELS"])
def test_nor_one_in_a_system_folder_or_in_a_header_that_a_macro_names(scanned, write, launch, include):
    body = f"#ifdef __CUDACC__\nMissing broken;\nvoid run(void* kernel) {{ {launch}; }}\n#endif\n"
    folder = write("vendor/kernels.h", body).parent
    source = write("src/a.cpp", f"#define KERNELS <kernels.h>\n#include {include}\n")
    command = {"directory": str(folder), "file": str(source)}
    command["arguments"] = ["nvcc", "-x", "cu", "-isystem", str(folder), "-c", str(source)]
    database = write("compile_commands.json", json.dumps([command]))
    (result,) = scanned(source, compile_commands=database)[""]
    assert "Missing" in result.error


def test_spaced_launches_and_a_file_that_tests_for_nvcc_compile(scanned, write):
    host = """
    #ifndef __CUDACC__
    #include <torch/extension.h>
    #endif
    void launch(int threads);
    void run(at::Tensor x) { launch(x.numel() > 7 ? 2048 : 32); }
    """
    device = """
    template <class T> __global__ void idle() {}
    void launch(int threads) {
      idle<int> << <1, 1 >> > ();
      idle<float><<<1, threads >> >();
    }
    """
    (result,) = scanned(write("run.cpp", host), write("launch.cu", device))["run"]
    assert ([each.line for each in result.findings], result.undecided) == ([4], ())


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("a.cu", "#ifdef SKIP\n#else"),
        ("a.cu", "#if !defined(SKIP) && !defined(OTHER)"),
        ("a.cu", "#if SKIP == 0"),
        ("a.cpp", "#ifdef __CUDACC__"),
    ],
)
def test_a_second_try_does_not_compile_a_file_by_hiding_its_launch(scanned, write, name, condition):
    write("setup.py", 'flags = ["-DSKIP"]')
    hidden = "Missing broken;\n__global__ void idle() {}\nvoid run() { idle<<<0, 1>>>(); }"
    other = write("b.cu", "__global__ void rest() {}\nvoid fine() { rest<<<1, 1>>>(); }")
    found = scanned(write(name, f"{condition}\n{hidden}\n#endif\n"), other)
    assert Verdict.ERROR in {each.verdict for results in found.values() for each in results}


def test_of_two_files_that_define_a_launcher_the_one_of_a_like_name_is_linked(scanned, write):
    launcher = "__global__ void {0}() {{}}\nvoid launch() {{ {0}<<<1, 1>>>(); }}"
    files = [write(f"{name}_kernel.cu", launcher.format(name)) for name in ("masked", "upper")]
    (result,) = scanned(write("upper.cpp", "void launch();\nvoid run(int) { launch(); }"), *files)["run"]
    assert result.kernels == ("upper",)
    assert [each.text for each in result.needs] == ["the build takes launch from upper_kernel.cu"]


@pytest.mark.parametrize("twin", ["rocm/fill.hip", "other/deeper/fill.cu"])
@pytest.mark.parametrize("registration", ["", 'PYBIND11_MODULE(lib, m) { m.def("run", &run); }'])
def test_the_launcher_that_is_not_linked_is_an_entry_of_its_own(scanned, write, twin, registration):
    launcher = "__global__ void fill() {{}}\nvoid launch(int) {{ fill<<<1, {}>>>(); }}"
    binding = "#include <torch/extension.h>\nvoid launch(int);\nvoid run(int n) { launch(n); }\n"
    found = scanned(
        write("run.cpp", binding + registration),
        write("cuda/fill.cu", launcher.format(32)),
        write(twin, "#include <hip/hip_runtime.h>\n" * twin.endswith("hip") + launcher.format(2048)),
    )
    assert {entry: [each.verdict for each in results] for entry, results in found.items()} == {
        "run": [Verdict.PROVED],
        "launch": [Verdict.REFUTED],
    }


def test_a_stub_for_builds_with_no_gpu_is_not_linked(scanned, write):
    found = scanned(
        write("fill.cpp", "void launch(int);\nvoid run(int n) { launch(n); }"),
        write("fill_no.cpp", "void launch(int) { throw 1; }"),
        write("fill_kernels.cu", "__global__ void fill() {}\nvoid launch(int) { fill<<<1, 32>>>(); }"),
    )
    assert {entry: results[0].verdict for entry, results in found.items()} == {"run": Verdict.PROVED}


def test_a_spare_instance_of_an_operators_launcher_is_no_entry(scanned, write):
    source = """
    #include <torch/extension.h>
    __global__ void idle() {}
    template <int threads> void launch(int) { idle<<<1, threads>>>(); }
    template void launch<64>(int);
    void run(int n) { launch<32>(n); }
    PYBIND11_MODULE(lib, m) { m.def("run", &run); }
    """
    assert list(scanned(write("spare.cu", source))) == ["run"]


def test_a_fault_before_a_check_that_no_call_passes_leaves_the_entry_open(scanned, write):
    source = """__global__ void idle() {}
    void run(int n) {
      if (n * n < 4) throw n;
      if (n != 0) throw n;
      idle<<<1, 1>>>();
    }"""
    (result,) = scanned(write("shut.cu", source))["run"]
    assert ([each.line for each in result.findings], [each.line for each in result.undecided]) == ([3], [4])


def test_thrust_is_followed_from_a_lambda_and_a_file_may_have_its_own_ceil_div(scanned, write):
    source = """
    #include <THC/THCDeviceUtils.cuh>
    #include <thrust/execution_policy.h>
    #include <thrust/sort.h>
    template <class T> T THCCeilDiv(T a, T b) { return a / b + 1; }
    void run(float* keys) { [&] { thrust::sort(thrust::device, keys, keys + THCCeilDiv(8, 2)); }(); }
    """
    (result,) = scanned(write("sort.cu", source))["run"]
    assert (result.verdict, [each.text for each in result.needs]) == (
        Verdict.PROVED,
        ["keys holds at least 5 elements"],
    )


def test_a_type_that_is_given_to_ceil_div_is_that_of_both_operands(scanned, write):
    source = """
    #include <THC/THCDeviceUtils.cuh>
    __global__ void mark(float* y) { y[blockIdx.x] = 0; }
    void run(float* y) { mark<<<THCCeilDiv<long>(9L, 2), 1>>>(y); }
    """
    (result,) = scanned(write("mark.cu", source))["run"]
    assert (result.verdict, [x.text for x in result.needs]) == (
        Verdict.PROVED,
        ["y holds at least 5 elements"],
    )


def test_a_buffer_of_structs_that_the_runtime_clears_is_no_struct_of_the_hosts(scanned, write):
    source = """
    #include <cuda_fp16.h>
    __global__ void add(__half* sum) { *sum += __half(1); }
    void total(__half* sum) { cudaMemset(sum, 0, sizeof(__half)); add<<<1, 1>>>(sum); }
    """
    assert [each.verdict for each in scanned(write("total.cu", source))["total"]] == [Verdict.PROVED]


def test_openmp_and_a_printed_device_range_compile(scanned, write):
    source = """
    #include <omp.h>
    #include <thrust/copy.h>
    #include <thrust/device_ptr.h>
    #include <iostream>
    #include <iterator>
    __global__ void idle() {}
    void print(const float* x, int n) {
      thrust::copy(thrust::device_pointer_cast(x), thrust::device_pointer_cast(x + n),
                   std::ostream_iterator<float>(std::cout, " "));
    }
    void one(int) { idle<<<1, 1>>>(); }
    void by_threads(int) { idle<<<1, omp_get_max_threads()>>>(); }
    """
    found = scanned(write("both.cu", source))
    assert (found["one"][0].verdict, found["by_threads"][0].verdict) == (Verdict.PROVED, Verdict.UNKNOWN)


@pytest.mark.parametrize(
    "check", ["TORCH_INTERNAL_ASSERT_DEBUG_ONLY(is_fine);", "#ifndef NDEBUG\nTORCH_CHECK(is_fine);\n#endif"]
)
def test_a_check_that_a_release_build_drops_is_a_need(scanned, write, check):
    source = f"""
    #include <torch/extension.h>
    __global__ void idle() {{}}
    void run(int rows) {{
      const bool is_fine = rows >= 1 && rows <= 65535;
      {check}
      idle<<<dim3(1, rows), 1>>>();
    }}"""
    (result,) = scanned(path := write("debug.cu", source))["run"]
    assert result.verdict is Verdict.PROVED and any("NDEBUG" in each.text for each in result.needs)
    (released,) = scanned(path, defines={"NDEBUG": 1})["run"]
    assert released.verdict is Verdict.REFUTED and not any("NDEBUG" in x.text for x in released.needs)


def test_a_proof_that_rests_on_a_host_assert_needs_a_build_that_keeps_it(scanned, write):
    source = """
    #include <torch/extension.h>
    __global__ void idle() {}
    void by_size(int rows) { assert(rows >= 1 && rows <= 65535); idle<<<dim3(1, rows), 1>>>(); }
    void by_rank(at::Tensor x) { assert(x.dim() == 2); idle<<<1, x.dim() == 2>>>(); }
    void never_fails() { int threads = 32; assert(threads > 0); idle<<<1, threads>>>(); }
    """
    found = scanned(path := write("asserts.cu", source))
    assert {each[0].verdict for each in found.values()} == {Verdict.PROVED}
    lines = {name: [x.line for x in each[0].needs if "NDEBUG" in x.text] for name, each in found.items()}
    assert lines == {"by_size": [3], "by_rank": [4], "never_fails": []}
    (released,) = scanned(path, only=["by_size"], defines={"NDEBUG": 1})["by_size"]
    assert released.verdict is Verdict.REFUTED and not any("NDEBUG" in x.text for x in released.needs)


@pytest.mark.parametrize(
    ("architectures", "target", "verdict"),
    [("8.0;9.0a", "sm_90a", Verdict.PROVED), ("9.0;gfx90a", "sm_90", Verdict.REFUTED)],
)
def test_code_for_sm_90a_alone_is_checked_for_it_if_the_build_names_it(
    scanned, write, architectures, target, verdict
):
    write("CMakeLists.txt", f'set(ARCHS "{architectures}")')
    hopper = """
    __global__ void hopper() {
    #if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
      __trap();
    #endif
    }
    void second() { hopper<<<1, 1>>>(); }
    """
    plain = "__global__ void idle() {}\nvoid second();\nvoid both() { idle<<<1, 1>>>(); second(); }"
    (result,) = scanned(write("hopper.cu", hopper), write("plain.cu", plain))["both"]
    assert (result.target, result.verdict) == (target, verdict)
