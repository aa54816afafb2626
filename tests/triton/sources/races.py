"""Races between programs, and loops that never end."""

import torch
import triton
import triton.language as tl


@triton.jit
def sum_parts(x, y, cols, BLOCK: tl.constexpr, ATOMIC: tl.constexpr):
    row, col = tl.program_id(0).to(tl.int64), tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.sum(tl.load(x + row * cols + col, mask=col < cols, other=0.0))
    if ATOMIC:
        tl.atomic_add(y + row, total)
    else:
        tl.store(y + row, total)


@triton.jit
def add_windows(dy, dx, window, stride, BLOCK: tl.constexpr):
    output, k = tl.program_id(0).to(tl.int64), tl.arange(0, BLOCK)
    at = dx + output * stride + k
    tl.store(at, tl.load(at, mask=k < window) + tl.load(dy + output), mask=k < window)


@triton.jit
def normalise(x, y, total, cols, BLOCK: tl.constexpr):
    col, own = tl.arange(0, BLOCK), tl.program_id(0)
    divisor = tl.sum(tl.load(x + col, mask=col < cols, other=0.0))
    tl.store(y + own, tl.load(y + own) / divisor)
    tl.store(total, divisor)


@triton.jit
def set_flag(x, flag):
    if tl.load(x + tl.program_id(0)) > 0:
        tl.store(flag, 1)


@triton.jit
def negate(x, rows, step):
    first = 0
    while first < rows:
        tl.store(x + first, -tl.load(x + first))
        first += step


#= proved
#: judge_all = true
#: free = ["rows", "cols"]
#: assume = ["1 <= rows <= 2**20", "1 <= cols <= 2**16"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float32" }
#~ race at rows=1 cols=129 wrong=1
def a_split_sum(x, wrong=0):
    y = torch.zeros(len(x), device="cuda")
    sum_parts[len(x), triton.cdiv(x.shape[1], 128)](x, y, x.shape[1], 128, not wrong)


#= proved
#: judge_all = true
#: free = ["outputs"]
#: assume = ["1 <= outputs <= 2**20", "1 <= window <= 16", "1 <= stride <= 16"]
#: tensors.dy = { shape = ["outputs"], dtype = "float32" }
#~ race where window > stride
def windows(dy, window: int, stride: int, wrong=0):
    assert wrong or window <= stride
    dx = torch.zeros(len(dy) * stride + window, device="cuda")
    add_windows[len(dy),](dy, dx, window, stride, 16)


#= proved
#: judge_all = true
#: free = ["n"]
#: positive = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def a_flag(x):
    set_flag[len(x),](x, torch.zeros(1, dtype=torch.int32, device="cuda"))


#= proved
#: judge_all = true
#: free = ["rows"]
#: assume = ["1 <= rows <= 2**20", "1 <= cols <= 1024"]
#: tensors.x = { shape = ["rows"], dtype = "float32" }
#~ hang where cols > 256
def a_step_of_zero(x, cols: int, wrong=0):
    negate[1,](x, len(x), max(256 // cols, 1 - wrong))


#= proved
#: free = ["cols"]
#: assume = ["1 <= cols <= 64"]
#: tensors.x = { shape = ["cols"], dtype = "float32" }
def each_program_stores_one_total(x):
    y, total = torch.ones(2, device="cuda"), torch.empty(1, device="cuda")
    normalise[2,](x, y, total, len(x), 64)
