"""Seeded wrappers against real PyTorch, and seeded kernels against Triton's interpreter."""

import itertools
import os
import random

import pytest
import torch

from verifier.engine import verify
from verifier.spec import load

SEEDS = range(int(os.environ.get("GUARDPROOF_TRITON_SEEDS", "12")))
IMPORTS = "import torch\nimport triton\nimport triton.language as tl\n"
STEPS = (
    "t.transpose(0, -1)",
    "t.movedim(0, -1)",
    "t.contiguous()",
    "t.clone()",
    "t.view(-1, t.shape[-1])",
    "t.reshape(t.shape[0], -1)",
    "t.flatten(0, -2)",
    "t.unsqueeze(1)",
    "t[None].expand(3, *t.shape)",
    "t[1:]",
    "t[..., ::2]",
    "t[..., :-1]",
    "t[-1]",
    "t.narrow(0, 1, 2)",
    "t.chunk(2, -1)[-1]",
    "t.unflatten(-1, (2, -1))",
    "torch.empty_like(t)",
    "t.new_zeros(t.shape[::-1])",
    "torch.cat([t, t], -1)",
    "t.sum(0)",
    "t.half()",
    "t * 2",
)


def _real_arguments(chain, size):
    """The stride of a dimension of one element, or of an empty tensor, addresses nothing."""
    t = torch.zeros(size)
    try:
        for step in chain:
            t = eval(step, {"torch": torch, "t": t})
    except (RuntimeError, IndexError):
        return None
    strides = {f"strides[{n}]": t.stride(n) for n in range(t.ndim) if t.shape[n] > 1 and t.numel()}
    return {f"shape[{n}]": each for n, each in enumerate(t.shape)} | strides | {"count": t.numel()}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_launch_gets_what_real_pytorch_would_give_it(seed, spec_of):
    """The kernel asserts the real values, and the check proves it from terms that hold for all sizes."""
    draw = random.Random(seed)
    chain = draw.sample(STEPS, 3)
    sizes = {tuple(draw.choice((1, 2, 3, 4, 6)) for _ in "abc") for _ in range(8)}
    real = {size: _real_arguments(chain, size) for size in sorted(sizes)}
    tests = {
        size: " & ".join(f"({name} == {n})" for name, n in zip("abc", size, strict=True)) for size in real
    }
    asserts = [
        f"    tl.device_assert(((({tests[size]}) == 0) | {f'({name} == {value})'}))\n"
        for size, found in real.items()
        for name, value in (found or {"count": -1}).items()
    ]
    code = f"""{IMPORTS}
@triton.jit(do_not_specialize=["a", "b", "c", "count"])
def expect(a, b, c, count, shape, strides):
{"".join(asserts)}
def run(x):
    t = x
    {"; ".join(f"t = {step}" for step in chain)}
    expect[(1,)](*x.shape, t.numel(), (*t.shape, 0, 0, 0), (*t.stride(), 0, 0, 0))
"""
    accepted = " or ".join(f"({tests[size].replace('&', 'and')})" for size in real if real[size]) or "False"
    settings = f"""
        free = ["a", "b", "c"]
        positive = ["a", "b", "c"]
        assume = ["a <= 9", "b <= 9", "c <= 9"]
        must_accept = "{accepted}"
        tensors.x = {{ shape = ["a", "b", "c"], dtype = "float32" }}
    """
    result = verify(spec_of(code, settings, "py"), {})[0]
    assert not result.findings, (chain, result.findings[0])
    assert result.verdict == "proved" or (accepted == "False" and result.verdict == "vacuous"), (
        chain,
        result,
    )


def _random_kernel(draw, name):
    def pick(right, *slips):
        return draw.choice(slips) if draw.random() < 0.12 else right

    block = draw.choice((2, 4))
    lanes = f"tl.arange(0, {block})"
    stride, limit = pick("m", "n", "(m + 1)"), pick("m", "m + 1", "n", "m - 1")
    column = draw.choice(("j", "(m - 1 - j)", "(j + row) % m", "j // 2", pick("j", "(j + 1)", "(m - j)")))
    copy = (
        f"tl.store(y + row * m + j, tl.load(x + row * {stride} + {column}, mask=j < {limit}), "
        f"mask=j < {pick('m', 'm + 1', 'm - 1')})"
    )
    blocks = pick(f"triton.cdiv(m, {block})", f"m // {block}", f"m // {block} + 1")
    grid, body = draw.choice(
        [
            (
                f"(n, {blocks})",
                f"row = tl.program_id(0)\n    j = tl.program_id(1) * {block} + {lanes}\n    {copy}",
            ),
            (
                "(n,)",
                f"row = tl.program_id(0)\n    for k in range({pick(0, 1)}, m, {pick(block, block + 1)}):\n"
                f"        j = k + {lanes}\n        {copy}",
            ),
            (
                f"(triton.cdiv(n, 2), {blocks})",
                f"row = tl.minimum(tl.program_id(0) * 2 + tl.arange(0, 2), {pick('n - 1', 'n')})[:, None]\n"
                f"    j = tl.program_id(1) * {block} + {lanes}[None, :]\n    {copy}",
            ),
        ]
    )
    return f"""
@triton.jit
def {name}_kernel(x, y, n, m):
    {body}

def {name}(x):
    (n, m), y = x.shape, torch.empty_like(x)
    {name}_kernel[{grid}](x, y, n, m)
    return y
"""


def test_verdicts_on_random_kernels_agree_with_concrete_runs(write, replayed):
    write("code.py", IMPORTS + "".join(_random_kernel(random.Random(seed), f"run{seed}") for seed in SEEDS))
    sizes = [{"n": n, "m": m} for n, m in itertools.product((1, 3), (1, 4, 5))]
    wanted, verdicts = [], set()
    for seed in SEEDS:
        text = f"""
            source = "code.py"
            entry = "run{seed}"
            free = ["n", "m"]
            positive = ["n", "m"]
            assume = ["n <= 20", "m <= 20"]
            tensors.x = {{ shape = ["n", "m"], dtype = "float32" }}
            tensors.result = {{ shape = ["n", "m"], dtype = "x", written = true }}
        """
        result = verify(spec := load(write(f"{seed}.toml", text)), {})[0]
        verdicts.add(result.verdict)
        wanted.append((spec, {}, sizes if result.verdict == "proved" else result.findings))
    assert verdicts == {"proved", "refuted"}
    assert [each for each in replayed(wanted) if each.outcome not in ("reproduced", "clean")] == []
