"""What a thread does with item `i`. Each sets the sizes, the buffers and the count, and returns its lines."""

from soundness.fuzzing.draft import INDEX_TYPES, MAY_WRAP, ROOT, SHORT, SIGNED_OF, TOP, Draft, block

_ROWS = "(int64_t)n * m"


def _length(d: Draft) -> None:
    d.size("n", (-1, 40), *(d.large(ROOT, SHORT) if d.maybe(0.3) else ()))
    d.count = "(int64_t)n"


def _matrix(d: Draft) -> None:
    d.size("n", (-1, 9), *([d.pick(ROOT, SHORT)] if d.maybe(0.3) else ()))
    d.size("m", (0, 5))
    d.count = _ROWS


def _pitch(d: Draft, least: int = 1) -> None:
    d.size("p", (0, 3), *d.large(ROOT, SHORT, TOP, TOP), least=least)


def copy(d: Draft, type_: str) -> list[str]:
    _length(d)
    d.buffer("x", "n", read=True)
    d.buffer("y", "n", written=True)
    mirrored = d.slip("n - 1 - i", "n - i", "n - 2 - i")
    return [d.pick("y[i] = x[i];", f"y[{mirrored}] = x[i];", f"*(y + i) = x[{mirrored}];", "y[i] += x[i];")]


def rotate(d: Draft, type_: str) -> list[str]:
    d.size("n", (0, 12))
    _pitch(d, least=0)
    d.count = "(int64_t)n"
    d.buffer("x", "n")
    d.buffer("y", "n", written=True)
    if d.maybe():
        return [f"y[i] = x[({d.slip('(int64_t)', '', '(int)')}i + p) % {d.slip('n', '(n + 1)', '(n - 1)')}];"]
    return [
        "int64_t from = (int64_t)i - p % n;",
        d.slip("if (from < 0) from += n;", "", "if (from <= 0) from += n;"),
        "y[i] = x[from];",
    ]


def strided(d: Draft, type_: str) -> list[str]:
    d.size("n", (0, 5), d.pick(ROOT, SHORT))
    _pitch(d)
    d.count = "(int64_t)n"
    d.buffer("x", "(n - 1) * p + 1")
    d.buffer("y", "n", written=True)
    return [f"y[i] = x[{d.times('i', 'p', '(int64_t)(n - 1) * p')}];"]


def sampled(d: Draft, type_: str) -> list[str]:
    step = d.pick(2**20, 2**24, 10**7, 3 * 2**22)
    d.size("n", (-1, 2), (step - 1, step + 1), TOP)
    d.count = d.rounded_up(d.slip("(int64_t)n", "n"), step)
    d.buffer("x", "n")
    d.buffer("y", f"cdiv(n, {step})", written=True)
    wide = d.slip("(int64_t)", "")
    last = d.least("int64_t", f"({wide}i + 1) * {step}", "n")
    return [d.pick(f"y[i] = x[i * {step}];", f"y[i] = x[{last} - 1];")]


def transpose(d: Draft, type_: str) -> list[str]:
    _matrix(d)
    d.buffer("x", "n * m", read=True)
    d.buffer("y", "n * m", written=True)
    other = f"c * {d.slip('n', 'm', '(n + 1)')} + r"
    return [
        *d.split(type_, "i", d.slip("m", "n"), "r", "c"),
        d.pick(f"y[{other}] = x[i];", f"y[i] = x[{other}];"),
    ]


def pitched(d: Draft, type_: str) -> list[str]:
    d.size("n", (0, 3), *([d.pick(ROOT, SHORT)] if d.maybe() else ()))
    d.size("m", (0, 3))
    d.size("p", (1, 3), *d.large(ROOT, TOP))
    d.require(d.slip("p >= m", ""))
    d.count = _ROWS
    d.buffer("x", d.pick("n * p", "(n - 1) * p + m"))
    d.buffer("y", "n * m", written=True)
    return [*d.split(type_, "i", "m", "r", "c"), f"y[i] = x[{d.times('r', 'p', '(int64_t)n * p')} + c];"]


def permute(d: Draft, type_: str) -> list[str]:
    for name in "nmk":
        d.size(name, (0, 5))
    d.count = "(int64_t)n * m * k"
    d.buffer("x", "n * m * k", read=True)
    d.buffer("y", "n * m * k", written=True)
    if d.maybe():
        lines = [*d.split(type_, "i", "k", "rest", "c"), *d.split(type_, "rest", d.slip("m", "n"), "a", "b")]
    else:
        lines = [
            *d.split(type_, "i", "(m * k)", "a", "rest"),
            *d.split(type_, "rest", d.slip("k", "m"), "b", "c"),
        ]
    (u, _), (v, middle), (w, inner) = d.random.sample([("a", "n"), ("b", "m"), ("c", "k")], 3)
    middle = d.slip(middle, inner)
    other = d.pick(
        f"({u} * {middle} + {v}) * {inner} + {w}", f"{w} + {v} * {inner} + {u} * {inner} * {middle}"
    )
    return [*lines, d.pick(f"y[{other}] = x[i];", f"y[i] = x[{other}];")]


def packed(d: Draft, type_: str) -> list[str]:
    _length(d)
    shift = d.pick(1, 2, 3, 5)
    width = 1 << shift
    mask = d.slip(width - 1, width, 2 * width - 1)
    high = d.pick(f"(i >> {shift})", f"(i / {width})")
    d.buffer("y", "n", written=True)
    match d.pick("word", "lanes", "swizzle", "planes"):
        case "word":
            d.buffer("x", d.slip(f"cdiv(n, {width})", f"n // {width}"), read=True)
            return [f"y[i] = x[{high}] * (float)(1u << (i & {d.slip(31, 63)}));"]
        case "lanes":
            d.buffer("x", "n")
            return [f"y[({high} << {shift}) {d.pick('+', '|')} (i & {mask})] = x[i & ~({type_}){width - 1}];"]
        case "swizzle":
            d.buffer("x", d.slip(f"cdiv(n, {width}) * {width}", "n"))
            return [f"y[i] = x[i ^ {d.pick(1, width - 1, f'({high} & {width - 1})')}];"]
    d.buffer("x", f"cdiv(n, {width}) * {width}")
    return [f"y[i] = x[(i & {mask}) * {d.rounded_up('n', width)} + {high}];"]


def window(d: Draft, type_: str) -> list[str]:
    d.size("n", (0, 12))
    d.size("k", (0, 4), least=0)
    signed, step = SIGNED_OF[type_], d.pick(1, 1, 2, 3)
    d.count = d.rounded_up("(int64_t)n", step) if step > 1 else "(int64_t)n"
    d.buffer("x", "n")
    d.buffer("y", f"cdiv(n, {step})", written=True)
    centre, low = f"i * {step}" if step > 1 else "i", d.slip("at >= 0", "at >= -1", "true")
    read = d.pick(
        [f"if ({low} && {d.below('at', 'n')}) sum += x[at];"],
        [f"if (!({low})) continue;", f"if (!({d.below('at', 'n')})) break;", "sum += x[at];"],
        [f"if ({d.below('(size_t)at', '(size_t)n')}) sum += x[at]; {MAY_WRAP}"],
        [f"sum += x[std::max<{signed}>({d.slip(0, -1)}, {d.least(signed, 'at', 'n - 1')})];"],
    )
    if d.maybe(0.25):
        ends = [f"const {signed} low = std::max<{signed}>(({signed})({centre}) - k, {d.slip(0, -1)});"]
        ends.append(f"const {signed} high = {d.least(signed, f'{centre} + k + 1', 'n')};")
        loop = [*ends, *block(f"for ({signed} at = low; {d.below('at', 'high')}; ++at)", "sum += x[at];")]
    else:
        head = d.pick("for (int tap = 0; tap <= 2 * k; ++tap)", "for (int tap = 2 * k; tap >= 0; --tap)")
        loop = block(head, f"const {signed} at = {centre} + tap - k; {MAY_WRAP}", *read)
    return ["float sum = 0;", *loop, "y[i] = sum;"]


def row_walk(d: Draft, type_: str) -> list[str]:
    _matrix(d)
    d.count = "(int64_t)n"
    counter = d.pick(*INDEX_TYPES)
    row = f"const float* row = x + {d.times('i', d.slip('m', 'n'), _ROWS)};"
    last = d.slip("m - 1", "m")
    whole = [
        block(f"for ({counter} c = {d.slip(0, 1)}; {d.below('c', 'm')}; ++c)", "sum += row[c];"),
        block(
            f"for (const float* at = row; at {d.pick('<', '!=')} row + {d.slip('m', 'm + 1')}; ++at)",
            "sum += *at;",
        ),
        block(f"for (int c = {last}; c {d.slip('>=', '>')} 0; --c)", "sum += row[c];"),
        [f"int left = {d.slip('m', 'm + 1', 'm - 1')};", *block("while (left-- > 0)", "sum += *row++;")],
        [
            f"{counter} c = 0;",
            *block(f"for (; c + {d.slip(1, 0)} < m; c += 2)", "sum += row[c] + row[c + 1];"),
            d.slip("if (c < m) sum += row[c];", "", "sum += row[c];"),
        ],
    ]
    partial = [
        block(
            f"for ({counter} s = 1; {d.below('s', 'm')}; {d.pick('s *= 2', 's <<= 1', 's += s')})",
            "sum += row[s];",
        ),
        block(f"for ({counter} s = {last}; s > 0; {d.pick('s /= 2', 's >>= 1')})", "sum += row[s];"),
        [
            f"int low = 0, high = {d.slip('m', 'm + 1')};",
            *block(
                "while (low < high)",
                f"const int middle = {d.pick('(low + high) / 2', 'low + ((high - low) >> 1)')};",
                "if (row[middle] < 2.f) low = middle + 1; else high = middle;",
            ),
        ],
    ]
    loop = d.pick(*whole, *partial)
    d.buffer("x", "n * m", **({"read": True} if loop in whole else {}))
    d.buffer("y", "n", written=True)
    return [row, "float sum = 0;", *loop, "y[i] = sum;"]


def local_array(d: Draft, type_: str) -> list[str]:
    _matrix(d)
    d.count, slots = "(int64_t)n", d.pick(2, 3, 4)
    d.buffer("x", "n * m", read=True)
    d.buffer("y", "n * m", written=True)
    at = d.times("i", "m", _ROWS)
    if d.maybe():
        d.require(d.slip(f"m <= {slots}", f"m <= {slots + 1}", ""))
        slot = "c"
    else:
        slot = f"c % {d.slip(slots, slots + 1)}"
    return [
        f"float kept[{slots}];",
        *block(f"for (int c = 0; {d.below('c', 'm')}; ++c)", f"kept[{slot}] = x[{at} + c];"),
        *block(f"for (int c = 0; {d.below('c', 'm')}; ++c)", f"y[{at} + c] = kept[{slot}];"),
    ]


def gather(d: Draft, type_: str) -> list[str]:
    d.size("n", (0, 4))
    d.size("m", (1, 2), d.pick(ROOT, SHORT))
    d.size("p", (1, 2), d.pick(ROOT, SHORT, TOP))
    d.count, d.largest_id = "(int64_t)n", d.slip("m - 1", "m")
    d.buffer("x", "m * p")
    d.buffer("y", "n", written=True)
    d.buffer("ids", "n", values=f"0 <= value <= {d.largest_id}")
    return ["const int row = ids[i];", f"y[i] = x[{d.times('row', 'p', '(int64_t)m * p')} + i % p];"]


def vectors(d: Draft, type_: str) -> list[str]:
    d.size("n", (0, 30))
    lanes = d.pick(2, 4)
    d.count = d.rounded_up("(int64_t)n", lanes)
    d.buffer("x", "n", read=True)
    d.buffer("y", "n", written=True, align=d.slip(4 * lanes, 4))
    move = f"reinterpret_cast<float{lanes}*>(y)[i] = *reinterpret_cast<const float{lanes}*>(x + i * {lanes});"
    if d.maybe(0.3):
        d.require(d.slip(d.pick(f"n % {lanes} == 0", f"(n & {lanes - 1}) == 0"), f"n % {lanes // 2} == 0"))
        return [move]
    tail = block(f"for ({type_} c = i * {lanes}; {d.below('c', 'n')}; ++c)", "y[c] = x[c];")
    return [*block(f"if (i * {lanes} + {d.slip(lanes, lanes - 1)} <= n)", move), *block("else", *tail)]


BODIES = (copy, rotate, strided, sampled, transpose, pitched, permute, packed, window, row_walk)
BODIES += (row_walk, local_array, gather, vectors)
