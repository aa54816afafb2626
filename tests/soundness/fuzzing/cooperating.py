"""Kernels whose blocks have a shape of their own: shared memory, barriers, grids of several dimensions."""

from soundness.fuzzing.draft import INDEX_TYPES, ROOT, SHORT, TOP, Draft, block


def _shared(d: Draft, floats: str, most: int) -> str:
    """Declare `shared`, and return the launch's third parameter."""
    if d.maybe():
        d.kernel.append(f"__shared__ float shared[{d.slip(most, most - 1, most // 2)}];")
        return ""
    d.kernel.append("extern __shared__ float shared[];")
    return d.slip(f"{floats} * sizeof(float)", floats, f"({floats} - 1) * sizeof(float)")


def _threads(d: Draft, most: int, size: str) -> None:
    if d.maybe():
        d.host.append(f"const int threads = {most};")
    else:
        test = d.slip(f"threads < {most}", f"threads <= {most}")
        d.host += [
            "int threads = 2;",
            f"while (threads < {size} && {test}) {d.pick('threads *= 2', 'threads <<= 1')};",
        ]


def reduction(d: Draft) -> None:
    d.size("n", (0, 3))
    d.size("m", (0, 20))
    d.buffer("x", "n * m", read=True)
    d.buffer("y", "n", written=True)
    most, counter = d.pick(4, 8, 16), d.pick(*INDEX_TYPES)
    _threads(d, most, "m")
    shared = _shared(d, "threads", most)
    row = d.times("blockIdx.x", d.slip("m", "n"), "(int64_t)n * m")
    d.kernel += [f"const {counter} me = threadIdx.x;", "float sum = 0;"]
    d.kernel += block(f"for (int64_t c = me; {d.below('c', 'm')}; c += blockDim.x)", f"sum += x[{row} + c];")
    d.kernel += ["shared[me] = sum;", "__syncthreads();"]
    halving = f"for ({counter} s = blockDim.x{d.slip(' / 2', '')}; s > 0; {d.pick('s >>= 1', 's /= 2')})"
    doubling = f"for ({counter} s = 1; {d.below('s', 'blockDim.x')}; s *= 2)"
    d.kernel += d.pick(
        block(halving, f"if ({d.below('me', 's')}) shared[me] += shared[me + s];", "__syncthreads();"),
        block(doubling, "if (me % (2 * s) == 0) shared[me] += shared[me + s];", "__syncthreads();"),
        block(
            doubling,
            f"if ({d.below('2 * s * me', 'blockDim.x')}) shared[2 * s * me] += shared[2 * s * me + s];",
            "__syncthreads();",
        ),
        block(doubling, f"sum += me {d.slip('>=', '!=')} s ? shared[me - s] : 0;", "__syncthreads();"),
        block(halving, "sum += shared[me ^ s];", "__syncthreads();"),
    )
    d.kernel.append(f"if (me == {d.slip(0, 2)}) y[blockIdx.x] = shared[0];")
    d.host.append(d.launch("n", "threads", shared))


def halo(d: Draft) -> None:
    d.size("n", (-1, 30))
    d.size("k", (-1, 4), least=0)
    d.buffer("x", "n", read=True)
    d.buffer("y", "n", written=True)
    threads, radius = d.pick(4, 6, 8), d.pick(1, 2, 3)
    d.require(d.slip(f"k <= {radius}", f"k <= {radius + 1}"))
    d.bound("(int64_t)n", "int", 2 * threads)
    shared = _shared(d, f"({threads} + 2 * k)", threads + 2 * radius)
    d.kernel.append("const int base = blockIdx.x * blockDim.x, me = threadIdx.x;")
    d.kernel += block(
        f"for (int s = me; {d.below('s', f'{threads} + 2 * k')}; s += {threads})",
        "const int at = base + s - k;",
        f"shared[s] = {d.slip('at >= 0 && ', '')}{d.below('at', 'n')} ? x[at] : 0;",
    )
    d.kernel += ["__syncthreads();", "float sum = 0;"]
    d.kernel += block(
        "for (int tap = -k; tap <= k; ++tap)", f"sum += shared[me + {d.slip('k', '2 * k', '0')} + tap];"
    )
    d.kernel.append(f"if ({d.below('base + me', 'n')}) y[base + me] = sum;")
    d.host.append(d.launch(d.rounded_up("n", threads), threads, shared))


def tiled_transpose(d: Draft) -> None:
    d.size("n", (0, 9))
    d.size("m", (0, 9))
    d.buffer("x", "n * m", read=True)
    d.buffer("y", "n * m", written=True)
    side, type_ = 4, d.pick(*INDEX_TYPES)
    rows = d.pick(1, 2, 4)
    d.bound("(int64_t)n * m", type_, side)
    d.require(f"n <= {65535 * side}")
    d.kernel.append(f"__shared__ float tile[{d.slip(side, side - 1)}][{side + d.pick(0, 1)}];")
    head = f"for (int j = threadIdx.y; {d.below('j', str(side))}; j += {d.slip(rows, 2 * rows)})"
    for outer, inner, height, width, move in (
        ("y", "x", "n", "m", "tile[j][threadIdx.x] = x[r * m + c];"),
        ("x", "y", "m", "n", f"y[r * {d.slip('n', 'm')} + c] = tile[threadIdx.x][j];"),
    ):
        place = (
            f"const {type_} r = blockIdx.{outer} * {side} + j, c = blockIdx.{inner} * {side} + threadIdx.x;"
        )
        test = f"if ({d.below('r', height)} && {d.below('c', d.slip(width, height))})"
        d.kernel += [*block(head, place, f"{test} {move}"), "__syncthreads();"]
    across, down = d.slip(("m", "n"), ("n", "m"))
    grid = f"dim3({d.rounded_up(f'(int64_t){across}', side)}, {d.rounded_up(f'(int64_t){down}', side)})"
    d.host.append(d.launch(grid, f"dim3({side}, {rows})"))


def rows_on_the_grid(d: Draft) -> None:
    d.size("n", (0, 3), d.pick(SHORT, SHORT, ROOT))
    d.size("m", (0, 3))
    d.size("p", (2, 3), d.pick(ROOT, SHORT, TOP))
    d.require(d.slip("m <= p", ""))
    d.buffer("x", "(n - 1) * p + m")
    d.buffer("y", "n * m", written=True)
    axis, type_ = d.pick("y", "z"), d.pick(*INDEX_TYPES)
    d.bound("(int64_t)n * m", type_, 65535)
    move = f"if ({d.below('c', 'm')}) y[r * m + c] = x[{d.times('r', 'p', '(int64_t)n * p')} + c];"
    d.kernel.append(f"const {type_} c = blockIdx.x * blockDim.x + threadIdx.x;")
    if d.maybe():
        d.require(d.slip("n <= 65535", "n <= 65536", ""))
        d.kernel += [f"const {type_} r = blockIdx.{axis};", move]
        height = "n"
    else:
        d.kernel += block(
            f"for ({type_} r = blockIdx.{axis}; {d.below('r', 'n')}; r += gridDim.{axis})", move
        )
        height = d.least("int", "n", str(d.slip(d.pick(2, 65535), 65536)))
    d.host.append(d.launch(f"dim3({d.rounded_up('m', 2)}, {'' if axis == 'y' else '1, '}{height})", 2))


def block_for_each_row(d: Draft) -> None:
    """The block's size and its shared memory follow the row, up to the target's limits."""
    d.size("n", (0, 2))
    d.size("m", (-1, 5), (1023, 1025), d.pick(ROOT, TOP))
    d.buffer("x", "n * m", read=True)
    d.buffer("y", "n * m", written=True)
    d.require(d.slip("m <= 1024", "m <= 1025", "m * 4 <= 4096"))
    warp = d.pick(1, 32, 64)
    d.host.append(f"const int threads = {d.rounded_up('m', warp)} * {warp};")
    shared = _shared(d, "m", 1024)
    at = f"{d.times('blockIdx.x', 'm', '(int64_t)n * m')} + threadIdx.x"
    d.kernel += [f"if ({d.below('threadIdx.x', 'm')}) shared[threadIdx.x] = x[{at}];", "__syncthreads();"]
    d.kernel.append(
        f"if ({d.below('threadIdx.x', 'm')}) y[{at}] = shared[{d.slip('m - 1', 'm')} - threadIdx.x];"
    )
    d.host.append(d.launch("n", "threads", shared))
