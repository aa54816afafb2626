"""`guardproof scan` as a maintainer runs it."""

import json
import shutil
from pathlib import Path

import pytest

from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings

EXTENSION = Path(__file__).parent / "extension"
FILL = """
#include "tiles.h"
__global__ void fill_kernel(float* out, int n) {
  const long i = blockIdx.x * long(TILE) + threadIdx.x;
  if (i < n) out[i] = 1;
}
void fill(float* out, int n) { fill_kernel<<<n / TILE + (n % TILE != 0), TILE>>>(out, n); }
"""
ONE = (
    "__global__ void one_kernel(int* out) { *out = 1; }\nvoid one(int* out) { one_kernel<<<1, 1>>>(out); }\n"
)


@pytest.fixture
def library(write):
    write("lib/include/tiles.h", "#define TILE 128\n")
    write("lib/src/one.cu", ONE)
    return write("lib/src/fill.cu", FILL)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_file_that_does_not_compile_is_one_error_and_stops_no_other(library, write, scan_json):
    write("lib/src/broken.cu", '#include "absent.h"\n')
    library.with_name("broken.c").symlink_to("nowhere")
    status, results = scan_json("lib")
    assert status == 2
    assert {(each["source"], each["entry"], each["verdict"]) for each in results} == {
        ("lib/src/fill.cu", "fill", "proved"),
        ("lib/src/one.cu", "one", "proved"),
        ("lib/src/broken.cu", "", "error"),
        ("lib/src/broken.c", "", "error"),
    }
    assert scan_json("lib", "--exclude", "broken.*")[0] == 0


def test_an_entry_that_is_not_found_names_the_files_that_do_not_compile(library, write, guardproof):
    write("lib/src/broken.cu", '#include "absent.h"\n')
    done = guardproof("scan", "lib", "--entry=mended")
    assert (done.returncode, "'absent.h' file not found" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("__global__", "\n\n__global__", 0),
        ("if (i < n) ", "", 1),  # a finding
        ("out[i]", "out[2 * i]", 1),  # a stronger need
        (
            "void fill(float* out, int n) {",
            "int unseen(int);\nvoid fill(float* out, int n) { n = unseen(n);",
            3,
        ),
    ],
)
def test_the_gate_fails_for_anything_that_the_baseline_does_not_have(library, guardproof, old, new, status):
    assert (
        guardproof(
            "scan", library, "-I", "lib/include", "--baseline=known.json", "--update-baseline"
        ).returncode
        == 0
    )
    edit(library, old, new)
    done = guardproof("scan", library, "-I", "lib/include", "--baseline=known.json")
    assert done.returncode in ({status} if status != 3 else {1, 3}), done.stdout


def test_only_what_includes_a_changed_file_is_checked_again(library, git, scan_json, tmp_path):
    git("add", ".")
    git("commit", "-m", "Start")
    edit(tmp_path / "lib/include/tiles.h", "128", "2048")
    status, results = scan_json("lib", "--since", "HEAD")
    assert (status, [(each["entry"], each["findings"][0]["kind"]) for each in results]) == (
        1,
        [("fill", "launch")],
    )


def test_a_changed_build_file_has_the_entries_checked_again(library, write, git, scan_json):
    write("lib/include/tiles.h", "#define TILE (__cplusplus > 201703L ? 2048 : 128)\n")
    build = write("CMakeLists.txt", "set(CMAKE_CUDA_STANDARD 17)\n")
    git("add", ".")
    git("commit", "-m", "Start")
    assert scan_json("lib", "--since", "HEAD") == (0, [])
    edit(build, "17", "20")
    assert scan_json("lib", "--since", "HEAD")[0] == 1


def test_an_entry_is_checked_again_with_the_namesake_of_a_removed_header(library, write, git, scan_json):
    write("lib/old/deeper/tiles.h", "#define TILE 2048\n")
    git("add", ".")
    git("commit", "-m", "Start")
    git("rm", "lib/include/tiles.h")
    assert scan_json("lib", "--since", "HEAD")[0] == 1


def test_an_entry_is_checked_again_with_the_rival_of_a_removed_launcher(write, git, scan_json):
    launcher = "static __global__ void idle() {{}}\nvoid launch(int n) {{ if (n > 0) idle<<<1, {}>>>(); }}\n"
    write("lib/run.cpp", "void launch(int);\nvoid run(int n) { if (n < 9999) launch(n); }\n")
    write("lib/other/wide.cu", launcher.format("n"))
    near = write("lib/narrow.cu", launcher.format(1))
    git("add", ".")
    git("commit", "-m", "Start")
    near.write_text("")
    status, results = scan_json("lib", "--since", "HEAD")
    assert (status, [each["entry"] for each in results]) == (1, ["run"])


def test_one_named_entry_finds_its_headers_as_a_scan_does(library, write, guardproof):
    write("lib/CMakeLists.txt", "")
    assert guardproof("check", library, "--entry=fill").returncode == 0
    guardproof("init", library)
    assert 'include = ["../include"]' in library.with_suffix(".toml").read_text()


def test_the_html_report_names_a_kernel_that_nothing_launches(library, write, guardproof):
    write("lib/src/spare.cu", "__global__ void spare_kernel() {}\n")
    assert "<td>spare_kernel</td>" in guardproof("scan", "lib", "--format=html").stdout


def test_shards_divide_the_entries(library, guardproof):
    for number in (1, 2):
        done = guardproof("scan", "lib", f"--shard={number}/2", f"--output=json={number}.json")
        assert done.stdout.count("1 of 1 decided") == 3  # files, entries and kernels
    assert guardproof("merge", "1.json", "2.json").stdout.count("2 of 2 decided") == 3


def test_a_spec_takes_the_place_of_a_known_entry_only_with_a_new_baseline(library, guardproof):
    gate = ("scan", "lib", "--baseline=known.json")
    guardproof(*gate, "--update-baseline", "--write-specs=lib/specs")
    done = guardproof(*gate)
    assert (done.returncode, "a spec is now checked in its place" in done.stdout) == (3, True)
    guardproof(*gate, "--update-baseline")
    done = guardproof(*gate, "--entry=one")
    assert (done.returncode, done.stdout.count("1 of 1 decided")) == (0, 3), done.stdout


def test_written_specs_check_unchanged_and_are_then_used(library, guardproof, scan_json, tmp_path):
    assert guardproof("scan", "lib", "--write-specs", "lib/specs").returncode == 0
    assert guardproof("check", "lib/specs").returncode == 0
    edit(tmp_path / "lib/specs/fill.toml", 'out = "n"', 'out = "n - 1"')
    status, results = scan_json("lib", "--write-specs", "lib/specs")
    assert (status, [each["spec"] for each in results if each["findings"]]) == (1, ["lib/specs/fill.toml"])
    assert len(results) == 2
    assert [each["spec"] for each in scan_json("lib", "--entry=one")[1]] == ["lib/specs/one.toml"]


def test_a_header_whose_launches_no_source_includes_is_listed(library, write):
    unread = write("lib/include/unread.cuh", ONE)
    write("lib/include/read.cuh", ONE)
    write("lib/src/one.cu", '#include "read.cuh"\n')
    assert list(scan(Request([library.parents[1]], Settings()), Options(jobs=1)).missing) == [str(unread)]


def test_a_finding_can_be_replayed_and_repaired_by_the_name_of_its_entry(guardproof, tmp_path):
    shutil.copytree(EXTENSION, tmp_path / "ext")
    name = "ext/kernels/ops.cu::no_tail"
    assert "run 'guardproof scan'" in guardproof("replay", name).stderr
    assert guardproof("scan", "ext", "--entry", "no_tail").returncode == 1
    assert "TORCH_CHECK(x.size(0) % 256 == 0);" in guardproof("suggest", name).stdout
    assert guardproof("replay", name, "--on=cpu").stdout.startswith("reproduced")


def test_the_findings_of_each_rank_are_replayed(write, guardproof):
    source = """
        #include <torch/extension.h>
        __global__ void idle() {}
        __global__ void other() {}
        void run(at::Tensor x) {
          TORCH_CHECK(x.dim() == 1 || x.dim() == 2);
          if (x.dim() == 1) return idle<<<1, x.size(0)>>>();
          other<<<dim3(1, x.size(1)), 1>>>();
        }
    """
    write("ranks.cu", source)
    assert guardproof("scan", "ranks.cu").returncode == 1
    replays = json.loads(guardproof("replay", "ranks.cu::run", "--on=cpu", "--format=json").stdout)["replays"]
    assert {(each["finding"]["line"], each["outcome"]) for each in replays} == {
        (6, "reproduced"),
        (7, "reproduced"),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no such file or folder"),
        (["lib/include"], "no CUDA, HIP"),
        (["lib", "--memory=0"], "--memory must be"),
        (["lib", "--std=c++18"], "unknown standard"),
        (["lib", "--exclude="], "the pattern is empty"),
        (["lib", "--entry=fil"], "fill"),
    ],
)
def test_wrong_input_is_named(library, guardproof, arguments, message):
    done = guardproof("scan", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


UNREACHED = """
#include <cstdlib>
__global__ void usual() {}
__global__ void on_request() {}
template <class T> __global__ void __launch_bounds__(32) never_instantiated(T* x) {}
#ifdef FAST
__global__ LIMITS(64) void switched_off(int n = int()) {}
#endif
// __global__ void in_a_comment() {}
#define DEFINE(name) __global__ void name() {}
void run() { getenv("RARE") ? on_request<<<1, 1>>>() : usual<<<1, 1>>>(); }
"""


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_proof_names_the_kernels_that_it_leaves_out(write, guardproof, format):
    printed = guardproof("scan", write("some.cu", UNREACHED), "--format", format).stdout
    assert "  limits: no inferred arguments lead to on_request, so it is not checked\n" in printed
    assert "  some.cu: on_request, never_instantiated, switched_off\n" in printed
    assert "1 of 4 decided" in printed
