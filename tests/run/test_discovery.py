import pytest
from run.fake_engine import check

from verifier.run.discovery import is_spec, specs_in


@pytest.mark.parametrize(
    "text",
    [
        '[project]\nname = "x"\n[tool.coverage.run]\nsource = "a.cu"\nentry = "f"',
        'entry = "main.js"',
        'source = "src"\nsite = "docs"',
        'extends = "recommended"',
        "this is [not TOML",
        "",
    ],
)
def test_other_tools_files_are_not_specs(spec, write, tmp_path, text):
    write("other.toml", text)
    path = spec()
    assert specs_in(tmp_path) == [path]


@pytest.mark.parametrize(
    "text",
    [
        'source = "a.cu"\nentyr = "f"',
        'sorce = "a.cu"\nentry = "f"\npositive = ["n"]',
        'source = "a.cu"\nentry = "f"\nassume = ["n > 1"',
        'extends = "gone.toml"',
        'extends = "broken.toml"\nsource = "a.cu"',
    ],
)
def test_a_broken_spec_is_reported_not_passed_over(spec, write, tmp_path, text):
    spec()
    write("broken.toml", text)
    assert sorted(result.verdict for result in check(tmp_path).results) == ["error", "proved"]


def test_a_base_is_checked_only_if_it_is_whole(spec, write, tmp_path):
    whole = spec()
    part = write("part.toml", 'source = "a.cu"')
    children = [
        write("x/b.toml", 'extends = "../part.toml"\nentry = "g"'),
        write("x/c.toml", 'extends = "../a.toml"'),
    ]
    assert specs_in(tmp_path) == [whole, *children]
    assert (is_spec(whole), is_spec(part)) == (True, False)


def test_hidden_folders_and_virtual_environments_are_skipped(spec, write, tmp_path):
    spec(name=".git/a"), spec(name="venv/lib/a"), write("venv/pyvenv.cfg")
    (result,) = check(tmp_path).results
    assert "no specs in this folder" in result.error


def test_a_spec_named_twice_is_checked_once(spec, tmp_path):
    assert len(check(spec(), tmp_path).results) == 1


@pytest.mark.parametrize(
    "text",
    [
        'SOURCE = "a.cu"\nENTRY = "f"',
        'src = "a.cu"\nfunction = "f"\nguard = "ok"\npositive = ["n"]',
        '[check]\nsource = "a.cu"\nentry = "f"',
        '[[spec]]\nsource = "a.cu"\nentry = "f"',
        '[tool.guardproof]\nsource = "a.cu"\nentry = "f"',
        'extend = "a.toml"',
        'parent = "a.toml"\ntarget = "sm_80"',
        'extends = ["a.toml"]',
        'extends = "a"\nassume = ["n > 1"]',
        '[defines]\nN = 2\nextends = "a.toml"',
    ],
)
def test_a_misspelt_or_misplaced_key_is_reported(spec, write, tmp_path, text):
    spec(), write("broken.toml", text)
    assert sorted(result.verdict for result in check(tmp_path).results) == ["error", "proved"]


@pytest.mark.parametrize(
    "text",
    ['extend = "pyproject.toml"\ntarget-version = "py311"', 'specs = ["a.toml"]', '[build]\ntarget = "x"'],
)
def test_another_tools_file_may_name_other_files(spec, write, tmp_path, text):
    write("other.toml", text), write("pyproject.toml", '[project]\nname = "x"')
    assert [spec()] == specs_in(tmp_path)


def test_linked_folders_are_searched_once(spec, tmp_path):
    own, linked = spec(name="specs/a"), spec(name="elsewhere/b")
    for name, target in (("one", "../elsewhere"), ("two", "../elsewhere"), ("loop", "."), ("up", "..")):
        (tmp_path / "specs" / name).symlink_to(target)
    assert specs_in(tmp_path / "specs") == [own, linked]


@pytest.mark.parametrize(
    ("name", "status", "missing"),
    [("specs/b.toml", 2, 0), ("specs/more", 2, 0), ("build", 0, 1), ("x.json", 0, 0)],
)
def test_a_link_that_leads_nowhere_is_reported(spec, tmp_path, name, status, missing):
    spec(name="specs/a"), (tmp_path / name).symlink_to("gone")
    report = check(tmp_path)
    assert (report.exit_status, len(report.missing)) == (status, missing)
