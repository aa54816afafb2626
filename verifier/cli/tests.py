"""`guardproof tests`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.answers import SpecArgument
from verifier.cli.options import RunPythonOption
from verifier.errors import InputError
from verifier.report.sentences import count, printable
from verifier.run.inputs import load_forms


class FrameworkName(StrEnum):
    PYTEST = "pytest"
    GTEST = "gtest"


def tests(
    path: SpecArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to add the tests to.")],
    framework: Annotated[FrameworkName, typer.Option(help="pytest, or GoogleTest.")] = FrameworkName.PYTEST,
    run_python: RunPythonOption = False,
) -> None:
    """Write a regression test for each finding, or for the boundary of a proved guard.

    Exits with 0 if there are tests, 2 on wrong input, and 3 if the check gave no size to test.
    """
    from verifier.regression.folder import write_tests
    from verifier.regression.frameworks import FRAMEWORKS
    from verifier.regression.selection import tests_for
    from verifier.replay.native.unit import Unrunnable
    from verifier.replay.plan import checked_results

    specs = load_forms(path)
    checked = list(map(checked_results, specs))
    try:
        chosen = list({x.name: x for each in map(tests_for, specs, checked) for x in each}.values())
    except Unrunnable as problem:
        raise InputError(f"no test can be written: {problem}") from None
    if not chosen:
        verdicts = " and ".join(dict.fromkeys(result.verdict for each in checked for result in each))
        print(f"No tests: the spec is {verdicts}, with no finding and no boundary.")
        raise SystemExit(3)
    written = write_tests(out, specs[0], chosen, FRAMEWORKS[framework])
    present = f", {len(written.present)} already there" if written.present else ""
    print(printable(f"{written.file}: {count(len(written.added), 'test')} added{present}"))
    for name in written.added:
        print(f"  {name}")
