"""What `init` takes from a scan: the entries of one source, and a spec for one of them."""

from collections.abc import Sequence
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.record.log import read_calls
from verifier.run.runner import Options
from verifier.scan import saved, tuning
from verifier.scan.entries import Entry, Library
from verifier.scan.plan import Plan
from verifier.scan.python.entries import entries_of
from verifier.scan.recorded.matching import recorded_wrappers, with_calls
from verifier.scan.scanner import Scanner
from verifier.scan.tree import Settings, files_in, units_of
from verifier.spec import for_source
from verifier.spec.python_sources import is_python, require_permission

_OPTIONS = Options(timeout=tuning.TIMEOUT)


def entries_in(source: Path, name: str | None, logs: Sequence[Path], settings: Settings) -> list[Entry]:
    """With logs, only those that were called. With a name, only that one."""
    calls, unit = read_calls(logs), for_source(source, "", target=settings.target, include=settings.include)
    if is_python(source):
        require_permission(unit)
        found = recorded_wrappers(
            calls, [unit.source], settings.target, unit.include, are_all_wanted=bool(name)
        )
        found = found if logs else entries_of(unit, name)
    else:
        neighbours = files_in([unit.source.parent], ())
        units, _ = units_of([unit.source.parent], neighbours, settings)
        with Scanner(_OPTIONS) as scanner:
            found = with_calls(
                Library(units, scanner.indexes(units)).entries(), calls, [x.source for x in units]
            )
        found = [each for each in found if each.calls and unit.source in (x.source for x in each.units)]
    if not found:
        raise InputError(
            f"no function in {source} {'was called in the log' if logs else 'launches a kernel'}"
        )
    if name and not any(each.name == name for each in found):
        raise InputError(f"the log has no call of '{name}'{nearest(name, [each.name for each in found])}")
    return [each for each in found if name in (None, each.name)]


def first_spec(entry: Entry, folder: Path) -> tuple[str, int]:
    """The text of a spec that is to be saved in the folder, and how many other forms of call there are."""
    with Scanner(_OPTIONS) as scanner:
        plan = scanner.plans([entry])[0].result
    if not isinstance(plan, Plan) or not plan.specs:
        raise InputError(
            plan.error or f"no spec could be inferred for {entry.name}: {plan.undecided[0].reason}"
        )
    return saved.text_of(entry, plan.specs[0], folder), len(plan.specs) - 1 + plan.left_out
