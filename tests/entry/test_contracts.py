import pytest

from verifier.errors import InputError

LAUNCH = """
{declaration}
void run(const float* x, float* y, int n) {{ scale<<<(n + 63) / 64, 64>>>(x, y, n + {extra}); }}
"""
DECLARED = "__global__ void scale(const float*, float*, int);"
DEFINED = "__global__ void scale(const float* from, float* to, int count) { to[-1] = 0; }"
SIZES = """
positive = ["n"]
assume = ["n <= 2**20"]
[buffers]
x = "n"
y = { size = "n", written = true }
"""
CONTRACT = """
[[contract]]
function = "scale"
reason = "it is written in assembly"
requires = ["grid.x * block.x >= count"]
reads = { from = "count" }
writes = { to = "count" }
"""
PARAMETERS = 'parameters = ["const float* from", "float* to", "int count"]'


@pytest.mark.parametrize("suffix", ["cu", "hip"])
@pytest.mark.parametrize(("declaration", "parameters"), [(DECLARED, PARAMETERS), (DEFINED, "")])
def test_a_contract_stands_in_for_a_kernel_and_is_shown_as_a_limit(
    check, faults, suffix, declaration, parameters
):
    result = check(LAUNCH.format(declaration=declaration, extra=0), SIZES + CONTRACT + parameters, suffix)
    assert faults(result) == []
    assert any("scale was not checked" in limit for limit in result.limits)


def test_a_caller_owes_what_a_contract_requires_and_touches(check, faults):
    result = check(LAUNCH.format(declaration=DECLARED, extra=1), SIZES + CONTRACT + PARAMETERS)
    assert faults(result) == [("out-of-bounds", {"n": 1}), ("assertion", {"n": 64})]
    assert "count = 65" in result.findings[1].message


def test_a_kernel_with_neither_source_nor_contract_is_unknown(check):
    result = check(LAUNCH.format(declaration=DECLARED, extra=0), SIZES)
    assert result.verdict == "unknown"
    assert "the kernel scale has no source" in result.undecided[0].reason


FUNCTION = "namespace lib { int pick(int, long); }\nint run(int n) { return 64 / lib::pick(n, 2); }"
PICK = '[[contract]]\nfunction = "pick"\nreason = "closed source"\n'


def test_parameters_that_do_not_match_the_call_are_refused(check):
    with pytest.raises(
        InputError, match=r"spec.toml:3: the contract of pick lists parameters that are not the 2"
    ):
        check(FUNCTION, PICK + 'parameters = ["int a", "int b"]')


@pytest.mark.parametrize("suffix", ["cu", "hip"])
def test_a_host_only_check_judges_launches_and_says_what_it_left_out(check, faults, suffix):
    code = LAUNCH.format(declaration=DEFINED, extra=0)
    result = check(code, "host_only = true" + SIZES, suffix)
    assert faults(result) == []
    assert result.limits[0].startswith("only the host side was checked")
    assert result.kernels == ("scale",)
    result = check(
        code,
        "host_only = true" + SIZES.replace('positive = ["n"]', "").replace('"n <=', '"0 <= n <='),
        suffix,
    )
    assert faults(result) == [("launch", {"n": 0})]


@pytest.mark.parametrize(
    "fetch",
    ["cudaMemcpy(&count, counter, 4, cudaMemcpyDeviceToHost)", "cudaMemcpyFromSymbol(&count, total, 4)"],
)
def test_a_host_only_check_knows_nothing_of_what_a_kernel_left(check, fetch):
    code = f"""
    __device__ int total = 1;
    __global__ void clear(int* counter) {{ *counter = total = 0; }}
    int run() {{
      int count = 1, *counter;
      cudaMalloc(&counter, 4);
      cudaMemcpy(counter, &count, 4, cudaMemcpyHostToDevice);
      clear<<<1, 1>>>(counter);
      {fetch};
      return 64 / count;
    }}
    """
    result = check(code, "host_only = true")
    assert (result.verdict, [each.kind for each in result.undecided]) == ("unknown", ["div-zero"])
