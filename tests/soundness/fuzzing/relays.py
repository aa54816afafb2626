"""Tangles in which threads leave numbers for each other, in shared memory or for a later launch.

Most stores follow one layout that gives each cell one writer, so that the verifier follows the cell exactly.
The others, and the barriers that are left out, tempt it to follow one that it must not.
"""

from soundness.fuzzing.draft import EXACT_FUNCTION, Draft, block
from soundness.fuzzing.tangles import EDGE

_THREADS = 4
# What stands before a store, the index that it stores to, and indices that it surely writes.
_LAYOUTS = (
    ("if (t == 0)", "0", ("0",)),
    ("if (t == 2)", "1", ("1",)),
    ("if (t < 1)", "m", ("m",)),
    ("if (t % 2 == 0)", "t / 2", ("0", "1", "t / 2", "t & 1")),
    ("", "t", ("0", "3", "t", "3 - t", "t ^ 1", "m", "(t + 1) % 4")),
    ("", "2 * t + 1", ("1", "7", "2 * t + 1", "2 * m + 1")),
    ("if (t < 2)", "t + 2", ("2", "3", "2 + t % 2")),
    ("for (int i = t; i < 8; i += 4)", "i", ("0", "5", "t + 4", "7 - t", "2 * t", "m + 3")),
    ("for (int i = t; i < n || i < 2; i += 4)", "i", ("0", "1", "t & 1", "(n > 2 ? n - 1 : 0)")),
)
_TESTS = ("n > 2", "n < 5", "m == 2", "t < 2", "t != 1", "t < m", "t > 0", "b == 0", "a > 1")


class _Writer:
    def __init__(self, d: Draft, array: str) -> None:
        self._d, self._array, self._names = d, array, ["n", "m", "t", "t", "b"]
        self._head, self._index, self._written = d.pick(*_LAYOUTS)
        self._own = d.pick("b * 8 + ", "b * 8 + ", "") if array == "work" else ""

    def _value(self, *more: str) -> str:
        d, name = self._d, self._d.pick(*self._names, *more)
        return f"{d.pick(1, 1, -1, 2)} * {name} + {d.pick(0, 1, -3, 5, 9, -9, 'a')}"

    def _cell(self, index: str) -> str:
        return f"{self._array}[{self._own}({index})]"

    def _perhaps(self, line: str, chance: float) -> str:
        return f"if ({self._d.pick(*_TESTS)}) {{ {line} }}" if self._d.maybe(chance) else line

    def store(self, chance: float = 0.4) -> str:
        value = self._value(*["i", "i"] * (self._index == "i"))
        return self._perhaps(f"{self._head} {self._cell(self._index)} = {value};", chance)

    def _rival(self) -> str:
        d = self._d
        cell, value = self._cell(d.pick(*self._written)), self._value()
        store = d.pick(
            *[f"{cell} = {value};"] * 3,
            f"{cell} += 3;",
            f"atomicAdd(&{cell}, {d.pick(1, -1)});",
            f"*(signed char*)&{cell} = {d.pick(7, 0)};",
            f"for (int j = 0; j < m; ++j) {cell} = {value} + j;",
        )
        return f"if ({d.pick('t == 0', 't == 1', 't == 3', 't == m', 't > 1', 'true')}) {store}"

    def load(self) -> str:
        d = self._d
        return self._perhaps(f"a {d.pick('=', '=', '+=', '-=')} {self._cell(d.pick(*self._written))};", 0.2)

    def barrier(self) -> str:
        return self._d.pick(
            *["__syncthreads();"] * 7, "", "", "if (n > 2) __syncthreads();", "if (b) __syncthreads();"
        )

    def steps(self, count: int, may_loop: bool = True) -> list[str]:
        d, lines = self._d, []
        for _ in range(count):
            match d.pick("store", "store", "load", "load", "rival", "leave", *["loop"] * 2 * may_loop):
                case "store":
                    lines.append(self.store())
                case "load":
                    lines.append(self.load())
                case "rival":
                    lines.append(self._rival())
                case "leave":
                    lines.append(f"if ({d.pick('t == 0', 't == 3', 't >= m', 'n == 4')}) return INT_MIN;")
                case _:
                    lines += self._loop()
            lines.append(self.barrier())
        return lines

    def _loop(self) -> list[str]:
        d = self._d
        self._names += ["round", "round"]
        body = d.pick([], [self.store(0.2), self.barrier()]) + self.steps(d.pick(1, 1, 2), may_loop=False)
        body.insert(d.pick(0, len(body), len(body)), self.load())
        del self._names[-2:]
        return block(
            f"for (int round = 0; round < {d.pick('n', 'n', 'm', 2)}; ++round)", *body, self.barrier()
        )


def relay(d: Draft) -> None:
    d.windows = {"n": [(0, 8)], "m": [(1, 3)], EDGE: [(0, 0)]}
    d.is_correct, d.extra = False, {"is_later": "bool", "work": "int*"}
    is_global = d.maybe(0.3)
    writer = _Writer(d, "work" if is_global else "shared")
    first, rest = (
        [writer.store(0.05), writer.barrier()],
        [*writer.steps(d.pick(0, 1, 1, 2, 3)), writer.load()],
    )
    if is_global:
        first = block("if (!is_later)", *first, *writer.steps(d.pick(0, 0, 1)), "return INT_MIN;")
    head = f"__device__ int {EXACT_FUNCTION}(int n, int m, int t, int b, bool is_later, int* work)"
    result = f"return {d.pick('', '-')}(a {d.pick('', '', '- t', '- n', '+ b')});"
    d.helpers += block(head, "__shared__ int shared[8];", "int a = 0;", *first, *rest, result)
    d.kernel.append(f"assert({EXACT_FUNCTION}(n, m, threadIdx.x, blockIdx.x, is_later, work) <= {EDGE});")
    d.host += ["int* work;", "cudaMalloc(&work, 64);", "bool is_later = false;"]
    d.host += [d.launch(str(d.pick(1, 2, 2)), _THREADS), "is_later = true;"] * is_global
    d.host.append(d.pick(*[""] * 5, "for (int pass = 0; pass < m; ++pass) ") + d.launch("2", _THREADS))
