import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import verifier


def results(done):
    return json.loads(done.stdout)["results"]


def test_a_proof_says_what_it_proved_and_what_it_leaves_out(scale, guardproof):
    done = guardproof("check", scale())
    assert (done.returncode, done.stderr, done.stdout.splitlines()[0]) == (0, "", "proved: scale.toml")
    for part in ("scale on sm_90", "scale_kernel", "assuming", "floating-point results"):
        assert part in done.stdout


def test_a_finding_shows_its_line_its_numbers_and_how_to_reproduce_it(scale, guardproof):
    done = guardproof("check", scale(22))
    assert done.returncode == 1
    for part in (
        "scale.cu:5:27: overflow",
        "~~~~^~~~~~",
        "row * cols = ",
        "> INT_MAX",
        "blockIdx (",
        "bench ",
    ):
        assert part in done.stdout


def test_json_has_the_documented_keys(scale, guardproof):
    report = json.loads(guardproof("check", scale(22), "--format", "json").stdout)
    (result,) = report["results"]
    finding = result["findings"][0]
    assert (report["format"], result["spec"], result["instance"]) == (1, "scale.toml", {})
    assert (result["verdict"], result["undecided"], bool(result["assumptions"])) == ("refuted", [], True)
    assert (finding["kind"], finding["file"], finding["line"]) == ("overflow", "scale.cu", 5)
    assert finding["witness"]["rows"] * finding["witness"]["cols"] > 2**31


def test_a_guard_that_accepts_nothing_is_vacuous(guardproof):
    done = guardproof("check", Path(__file__).parent / "cases" / "vacuous_guard", "--format=json")
    assert (done.returncode, results(done)[0]["verdict"]) == (3, "vacuous")


def test_a_source_with_no_spec_is_proved_under_the_needs_of_its_buffers(scale, guardproof):
    scale()
    guarded = guardproof(
        "check", "scale.cu", "--entry=scale", "--guard=is_supported", "--target=sm_80", "-DX"
    )
    assert guarded.returncode == 0
    for part in ("where callers meet the needs", "sm_80", "x holds at least cols * rows elements"):
        assert part in guarded.stdout
    assert guardproof("check", "scale.cu", "--entry=scale").returncode == 1


def test_one_run_writes_several_formats(scale, guardproof, tmp_path):
    styles = ("json", "sarif", "junit", "markdown", "html", "text")
    done = guardproof("check", scale(22), "--format=github", *(f"--output={s}=out/{s}" for s in styles))
    assert (done.returncode, done.stdout.startswith("::error file=scale.cu,line=5")) == (1, True)
    assert all("overflow" in (tmp_path / "out" / style).read_text() for style in styles)
    assert guardproof("merge", "out/json").stdout == (tmp_path / "out/text").read_text()


def test_smt_writes_the_obligations(scale, guardproof, tmp_path):
    assert guardproof("check", scale(), "--smt", "smt").returncode == 0
    assert any("(check-sat)" in file.read_text() for file in tmp_path.glob("smt/*/*.smt2"))


def test_a_cached_run_imports_nothing_heavy(scale, guardproof):
    path = scale()
    first, second = guardproof("check", path), guardproof("check", path, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in second.stderr.splitlines()}
    assert (second.stdout, "verifier.run.cache" in imported) == (first.stdout, True)
    assert not imported & {"z3", "sympy", "rich", "verifier.engine", "verifier.frontend"}


def test_crlf_a_bom_other_scripts_and_odd_paths_change_nothing(scale, guardproof):
    clean, odd = scale(22, "clean"), scale(22, "größe & $(x) 'y'")
    for file, comment in ((odd, "#"), (odd.with_suffix(".cu"), "//")):
        file.write_bytes(
            file.read_text().replace("\n\n", f"\n{comment} 尺寸\n").replace("\n", "\r\n").encode("utf-8-sig")
        )
    expected, actual = (guardproof("check", ".", cwd=path.parent) for path in (clean, odd))
    assert (actual.returncode, actual.stdout) == (1, expected.stdout)


def test_a_path_that_no_include_can_name_is_refused(scale, guardproof):
    result = guardproof("check", ".", cwd=scale(22, 'a">b').parent)
    assert result.returncode == 2
    assert "no #include can name" in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("scale.toml", '"scale.cu"', '"scal.cu"', "no such file: scal.cu; did you mean 'scale.cu'?"),
        ("scale.toml", '"scale"', '"scal"', "did you mean 'scale'?"),
        ("scale.toml", "positive", "postive", "did you mean 'positive'?"),
        ("scale.toml", "rows * cols", "rows * col", "did you mean 'cols'?"),
        ("scale.toml", 'x = "rows * cols"', "", "'x'"),
        ("scale.cu", "*= 2.0f", "*= two", "use of undeclared identifier 'two'"),
    ],
)
def test_wrong_input_gets_its_cause_on_the_first_line(scale, guardproof, tmp_path, file, old, new, cause):
    path = scale()
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    done = guardproof("check", path)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)
    assert cause in done.stderr.splitlines()[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.toml", "no such file"),
        ("scale.cu", "add --entry"),
        ("scale.toml --entry f", "one source file"),
        ("scale.toml -DX", "go with --entry"),
        ("scale.toml --timeout soon", "--timeout"),
        ("scale.toml --no-cahce", "--no-cache"),
        ("scale.toml --output report.sarif", "FORMAT=FILE"),
        ("scale.toml --no-cache --scheduler nothing://", "cannot reach"),
        ("scale.toml --baseline missing.json", "no such baseline"),
    ],
)
def test_a_wrong_command_line_is_one_line_or_valid_json(scale, guardproof, arguments, cause):
    scale()
    plain, as_json = (guardproof("check", *arguments.split(), *more) for more in ([], ["--format", "json"]))
    assert (plain.returncode, len(plain.stderr.splitlines()), cause in plain.stderr) == (2, 1, True)
    assert (as_json.returncode, results(as_json)[0]["verdict"]) == (2, "error")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(tmp_path, no_color, coloured):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([sys.executable, "-m", "verifier", "check", tmp_path], stderr=terminal, env=environment)
    shown = os.read(screen, 4096)
    os.close(terminal), os.close(screen)
    assert (b"no specs" in shown, b"\x1b[" in shown) == (True, coloured)


def test_version(guardproof):
    assert guardproof("--version").stdout == f"guardproof {verifier.__version__}\n"


def test_the_python_api_checks_a_loaded_spec(scale):
    report = verifier.check(verifier.load(scale(22)), scale(21, "fixed"))
    refuted, proved = report.results
    assert (report.passed, report.exit_status, proved.verdict) == (False, 1, verifier.Verdict.PROVED)
    assert isinstance(refuted, verifier.Result)
    assert refuted.findings[0].kind is verifier.Kind.OVERFLOW
    with pytest.raises(verifier.InputError):
        verifier.load("missing.toml")


def test_a_compile_database_gives_a_bare_source_its_flags(scale, write, guardproof, tmp_path):
    source = scale().with_suffix(".cu")
    source.write_text(source.read_text().replace("<= 1024", "<= WIDTH"))
    command = {"directory": str(tmp_path), "file": "scale.cu", "command": "nvcc -DWIDTH=1024 scale.cu"}
    database = write("compile_commands.json", json.dumps([command]))
    arguments = (source, "--entry=scale", "--guard=is_supported", "--compile-commands", database)
    assert guardproof("check", *arguments).returncode == 0
    drafted = guardproof("init", *arguments, "--output=-").stdout
    assert 'compile_commands = "compile_commands.json"' in drafted


def test_a_clang_that_is_not_there_is_wrong_input(scale, guardproof):
    done = guardproof("check", scale(), "--clang", "no/such/clang")
    assert (done.returncode, "is no program" in done.stderr) == (2, True)


def test_a_proof_lists_the_alignment_and_the_assumptions_that_nothing_enforces(write, guardproof):
    write(
        "copy.cu",
        """
        __global__ void kernel(float4* out) { out[blockIdx.x] = float4{}; }
        bool clear(float* out, int n, int mode) {
          if (n > 4096) return false;
          return kernel<<<n / 4, 1>>>((float4*)out), true;
        }
        """,
    )
    assumed = 'assume = ["n >= 4", "n <= 4096", "mode < 9"]'
    spec = write("copy.toml", f'source = "copy.cu"\nentry = "clear"\n{assumed}\n[buffers]\nout = "n"')
    (result,) = results(guardproof("check", spec, "--format=json"))
    assert [(each["text"], each["line"], each["check"]) for each in result["needs"]] == [
        ("out is aligned to 16 bytes", 1, "assert(reinterpret_cast<uintptr_t>(out) % 16 == 0);"),
        ("n >= 4", 4, "assert(n >= 4);"),
    ]
