from pathlib import Path

from ir.support import assert_well_formed, blocks_of, compiled, instructions_of, named

from verifier.ir.model import Function, Loop, Undefined


def parsed(folder: Path, text: str) -> Function:
    function = named(compiled(folder, text, host_only=True).host, "f")
    if not function.irreducible:
        assert_well_formed(function)
    return function


def phi_names(function: Function) -> list[str]:
    return [phi.name for block in blocks_of(function.body) for phi in block.phis]


def test_only_a_local_whose_address_is_taken_stays_in_memory(tmp_path: Path) -> None:
    function = parsed(tmp_path, "void g(int*); int f(int a) { int b = a, c = a; g(&c); return b + c; }")
    assert [each.detail.name for each in instructions_of(function, "alloca")] == ["c"]


def test_a_local_that_is_read_as_another_type_stays_in_memory(tmp_path: Path) -> None:
    function = parsed(tmp_path, "int f(float x) { return *reinterpret_cast<int*>(&x); }")
    assert len(instructions_of(function, "alloca")) == 1


def test_a_local_that_was_never_stored_is_undefined(tmp_path: Path) -> None:
    (leave,) = instructions_of(parsed(tmp_path, "int f() { int x; return x; }"), "ret")
    assert isinstance(leave.args[0], Undefined)


def test_a_loop_carries_only_what_is_live_and_changes(tmp_path: Path) -> None:
    function = parsed(
        tmp_path, "void f(int* p, int n) { for (int i = 0; i < n; ++i) { int t = i; p[t] = n; } }"
    )
    assert phi_names(function) == ["i"]


def test_a_value_leaves_its_loop_through_a_phi(tmp_path: Path) -> None:
    function = parsed(tmp_path, "int f(int n) { int x = 1; while (x < n) x *= 2; return x; }")
    _, loop, after = function.body
    assert isinstance(loop, Loop) and not isinstance(after, Loop)
    assert after.phis[0].incoming == {loop.header: loop.header.phis[0].result}


def test_a_temporary_that_leaves_its_loop_goes_through_a_phi_too(tmp_path: Path) -> None:
    text = "int g(); int f(int n) { for (;;) { n = g() + ({ if (g()) continue; 1; }); return n; } }"
    assert phi_names(parsed(tmp_path, text)) == [""]


def test_loops_nest_and_know_their_line(tmp_path: Path) -> None:
    text = "void f(int* p, int n) {\nfor (int i = 0; i < n; ++i)\nfor (int j = 0; j < i; ++j)\np[j] = 0;}"
    module = compiled(tmp_path, text, host_only=True).host
    (outer,) = (node for node in named(module, "f").body if isinstance(node, Loop))
    (inner,) = (node for node in outer.body if isinstance(node, Loop))
    assert inner.blocks < outer.blocks
    assert [module.place(loop.location).line for loop in (outer, inner)] == [2, 3]


def test_a_compound_loop_condition_becomes_direct_branches(tmp_path: Path) -> None:
    text = "void f(int* p, int n) { for (int i = 0; i < n && !(p[i] == 1 || p[i] == 2); ++i) p[i] = 0; }"
    assert phi_names(parsed(tmp_path, text)) == ["i"]


def test_leaving_a_scope_with_a_destructor_needs_no_switch(tmp_path: Path) -> None:
    text = """
        struct Lock { ~Lock(); };
        int f(int n) {
          for (int i = 0; i < n; ++i) {
            Lock lock;
            if (i == 3) continue;
            if (i == 5) break;
            if (i == 7) return 1;
          }
          return 0;
        }
    """
    assert not instructions_of(parsed(tmp_path, text), "switch")


def test_a_landing_pad_lists_what_it_catches(tmp_path: Path) -> None:
    text = "void g(); int f() { try { g(); } catch (int) { return 1; } catch (...) { return 2; } return 0; }"
    assert [each.detail.symbols for each in instructions_of(parsed(tmp_path, text), "landingpad")] == [
        ("_ZTIi", "")
    ]


def test_a_goto_into_a_loop_is_irreducible(tmp_path: Path) -> None:
    function = parsed(
        tmp_path, "int f(int n) { if (n) goto in; while (n < 9) { n += 2; in: ++n; } return n; }"
    )
    assert function.irreducible and not function.body
