"""Ways to share out the numbers from `first` up to `end` among threads.

Each takes the index type, the counter's name, the text of `first + ` and the loop's body. It writes
the kernel and the launch, and returns how far past `end` its arithmetic can go.
"""

from soundness.fuzzing.draft import Draft, block

_BLOCKS = (2, 3, 4, 4, 8, 32)


def _thread_number(d: Draft, type_: str) -> str:
    if type_ in ("int", "unsigned"):
        return d.pick("blockIdx.x * blockDim.x + threadIdx.x", "threadIdx.x + blockDim.x * blockIdx.x")
    return f"({type_})blockIdx.x * blockDim.x + threadIdx.x"


def _guarded(d: Draft, i: str, body: list[str], leave: str) -> list[str]:
    if d.maybe():
        return block(f"if ({d.slip(d.below(i, 'end'), 'true')})", *body)
    return [f"if ({d.slip(f'{i} >= end', f'{i} > end', f'{i} == end')}) {leave};", *body]


def one_each(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    threads = d.pick(*_BLOCKS)
    d.kernel += [f"const {type_} {i} = {start}{_thread_number(d, type_)};", *_guarded(d, i, body, "return")]
    d.host.append(d.launch(d.rounded_up("count", threads), threads))
    return threads


def grid_stride(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    threads, most = d.pick(*_BLOCKS), d.pick(1, 2, 3, 4)
    first = f"{type_} {i} = {start}{_thread_number(d, type_)}"
    stride = d.pick("gridDim.x * blockDim.x", f"({type_})blockDim.x * gridDim.x", f"gridDim.x * {threads}")
    stride = d.slip(stride, "gridDim.x * blockDim.x + 1", "gridDim.x * blockDim.x * 2", "blockDim.x")
    d.kernel.append(f"const {type_} stride = {stride};")
    match d.pick("for", "for", "while", "forever", "do"):
        case "for":
            d.kernel += block(f"for ({first}; {d.below(i, 'end')}; {i} += stride)", *body)
        case "while":
            d.kernel += [f"{first};", *block(f"while ({d.below(i, 'end')})", *body, f"{i} += stride;")]
        case "forever":
            d.kernel += block(f"for ({first};; {i} += stride)", f"if (!({d.below(i, 'end')})) break;", *body)
        case _:
            d.kernel += [f"{first};", d.slip(f"if ({i} >= end) return;", "")]
            d.kernel += [*block("do", *body, f"{i} += stride;"), f"while ({d.below(i, 'end')});"]
    grid = d.least("int64_t", d.rounded_up("count", threads), str(most)) if d.maybe(0.7) else str(most)
    d.host.append(d.launch(grid, threads))
    return threads * most


def tiles(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    threads, items = d.pick(*_BLOCKS), d.pick(2, 3, 4)
    tile = threads * items
    d.kernel.append(f"const {type_} base = {start}({type_})blockIdx.x * {d.slip(tile, tile + 1, threads)};")
    place = d.pick(f"item * {threads} + threadIdx.x", f"threadIdx.x * {items} + item", None)
    if place is None:
        d.kernel.append(f"const {type_} stop = {d.least(type_, f'base + {tile}', 'end')};")
        head = f"for ({type_} {i} = base + threadIdx.x; {d.below(i, 'stop')}; {i} += blockDim.x)"
        d.kernel += block(head, *body)
    else:
        inner = [f"const {type_} {i} = base + {place};", *_guarded(d, i, body, d.pick("break", "continue"))]
        d.kernel += block(f"for (int item = 0; {d.below('item', str(items))}; ++item)", *inner)
    d.host.append(d.launch(d.rounded_up("count", tile), threads))
    return tile + threads


def persistent_tiles(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    threads, blocks = d.pick(*_BLOCKS), d.pick(1, 2, 3)
    d.extra["tiles"] = type_
    inner = [f"const {type_} {i} = {start}tile * {threads} + threadIdx.x;", *_guarded(d, i, body, "continue")]
    d.kernel += block(
        f"for ({type_} tile = blockIdx.x; {d.below('tile', 'tiles')}; tile += gridDim.x)", *inner
    )
    d.host += [f"const {type_} tiles = {d.rounded_up('count', threads)};", d.launch(str(blocks), threads)]
    return threads


def runs(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    """Each thread takes neighbours, so that their number depends on the size."""
    threads, blocks = d.pick(2, 3, 4), d.pick(1, 2)
    d.extra["share"] = type_
    d.kernel.append(f"const {type_} from = {start}({type_})({_thread_number(d, type_)}) * share;")
    d.kernel.append(f"const {type_} to = {d.least(type_, 'from + share', 'end')};")
    if d.maybe(0.7):
        d.kernel += block(f"for ({type_} {i} = from; {d.below(i, 'to')}; ++{i})", *body)
    else:
        head = f"for ({type_} next = to; {d.below('from', 'next')}; --next)"
        d.kernel += block(head, f"const {type_} {i} = {d.slip('next - 1', 'next')};", *body)
    d.host += [
        f"const {type_} share = {d.rounded_up('count', threads * blocks)};",
        d.launch(str(blocks), threads),
    ]
    return threads * blocks


def folded_grid(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    threads, width, axis = d.pick(*_BLOCKS), d.pick(1, 2, 3), d.pick("y", "z")
    number = (
        f"(({type_})blockIdx.{axis} * gridDim.{d.slip('x', axis)} + blockIdx.x) * blockDim.x + threadIdx.x"
    )
    d.kernel += [f"const {type_} {i} = {start}{number};", *_guarded(d, i, body, "return")]
    d.host.append(f"const {type_} height = {d.rounded_up('count', threads * width)};")
    d.require(
        d.slip(f"{d.count} <= {65535 * threads * width}", f"{d.count} <= {65536 * threads * width}", "")
    )
    d.host.append(d.launch(f"dim3({width}, {'height' if axis == 'y' else '1, height'})", threads))
    return threads * width


def host_loop(d: Draft, type_: str, i: str, start: str, body: list[str]) -> int:
    threads = d.pick(*_BLOCKS)
    is_long = any(high > 1000 for _, high in d.windows["n"])
    chunk = d.pick(4096, 10000) if is_long else d.pick(3, 5, 8)
    d.extra |= {"done": type_, "now": type_}
    inner = [f"const {type_} {i} = {start}done + lane;", *body]
    d.kernel += [
        f"const {type_} lane = {_thread_number(d, type_)};",
        *block(f"if ({d.below('lane', 'now')})", *inner),
    ]
    d.host += block(
        f"for ({type_} done = 0; {d.below('done', 'count')}; done += {d.slip(chunk, chunk + 1)})",
        f"const {type_} now = {d.least(type_, str(chunk), 'count - done')};",
        d.launch(d.rounded_up("now", threads), threads),
    )
    return threads


SCHEDULES = (
    one_each,
    one_each,
    grid_stride,
    grid_stride,
    tiles,
    persistent_tiles,
    runs,
    folded_grid,
    host_loop,
)
