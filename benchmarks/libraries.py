"""Checks the hard kernels of specs/upstream beside an optimised build of each, and prints Markdown tables.

python specs/upstream/prepare.py
python benchmarks/libraries.py                         # the verdicts and their cost
python benchmarks/libraries.py --mutants cutlass mmcv  # one fault in the device code of each
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from timing.commands import Cost, check, cost_of  # noqa: E402

from verifier.frontend import toolchain  # noqa: E402
from verifier.spec import Spec, load, on_target  # noqa: E402
from verifier.targets import TARGETS  # noqa: E402

UPSTREAM = ROOT / "specs" / "upstream"


class Mutant(NamedTuple):
    """Each `old` in the file becomes `new`."""

    file: str
    old: str
    new: str


_PAST_A_ROW = Mutant(
    "predicated_tile_access_iterator.h", "coord.strided() < extent", "coord.strided() <= extent"
)
_HALF_THE_TILES = "NumberOfByte()]", "NumberOfByte() / 2]"
KERNELS = {
    "cutlass/gemm_simt": _PAST_A_ROW,
    "cutlass/gemm_sm80": _PAST_A_ROW,
    "cutlass/gemm_sm90": Mutant("default_epilogue.hpp", "elem_less(tCcD(i)", "elem_leq(tCcD(i)"),
    "ck/softmax": Mutant("multi_index_transform.hpp", "] < low_length_)", "] < low_length_ - 1)"),
    "ck/gemm": Mutant("gridwise_gemm_xdl_cshuffle_v1.hpp", *_HALF_THE_TILES),
    "ck/conv2d_fwd_kernel": Mutant("device_grouped_conv_fwd_multiple_abd_xdl_cshuffle.hpp", *_HALF_THE_TILES),
    "ck/conv2d_bwd_data_kernel": Mutant("*conv_bwd_data_multiple_d_xdl_cshuffle_v1.hpp", *_HALF_THE_TILES),
    "ck/conv2d_bwd_weight_kernel": Mutant("*conv_bwd_weight_xdl_cshuffle.hpp", "/ sizeof(FloatA)]", "/ 4]"),
    "flashinfer/batch_decode": Mutant("page.cuh", "page_iter < last_indptr", "page_iter <= last_indptr"),
    "flashinfer/single_decode_realistic": Mutant("decode.cuh", "j < chunk_end", "j <= chunk_end"),
    "aiter/moe_align_block_size_fitting": Mutant(
        "moe_align_block_size_kernels.cu", "i < cumsum[", "i <= cumsum["
    ),
    "mmcv/masked_im2col": Mutant("masked_conv2d_cuda_kernel.cuh", "w_im < width", "w_im <= width"),
    "mmcv/roi_align": Mutant("common_cuda_helper.hpp", "x_low >= width - 1", "x_low > width - 1"),
}


def optimised_build(spec: Spec, scratch: Path) -> float | None:
    """CPU seconds: by nvcc, or for AMD by the bundled clang on both sides. None where PyTorch is needed."""
    target, output = TARGETS[spec.target], ("-O3", "-o", scratch / "built")
    flags = [
        *(f"-D{name}={value}" for name, value in spec.defines.items()),
        *(f"-I{x}" for x in spec.include),
    ]
    if spec.tensors or not (target.is_amd or shutil.which("nvcc")):
        return None
    if not target.is_amd:
        flags += [f"-arch={spec.target}", f"-std={spec.std}", "--expt-relaxed-constexpr"]
        costs = [cost_of("nvcc", "-c", *flags, *output, spec.source)]
    else:
        flags += ["-include", toolchain.LIBRARY_PRELUDE, "-S", "-x", "hip"]
        sides = (toolchain.gpu_source_flags(target, is_device, spec.std, ()) for is_device in (False, True))
        costs = [cost_of(*toolchain.clang(), *side, *output, *flags, spec.source) for side in sides]
    return None if any(each.status for each in costs) else sum(each.cpu for each in costs)


def checked(path: Path, scratch: Path) -> tuple[str, Cost]:
    (scratch / "report.json").unlink(missing_ok=True)
    cost = check(path, "--no-cache", "--timeout", 900, "-o", f"json={scratch / 'report.json'}")
    (result,) = json.loads((scratch / "report.json").read_text())["results"]
    findings = [f"`{x['kind']}` at {Path(x['file']).name}:{x['line']}" for x in result["findings"][:1]]
    return ": ".join([result["verdict"], *findings]), cost


def mutated(name: str, scratch: Path) -> Path:
    """The spec, in a copy of its library that has the mutant."""
    library, (file, old, new), copy = name.partition("/")[0], KERNELS[name], scratch / name.replace("/", "-")
    for folder in (library, f".cache/{library}"):
        shutil.copytree(UPSTREAM / folder, copy / folder)
    (source,) = (each for each in (copy / ".cache").rglob(file) if old in each.read_text())
    source.write_text(source.read_text().replace(old, new))
    return copy / f"{name}.toml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=[""], help="prefixes of the specs' names")
    parser.add_argument("--mutants", action="store_true")
    options = parser.parse_args()
    heads = ["Mutant"] if options.mutants else ["Build, s", "Times the build", "MB"]
    print(f"| Spec | Verdict | Check, s | {' | '.join(heads)} |\n{'|---' * (3 + len(heads))}|")
    with tempfile.TemporaryDirectory() as folder:
        for name in (each for each in KERNELS if each.startswith(tuple(options.names))):
            scratch, path = Path(folder), UPSTREAM / f"{name}.toml"
            verdict, cost = checked(mutated(name, scratch) if options.mutants else path, scratch)
            if options.mutants:
                cells = [f"`{KERNELS[name].new}`"]
            else:
                build = optimised_build(on_target(load(path), {}), scratch)
                cells = [f"{build:.1f}", f"{cost.cpu / build:.1f}"] if build else ["not built", ""]
                cells.append(f"{cost.megabytes:.0f}")
            print(f"| `{name}` | {verdict} | {cost.cpu:.1f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
