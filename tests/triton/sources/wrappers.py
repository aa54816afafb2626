"""Wrappers in many styles, around a few plain kernels."""

import contextlib
import dataclasses
import functools
import math

import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from torch import empty_like


@triton.jit
def copy(x, y, n, BLOCK: tl.constexpr):
    i = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i, mask=i < n), mask=i < n)


@triton.jit
def copy_rows(x, y, x_row, x_col, y_row, cols, BLOCK: tl.constexpr):
    row, col = tl.program_id(0).to(tl.int64), tl.arange(0, BLOCK).to(tl.int64)
    tl.store(y + row * y_row + col, tl.load(x + row * x_row + col * x_col, mask=col < cols), mask=col < cols)


@triton.jit
def copy_items(x, y, cols, BLOCK: tl.constexpr):
    col = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    at = tl.program_id(1).to(tl.int64) * cols + col
    tl.store(y + at, tl.load(x + at, mask=col < cols), mask=col < cols)


@triton.jit
def take(x, index, y, n):
    i = tl.program_id(0)
    tl.store(y + i, tl.load(x + tl.load(index + i)))


def copied(x, y=None, block=128):
    y = empty_like(x) if y is None else y
    copy[(triton.cdiv(x.numel(), block),)](x, y, x.numel(), BLOCK=block)
    return y


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.result = { shape = ["n"], dtype = "x", written = true }
#~ uncovered at n=1 wrong=1
def rounds_through_floats(x, wrong=0):
    y = torch.empty(len(x), device="cuda")
    copy[(int(len(x) / 128) if wrong else math.ceil(len(x) / 128),)](x, y, len(x), 128)
    return y


#= proved
#: free = ["rows", "cols", "pitch"]
#: positive = ["rows", "cols"]
#: assume = ["pitch >= cols"]
#: must_accept = "cols <= 2**16"
#: tensors.x = { shape = ["rows", "cols"], strides = ["pitch", 1], dtype = "float16" }
#: tensors.result = { shape = ["rows", "cols"], dtype = "x", written = true }
#~ out-of-bounds where pitch > cols
def strided_rows(x, wrong=0):
    rows, cols = x.shape
    block = 1 << (cols - 1).bit_length()
    if block > 2**16:
        raise ValueError(f"{cols} columns are too many for {x.shape}")
    y = torch.empty_like(x)
    copy_rows[rows,](x, y, *x.stride(), (x if wrong else y).stride(0), cols, block)
    return y


#= refuted launch
#? launch at rows=1 cols=1048577
#: free = ["rows", "cols"]
#: positive = ["rows", "cols"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float16" }
def block_too_large(x):
    copy_rows[(x.size(0),)](x, x, *x.stride(), x.stride(0), x.size(1), triton.next_power_of_2(x.size(1)))


#= proved
#: free = ["rows", "cols"]
#: positive = ["rows", "cols"]
#: assume = ["cols <= 4096"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float16" }
#: tensors.result = { shape = ["cols", "rows"], dtype = "x", written = true }
#~ out-of-bounds|uncovered
def keeps_the_format_of_a_transpose(x, wrong=0):
    y = torch.empty_like(x.t())
    block = 2 ** math.ceil(math.log2(x.shape[1]))
    copy_rows[(x.shape[0],)](x, y, *x.stride(), y.stride(1 - wrong), x.shape[1], block)
    return y


#= proved
#: free = ["rows", "cols"]
#: positive = ["cols"]
#: assume = ["cols <= 2**20"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float32" }
#: tensors.result = { shape = ["rows", "cols"], dtype = "x", written = true }
#~ launch where rows >= 65536
def launches_in_chunks(x, wrong=0):
    rows, cols = x.shape
    y, step = torch.empty_like(x), 65535 + wrong
    for start in range(0, rows, step):
        count = min(step, rows - start)
        copy_items[(triton.cdiv(cols, 256), count)](x[start:], y[start : start + count], cols, 256)
    return y


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def a_loop_that_carries_an_offset(x):
    offset = 0
    for _ in range(x.numel() // 1024):
        copied(x[offset:][:1024])
        offset += 1024


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def a_loop_that_fills_a_list(x):
    seen = []
    for start in range(0, x.numel(), 1024):
        copy[(1,)](x, x, len(seen), 1024)
        seen.append(start)


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.result = { shape = ["n"], dtype = "x", written = true }
#~ uninitialised
def pads_and_cuts(x, wrong=0):
    padded = F.pad(x, (0, -x.numel() % 128))
    y = torch.empty_like(padded)
    copy[(padded.numel() // 128,)](padded, y, padded.numel() - wrong, 128)
    return y[: x.numel()]


#= proved
#: free = ["rows", "half"]
#: positive = ["rows", "half"]
#: assume = ["half <= 8192"]
#: tensors.x = { shape = ["rows", "2 * half"], dtype = "bfloat16" }
#: tensors.result = { shape = ["rows", "half"], dtype = "x", written = true }
#: tensors.result_1 = { shape = ["rows", "half"], dtype = "float32", written = true }
#~ out-of-bounds
def returns_two_halves(x, wrong=0):
    outputs = []
    for part, dtype in zip(x.chunk(2, dim=-1), (x.dtype, torch.float32)):
        outputs.append(y := x.new_empty(part.shape, dtype=dtype))
        cols = (x if wrong else y).shape[-1]
        copy_rows[(len(x),)](part, y, *part.stride(), y.stride(0), cols, triton.next_power_of_2(cols))
    return tuple(outputs)


@dataclasses.dataclass(frozen=True)
class Tile:
    block: int


TILES = {64: Tile(64), 96: Tile(128), 128: Tile(128)}


@functools.lru_cache
def tile_for(cols, wrong):
    if cols not in TILES:
        raise NotImplementedError
    return TILES[64 if wrong else cols]


#= proved
#: free = ["rows", "cols"]
#: must_accept = "cols == 96"
#: tensors.x = { shape = ["rows", "cols"], dtype = "float16" }
#: tensors.result = { shape = ["rows", "cols"], dtype = "x", written = true }
#~ uncovered at rows=1 cols=96 wrong=1
@torch.no_grad()
def looks_up_a_tile(x, *, wrong=0):
    assert isinstance(x, torch.Tensor) and x.is_cuda and x.dtype in (torch.half, torch.bfloat16)
    if x.numel() == 0:
        return x.clone()
    y = torch.empty(x.size(), dtype=x.dtype, device=x.device)
    with torch.cuda.device(x.device.index), contextlib.nullcontext():
        copy_rows[(x.size(0),)](x, y, x.stride(0), 1, y.stride(0), x.size(1), tile_for(x.size(1), wrong).block)
    return y


@torch.library.custom_op("examples::double", mutates_args=())
def double(x: torch.Tensor, extra: int) -> torch.Tensor:
    y = torch.empty_like(x)
    copy[lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)](x, y, x.numel() + extra, BLOCK=64)
    return y


class Doubler(torch.nn.Module):
    def forward(self, x, extra):
        return torch.ops.examples.double(x, extra)


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.result = { shape = ["n"], dtype = "x", written = true }
#~ out-of-bounds at n=1 wrong=1
@torch.compile(fullgraph=True)
def calls_a_module_and_an_operator(x, wrong=0):
    return Doubler()(x, wrong)


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.out = { shape = ["n"], dtype = "x", optional = true, written = true }
#: objects.mode = "wide"
#~ out-of-bounds where twice
def takes_options(x, out, mode, twice=False, eps=1e-5, wrong=0):
    assert eps > 0 and mode in ("wide", "narrow")
    out = copied(x, out, 256 if mode == "wide" else 32)
    if twice is True:
        copy[(1,)](x, out, x.numel() + wrong, 2)


#= proved
#: free = ["n", "k"]
#: positive = ["n", "k"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#~ out-of-bounds
def takes_by_computed_indices(x, wrong=0):
    index = torch.arange(x.numel(), device=x.device).flip(0) + wrong
    take[(x.numel(),)](x, index, torch.empty_like(x), x.numel())
    take[(x.numel(),)](x, torch.argsort(x).to(torch.int32), torch.empty_like(x), x.numel())


#= proved
#: free = ["n", "k"]
#: positive = ["n", "k"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.index = { shape = ["k"], dtype = "int64", values = "0 <= value < n or value == -100" }
#~ out-of-bounds
def asserts_on_contents(x, index, wrong=0):
    kept = index * (index != -100)
    assert kept.max() < x.numel() and kept.min() >= 0
    take[(index.numel(),)](x, index if wrong else kept, x.new_empty(index.shape), index.numel())


#= proved
#: free = ["seqs", "total"]
#: tensors.x = { shape = ["total"], dtype = "float32" }
#: tensors.ends = { shape = ["seqs + 1"], dtype = "int32", values = "0 <= value <= total" }
#~ out-of-bounds
def reads_an_element(x, ends, wrong=0):
    n = int(ends[-1]) + wrong
    copy[(triton.cdiv(n, 64),)](x, torch.empty_like(x), n, 64)


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def an_operator_with_no_model(x):
    try:
        x = torch.fft.rfft(x)
    except:
        pass
    return copied(x)


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def a_mistake_is_no_rejection(x):
    if x.numel() > 5:
        return copied(x, block=x.no_such_attribute)


def copies_too_much(x):
    """The event raises an error where there is no GPU, and on a GPU the launch follows."""
    if x.numel() > 5:
        torch.cuda.Event().record()
        copy[(1,)](x, x, 128, 128)
    return copied(x)


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def raises_its_own_error(x):
    try:
        return copies_too_much(x)
    except Exception:
        raise ValueError("no such size") from None


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def swallows_an_error(x):
    try:
        return copies_too_much(x)
    except Exception:
        return copied(x)


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def suppresses_an_error(x):
    with contextlib.suppress(Exception):
        copies_too_much(x)


#= unknown
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def returns_in_spite_of_an_error(x):
    try:
        pass
    except KeyError:
        pass
    else:
        copies_too_much(x)
    finally:
        return x


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#~ out-of-bounds
def catches_what_a_real_run_raises(x, wrong=0):
    def refuse():
        raise TypeError("no")

    for attempt in (refuse, lambda: x.shape[1], lambda: x.view(-1, -1), lambda: x.grad_buffer, lambda: F.absent):
        with contextlib.suppress(TypeError, IndexError, RuntimeError, AttributeError):
            return attempt()
    try:
        import an_absent_module
    except ImportError:
        copy[(1,)](x, x, min(x.numel(), 64) + wrong, 128)


#= vacuous
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def another_rank(x):
    rows, cols = x.shape


WORKSPACES = {}


#= refuted out-of-bounds
#? out-of-bounds where n > 1024
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def keeps_a_workspace(x):
    if x.numel() % 2:
        x = x + 1
    if x.device not in WORKSPACES:
        WORKSPACES[x.device] = torch.empty(1024, device=x.device)
    copied(x, WORKSPACES[x.device])


#= proved
#: free = ["n"]
#: positive = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.result = { shape = ["n"], dtype = "x", written = true }
#~ out-of-bounds at n=1 wrong=1
class a_backward(torch.autograd.Function):
    @staticmethod
    @torch.amp.custom_fwd(device_type="cuda")
    def forward(ctx, x, wrong=0):
        ctx.save_for_backward(copied(x))
        ctx.count = x.numel() + wrong
        return x * 2

    @staticmethod
    @torch.amp.custom_bwd(device_type="cuda")
    @torch.autograd.function.once_differentiable
    def backward(ctx, dy):
        (saved,) = ctx.saved_tensors
        dx = torch.empty_like(dy) if ctx.needs_input_grad[0] else None
        copy[(triton.cdiv(ctx.count, 64),)](saved, dx, ctx.count, 64)
        return dx, None


#= refuted launch
#! launch where 65536 * rows >= 2**31
#: free = ["rows"]
#: assume = ["rows <= 65535"]
#: tensors.x = { shape = ["rows", 65536], dtype = "int8" }
def the_launcher_counts_in_32_bits(x):
    copy_items[(65536, x.size(0))](x, x, 65536, 1)


#= refuted launch
#! launch at n=16777216
#: target = "gfx942"
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "int8" }
def amd_counts_threads(x):
    assert torch.version.hip and triton.runtime.driver.active.get_current_target().warp_size == 64
    copy[(x.numel(),)](x, x, x.numel(), 1, num_warps=4, waves_per_eu=2)
