"""The boundary of a guard, and the map of sizes."""

from verifier.engine import boundary_sizes
from verifier.questions.size_maps import size_map
from verifier.report.size_map import SizeState
from verifier.spec import load


def test_each_clause_has_a_size_on_either_side(scale):
    found = {(size["rows"], size["cols"], accepted) for size, accepted in boundary_sizes(load(scale()), {})}
    assert found == {
        (1, 4, True),
        (1, 3, False),
        (1, 5, False),
        (1, 1024, True),
        (1, 1028, False),
        (2**21, 4, True),
        (2**21 + 1, 4, False),
    }


def test_every_cell_of_the_map_is_what_the_code_does(scale):
    def state(rows, cols):
        if cols == 12 or 4 * rows * cols > 2**40:
            return SizeState.EXCLUDED
        if cols > 1024 or cols % 4 or rows > 2**22:
            return SizeState.REJECTED
        return SizeState.FAILING if rows * cols > 2**31 else SizeState.ACCEPTED

    found = size_map(load(scale(2**22)), {}, lambda *_: None, ("rows", "cols"), {})
    assert found.states == tuple(tuple(state(x, y) for x in found.x.values) for y in found.y.values)
    assert {SizeState.ACCEPTED, SizeState.REJECTED, SizeState.FAILING} <= set(sum(found.states, ()))


def test_the_page_has_the_map_or_says_why_not(scale, guardproof):
    mapped, misspelt = (
        guardproof("check", scale(), "--format=html", "--map", x) for x in ("rows,cols", "row,cols")
    )
    assert (mapped.returncode, "rows = 1, cols = 4: accepted" in mapped.stdout) == (0, True)
    assert "no map of sizes: &#x27;row&#x27; is no size" in misspelt.stdout
    assert guardproof("check", scale(), "--map", "rows,cols").returncode == 2
