import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import ziglang

from verifier.regression.selection import identifier

SOURCE = """
    __global__ void fill(float* x, int n) {
      const int i = blockIdx.x * 32 + threadIdx.x;
      /* guard */ x[i] = 1;
    }
    bool fits(int n) { return n <= 1000; }
    void run(float* x, int n) { fill<<<(n + 31) / 32, 32>>>(x, n); }
"""
SPEC = 'source = "fill.cu"\nentry = "run"\nguard = "fits"\npositive = ["n"]\n[buffers]\nx = "n"'
GTEST_ROOT = Path(os.environ.get("GTEST_ROOT", "/usr"))
TEST_FILE = "tests/test_fill_spec.py"


@pytest.fixture
def project(write, tmp_path):
    write("fill.cu", SOURCE)
    write("spec.toml", SPEC)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def run_pytest(project):
    command = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:guardproof", "tests"]
    environment = os.environ | {"GUARDPROOF_ON": "cpu"}
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


def test_a_pytest_file_fails_before_the_fix_and_passes_after_it(project, guardproof):
    assert guardproof("tests", "spec.toml", "--out", "tests").returncode == 0
    before = run_pytest(project)
    assert (before.returncode, "fill.cu:3: out-of-bounds" in before.stdout) == (1, True)
    edit(project / "fill.cu", "/* guard */", "\nif (i < n)")
    assert "1 passed" in run_pytest(project).stdout
    edit(project / "fill.cu", "void run(", "void renamed(")
    assert "1 failed" in run_pytest(project).stdout


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("unwritten_shared", "uninitialised"),
        ("double_free", "invalid-call"),
        ("earlier_call", "out-of-bounds"),
        ("data_overflow", "overflow"),
        ("fused_multiply", "out-of-bounds"),
    ],
)
def test_a_test_keeps_all_that_its_finding_needs(case, kind, tmp_path, guardproof):
    shutil.copytree(Path(__file__).parents[1] / "cases" / "trust" / case, tmp_path, dirs_exist_ok=True)
    assert guardproof("tests", "before.toml", "--out", "tests").returncode == 0
    before = run_pytest(tmp_path)
    assert (before.returncode, f": {kind}: " in before.stdout) == (1, True), before.stdout
    (source,) = tmp_path.glob("*.cu")
    source.write_text(f"#undef FIXED\n#define FIXED 1\n{source.read_text()}")
    after = run_pytest(tmp_path)
    assert (after.returncode, "skipped" in after.stdout) == (0, False), after.stdout


@pytest.mark.skipif(
    not (GTEST_ROOT / "include/gtest").exists() or not shutil.which("c++"),
    reason="needs c++ and GoogleTest, in /usr or in GTEST_ROOT",
)
def test_a_googletest_file_does_too_with_no_guardproof_installed(project, guardproof, write):
    guardproof("tests", "spec.toml", "--out", "tests", "--framework", "gtest")
    folders = [f"-I{GTEST_ROOT}/include", f"-L{GTEST_ROOT}/lib", f"-Wl,-rpath,{GTEST_ROOT}/lib"]
    command = ["c++", "tests/fill_spec_test.cc", *folders, "-lgtest_main", "-lgtest", "-pthread"]
    subprocess.run(command, cwd=project, check=True)
    (project / "site").mkdir()
    (project / "site" / "ziglang").symlink_to(Path(ziglang.__file__).parent)
    python = write("python", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    python.chmod(0o755)
    settings = {"GUARDPROOF_ON": "cpu", "GUARDPROOF_PYTHON": str(python), "PYTHONPATH": str(project / "site")}

    def run():
        return subprocess.run(
            ["./a.out"], cwd=project, env=os.environ | settings, capture_output=True, text=True
        )

    before = run()
    assert (before.returncode, "fill.cu:3: out-of-bounds" in before.stdout) == (1, True)
    edit(project / "fill.cu", "/* guard */", "if (i < n)")
    assert "[  PASSED  ] 1 test" in run().stdout


def test_a_tensor_launchers_test_runs_in_another_checkout(write, guardproof, tmp_path):
    source = """
        #include <torch/extension.h>
        __global__ void fill(float* x) { x[threadIdx.x] = 1; }
        void run(torch::Tensor x) { fill<<<1, 2>>>(x.data_ptr<float>()); }
    """
    write("here/fill.cu", source)
    tensors = '[tensors]\nx = { shape = ["n"], dtype = "float32" }'
    write("here/spec.toml", f'source = "fill.cu"\nentry = "run"\nfree = ["n"]\npositive = ["n"]\n{tensors}')
    guardproof("tests", "here/spec.toml", "--out", "here/tests")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    (description,) = moved.glob("tests/*/*.json")
    assert '"/' not in description.read_text()
    assert "there/fill.cu:2: out-of-bounds" in run_pytest(moved).stdout


def test_a_narrowing_fails_though_nothing_crashes(write, guardproof, tmp_path):
    source = write("fill.cu", "void run(long n, int* x) {\n  if (static_cast<int>(n) > 0) *x = 1;\n}")
    write("spec.toml", 'source = "fill.cu"\nentry = "run"\npositive = ["n"]\n[buffers]\nx = "1"')
    guardproof("tests", "spec.toml", "--out", "tests")
    edit(source, "void run", "\n\nvoid run")
    assert "fill.cu:4: narrowing" in run_pytest(tmp_path).stdout
    edit(source, "static_cast<int>(n)", "n")
    assert "1 passed" in run_pytest(tmp_path).stdout


def test_a_proved_spec_gets_both_sides_of_its_guard(project, guardproof):
    edit(project / "fill.cu", "/* guard */", "if (i < n)")
    said = guardproof("tests", "spec.toml", "--out", "tests").stdout
    assert {"accepted_n_1000", "rejected_n_1001"} <= set(said.split())
    done = run_pytest(project)
    assert (done.returncode, "skipped" in done.stdout) == (0, False)


def test_a_rerun_adds_no_duplicate_and_keeps_edits(project, guardproof):
    guardproof("tests", "spec.toml", "--out", "tests")
    (description,) = (project / "tests" / "fill_spec").glob("*.json")
    edit(project / TEST_FILE, "def test_", "@pytest.mark.slow\ndef test_")
    edit(description, '"std": "c++17"', '"std": "c++20"')
    edit(project / "fill.cu", "__global__", "\n\n__global__")
    before = {path: path.read_bytes() for path in (project / "tests").rglob("*.*")}
    assert "0 tests added, 1 already there" in guardproof("tests", "spec.toml", "--out", "tests").stdout
    assert {path: path.read_bytes() for path in (project / "tests").rglob("*.*")} == before


def test_a_file_of_the_users_is_left_alone(project, guardproof, write):
    mine = write(TEST_FILE, "def test_mine(): ...")
    done = guardproof("tests", "spec.toml", "--out", "tests")
    assert (done.returncode, mine.read_text()) == (2, "def test_mine(): ...")
    assert "was not written by guardproof" in done.stderr


def test_two_specs_of_one_name_get_a_file_each(project, guardproof, write):
    write("other/fill.cu", SOURCE)
    for spec in ("spec.toml", write("other/spec.toml", SPEC)):
        guardproof("tests", spec, "--out", "tests")
    assert len([*(project / "tests").glob("test_*.py")]) == 2


def test_a_size_that_no_memory_holds_is_skipped_with_the_reason(project, guardproof):
    edit(project / "spec.toml", 'x = "n"', 'x = "n"\nhuge = "2**50"')
    edit(project / "spec.toml", "[buffers]", f"max_bytes = {2**60}\n[buffers]")
    edit(project / "fill.cu", "run(float* x,", "run(char* huge, float* x,")
    guardproof("tests", "spec.toml", "--out", "tests")
    done = run_pytest(project)
    assert ("1 skipped" in done.stdout, "too little memory" in done.stdout) == (True, True)


@pytest.mark.parametrize("text", ['a"); evil("', "../up", "größe", "1st", "x" * 500, ""])
def test_no_text_reaches_a_name_but_as_letters_digits_and_underscores(text):
    name = identifier(text)
    assert name.isascii() and name.isidentifier() and len(name) < 120
    assert name != identifier(text + "!")
