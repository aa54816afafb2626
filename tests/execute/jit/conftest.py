from textwrap import dedent

import pytest

from verifier import spec as specs
from verifier.engine import verify

ADAPTER = """\
#include <guardproof/jit.h>
#include <iomanip>
#include <map>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
using std::to_string;
void run(float* x, size_t n, size_t m) {{
    std::string options, name = "k";
    std::vector<size_t> global{{1}}, local{{1}};
{host}
    guardproof::launch("{file}", name, options, global, local, x);
}}
"""


@pytest.fixture
def check_spec(write):
    """The results of a spec's instances."""

    def check_spec(text: str):
        spec = specs.load(write("spec.toml", text))
        return [verify(spec, instance)[0] for instance in specs.instances(spec)]

    return check_spec


@pytest.fixture
def solver(write):
    """Write a host that launches `k(x)` in one thread, and return its spec's text. `x` has `n` elements."""

    def solver(host: str, kernel: str, file="k.hip", top="", tables="") -> str:
        write(file, kernel)
        write("host.cpp", ADAPTER.format(host=dedent(host), file=file))
        head = 'source = "host.cpp"\nentry = "run"\npositive = ["n", "m"]'
        return f'{head}\n{top}\n[buffers]\nx = "n"\n{tables}'

    return solver


@pytest.fixture
def check(solver, check_spec):
    def check(*arguments, **keywords):
        (result,) = check_spec(solver(*arguments, **keywords))
        return result

    return check
