import pytest
from run.fake_engine import check

import verifier

WAIVER = '[[waive]]\ncode = "asm ( x )"\nreason = "read by hand"\n'


@pytest.mark.parametrize(
    ("sources", "status"),
    [
        ([""], 0),
        (["", "NOTHING ACCEPTED"], 3),
        (["", "UNDECIDED"], 3),
        (["UNDECIDED", "FAULT wrap"], 1),
        (["FAULT wrap", "WRONG", "UNDECIDED"], 2),
    ],
)
def test_an_error_outranks_a_finding_which_outranks_the_undecided(spec, sources, status):
    assert check(*(spec(source, name=f"s{n}") for n, source in enumerate(sources))).exit_status == status


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("FAULT wrap", 0),
        ("FAULT wrap\nFAULT launch", 0),
        ("FAULT wrap if T=2", 0),
        ("FAULT wrap\nFAULT overflow", 1),
        ("FAULT wrap\nUNDECIDED if T=1", 1),
        ("FAULT wrap\nCRASH", 1),
        ("", 1),
        ("UNDECIDED", 1),
        ("NOTHING ACCEPTED", 1),
        ("WRONG", 2),
    ],
)
def test_expect_passes_only_those_kinds_with_nothing_undecided(spec, source, status):
    report = check(spec(source, 'expect = ["wrap", "launch"]\n[matrix]\nT = [1, 2]'))
    assert report.exit_status == status
    assert any(result.notes for result in report.results) == (status == 1)


def test_a_waiver_passes_its_place_wherever_it_moves_but_proves_nothing(spec):
    for blank_lines in (0, 3):
        (result,) = check(spec("code\n" * blank_lines + "asm(x) UNDECIDED", WAIVER)).results
        assert (result.verdict, result.exit_status) == ("unknown", 0)
        assert result.undecided[0].waiver == "read by hand"


@pytest.mark.parametrize(
    ("source", "status", "note"),
    [
        ("asm(x) UNDECIDED\nasm(y) UNDECIDED", 3, ""),
        ("asm(x) UNDECIDED\nasm(x) UNDECIDED", 3, "matches lines 1, 2, so it waives none"),
        ("asm(x) UNDECIDED\nNOTHING ACCEPTED", 3, "no size was shown to be accepted"),
        ("asm(x) UNDECIDED\nCRASH", 3, ""),
        ("asm(x) FAULT wrap", 1, "matches nothing"),
        ("asm(x)", 0, "matches nothing"),
    ],
)
def test_a_waiver_covers_one_undecided_place_and_nothing_else(spec, source, status, note):
    (result,) = check(spec(source, WAIVER)).results
    assert result.exit_status == status
    assert note in " ".join(result.notes)


def test_a_waiver_that_one_instance_needs_is_not_called_idle(spec):
    report = check(spec("asm(x) UNDECIDED if T=2", f"matrix = {{ T = [1, 2] }}\n{WAIVER}"))
    assert (report.passed, [result.notes for result in report.results]) == (True, [(), ()])


@pytest.mark.parametrize(
    ("key", "status"),
    [
        ('function = "f"', 0),
        ('function = "ns::f"', 0),
        ('function = "g"', 3),
        ('file = "a.cu"', 0),
        ('file = ".cu"', 3),
        ("line = 1", 0),
        ("line = 2", 3),
        ('kind = "wrap"', 3),
    ],
)
def test_every_key_of_a_waiver_must_match(spec, key, status):
    assert check(spec("asm(x) UNDECIDED", WAIVER + key)).exit_status == status


def test_expect_does_not_pass_an_instance_that_accepts_nothing(spec):
    keys = 'expect = ["wrap"]\n[matrix]\nT = [1, 2]'
    report = check(spec("FAULT wrap if T=1\nNOTHING ACCEPTED if T=2", keys))
    assert [result.exit_status for result in report.results] == [0, 3]


@pytest.mark.parametrize(
    ("statement", "waivers", "status"),
    [
        ("x[0] = noise(n);", ['code = "noise(n)"'], 0),
        ("x[0] = noise(n);", ['code = "x[0] = noise(n);"'], 0),
        ("x[0] = noise(n) + slot(n);", ['code = "noise(n)"'], 3),
        ("x[0] = noise(n) + slot(n);", ["line = 3"], 3),
        ("x[0] = noise(slot(n));", ['code = "noise(slot(n))"'], 3),
        ("if (n > 0) x[n] = noise(n);", ['code = "noise(n)"'], 1),
        ("x[slot(n)] = 0;", ['code = "slot(n)"'], 3),
        ("x[slot(n)] = 0;", ['code = "slot(n)"', 'code = "x[slot(n)]"\nkind = "out-of-bounds"'], 0),
        ('asm volatile("frobnicate.all;" ::: "memory");', ['code = "frobnicate"'], 0),
    ],
)
def test_a_waiver_does_not_spread_over_its_line(spec, statement, waivers, status):
    source = (
        "__device__ float noise(int); __device__ int slot(int);\n__global__ void k(float* x, int n) {\n"
        f"{statement}\n}}\nvoid f(float* x, int n) {{ k<<<1, 1>>>(x, n); }}"
    )
    keys = "".join(f'[[waive]]\nreason = "read by hand"\n{each}\n' for each in waivers)
    found = verifier.check(spec(source, f'[buffers]\nx = "1"\n{keys}')).exit_status
    assert found == status
