"""What kernels do, each behind the shortest wrapper."""

import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor


#= proved
#: free = ["rows", "cols"]
#: positive = ["rows", "cols"]
#: assume = ["rows <= 2**30", "cols <= 2**16"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float32" }
#: tensors.result = { shape = ["rows", "cols"], dtype = "x", written = true }
#~ overflow where rows * cols > 2**31
def persistent_softmax(x, wrong=0):
    y = torch.empty_like(x)
    programs = min(torch.cuda.get_device_properties(x.device).multi_processor_count * 4, x.shape[0])
    softmax_rows[(programs, 1, 1)](x, y, *x.shape, triton.next_power_of_2(x.shape[1]), wrong)
    return y


@triton.jit
def softmax_rows(x, y, rows, cols, BLOCK: tl.constexpr, WRONG: tl.constexpr):
    col = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=2):
        start = row * cols if WRONG else row.to(tl.int64) * cols
        value = tl.load(x + start + col, mask=col < cols, other=-float("inf"))
        value = libdevice.exp(value - tl.max(value, axis=0))
        tl.store(y + start + col, value / tl.sum(value), mask=col < cols)


#= refuted overflow
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def the_counter_of_a_loop_overflows(x):
    clear[(1,)](x, x.numel())


@triton.jit
def clear(x, n):
    for start in range(0, n, 1024):  #! overflow at n=2147482625
        tl.store(x + start, 0.0)


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32", written = true }
#~ out-of-bounds at n=1 wrong=1
def returns_early(x, wrong=0):
    guarded[(x.numel() // 2 + 1,)](x, x.numel() + wrong)


@triton.jit
def position(pid, second):
    if second:
        return pid * 2 + 1
    return pid * 2


@triton.jit
def guarded(x, n):
    pid = tl.program_id(0).to(tl.int64)
    if pid * 2 >= n:
        return
    tl.store(x + position(pid, pid < 0), 0.0)
    if pid * 2 + 1 < n:
        at = position(pid, pid >= 0)
    else:
        at = pid * 2
    tl.store(x + at, 0.0)


#= proved
#: free = ["tokens", "vocab", "dim"]
#: positive = ["tokens", "vocab", "dim"]
#: assume = ["dim <= 2**14", "tokens <= 2**20"]
#: tensors.table = { shape = ["vocab", "dim"], dtype = "float32" }
#: tensors.ids = { shape = ["tokens"], dtype = "int32", values = "-1 <= value < vocab" }
#~ overflow where vocab * dim > 2**31
def scatters_by_a_block_of_indices(table, ids, wrong=0):
    grid = triton.cdiv(len(ids), 32), triton.cdiv(table.shape[1], 64)
    scatter[grid](table, ids, len(ids), table.shape[1], wrong)


@triton.jit
def scatter(table, ids, tokens, dim, WRONG: tl.constexpr):
    token, col = tl.program_id(0) * 32 + tl.arange(0, 32), tl.program_id(1) * 64 + tl.arange(0, 64)
    row = tl.load(ids + token, mask=token < tokens, other=-1)
    if not WRONG:
        row = row.to(tl.int64)
    tl.atomic_add(table + row[:, None] * dim + col[None, :], 1.0, mask=(row >= 0)[:, None] & (col < dim)[None, :])


#= unknown
#: free = ["n"]
#: positive = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#: tensors.ids = { shape = [5], dtype = "int32", values = "0 <= value < n" }
def a_masked_lane_holds_anything(x, ids):
    without_other[(1,)](x, ids)


@triton.jit
def without_other(x, ids):
    lane = tl.arange(0, 8)
    tl.store(x + tl.load(ids + lane, mask=lane < 5), 0.0)


#= proved
#: free = ["rows"]
#: tensors.x = { shape = ["rows", 64], dtype = "float32" }
#: tensors.names = { shape = [64], dtype = "int32" }
def follows_a_stored_argmax(x, names):
    best = torch.empty(len(x), dtype=torch.int32, device=x.device)
    argmax[(len(x),)](x, best)
    look_up[(len(x),)](names, best, torch.empty_like(best))


@triton.jit
def argmax(x, best):
    row = tl.program_id(0).to(tl.int64)
    tl.store(best + row, tl.argmax(tl.load(x + row * 64 + tl.arange(0, 64)), axis=0))


@triton.jit
def look_up(names, best, y):
    tl.store(y + tl.program_id(0), tl.load(names + tl.load(best + tl.program_id(0))))


#= proved
#: free = ["n"]
#: positive = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#~ uninitialised at n=1 wrong=1
def sums_partial_results(x, wrong=0):
    parts = torch.empty(triton.cdiv(x.numel(), 1024) + wrong, device=x.device)
    partial_sums[(triton.cdiv(x.numel(), 1024),)](x, parts, x.numel())
    return parts.sum()


@triton.jit
def partial_sums(x, parts, n):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(parts + tl.program_id(0), tl.sum(tl.load(x + i, mask=i < n, other=0.0)))


#= proved
#: free = ["n"]
#: positive = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
#~ uninitialised at n=1 wrong=1
def adds_to_a_cleared_cell(x, wrong=0):
    total = (torch.empty if wrong else torch.zeros)((), device=x.device)
    add_up[(x.numel(),)](x, total, torch.zeros(1, dtype=torch.int32, device=x.device))


@triton.jit
def add_up(x, total, lock):
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total, tl.load(total) + tl.load(x + tl.program_id(0)))
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


#= proved
#: free = ["n", "queries"]
#: positive = ["n", "queries"]
#: assume = ["n <= 2**30"]
#: tensors.keys = { shape = ["n"], dtype = "int32" }
#: tensors.wanted = { shape = ["queries"], dtype = "int32" }
#~ out-of-bounds
def binary_search(keys, wanted, wrong=0):
    search[(len(wanted),)](keys, wanted, torch.empty_like(wanted), len(keys) + wrong)


@triton.jit(do_not_specialize=["n"])
def search(keys, wanted, found, n):
    key, low, high = tl.load(wanted + tl.program_id(0)), 0, n
    while low < high:
        middle = (low + high) // 2
        if tl.load(keys + middle) < key:
            low = middle + 1
        else:
            high = middle
    tl.store(found + tl.program_id(0), low)


#= proved
#: free = ["k", "n"]
#: positive = ["k", "n"]
#: assume = ["k * n < 2**31", "k <= 2**30", "n <= 2**30"]
#: tensors.b = { shape = ["k", "n"], dtype = "float16" }
#~ out-of-bounds
def a_step_that_is_never_taken_may_overflow(b, wrong=0):
    walk_down[(triton.cdiv(b.shape[1], 32),)](b, b.shape[0] + wrong, b.shape[1])


@triton.jit
def walk_down(b, k, n):
    depth, col = tl.arange(0, 32), tl.program_id(0) * 32 + tl.arange(0, 32)
    tile = b + depth[:, None] * n + col[None, :]
    for done in range(0, k, 32):
        tl.store(tile, 0.0, mask=(done + depth[:, None] < k) & (col[None, :] < n))
        tile += 32 * n


#= proved
#: free = ["rows", "cols"]
#: assume = ["rows <= 2**20", "cols <= 2**20"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float32" }
#~ out-of-bounds
def walks_in_nested_loops(x, wrong=0):
    walk_nested[(1,)](x, *x.shape, wrong)


@triton.jit
def walk_nested(x, rows, cols, WRONG: tl.constexpr):
    at = x + tl.arange(0, 4)
    for _ in range(rows):
        for _ in range(cols // 4):
            tl.store(at, 0.0)
            at += 4
        at += cols % 4 + WRONG
    last = x
    for _ in range(cols - 1, -1, -1):
        tl.store(last, 0.0, mask=rows > 0)
        last += 1


#= proved
#: free = ["batch", "heads", "seq", "dim"]
#: positive = ["batch", "heads", "seq", "dim"]
#: assume = ["batch * heads <= 4096", "seq <= 2**20"]
#: must_accept = "dim == 64"
#: tensors.q = { shape = ["batch", "heads", "seq", "dim"], dtype = "float16" }
#: tensors.k = { shape = ["batch", "heads", "seq", "dim"], dtype = "q" }
#: tensors.result = { shape = ["batch", "heads", "seq", "dim"], dtype = "q", written = true }
#~ out-of-bounds
def attends_through_block_pointers(q, k, wrong=0):
    assert q.shape[-1] in {16, 32, 64, 128}
    y = torch.empty_like(q)
    grid = triton.cdiv(q.shape[2], 64), q.shape[0] * q.shape[1]
    attend[grid](q, k, y, q.stride(1), q.shape[2], q.shape[3] ** -0.5, q.shape[3], wrong)
    return y


@triton.jit
def attend_to(total, rows, keys, end, scale, WRONG: tl.constexpr):
    for start in range(0, end, 32):
        start = tl.multiple_of(start, 32)
        block = tl.load(keys) if WRONG else tl.load(keys, boundary_check=(0,))
        total += tl.dot(tl.exp(tl.dot(rows, tl.trans(block)) * scale).to(tl.float16), block)
        keys = tl.advance(keys, (32, 0))
    return total


@triton.jit
def attend(q, k, y, head_stride, seq, scale, DIM: tl.constexpr, WRONG: tl.constexpr):
    tl.static_assert(DIM <= 128)
    top, head = tl.program_id(0) * 64, tl.program_id(1).to(tl.int64) * head_stride
    rows = tl.load(tl.make_block_ptr(q + head, (seq, DIM), (DIM, 1), (top, 0), (64, DIM), (1, 0)), boundary_check=(0,))
    keys = tl.make_block_ptr(k + head, (seq, DIM), (DIM, 1), (0, 0), (32, DIM), (1, 0))
    total = attend_to(tl.zeros([64, DIM], tl.float32), rows, keys, tl.minimum(top + 64, seq), scale, WRONG)
    out = tl.make_block_ptr(y + head, (seq, DIM), (DIM, 1), (top, 0), (64, DIM), (1, 0))
    tl.store(out, total.to(y.dtype.element_ty), boundary_check=(0,))


#= proved
#: free = ["rows", "cols"]
#: positive = ["rows", "cols"]
#: assume = ["rows <= 2**20", "cols <= 2**16"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float16" }
#: tensors.result = { shape = ["rows", "cols"], dtype = "x", written = true }
#~ misaligned where cols % 8
def copies_through_descriptors(x, wrong=0):
    y = torch.empty_like(x)
    triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    source = TensorDescriptor.from_tensor(x.new_empty(8, 8) if wrong else x, [32, 64])
    copy_tiles[(triton.cdiv(x.shape[0], 32), triton.cdiv(x.shape[1], 64))](source, y, *x.shape)
    return y


@triton.jit
def copy_tiles(source, y, rows, cols):
    target = tl.make_tensor_descriptor(y, shape=[rows, cols], strides=[cols, 1], block_shape=[32, 64])
    corner = [tl.program_id(0) * 32, tl.program_id(1) * 64]
    target.store(corner, source.load(corner))


#= proved
#: free = ["tokens", "heads", "half"]
#: positive = ["tokens", "heads", "half"]
#: assume = ["heads <= 256", "half <= 512"]
#: tensors.q = { shape = ["tokens", "heads", "2 * half"], dtype = "bfloat16", written = true }
#~ out-of-bounds|uncovered
def rotates_with_two_padded_axes(q, wrong=0):
    rotate[(len(q),)](q, q.shape[1], q.shape[2], WRONG=wrong)


@triton.heuristics({"PH": lambda a: triton.next_power_of_2(a["H"]), "PD": lambda a: triton.next_power_of_2(a["D"])})
@triton.jit
def rotate(q, H: tl.constexpr, D: tl.constexpr, PH: tl.constexpr, PD: tl.constexpr, WRONG: tl.constexpr):
    head, pair = tl.arange(0, PH)[:, None], tl.arange(0, PD // 2)[None, :]
    first, live = q + tl.program_id(0).to(tl.int64) * (H * D) + head * D + pair, (head < H) & (pair < D // 2)
    second = first + (PD if WRONG else D) // 2
    a, b = tl.load(first, mask=live), tl.load(second, mask=live)
    tl.store(first, b, mask=live)
    tl.store(second, -a, mask=live)


#= proved
#: free = ["pairs"]
#: tensors.x = { shape = ["pairs", 2], dtype = "float32" }
#~ out-of-bounds
def rearranges_lanes(x, wrong=0):
    swap_pairs[(triton.cdiv(len(x), 32),)](x, (len(x) + wrong, 2))


@triton.jit
def swap_pairs(x, shape):
    flat = tl.program_id(0).to(tl.int64) * 64 + tl.arange(0, 64)
    even, odd = tl.split(tl.reshape(flat, (32, 2)))
    live = even // 2 < shape[0]
    tl.store(x + even, tl.load(x + odd, mask=live), mask=live)
    tl.store(x + tl.join(even, odd), 0.0, mask=live[:, None])


#= refuted launch
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def one_becomes_a_constant(x):
    widen[(1,)](x, x.numel())


@triton.jit
def widen(x, n):
    tl.store(x + n.to(tl.int64) - 1, 0.0, mask=n > 0)  #! launch at n=1


#= refuted overflow
#: free = ["rows", "cols"]
#: positive = ["rows", "cols"]
#: tensors.x = { shape = ["rows", "cols"], dtype = "float16" }
def a_size_that_only_scales_data(x):
    average[(1,)](x, *x.shape)


@triton.jit
def average(x, rows, cols):
    tl.store(x, tl.load(x) / (rows * cols))  #! overflow where rows * cols >= 2**31


#= refuted div-zero
#: free = ["n"]
#: positive = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def a_divisor_that_feeds_only_data(x):
    scale_by_groups[(1,)](x, x.numel())


@triton.jit
def scale_by_groups(x, n):
    tl.store(x, tl.where(tl.load(x) > 0, 1024 // (n // 4), 0).to(tl.float32))  #! div-zero at n=1


#= proved
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "int32" }
#: tensors.counts = { shape = [256], dtype = "int32" }
#~ out-of-bounds|overflow
def hashes_into_a_table(x, counts, wrong=0):
    count_hashes[(len(x),)](x, counts, 255 + wrong * 256)


@triton.jit
def count_hashes(x, counts, LAST: tl.constexpr):
    h = (tl.load(x + tl.program_id(0)) + tl.program_id(0)).to(tl.uint32) * 2654435761
    tl.atomic_add(counts + ((h ^ (h >> 16)) & LAST), 1)
    tl.store(x + tl.program_id(0), tl.randint(7, tl.program_id(0)).to(tl.int32) * 1103515245)


#= proved
#: free = ["n"]
#: must_accept = "n >= 0"
#: assume = ["n <= 2**30"]
#: tensors.x = { shape = ["n"], dtype = "float32", written = true }
#~ out-of-bounds where tuned_fill_config
def skips_a_configuration_that_refuses(x, wrong=0):
    tuned_fill[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, len(x), WRONG=wrong)


@triton.autotune([triton.Config({"BLOCK": b}, num_warps=w) for b in (1, 512, 8) for w in (1, 2)], key=["n"])
@triton.heuristics({"EVEN": lambda a: a["n"] % (4 if a["WRONG"] else a["BLOCK"]) == 0})
@triton.jit
def tuned_fill(x, n, BLOCK: tl.constexpr, EVEN: tl.constexpr, WRONG: tl.constexpr):
    tl.static_assert(BLOCK <= 256)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + i, 0.0, mask=None if EVEN else i < n)


#= refuted assertion
#: free = ["n"]
#: tensors.x = { shape = ["n"], dtype = "float32" }
def tells_the_compiler_too_much(x):
    assuming[(1,)](x, len(x))


@triton.jit
def assuming(x, n):
    tl.assume(n > 0)  #! assertion at n=0


#= unknown
#: tensors.table = { shape = [4], dtype = "int64" }
def a_pointer_in_a_tensor(table):
    through_a_table[(4,)](table)


@triton.jit
def through_a_table(table):
    tl.store(tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32)), 0.0)
