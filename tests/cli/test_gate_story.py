"""The gate as a project meets it: in git, pytest, pre-commit and GitHub Actions."""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))


def test_a_weakened_guard_turns_the_gate_red_and_its_repair_green(scale, git, guardproof, tmp_path):
    scale(folder="one"), scale(folder="two")
    git("add", "."), git("commit", "-m", "start")
    assert guardproof("check", ".").returncode == 0

    git("switch", "-c", "larger-batches")
    scale(22, folder="two")
    git("commit", "-am", "accept more rows")
    red = guardproof("check", ".", "--since", "main")
    assert (red.returncode, "two/scale.cu:5" in red.stdout, "rows = " in red.stdout) == (1, True, True)
    assert "1 unchanged" in red.stdout

    changed = guardproof("diff", "two/scale.toml", "--base", "main")
    assert (changed.returncode, "newly accepts  rows = 2097153, cols = 1\n" in changed.stdout) == (1, True)

    (suggestion,) = json.loads(guardproof("suggest", "two/scale.toml", "--format=json").stdout)["results"]
    (clause,) = suggestion["repair"]["clauses"]
    source = tmp_path / "two" / "scale.cu"
    source.write_text(source.read_text().replace("1 << 22;", f"1 << 22 && {clause};"))
    git("commit", "-am", "reject what overflows")
    green = guardproof("check", ".", "--since", "main")
    assert (green.returncode, "proved: two/scale.toml" in green.stdout) == (0, True)


def test_a_baseline_holds_when_lines_move(scale, guardproof):
    source = scale(22).with_suffix(".cu")
    assert guardproof("check", ".", "--baseline=known.json", "--update-baseline").returncode == 0
    source.write_text("// A new first line.\n" + source.read_text())
    done = guardproof("check", ".", "--baseline=known.json")
    assert (done.returncode, "scale.cu:6" in done.stdout) == (0, True)


def test_unmodelled_code_fails_until_it_is_waived(scale, guardproof):
    path = scale()
    source = path.with_suffix(".cu")
    call = "x[row * cols + col] *= 2.0f;\n    elsewhere(x);"
    text = source.read_text().replace("x[row * cols + col] *= 2.0f;", call)
    source.write_text(text.replace("\n\n", "\n__device__ void elsewhere(float*);\n", 1))
    before = guardproof("check", path)
    assert (before.returncode, "scale.cu:6" in before.stdout) == (3, True)
    path.write_text(path.read_text() + '[[waive]]\ncode = "elsewhere(x)"\nreason = "it only logs"\n')
    after = guardproof("check", path)
    assert (after.returncode, "waived: it only logs" in after.stdout) == (0, True)


def test_shards_pass_only_all_together(scale, guardproof):
    scale(folder="one"), scale(folder="two")
    for index in (1, 2):
        assert guardproof("check", ".", f"--shard={index}/2", f"--output=json={index}.json").returncode == 0
    assert guardproof("merge", "1.json", "2.json").returncode == 0
    assert guardproof("merge", "1.json").returncode == 2


def test_pytest_collects_specs_only_when_asked(scale, write, tmp_path):
    scale(folder="good"), scale(22, folder="bad"), write("pyproject.toml", "[tool.pytest.ini_options]")

    def pytest(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "verifier.cli.pytest_plugin", *arguments]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPROFILEIMPORTTIME": "1"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    unasked, asked = pytest(), pytest("--guardproof")
    assert "no tests ran" in unasked.stdout
    assert not re.search(r"\b(verifier\.(run|spec)|typer)", unasked.stderr)
    assert ("1 failed, 1 passed" in asked.stdout, "bad/scale.cu:5" in asked.stdout) == (True, True)


def test_the_pre_commit_hook_fails_on_a_finding(scale, tmp_path):
    hook, _ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"]) + hook["args"]
    scale(22)
    assert subprocess.run([SCRIPTS / program, *arguments], cwd=tmp_path, capture_output=True).returncode == 1


def run_action(tmp_path, **inputs):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    step = action["runs"]["steps"][-1]
    given = {name: declared["default"] for name, declared in action["inputs"].items()} | inputs
    environment = {name: given[re.search(r"inputs\.(\w+)", value)[1]] for name, value in step["env"].items()}
    environment |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    (tmp_path / "guardproof").mkdir()
    (tmp_path / "guardproof" / "bin").symlink_to(SCRIPTS)

    command = ["bash", "-e", "-o", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)


def test_the_hook_and_the_action_gate_a_scan_against_its_baseline(write, tmp_path):
    source = """
        __global__ void copy_kernel(const float* x, float* y, int n) {
          const long i = blockIdx.x * 256L + threadIdx.x;
          if (i < n) y[STEP * i] = x[i];
        }
        void copy(const float* x, float* y, int n) { if (n > 0) copy_kernel<<<n / 256 + 1, 256>>>(x, y, n); }
    """
    write("src/copy.cu", source)
    _, hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = [
        *shlex.split(hook["entry"]),
        "src",
        "-DSTEP=1",
        "--baseline=b.json",
        "--update-baseline",
    ]
    assert subprocess.run([SCRIPTS / program, *arguments], cwd=tmp_path, capture_output=True).returncode == 0

    done = run_action(tmp_path, command="scan", paths="src", baseline="b.json", arguments="-DSTEP=2")
    assert (done.returncode, "guardproof need::new need: " in done.stdout.partition("\n")[0]) == (1, True)
    assert "1 new need" in (tmp_path / "summary").read_text()


def test_the_action_annotates_summarises_and_takes_its_inputs_as_data(scale, tmp_path):
    scale(22, folder="$(touch made); x"), scale(folder="-second")
    done = run_action(tmp_path, paths="$(touch made); x\n-second\n", outputs="sarif=my report.sarif")
    assert (done.returncode, done.stdout.startswith("::error file=")) == (1, True)
    assert "1 proved, 1 refuted" in (tmp_path / "summary").read_text()
    assert ((tmp_path / "my report.sarif").exists(), (tmp_path / "made").exists()) == (True, False)


def test_the_action_uses_no_step_that_needs_node_20():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (version,) = (step["uses"].removeprefix("actions/setup-python@v") for step in steps if "uses" in step)
    assert int(version) >= 6


def test_pytest_finds_specs_in_folders_that_it_passes_over_but_no_python(scale, write, tmp_path):
    scale(folder="dist"), scale(folder="ops/build/deep"), scale(folder="node_modules")
    write("dist/conftest.py", "raise SystemExit"), write("dist/test_copy.py", "def test(): pass")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "verifier.cli.pytest_plugin",
        "--guardproof",
        "--co",
    ]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [*command, "--ignore=node_modules"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert sorted(re.findall(rb"(\S+)::", done.stdout)) == [b"dist/scale.toml", b"ops/build/deep/scale.toml"]
