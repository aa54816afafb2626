"""Small changes to a source, of the kinds that real bugs are. Each keeps the line numbers."""

import re
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.frontend import toolchain

_COMMENT_OR_TEXT = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_LEAVES = re.compile(r"\s*\{?\s*(?:return|throw|continue|break)\b")
_WIDE = re.compile(r"\b(?:std::)?(?:u?int64_t|size_t|ptrdiff_t|long_index_t)\b|\b(?:unsigned )?long long\b")
_ROUND_UP = re.compile(
    r" \+ (?:([\w.:]+) - 1|\(([\w.:]+) - 1\)|\d+)(?=\) (?:/|>>|&) )|(?<=[\w)]) \+ 1(?=;| \?)"
)
_DECLARED = re.compile(r"(?:\b(?:int|unsigned|long|bool|auto|\w+_t)\s+|[.>])$")
_INTEGER = re.compile(r"\b(?:int|unsigned|u?int(?:32|64)_t|size_t|\w*index_t)\s+(?:const\s+)?(\w+)\s*[,)=;]")
_BARRIER = re.compile(r"\b(?:__syncthreads|__syncwarp)\(\);")
_COUNTING_LOOP = re.compile(r"; (\w+) < ([^;&|]+); (\+\+\1|\1\+\+|\1 \+= ([\w. *]+))(?=\))")
Edit = tuple[int, int, str]  # start, end and the new text


@dataclass(frozen=True)
class Mutation:
    operator: str
    line: int
    changed: str  # the new line
    source: str
    is_defined: bool = True  # False if a variable is read in its own initialiser, which no run can judge


def mutations(source: str, macros: Mapping[str, object], *sizes: Sequence[str]) -> list[Mutation]:
    """Sizes are swapped within each group of `sizes`."""
    code = _code_in(source)
    swaps = (edit for group in sizes for edit in _swapped_sizes(code, group))
    return _mutations(source, code, _active_lines(code, macros), swaps)


def library_mutations(source: str, lines: Collection[int]) -> list[Mutation]:
    """A library names the sizes anew in each function, so its integers are swapped."""
    code = _code_in(source)
    return _mutations(source, code, lines, _swapped_integers(code))


def thread_mutations(source: str, macros: Mapping[str, object]) -> list[Mutation]:
    code = _code_in(source)
    barriers = list(_BARRIER.finditer(code))
    operators = {
        "delete a barrier": ((*each.span(), ";") for each in barriers),
        "barrier under a condition": (
            (*each.span(), f"{{ if ({test}) {each[0]} }}")
            for each in barriers
            for test in ("threadIdx.x < 32", "blockIdx.x % 2 == 0")
        ),
        "plain atomic": (
            (*each.span(), "([](auto* at, auto by) { auto old = *at; *at = old + by; return old; })")
            for each in re.finditer(r"\batomicAdd(?=\()", code)
        ),
        "step of 0": (
            (*each.span(3), f"{each[1]} += ({each[4] or 1}) * (({each[2]}) % 4 != 3)")
            for each in _COUNTING_LOOP.finditer(code)
        ),
    }
    return _applied(source, code, _active_lines(code, macros), operators)


def _code_in(source: str) -> str:
    return _COMMENT_OR_TEXT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source)


def _mutations(source: str, code: str, active: Collection[int], swaps: Iterator[Edit]) -> list[Mutation]:
    operators = {
        "drop a clause": _dropped_clauses(code),
        "< to <=": (
            (*m.span(), {"<": "<=", ">=": ">"}[m[0]]) for m in re.finditer(r"(?<= )(?:<|>=)(?= )", code)
        ),
        "round down": _rounded_down(code),
        "64 to 32 bits": ((*match.span(), "int") for match in _WIDE.finditer(code)),
        "swap two sizes": swaps,
    }
    return _applied(source, code, active, operators)


def _applied(
    source: str, code: str, active: Collection[int], operators: Mapping[str, Iterator[Edit]]
) -> list[Mutation]:
    found = []
    for operator, edits in operators.items():
        for start, end, text in edits:
            line = source.count("\n", 0, start) + 1
            if line in active:
                mutant = source[:start] + text + "\n" * source.count("\n", start, end) + source[end:]
                changed = mutant.splitlines()[line - 1].strip()
                found.append(Mutation(operator, line, changed, mutant, text != _initialised_at(code, start)))
    return found


def _initialised_at(code: str, position: int) -> str | None:
    """The integer whose initialiser names a variable here."""
    statement = code[max(code.rfind(mark, 0, position) for mark in ";{}") + 1 : position]
    declared = _INTEGER.search(statement)
    is_member = statement.endswith((".", "->", "::"))
    return declared[1] if declared and declared[0].endswith("=") and not is_member else None


def _active_lines(code: str, macros: Mapping[str, object]) -> Collection[int]:
    """The lines of code that the preprocessor keeps."""
    lines = []
    for number, line in enumerate(code.splitlines(), 1):
        if re.match(r"\s*#\s*(?:if|el|endif|define|undef)", line):
            lines.append(line.removesuffix("\\"))
        elif not re.match(r"\s*(?:#|using std::|static_assert)", line):
            lines.append(str(number))
    command = [*toolchain.clang(), "-E", "-P", *(f"-D{name}={value}" for name, value in macros.items()), "-"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True)
    return set(map(int, done.stdout.split()))


def _operand_end(code: str, start: int) -> int:
    """Where the operand of `&&` or `||` that begins here ends."""
    depth = 0
    for position in range(start, len(code)):
        depth += (code[position] in "([{") - (code[position] in ")]}")
        if depth < 0 or (depth == 0 and code.startswith(("&&", "||", ";", "?"), position)):
            return position
    return len(code)


def _dropped_clauses(code: str) -> Iterator[Edit]:
    for match in re.finditer(r"(?<=\s)(?:&&|\|\|)(?=\s)", code):
        yield match.start(), _operand_end(code, match.end()), ""
    for match in re.finditer(r"\breturn |\bif ?\(", code):
        end = _operand_end(code, match.end())
        if code.startswith(("&&", "||"), end):
            yield match.end(), end + 2, ""
        elif match[0] != "return " and not code.startswith("?", end):
            outcome = "false" if _LEAVES.match(code, end + 1) else "true"
            test = code[match.end() : end]
            fills = re.search(r"[(,] ?&\w", test)  # a call that fills a variable has to stay
            yield match.end(), end, f"({test}), {outcome}" if fills else outcome


def _rounded_down(code: str) -> Iterator[Edit]:
    yield from ((*match.span(), "") for match in _ROUND_UP.finditer(code))
    yield from ((*match.span(), "floor") for match in re.finditer(r"(?:\b|(?<=_))ceil(?=f?\()", code))


def _swapped_sizes(code: str, sizes: Sequence[str]) -> Iterator[Edit]:
    """Put the next size in the place of each use of one."""
    for size, other in zip(sizes, (*sizes[1:], *sizes[:1]), strict=True):
        for match in re.finditer(rf"\b{size}\b", code) if size != other else ():
            if not _DECLARED.search(code[max(match.start() - 20, 0) : match.start()]):
                yield (*match.span(), other)


def _swapped_integers(code: str) -> Iterator[Edit]:
    """Put the integer that is declared just before another in the place of each use of that."""
    declarations = {match.start(1) for match in _INTEGER.finditer(code)}
    neighbours, last = {}, ""
    for match in re.finditer(r"(?<![\w.])\w+", code):
        name = match[0]
        if match.start() in declarations:
            neighbours[name], last = last, name
        elif neighbours.get(name) not in (None, "", name):
            yield (*match.span(), neighbours[name])
