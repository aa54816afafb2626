"""The kernel that how-it-works.md follows gets the results that the page gives."""

import re
from pathlib import Path

import verifier

PAGE = (Path(__file__).parents[2] / "docs" / "how-it-works.md").read_text()
SOURCE, SPEC = (re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1] for language in ("cpp", "toml"))


def checked(folder, source):
    (folder / "clear.cu").write_text(source)
    (folder / "clear.toml").write_text(SPEC)
    (result,) = verifier.check(folder / "clear.toml").results
    return result


def test_it_is_proved(tmp_path):
    result = checked(tmp_path, SOURCE)
    assert result.verdict == "proved"
    assert f"All {sum(result.proved.values())} obligations hold" in PAGE


def test_without_its_limit_it_wraps(tmp_path):
    findings = checked(tmp_path, SOURCE.replace(" || cols > 32768", "")).findings
    (size,) = (each.witness for each in findings if each.kind == "wrap")
    assert f"`rows = {size['rows']}, cols = {size['cols']}`" in PAGE
