from pathlib import Path

import pytest
from run.fake_engine import check

from verifier.errors import InputError
from verifier.report import Format, render


@pytest.fixture
def checked(spec, write, git, tmp_path):
    """Commit two specs, and give the names of those that are checked since that commit."""
    write("base.toml", 'include = ["first", "second"]')
    write("first/keep"), write("second/outer.h", '#include "../deep/in ner.h"'), write("deep/in ner.h")
    write("baseline.json", '{"format": 1, "findings": []}'), write(".gitignore", "first/outer.h")
    spec('#include "outer.h"', 'extends = "base.toml"', name="a"), spec(name="b")
    git("add", "."), git("commit", "-m", "start"), git("switch", "-c", "work")

    def checked():
        report = check(tmp_path, since="main", baseline=tmp_path / "baseline.json")
        return "".join(Path(result.spec).stem for result in report.results)

    return checked


@pytest.mark.parametrize("commit", [False, True])
@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("README.md", ""),
        ("b.cu", "b"),
        ("b.toml", "b"),
        ("base.toml", "a"),
        ("deep/in ner.h", "a"),
        ("outer.h", "a"),
        ("first/outer.h", "a"),
        ("baseline.json", "ab"),
    ],
)
def test_only_affected_specs_are_checked(checked, git, tmp_path, file, expected, commit):
    with (tmp_path / file).open("a") as changed:
        changed.write("\n")
    if commit:
        git("add", "."), git("commit", "--allow-empty", "-m", "change")
    assert checked() == expected


def test_a_deleted_header_counts(checked, tmp_path):
    (tmp_path / "deep/in ner.h").unlink()
    assert checked() == "a"


def test_a_header_named_by_a_macro_is_always_checked(spec, git, tmp_path):
    spec("#include CONFIG", name="a"), spec(name="b")
    git("add", "."), git("commit", "-m", "start")
    report = check(tmp_path, since="HEAD")
    assert ([Path(r.spec).stem for r in report.results], report.unchanged) == (
        ["a"],
        (str(tmp_path / "b.toml"),),
    )


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", ""])
def test_an_unknown_revision_is_an_error(checked, tmp_path, revision):
    with pytest.raises(InputError, match="git knows no revision"):
        check(tmp_path, since=revision)


@pytest.mark.parametrize("file", ["flagged/inner.h", "first.h", "second.cu"])
def test_flags_and_further_sources_are_followed(spec, write, git, tmp_path, file):
    write("flagged/inner.h"), write("first.h"), write("second.cu")
    spec('#include "inner.h"', 'flags = ["-Iflagged", "-include", "first.h"]\nsources = ["second.cu"]')
    git("add", "."), git("commit", "-m", "start")
    assert not check(tmp_path, since="main").results
    write(file, "// changed")
    assert check(tmp_path, since="main").results


def commit(git, *folder):
    git(*folder, "add", "."), git(*folder, "commit", "-m", "change")


def test_a_database_or_a_header_outside_the_repository_counts_as_changed(
    spec, git, tmp_path, tmp_path_factory
):
    outside = tmp_path_factory.mktemp("build")
    (outside / "made.h").touch(), (tmp_path / "link.h").symlink_to(outside / "made.h")
    (outside / "compile_commands.json").write_text(f'[{{"file": "{tmp_path}/a.cu", "command": "nvcc"}}]')
    spec("", f'compile_commands = "{outside}"', name="a"), spec('#include "link.h"', name="b")
    (
        spec("", f'include = ["{outside}"]', name="c"),
        spec("#include <../absent.h>", 'include = ["."]', name="d"),
    )
    commit(git)
    assert check(tmp_path, since="HEAD").unchanged == (str(tmp_path / "d.toml"),)


@pytest.mark.parametrize(
    ("text", "keys"), [('#include "outer/h.h"', ""), ("#include <h.h>", 'include = ["outer/../inner"]')]
)
def test_a_link_in_the_middle_of_a_chain_counts(spec, write, git, tmp_path, text, keys):
    write("v1/h.h"), write("v2/h.h"), spec(text, keys), spec(name="b")
    (tmp_path / "outer").symlink_to("inner"), (tmp_path / "inner").symlink_to("v1")
    commit(git)
    assert not check(tmp_path, since="HEAD").results
    (tmp_path / "inner").unlink(), (tmp_path / "inner").symlink_to("v2")
    assert [Path(result.spec).stem for result in check(tmp_path, since="HEAD").results] == ["a"]


def test_the_revision_is_the_superprojects(spec, write, git, tmp_path):
    spec('#include "made.h"', name="sub/a"), spec(name="sub/b"), write("sub/.gitignore", "made.h")
    git("-C", "sub", "init", "--initial-branch=main"), commit(git, "-C", "sub")
    git("submodule", "add", "./sub", "sub"), commit(git), git("switch", "-c", "bump")
    assert not check(tmp_path / "sub", since="main").results
    write("sub/made.h")
    assert len(check(tmp_path / "sub", since="main").results) == 1
    (tmp_path / "sub/b.toml").unlink(), write("sub/a.cu", "FAULT wrap"), commit(git, "-C", "sub"), commit(git)
    report = check(tmp_path / "sub", since="main")
    assert (report.exit_status, list(report.missing)) == (1, [str(tmp_path / "sub/b.toml")])


@pytest.mark.parametrize("style", Format)
def test_a_spec_that_is_gone_is_named(spec, write, git, tmp_path, style):
    spec(name="kept"), spec(name="renamed"), spec(name="emptied"), write("tool.toml", "x = 1")
    commit(git)
    git("mv", "renamed.toml", "renamed.off"), git("rm", "tool.toml"), write("emptied.toml", "# later")
    shown = render(check(tmp_path, since="HEAD"), style)
    assert [f"{name}.toml" in shown for name in ("renamed", "emptied", "tool")] == [True, True, False]
