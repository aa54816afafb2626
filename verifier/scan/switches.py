"""Finds a bool parameter, such as `batch_first`, that picks among sizes or strides."""

from verifier.decide.path import branches
from verifier.entry.run import Run
from verifier.scan.reach import is_size, variables_in
from verifier.terms.formulas import Choice
from verifier.terms.traversal import atoms_in, contained


def switch_in(run: Run) -> str | None:
    """No one need says how far an access reaches under both of its values."""
    parameters = (each.name for each in run.domain.entry.parameters if each.type.kind == "bool")
    switches = {run.domain.sizes[name]: name for name in parameters if name in run.domain.sizes}
    accesses = (
        [each for each in run.trace.accesses if each.region.key in run.domain.buffers] if switches else []
    )
    tests = [branches(path.steps()) for path in dict.fromkeys(each.path for each in accesses)]
    for atom in atoms_in([*(each.offset for each in accesses), *tests]):
        if isinstance(atom, Choice) and is_size(atom) and variables_in(atom.then, atom.otherwise):
            for switch, name in switches.items():
                if contained(atom.condition) == {switch}:
                    return name
    return None
