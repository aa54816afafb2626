"""Times whole commands, one at a time: against nvcc, from the cache, and on growing kernels."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from soundness.judging import isolated
from timing.rows import Row

from verifier.engine.verification import Verification
from verifier.entry.builds import compile_spec
from verifier.entry.run import run_program
from verifier.spec import Spec, instances, load

_BASE = 20  # accesses or tests in the smaller kernel
_DEPTH = 4  # of the shallower nest

# A process inherits its parent's peak memory, so a small one starts each command.
_STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
wall, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    cpu: float  # of the command and all that it started
    wall: float
    megabytes: float  # of its largest process
    status: int = 0


def cost_of(*command: object) -> Cost:
    words = list(map(str, command))
    status, *cost = subprocess.check_output([sys.executable, "-S", "-c", _STARTER, *words]).split()
    if int(status):
        print(f"exit {int(status)}: {' '.join(words)}", file=sys.stderr, flush=True)
    cpu, wall, megabytes = map(float, cost)
    return Cost(cpu, wall, megabytes, int(status))


def check(*arguments: object) -> Cost:
    return cost_of(sys.executable, "-m", "verifier", "check", *arguments)


def _nvcc(spec: Spec, scratch: Path) -> Cost:
    """One compilation for each instance."""
    costs = []
    for instance in instances(spec):
        flags = [f"-D{name}={value}" for name, value in {**spec.defines, **instance}.items()]
        flags += [f"-I{folder}" for folder in spec.include]
        flags += [f"-arch={spec.target}", f"-std={spec.std}", "--expt-relaxed-constexpr"]
        costs.append(cost_of("nvcc", "-c", *flags, spec.source, "-o", scratch / "case.o"))
    return Cost(sum(each.cpu for each in costs), sum(each.wall for each in costs), 0)


def nvcc_rows(specs: Sequence[Spec], scratch: Path, clock: str) -> Iterator[Row]:
    if not shutil.which("nvcc"):
        yield Row("A check against `nvcc -c`", "there is no nvcc", "")
        return
    cuda = [spec for spec in specs if spec.source.suffix == ".cu"]
    times = [(getattr(check("--no-cache", s.path), clock), getattr(_nvcc(s, scratch), clock)) for s in cuda]
    ratios = [own / other for own, other in times]
    worst = cuda[ratios.index(max(ratios))].path
    own, other = map(median, zip(*times, strict=True))
    yield Row(
        f"A check with no cached result, against `nvcc -c` ({len(cuda)} CUDA specs)",
        f"median {own:.2f} s; nvcc {other:.2f} s",
        f"median {median(ratios):.2f} times; at most {max(ratios):.1f} ({worst.parent.name})",
    )


def folder_rows(folders: Sequence[Path], clock: str) -> Iterator[Row]:
    first, second = check(*folders), check(*folders)
    cold, warm = getattr(first, clock), getattr(second, clock)
    measured = f"{warm:.2f} s; the first {cold:.1f} s"
    yield Row(
        "A second run of all specs",
        measured,
        f"{warm / cold:.3f} of the first",
    )
    peak = f"{first.megabytes:.0f} MB"
    yield Row("Peak memory of a check", "the first run's largest process", peak)


def _accesses(count: int) -> list[str]:
    return [f"sum += x[(long long)(row + {k}) * cols + col];" for k in range(count)]


def _tests(count: int) -> list[str]:
    return [
        f"if (col + {k} < cols && row % {k + 2} == 0) sum += x[(long long)row * cols + col + {k}];"
        for k in range(count)
    ]


def _nest(depth: int) -> list[str]:
    heads = [f"for (int i{k} = 0; i{k} < cols; i{k} += 2) {{ sum += x[i{k}];" for k in range(depth)]
    return [*heads, "}" * depth]


def _write_kernel(path: Path, lines: list[str]) -> Path:
    body = "\n  ".join(lines)
    path.with_suffix(".cu").write_text(f"""#include <cuda_runtime.h>
__global__ void kernel(const float* x, float* y, int cols) {{
  const int row = blockIdx.y, col = blockIdx.x * 256 + threadIdx.x;
  if (col >= cols) return;
  float sum = 0;
  {body}
  y[(long long)row * cols + col] = sum;
}}
bool run(const float* x, float* y, int rows, int cols) {{
  if (rows > 65535 || cols > 1 << 30) return false;
  kernel<<<dim3((cols + 255) / 256, rows), 256>>>(x, y, cols);
  return true;
}}
""")
    buffers = f'x = "(rows + {len(lines)}) * cols"\ny = {{ size = "rows * cols", written = true }}'
    path.write_text(
        f'source = "{path.stem}.cu"\nentry = "run"\npositive = ["rows", "cols"]\n[buffers]\n{buffers}\n'
    )
    return path


def _engine_seconds(path: Path) -> float:
    spec = load(path)
    program, start = compile_spec(spec, {}), time.process_time()
    Verification(run_program(spec, {}, program), {}).conclude()
    return time.process_time() - start


def scaling_rows(scratch: Path, clock: str) -> Iterator[Row]:
    kernels: dict[str, Callable[[int], list[str]]] = {"accesses": _accesses, "independent `if`s": _tests}
    for name, lines in kernels.items():
        paths = [_write_kernel(scratch / f"{lines.__name__}{n}.toml", lines(n)) for n in (_BASE, 10 * _BASE)]
        small, large = (check("--no-cache", path) for path in paths)
        engine = [isolated(lambda: _engine_seconds(path), 120) for path in paths]  # noqa: B023
        before, after = getattr(small, clock), getattr(large, clock)
        memory = large.megabytes / small.megabytes
        yield Row(
            f"{10 * _BASE} {name} against {_BASE}",
            f"{after:.2f} s against {before:.2f} s; "
            f"the engine alone {engine[1]:.2f} s against {engine[0]:.2f} s",
            f"{after / before:.1f} times the time (the engine {engine[1] / engine[0]:.1f}); "
            f"{memory:.1f} times the memory",
        )


def nesting_rows(scratch: Path) -> Iterator[Row]:
    paths = [_write_kernel(scratch / f"nest{depth}.toml", _nest(depth)) for depth in (_DEPTH, 2 * _DEPTH)]
    shallow, deep = (isolated(lambda: _engine_seconds(path), 120) for path in paths)  # noqa: B023
    yield Row(
        f"A nest of {2 * _DEPTH} loops against {_DEPTH}",
        f"the engine alone {deep:.2f} s against {shallow:.2f} s",
        f"{deep / shallow:.1f} times the time",
    )
