"""`--smt` exports the steps that obligations rest on, and a solver agrees with each."""

import z3

SOURCE = """
    #include <cuda_runtime.h>

    __global__ void fill(float* y, int rows, int width) {
      const int row = blockIdx.x;
      if (row >= rows) y[-1] = 0;
      int at = row * width, left = width;
      for (int column = 0; column < width; ++column) {
        y[at++] = left;
        if (column & 1) --left;
      }
    }

    bool run(float* y, int rows, int width) {
      if (rows > 1000 || width > 1000) return false;
      fill<<<rows, 1>>>(y, rows, width);
      return true;
    }
"""
SPEC = """
    source = "fill.cu"
    entry = "run"
    positive = ["rows", "width"]
    buffers.y = { size = "rows * width", written = true }
"""


def answer(script: str) -> z3.CheckSatResult:
    solver = z3.Solver()
    solver.set("rlimit", 20_000_000)
    solver.from_string(script)
    return solver.check()


def test_smt_writes_coverage_induction_and_pruned_branches_and_z3_confirms_them(write, guardproof, tmp_path):
    write("fill.cu", SOURCE)
    done = guardproof("check", write("fill.toml", SPEC), "--smt", "smt")
    assert done.returncode == 0, done.stdout
    for purpose in ("coverage", "loop-induction", "pruned-branch"):
        scripts = {path.name: path.read_text() for path in tmp_path.glob(f"smt/*/{purpose}/*.smt2")}
        assert scripts, purpose
        assert [name for name, script in scripts.items() if answer(script) != z3.unsat] == []
        without_goals = (script.rpartition("(assert ")[0] for script in scripts.values())
        assert z3.sat in map(answer, without_goals), f"the facts of every {purpose} claim contradict"
