from pathlib import Path

import pytest
from run.fake_engine import check

from verifier.errors import InputError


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
