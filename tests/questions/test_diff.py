import json

import pytest


@pytest.fixture
def diff(git, guardproof):
    def diff():
        done = guardproof("diff", "scale.toml", "--base", "main", "--format", "json")
        return done.returncode, json.loads(done.stdout)["results"][0]

    return diff


def commit(git):
    git("add", "."), git("commit", "-m", "start")


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def test_a_wider_guard_shows_its_size_and_its_finding_and_touches_nothing(scale, git, diff, tmp_path):
    scale(), commit(git), scale(2**22)
    before = snapshot(tmp_path)
    status, found = diff()
    assert (status, found["newly_accepted"]["size"]) == (1, {"rows": 2**21 + 1, "cols": 4})
    assert (found["newly_rejected"]["size"], found["newly_rejected"]["is_decided"]) == (None, True)
    assert ({each["kind"] for each in found["gained"]}, found["lost"]) == ({"overflow"}, [])
    assert snapshot(tmp_path) == before


def test_a_narrower_guard_loses_the_finding(scale, git, diff):
    scale(2**22), commit(git), scale()
    status, found = diff()
    place = found["newly_rejected"]["rejected_at"]
    assert (status, place["file"], place["line"]) == (0, "scale.cu", 11)
    assert (found["gained"], {each["file"] for each in found["lost"]}) == ([], {"scale.cu"})


def test_a_rewritten_guard_in_a_header_is_proved_the_same(scale, write, git, diff):
    source = scale(2**22).with_suffix(".cu")
    source.write_text(
        '#include "made/limit.h"\n#include "rule.h"\n' + source.read_text().replace("cols > 1024", "TOO_WIDE")
    )
    (
        write(".gitignore", "made"),
        write("made/limit.h", "#define LIMIT 1024"),
        write("rule.h", "#define TOO_WIDE cols > LIMIT"),
    )
    commit(git)
    write("rule.h", "#define TOO_WIDE cols / 4 > LIMIT / 4")
    source.write_text("// The old finding moves down a line.\n" + source.read_text())
    status, found = diff()
    moves = [(found[key]["size"], found[key]["is_decided"]) for key in ("newly_accepted", "newly_rejected")]
    assert (status, moves, found["gained"], found["lost"]) == (0, [(None, True)] * 2, [], [])


def test_a_guard_that_is_not_modelled_proves_nothing(scale, git, diff):
    source = scale().with_suffix(".cu")
    commit(git)
    source.write_text(
        "bool elsewhere();\n" + source.read_text().replace("return rows <=", "return elsewhere() && rows <=")
    )
    status, found = diff()
    assert (status, found["newly_rejected"]["size"], found["newly_rejected"]["is_decided"]) == (
        3,
        None,
        False,
    )


def test_a_wrong_revision_or_a_new_source_is_wrong_input(scale, write, git, guardproof):
    write("readme", "x"), commit(git), scale()
    unknown, new = (guardproof("diff", "scale.toml", "--base", name) for name in ("nowhere", "main"))
    assert (unknown.returncode, "knows no revision 'nowhere'" in unknown.stderr) == (2, True)
    assert (new.returncode, "scale.cu does not exist at main" in new.stderr) == (2, True)


def test_a_compile_database_leads_to_the_headers_of_each_revision(scale, write, git, diff, tmp_path):
    spec = scale()
    source = spec.with_suffix(".cu")
    source.write_text("#include <limit.h>\n" + source.read_text().replace("> 1024", "> LIMIT"))
    spec.write_text('compile_commands = "build"\n' + spec.read_text())
    command = {"directory": str(tmp_path), "file": str(source), "command": f"nvcc -I{tmp_path}/inc scale.cu"}
    write("build/compile_commands.json", json.dumps([command])), write(".gitignore", "build")
    write("inc/limit.h", "#define LIMIT 1024"), commit(git), write("inc/limit.h", "#define LIMIT 512")
    status, found = diff()
    assert (status, found["newly_rejected"]["size"], found["notes"]) == (0, {"rows": 1, "cols": 516}, [])


@pytest.mark.parametrize(
    ("before", "after", "size"),
    [
        ("rows > 900", "rows > 9", 10),
        ("rows == 5 || rows > 900", "rows == 5 || rows > 800", 801),
        ("rows < 99", "rows < 200", 99),
    ],
)
def test_a_known_fault_that_reaches_further_shows_a_size_that_newly_fails(
    scale, git, diff, before, after, size
):
    source = scale().with_suffix(".cu")
    text = source.read_text().replace("(x, cols); }", "(WHEN ? x + 1 : x, cols); }")
    text = text.replace("bool is_s", "bool odd(int rows) { return CONDITION; }\nbool is_s").replace(
        "WHEN", "odd(rows)"
    )
    source.write_text(text.replace("CONDITION", before)), commit(git)
    source.write_text(text.replace("CONDITION", after))
    status, found = diff()
    assert (status, found["newly_fails"]) == (1, {"rows": size, "cols": 4})
