import re

import pytest

from verifier.errors import InputError
from verifier.spec import check_names, for_source, instances, load

HEAD = 'source = "k.cu"\nentry = "f"\n'


@pytest.fixture
def loaded(write):
    write("k.cu")
    return lambda text: load(write("s.toml", HEAD + text))


def test_only_source_and_entry_are_needed(loaded, tmp_path):
    spec = loaded("")
    assert (spec.source, spec.target, spec.std, spec.max_bytes) == (
        tmp_path / "k.cu",
        "sm_90",
        "c++17",
        2**40,
    )
    assert instances(spec) == [{}]


def test_tables_merge_lists_append_and_other_values_override(loaded, write, tmp_path):
    write("base/inc/h.h")
    write(
        "base/base.toml",
        """
        target = "sm_80"
        include = ["inc"]
        positive = ["n"]
        defines = { A = 1, B = 2 }
        buffers = { x = "n", y = { size = "n", written = true } }
        """,
    )
    spec = loaded(
        'extends = "base/base.toml"\ntarget = "sm_86"\npositive = ["m"]\ndefines = { B = 3 }\n'
        'buffers = { x = { read = true }, y = { bytes = "m" } }'
    )
    assert (spec.target, spec.positive, spec.defines) == ("sm_86", ("n", "m"), {"A": 1, "B": 3})
    assert spec.include == (tmp_path / "base/inc",)
    x, y = spec.buffers.values()
    assert (x.size.text, x.read, y.size, y.bytes.text, y.written) == ("n", True, None, "m", True)


def test_a_matrix_gives_every_combination(loaded):
    spec = loaded('[matrix]\nA = [1, 2]\nT = ["float"]')
    assert instances(spec) == [{"A": 1, "T": "float"}, {"A": 2, "T": "float"}]


def test_lets_may_stand_in_any_order(loaded):
    assert list(loaded('[let]\nb = "a + 1"\na = "n"').let) == ["a", "b"]


def test_crlf_a_bom_and_comments_in_any_script_change_nothing(loaded, tmp_path):
    clean = loaded('assume = ["n > 1"]\n')
    text = clean.path.read_text().replace("\n", "  # größe 尺寸\r\n")
    clean.path.write_bytes(text.encode("utf-8-sig"))
    assert load(clean.path) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('postive = ["n"]', "s.toml:3: unknown key 'postive'; did you mean 'positive'?"),
        ('positive = "n"', "must be a list, not a string; put it in [ ]"),
        ('target = "sm90"', "unknown target 'sm90'. The choices are sm_70"),
        ('expect = ["oob"]', "unknown kind 'oob'"),
        ('include = ["nowhere"]', "no such folder"),
        ('extends = "s.toml"', "forms a cycle"),
        ("guard = ", "invalid TOML"),
        ('guard =\u00a0"g"', "s.toml:3: invalid TOML: Invalid value; column 8 holds a no-break space"),
        ('[let]\na = "b"\nb = "a"', "depends on itself"),
        ('[buffers]\nx = "n"\nassume = ["n > 1"]', "s.toml:5: 'assume' must stand above the first [table]"),
        ('[buffers]\nx = "?"', "with the size of buffer 'x'"),
        ("[buffers]\nx = { written = true }", "needs 'size' or 'bytes'"),
        ('[buffers]\nx = { size = "n", align = 3 }', "power of two"),
        ("[matrix]\nT = []", "nothing would be checked"),
        ('defines = { A = "1\\n#include <x>" }', "one line of printable text"),
        ('reproduce = "run {n.__class__}"', "plain {name} fields"),
        ('[[allow]]\nkind = "wrap"\nfunction = "h"', "needs 'reason'"),
        ('[[waive]]\ncode = "asm"', "needs 'reason'"),
        ('[[waive]]\nreason = "fine"', "needs 'code'"),
        pytest.param("# " + "x" * 2**20, "at most 1048576 bytes", id="size"),
        pytest.param(
            "[matrix]\n" + "".join(f"M{n} = [1, 2]\n" for n in range(40)), "10000 instances", id="matrix"
        ),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(loaded, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        loaded(text)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('assume = ["row > 1"]', "unknown name 'row'; did you mean 'rows'?"),
        ('positive = ["row"]', "unknown name 'row' in 'positive'"),
        ('reproduce = "run {row}"', "unknown name 'row' in 'reproduce'"),
        ('assume = ["result > 1"]', "known only in 'ensure'"),
        ('free = ["rows"]', "already a parameter of f"),
        ('defines = { T = "float" }\nassume = ["T > 1"]', "the macro 'T' is not an integer"),
    ],
)
def test_names_are_checked_against_the_parameters(loaded, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        check_names(loaded(text), ["rows"], {})


def test_a_source_alone_makes_an_inferred_spec(write):
    spec = for_source(write("k.hip"), "f", guards=["g"])
    assert (spec.target, spec.guards) == ("gfx942", ("g",))
    with pytest.raises(InputError, match=re.escape("did you mean 'k.hip'")):
        for_source(spec.source.with_name("k.hpi"), "f")
