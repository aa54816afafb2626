"""Reads and rewrites the lines of a kernel that want a constant."""

import re

_START, _END = "__guardproof_condition_start", "__guardproof_condition_end"
_PROBED = re.compile(f"{_START}(.*?){_END}", re.DOTALL)
_CONDITION = re.compile(r"\s*#\s*(if|elif)\b(.*)", re.DOTALL)
_COMMENT = re.compile(r"/\*.*?\*/|//.*")
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*\w+\s*\)|\w+)|\b__has_\w+\s*\([^()]*\)")
_UNROLL = re.compile(r"\s*#\s*pragma\s+unroll\b")
_CONSTEXPR = re.compile(r"\b(if\s+)?(?:static\s+)?constexpr\b(?:\s+static\b)?")
_CONSTANT = re.compile(
    r"\s*(?:(?:static|inline|__device__)\s+)*(?:constexpr|const|__constant)\s+(?:(?:static|const)\s+)*"
    r"([\w:]+(?:\s+[\w:]+)*?)\s+(\w+)\s*=((?:[^;,{]|,(?!\s*\w+\s*=)|\{[^;]*;\s*\})+);\s*"
)


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\n|\r", text)


def logical_line(lines: list[str], number: int) -> tuple[range, str]:
    """The indices of the lines that backslashes join with line `number`, and their joined text."""
    first = last = min(number, len(lines)) - 1
    while first > 0 and lines[first - 1].rstrip().endswith("\\"):
        first -= 1
    while last + 1 < len(lines) and lines[last].rstrip().endswith("\\"):
        last += 1
    joined = "".join(re.sub(r"\\\s*$", "", line) for line in lines[first : last + 1])
    return range(first, last + 1), joined


def condition_in(line: str) -> tuple[str, str] | None:
    """The keyword and the expression of an `#if` or `#elif`."""
    line = _COMMENT.sub(" ", line)
    match = None if "/*" in line else _CONDITION.fullmatch(line)
    return (match[1], match[2]) if match else None


def probe(keyword: str, expression: str) -> str:
    """Text that makes the preprocessor print a condition with its macros expanded."""
    asked = _DEFINED.sub(lambda query: f"\n#if {query[0]}\n1\n#else\n0\n#endif\n", expression)
    return f"#{keyword} 1\n{marked(asked)}"


def marked(expression: str) -> str:
    """For `probed` to find in the preprocessor's output."""
    return f"{_START} {expression} {_END}"


def probed(output: str) -> list[str]:
    return [" ".join(each.split()) for each in _PROBED.findall(output)]


def is_hint(line: str) -> bool:
    return bool(_UNROLL.match(line))


def without_constexpr(line: str) -> str | None:
    """The same statement, evaluated at run time."""
    found = _CONSTEXPR.findall(line)
    if len(found) != 1 or line.lstrip().startswith("#"):
        return None
    return _CONSTEXPR.sub(lambda match: (match[1] or "const").ljust(len(match[0])), line)


def as_function(line: str, is_opencl: bool) -> tuple[str, dict[str, str]] | None:
    """A constant outside any function as a function, and the macro that calls it under the old name.

    The macro is a statement, so any other use of that name is an error and is never misread.
    """
    found = _CONSTANT.fullmatch(_COMMENT.sub(" ", line))
    if found is None:
        return None
    type, name, value = found.groups()
    function = f"__guardproof_constant_{name}"
    definition = f"static inline {'' if is_opencl else '__host__ __device__ '}{type} {function}(void)"
    return f"{definition} {{ return {value}; }}", {name: f"({{ {function}(); }})"}


def is_refusal(line: str, message: str) -> bool:
    """Whether the kernel's author meant this error."""
    return bool(re.match(r"\s*#\s*error\b", line)) or message.startswith("static assertion failed")
