"""Each instance checks the code that it claims to."""

import json

import pytest

import verifier
from verifier.run.matrix import check_matrix_is_read
from verifier.spec import instances


@pytest.mark.parametrize(
    ("source", "keys", "cause"),
    [
        ("#ifdef TILES\n#endif", "", "reads 'TILE' of 'matrix'; did you mean 'TILES'"),
        ("// TILE\n/* TILE */", 'reproduce = "run {TILE}"  # TILE', "reads 'TILE'"),
        ("#define TILE 4\nint a = TILE;", "", "defines 'TILE' itself"),
    ],
)
def test_a_matrix_name_that_nothing_reads_is_an_error(spec, source, keys, cause):
    (result,) = verifier.check(spec(source + "\nvoid f() {}", keys + "\nmatrix = { TILE = [1] }")).results
    assert cause in result.error


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("#ifndef TILE\n#define TILE 4\n#endif", ""),
        ("#ifndef TUNED\n#define TILE 4\n#endif", ""),
        ('#if 0\n#include "other.h"\n#endif', ""),
        ("#define GET(x) TI##x\nint a = GET(LE);", ""),
        ('auto options = "-DTILE=4";', ""),
        ("", 'assume = ["TILE == 1"]'),
        ("int a = WIDTH;", 'defines = { WIDTH = "2 * TILE" }'),
    ],
)
def test_any_reader_of_a_matrix_name_will_do(spec, write, source, keys):
    write("other.h", "int a = TILE;")
    loaded = verifier.load(spec(source, keys + "\nmatrix = { TILE = [1] }"))
    assert check_matrix_is_read(loaded, {"TILE": 1}, [loaded.source]) is None


def database(write, *flags):
    entries = [{"file": "a.cu", "command": f"nvcc {each} -c a.cu -o {n}.o"} for n, each in enumerate(flags)]
    write("compile_commands.json", json.dumps(entries))


def test_each_way_that_the_build_compiles_a_source_is_checked(spec, write):
    database(write, "-DN=1", "-O3 -DN=1", "-DN=0")
    results = verifier.check(spec("int f() { int n = N; return 6 / n; }", 'compile_commands = "."')).results
    assert [(each.instance, each.verdict) for each in results] == [
        ({}, "proved"),
        ({"database.entry": 3}, "refuted"),
    ]


def test_each_entry_has_its_own_targets_and_the_specs_defines_win(spec, write):
    database(write, "-arch=sm_80 -DN=1", "-arch=sm_80 -DN=2", "-arch=sm_86")
    loaded = verifier.load(spec("", 'compile_commands = "."\ndefines = { N = 3 }'))
    assert instances(loaded) == [{}, {"database.entry": 3, "device.target": "sm_86"}]
