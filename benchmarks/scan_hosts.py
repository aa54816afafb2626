"""Counts the entries of vLLM's CUTLASS and Marlin files that get a verdict, if only for the host."""

import argparse
import random
import shutil
import subprocess
import sys
from pathlib import Path

from corpus import installed, unpacked

from verifier.results import Verdict
from verifier.run.runner import Options
from verifier.scan.entries import Library
from verifier.scan.runner import Request, scan
from verifier.scan.scanner import Scanner
from verifier.scan.tree import Settings, units_of

MARLINS = ("quantization/marlin", "moe/marlin_moe_wna16")
FOR_SM_90 = (  # what vLLM's build compiles of them for an H100, without Marlin's generated instances
    *(f"{each}/*.cu" for each in MARLINS),
    "quantization/cutlass_w4a8/*.cu",
    "quantization/w8a8/cutlass/scaled_mm_entry.cu",
    "quantization/w8a8/cutlass/moe/moe_data.cu",
    "quantization/w8a8/cutlass/**/*sm90*.cu",
)
DEFINES = dict.fromkeys(("ENABLE_FP8", "ENABLE_SCALED_MM_SM90", "ENABLE_CUTLASS_MOE_SM90"), 1)


def with_generated_headers(original: Path) -> Path:
    copy = original.with_name(f"{original.name}-generated")
    if not copy.is_dir():
        shutil.copytree(original / "csrc", copy / "csrc")
        shutil.copy(original / "CMakeLists.txt", copy)
        for folder in (copy / "csrc" / each for each in MARLINS):
            generator = copy / "csrc" / MARLINS[0] / "generate_kernels.py"
            subprocess.run([sys.executable, generator, "9.0", folder], check=True)
            for instances in folder.glob("sm*_kernel_*.cu"):
                instances.unlink()
    return copy / "csrc"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--entries", type=int, default=6)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    top = with_generated_headers(unpacked("vllm==0.36.0"))
    cutlass = installed("flashinfer-python==0.7.8") / "flashinfer/data/cutlass"
    settings = Settings((top, cutlass / "include", cutlass / "tools/util/include"), DEFINES)
    paths = sorted({path for each in FOR_SM_90 for path in top.glob(each)})
    options = Options(timeout=120, jobs=given.jobs, max_memory=2)
    with Scanner(options) as scanner:
        entries = Library(*scanner.compiled(units_of(paths, paths, settings)[0])).entries()
    chosen = random.Random(given.seed).sample(entries, min(given.entries, len(entries)))
    report = scan(Request(paths, settings, only=tuple(each.name for each in chosen)), options)
    count = 0
    for entry in chosen:
        own = [each for each in report.results if each.spec == entry.label]
        judged = [each for each in own if each.verdict in (Verdict.PROVED, Verdict.REFUTED)]
        count += bool(judged)
        verdicts = {f"{each.verdict}{' on the host' * each.host_only}" for each in judged} or {"no verdict"}
        left = "" if all(each.conclusive for each in own) else "; not decided"
        print(f"  {entry.name}: {', '.join(sorted(verdicts))}{left}")
    print(f"Of {len(chosen)} sampled from {len(entries)} entries, {count} have a verdict")


if __name__ == "__main__":
    main()
