import pytest

from verifier.errors import InputError
from verifier.replay.cases import Limits
from verifier.replay.plan import plan_findings, run_on_cpu

FILL = """
__global__ void fill(float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] = 0;
}
"""
PROBLEM = f"""{FILL}
enum class Mode {{ kExact, kOneMore }};
struct Extent {{ short rows; bool padded; }};
struct Problem {{ float* out; Extent extent; std::array<int, 2> sides; Mode mode; float scale; }};
struct Empty {{}};
bool small(const Problem& p) {{ return p.sides[0] <= 100 && p.sides[1] <= 100; }}
bool few(Extent spare, Problem p) {{ return p.extent.rows <= 9; }}
void run(Empty, Problem p, Extent spare, const int& more, const float* bias, cudaStream_t stream) {{
  int n = p.extent.rows * p.sides[0] * p.sides[1] + (p.mode == Mode::kOneMore && spare.padded ? more : 0);
  if (bias || p.scale != 0.5f) n = 0;
  fill<<<(n + 63) / 64, 64, 0, stream>>>(p.out, n);
}}
"""
SPEC = """
guard = ["small", "few"]
positive = ["p.extent.rows", "p.sides[0]", "p.sides[1]"]
[buffers]
"p.out" = {{ size = "p.extent.rows * p.sides[0] * p.sides[1]", written = true }}
[fixed]
"p.mode" = "{mode}"
"p.scale" = 0.5
more = 1
bias = "null"
"""


def test_structs_arrays_references_and_fixed_values_reach_the_entry_and_each_guard(check, faults):
    result = check(PROBLEM, SPEC.format(mode="Mode::kExact"))
    assert faults(result) == []
    assert "p.mode is Mode::kExact" in result.assumptions


def test_a_witness_names_each_field_and_replays(check, spec_of, faults):
    result = check(PROBLEM, SPEC.format(mode="kOneMore"))
    ((kind, witness),) = faults(result)
    assert kind == "out-of-bounds"
    assert (witness["p.sides[1]"], witness["p.mode"], witness["spare.padded"], witness["more"]) == (
        1,
        1,
        1,
        1,
    )
    (plan,) = plan_findings(spec_of(PROBLEM, SPEC.format(mode="kOneMore")), [result], Limits())
    assert [replay.outcome for replay in run_on_cpu(plan)] == ["reproduced"]


def test_a_pointer_is_one_struct_when_the_spec_names_its_fields(check, faults):
    code = "struct P { long a; int b[2]; };\nint run(const P* p) { return 100 / (p->b[1] - 7); }"
    ((kind, witness),) = faults(check(code, 'positive = ["p.b[1]"]'))
    assert (kind, witness["p.b[1]"]) == ("div-zero", 7)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[fixed]\nmode = "kThird"', "it can be fixed to kFirst, kSecond"),
        ("[fixed]\nn = 3000000000", "an integer from -2147483648 to 2147483647"),
        ("[fixed]\nmod = 1", "'mod' in 'fixed' is no parameter of run.*mode"),
        ('positive = ["n"]\n[fixed]\nn = 0', "cannot be in 'positive' too"),
        ("[fixed]\np.n = 1", 'goes in quotes: "p.n"'),
        ('assume = ["n[n] > 0"]', "only integers, names"),
        ('[buffers]\nx = { shape = ["n", 2], strides = [1] }', "one item in 'strides' for each in 'shape'"),
        ('instances = "List"', 'write entry = "run<Instance>"'),
        ('instances = "List>; int x"', "must name a C.. type"),
        ('[[contract]]\nfunction = "f"', "needs 'reason'"),
        ('[[contract]]\nfunction = "f"\nreason = "r"\nparameters = ["Thing* t"]', "is not a declaration"),
    ],
)
def test_a_wrong_setting_is_named(check, settings, message):
    with pytest.raises(InputError, match=message):
        check("enum Mode { kFirst, kSecond };\nvoid run(Mode mode, int n) {}", settings)


@pytest.mark.parametrize(("type", "more"), [("int", ""), ("long", ', values = "value > 0"')])
def test_only_plain_addresses_point_to_buffers(check, type, more):
    with pytest.raises(InputError, match="pointee_bytes needs 'x' to hold pointers or 64-bit integers"):
        check(f"void run({type}* x) {{}}", f'buffers.x = {{ size = "1", pointee_bytes = "4"{more} }}')


def test_lengths_need_a_table_of_starts(check):
    with pytest.raises(InputError, match="'x' needs both 'limit' and 'starts', which names another table"):
        check("void run(int* x) {}", 'buffers.x = { size = "1", starts = "y", limit = "4" }')


@pytest.mark.parametrize(("type", "more"), [("float", ""), ("int", ', values = "value < 3"')])
def test_only_plain_integers_have_a_sum(check, type, more):
    with pytest.raises(InputError, match="'sum' needs 'x' to be a contiguous table of integers"):
        check(f"void run({type}* x) {{}}", f'buffers.x = {{ size = "1", sum = "4"{more} }}')


def test_more_sources_are_linked_and_a_database_gives_their_flags(check, faults, write):
    write("other.cu", "int share(int n) { return 100 / (n - POLE); }")
    entries = (
        f'{{"file": "{name}.cu", "command": "nvcc -DPOLE=3 -c {name}.cu"}}' for name in ("code", "other")
    )
    write("compile_commands.json", f"[{', '.join(entries)}]")
    settings = 'sources = ["other.cu"]\ncompile_commands = "."\npositive = ["n"]'
    result = check("int share(int);\nint run(int n) { return share(n); }", settings)
    assert faults(result) == [("div-zero", {"n": 3})]


INSTANCES = """
template <class...> struct List {};
template <int Tile> struct Op { static bool takes(int n) { return n <= 1000; }
                                static constexpr int tile = Tile; };
template <int Last> using Ops = List<Op<64>, Op<2048>, Op<128>, Op<Last>>;
__global__ void nothing() {}
template <class T> void run(int n) { nothing<<<n, T::tile>>>(); }
"""
LISTED = 'entry = "run<Instance>"\nguard = "Instance::takes"\ninstances = "Ops<4096>"\npositive = ["n"]\n'


def test_every_instance_of_a_list_is_checked_and_a_shared_cause_is_told_once(check, spec_of, faults):
    result = check(INSTANCES, LISTED)
    assert faults(result) == [("launch", {"n": 1, "instance": 1})]
    assert result.findings[0].message.endswith("(instances 1, 3 of 4)")
    (plan,) = plan_findings(spec_of(INSTANCES, LISTED), [result], Limits())
    assert [replay.outcome for replay in run_on_cpu(plan)] == ["reproduced"]


def test_one_instance_can_be_chosen(check, faults):
    result = check(INSTANCES, LISTED + "[fixed]\ninstance = 2")
    assert faults(result) == []
    assert "instance is 2" in result.assumptions


def test_a_method_is_refused_with_advice(check):
    with pytest.raises(InputError, match="needs an object"):
        check("struct Op { void go(int n) {} };", 'entry = "Op::go"')
