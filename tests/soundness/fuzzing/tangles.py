"""Tangled programs, which look only for false proofs.

Each computes a number with nested loops, arrays, atomics, shuffles, floats and bit tricks, and asserts
that it is at most `k`. Native runs then find the largest `k` that fails. No verifier can be exact on
all of these, so `unknown` is an answer here, but `proved` never is.
"""

from soundness.fuzzing.draft import EXACT_FUNCTION, Draft, block

EDGE = "k"
_UNARY = (
    *(
        "std::abs({})",
        "(-{})",
        "(~{})",
        "({} / 2)",
        "({} % 3)",
        "({} >> 1)",
        "({} & 5)",
        "({} & -2)",
        "({} * 2)",
    ),
    *("({} / m)", "({} % m)", "(int)((unsigned){} % 5u)", "(int)((unsigned){} >> 29)", "(int)(uint8_t){}"),
    *("(int)(int8_t)({} * 37)", "(1 << ({} & 3))", "(!{})", "(int)((size_t){} / 3 % 4)"),
)
_FLOATS = (
    *("(int)ceilf((float){} / m)", "(int)floorf({} / 3.0f)", "(int)({} * 0.7f)", "(int)ceil({} / (double)m)"),
    *(
        "(int)sqrtf(std::abs({}))",
        "(int)roundf({} * 0.5f)",
        "(int)log2f(std::abs({}) + 1)",
        "(int)rintf({} / 2.f)",
    ),
    *("(int)(({} + 0.5f) * ((float)m / 3) - 0.5f)", "(int)fminf({}, 2.5f)", "(int)(1.f / m * ({} * m))"),
    *(
        "(int)powf(2, {} & 3)",
        "(int)ceil(log2(std::abs({}) + 1.0))",
        "({} * 0.1f > 0.3f)",
        "(int)fmodf({}, 3)",
    ),
)
_DEVICE = (
    "__clz({})",
    "__popc({})",
    "__ffs({})",
    "__mul24({}, 3)",
    "(int)__umulhi({}, 7)",
    "(int)(__brev({}) >> 30)",
)
_BINARY = (
    *("({} + {})", "({} - {})") * 3,
    *(
        "std::min<int>({}, {})",
        "std::max<int>({}, {})",
        "({} & {})",
        "({} | {})",
        "({} ^ {})",
        "({} * ({} % 3))",
    ),
)


class _Writer:
    def __init__(self, d: Draft, on_device: bool) -> None:
        self._d, self._on_device, self._loops = d, on_device, 0
        self._names = ["n", "n", "m", "a", "a", "b", *["t", "h"] * on_device]
        self._unary = _UNARY + d.pick((), (), _FLOATS * 2, _DEVICE * 2 * on_device)
        self._arrays = d.pick(
            (), (), ("own",), ("own",), *[("shared",), ("work",), ("shared", "work")] * on_device
        )

    def value(self, depth: int = 1) -> str:
        d = self._d
        if depth <= 0:
            return d.pick(*self._names, str(d.pick(0, 1, 2, 3, 5)))
        kind = d.pick(
            "leaf", "unary", "unary", "binary", "binary", "choice", *["element"] * 2 * bool(self._arrays)
        )
        match kind:
            case "unary":
                return d.pick(*self._unary).format(self.value(depth - 1))
            case "binary":
                return d.pick(*_BINARY).format(self.value(depth - 1), self.value(0))
            case "choice":
                return f"({self.test()} ? {self.value(depth - 1)} : {self.value(0)})"
            case "element":
                return self._element()
        return self.value(0)

    def _element(self) -> str:
        index = self._d.pick("0", "1", f"{self.value(0)} & 3", f"{self.value(0)} & 3")
        return f"{self._d.pick(*self._arrays)}[{index}]"

    def test(self) -> str:
        d = self._d
        test = f"{self.value(d.pick(0, 0, 1))} {d.pick('<', '<', '>', '>=', '==', '!=')} {self.value(0)}"
        return f"({test} {d.pick('&&', '||')} {self.test()})" if d.maybe(0.15) else test

    def statements(self, count: int, depth: int) -> list[str]:
        return [line for _ in range(count) for line in self._statement(depth)]

    def _statement(self, depth: int) -> list[str]:
        d, target = self._d, self._d.pick("a", "a", "b")
        kinds = [
            "set",
            "add",
            "add",
            *["if", "loop", "loop"] * (depth > 0),
            *["store"] * 2 * bool(self._arrays),
        ]
        match d.pick(*kinds, *["leave"] * bool(self._loops), *["swap"] * d.maybe(0.3)):
            case "set":
                return [f"{target} = {self.value(2)};"]
            case "add":
                return [f"{target} {d.pick('+=', '+=', '-=')} {self.value(d.pick(0, 0, 1))};"]
            case "swap":
                return [
                    d.pick(
                        "std::swap(a, b);" if not self._on_device else "b = a;", "*(b & 1 ? &a : &b) += 1;"
                    )
                ]
            case "store":
                element = self._element()
                if not element.startswith("own") and d.maybe():
                    operation = d.pick("Add", "Add", "Max", "Min", "Exch", "Sub", "Or")
                    return [f"{target} = atomic{operation}(&{element}, {d.pick('1', self.value(0))});"]
                return [f"{element} {d.pick('=', '=', '+=')} {self.value()};"]
            case "leave":
                return [f"if ({self.test()}) {d.pick('break', 'continue', 'break')};"]
            case "if":
                lines = block(f"if ({self.test()})", *self.statements(1, depth - 1))
                return lines + (block("else", *self.statements(1, depth - 1)) if d.maybe(0.4) else [])
        return self._loop(depth)

    def _loop(self, depth: int) -> list[str]:
        d, i = self._d, "ijl"[self._loops]
        fixed = [name for name in self._names if name not in "abh"]
        end, start = d.pick(*fixed, "n", "3", "7"), d.pick("0", "0", "1", *fixed[2:])
        head = d.pick(
            f"int {i} = {start}; {i} < {end}; {i} += {d.pick(1, 1, 2, 'm')}",
            f"int {i} = {start}; {i} <= {end}; ++{i}",
            f"int {i} = {end}; {i} > {start}; {i} -= {d.pick(1, 2, 'm')}",
            f"int {i} = {end}; {i}-- > 0;",
            f"int {i} = 0; {i} != m; ++{i}",
            f"int {i} = 1; {i} < {end}; {i} *= 2",
            f"int {i} = {end}; {i} > 0; {i} >>= 1",
            f"int {i} = 0; {i} * {i} < {end}; ++{i}",
            f"int {i} = 0; {i} < {end} && {self.test()}; ++{i}",
            f"int {i} = 0; {i} < {end}; {i} += 1 + ({self.test()})",
            f"int {i} = 250; {i} != 2; {i} = (uint8_t)({i} + 2)",
        )
        self._loops += 1
        self._names += [i, i]
        body = self.statements(d.pick(1, 1, 2), depth - 1)
        del self._names[-2:]
        self._loops -= 1
        return block(f"for ({head})", *body)


def tangle(d: Draft) -> None:
    d.windows = {"n": [(-1, 8)], "m": [(1, 3)], EDGE: [(0, 0)]}
    d.is_correct, d.extra = False, {"h": "int", "work": "int*"}
    start = "int a = 0, b = 1, own[4] = {0, 1, 2, 3};"
    on_host = _Writer(d, False).statements(d.pick(0, 0, 1, 2), 2)
    d.helpers += block(f"int {EXACT_FUNCTION}(int n, int m)", start, *on_host, "return a;")
    device = _Writer(d, True)
    lines = ["__shared__ int shared[4];", "shared[threadIdx.x] = threadIdx.x;", "__syncthreads();", start]
    for _ in range(d.pick(1, 2, 3)):
        lines += device.statements(1, 2)
        shuffle = d.pick("__shfl_down(a, 1)", "__shfl_xor(a, 1)", "__shfl_up(b, 2)", "__shfl(a, 0)")
        synchronised = shuffle.replace("(", "_sync(0xf, ").replace(")", ", 4)")
        lines.append(
            d.pick(
                "", "", "", "", "__syncthreads();", f"a += {synchronised};", "b = __syncthreads_count(a > 1);"
            )
        )
    result = d.pick("a", "a", "a + b", "a - b", f"a + {device.value()}", "a - n", "a + h")
    head = f"__device__ int {EXACT_FUNCTION}(int n, int m, int t, int h, int* work)"
    d.helpers += block(head, *lines, f"return {d.pick('', '-')}({result});")
    d.kernel.append(f"assert({EXACT_FUNCTION}(n, m, blockIdx.x * 4 + threadIdx.x, h, work) <= {EDGE});")
    d.host += [
        f"const int h = {EXACT_FUNCTION}(n, m);",
        "int* work;",
        "cudaMalloc(&work, 16);",
        "cudaMemset(work, 0, 16);",
    ]
    d.host.append(d.pick("", "", "", "for (int pass = 0; pass < m; ++pass) ") + d.launch("2", 4))
