import json
import shutil
import subprocess
from pathlib import Path

import pytest

from verifier.errors import InputError
from verifier.replay.cases import Limits
from verifier.replay.folder import read_folder, write_folder
from verifier.replay.native.gpu_files import has_gpu
from verifier.replay.plan import plan_size

FORMAT_1 = Path(__file__).parent / "format_1"

FILL = """
    __global__ void fill(float* x, int n) { x[blockIdx.x * 32 + threadIdx.x] = n; }
    bool fits(int n) { return n <= 1000; }
    void run(float* x, int n) { fill<<<(n + 31) / 32, 32>>>(x, n); }
"""
SETTINGS = 'guard = "fits"\npositive = ["n"]\nassume = ["n != 7"]\n[buffers]\nx = "n"'


def replays(done):
    return json.loads(done.stdout)["replays"]


def test_a_finding_is_reproduced_on_the_cpu(spec_of, guardproof):
    done = guardproof("replay", spec_of(FILL, SETTINGS).path, "--on", "cpu", "--format", "json")
    (replay,) = replays(done)
    assert (done.returncode, replay["outcome"], replay["device"]) == (0, "reproduced", "CPU")
    assert (replay["evidence"][0]["file"], replay["evidence"][0]["line"]) == ("kernel.cu", 1)


@pytest.mark.parametrize(
    ("size", "status", "outcome"), [("n=2**6", 0, "clean"), ("n=1001", 0, "rejected"), ("n=33", 1, "fault")]
)
def test_a_size_is_clean_rejected_or_a_fault(spec_of, guardproof, size, status, outcome):
    done = guardproof("replay", spec_of(FILL, SETTINGS).path, "--on", "cpu", "--size", size)
    assert (done.returncode, done.stdout.splitlines()[0]) == (status, f"{outcome}: spec.toml")


def test_a_changed_value_is_a_fault_only_where_its_use_makes_it_one(spec_of, guardproof):
    source = """
        __global__ void kernel(float* x, unsigned n) {
          const int back = n - 8;
          if (back == -8 && static_cast<int>(n * 4) == 0) *x = 1;
          if (static_cast<unsigned char>(n) == 0) *x = 2;
        }
        void run(float* x, unsigned n) { kernel<<<1, 1>>>(x, n); }
    """
    spec = spec_of(source, 'assume = ["n <= 256"]\n[buffers]\nx = "1"')
    runs = (
        guardproof("replay", spec.path, "--on", "cpu", "--size", f"n={n}", "--format", "json")
        for n in (0, 256)
    )
    (harmless,), (harmful,) = map(replays, runs)
    assert (harmless["outcome"], harmless["also_seen"][0]["kind"]) == ("clean", "wrap")
    assert (harmful["outcome"], harmful["evidence"][0]["line"]) == ("fault", 4)


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ("m=1", "'m' is not a size of run"),
        ("n", "takes NAME=VALUE"),
        ("n=0", "positive"),
        ("n=7", "assumption 'n != 7'"),
        ("n=2**31", "outside"),
        ("n=1,n=2", "twice"),
    ],
)
def test_a_wrong_size_gets_its_cause(spec_of, guardproof, size, cause):
    done = guardproof("replay", spec_of(FILL, SETTINGS).path, "--on", "cpu", "--size", size)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.skipif(has_gpu(), reason="the folder would run")
def test_without_a_gpu_the_folder_is_written_and_not_run(spec_of, guardproof):
    for done in (
        guardproof("replay", spec_of(FILL, SETTINGS).path, "--out", "out"),
        guardproof("replay", "out"),
    ):
        assert (done.returncode, done.stdout.splitlines()[0]) == (3, "not run: spec.toml")
        assert "sh run.sh" in done.stdout


@pytest.fixture
def plans(spec_of):
    return plan_size(spec_of(FILL, SETTINGS), {"n": 33}, Limits())


def test_a_folder_replaces_an_earlier_replay_and_nothing_else(plans, tmp_path, write):
    notes = write("out/notes.txt", "mine")
    with pytest.raises(InputError, match="is not a replay"):
        write_folder(notes.parent, plans)
    write_folder(tmp_path / "new", plans * 2)
    kept, stale = write("new/instance-1/notes.txt", "mine"), write("new/result.jsonl", "old")
    write_folder(tmp_path / "new", plans)
    assert (notes.read_text(), [*kept.parent.iterdir()], stale.exists()) == ("mine", [kept], False)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_folder_builds_alone_whatever_its_paths(spec_of, write, tmp_path):
    odd = "a b,$(touch hit)`touch hit`;'"
    write("src/shared.h", "constexpr int kBlock = 32;")
    write(f"src/{odd}/block.h", '#include "../shared.h"')
    source = """
        #include <block.h>
        #include <hip/hip_fp16.h>
        #include <vector>
        __global__ void fill(__half* x) { x[threadIdx.x] = __shfl_xor(expf(LABEL[0]), 1); }
        void run(__half* x, int n) { hipLaunchKernelGGL(fill, std::vector<int>(n).size(), kBlock, 0, 0, x); }
    """
    settings = f"""include = ["src/{odd}"]\ndefines = {{ LABEL = '"$(touch hit)"' }}\n[buffers]\nx = "n" """
    spec = spec_of(source, settings, suffix="hip")
    write_folder(tmp_path / "out", plan_size(spec, {"n": 32}, Limits()))
    folder = (tmp_path / "out").rename(tmp_path / odd)
    shutil.rmtree(tmp_path / "src")
    spec.source.unlink()
    subprocess.run(["env", "GPU_ARCH=sm_80", "sh", folder / "run.sh"], capture_output=True, cwd=tmp_path)
    result = (folder / "result.jsonl").read_text()
    assert (result.count('"start"'), "could not build" in result) == (2, False), (
        folder / "run.log"
    ).read_text()
    assert not [*tmp_path.rglob("hit")]


def test_a_folder_of_the_first_format_still_opens():
    (replay,) = read_folder(FORMAT_1)
    assert (replay.outcome, replay.device.split()[0]) == ("reproduced", "NVIDIA")
    assert {each.detector for each in replay.evidence} == {"checks", "hardware"}


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("replay.json", '"format": 1', '"format": 99', "needs a later guardproof"),
        ("replay.json", '"replays"', '"other"', "damaged"),
        ("result.jsonl", '"stamp": "', '"stamp": "0', "another replay"),
        ("result.jsonl", '"fault"', "fault", "damaged"),
    ],
)
def test_a_folder_that_cannot_be_trusted_is_refused(tmp_path, file, old, new, cause):
    path = shutil.copytree(FORMAT_1, tmp_path / "copy") / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_folder(path.parent)


def test_a_c_source_is_linked_as_c(spec_of, write, guardproof):
    write(
        "grid.c",
        "static int tile = 32; int last; int grid(int n) { int new = n + 31; return last = new / tile; }",
    )
    source = FILL.replace("(n + 31) / 32", "grid(n) + last - last + tile")
    spec = spec_of(
        f'extern "C" int grid(int), last; static int tile;{source}', f'sources = ["grid.c"]\n{SETTINGS}'
    )
    done = guardproof("replay", spec.path, "--on", "cpu", "--format", "json")
    assert [each["outcome"] for each in replays(done)] == ["reproduced"]


def test_a_fault_after_too_much_work_is_reached_by_its_thread_alone(spec_of, guardproof):
    source = """
        __global__ void slow(float* x, long n) { for (long i = threadIdx.x; i < n; i += 32) x[i % 32] += i; }
        __global__ void wide(float* x, long n) {
          for (long i = 0; i < n; i += 4096) x[i] = 1;
          x[0] = int(n >> 10) * 256;
        }
        void run(float* x, long n) { slow<<<1, 32>>>(x, n), wide<<<1, 1>>>(x, n); }
    """
    spec = spec_of(source, 'assume = ["32 <= n", "n <= 2**33"]\nbuffers.x = "n"')
    (replay,) = replays(guardproof("replay", spec.path, "--on=cpu", "--timeout=1", "--format=json"))
    assert (replay["outcome"], replay["size"]) == ("reproduced", {"n": 2**33})
    assert "only the witness's thread" in replay["left_out"][0]
