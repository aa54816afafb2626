"""Supplies what nvcc lets code leave out, and clang does not: `template`, `typename`, and a `%` in PTX.
A macro that expands to `#pragma` becomes `_Pragma`, and the `<< <` of a launch loses its spaces.
"""

import re
from pathlib import Path

_LACKS_KEYWORD = re.compile(
    r"^(.+?):(\d+):(\d+): error: (missing 'typename'|missing 'template' keyword|use 'template' keyword"
    r"|reference to overloaded function could not be resolved|reference to non-static member function"
    r"|invalid % escape in inline assembly string)",
    re.MULTILINE,
)
_MEMBER_TEMPLATE = re.compile(rb"(?:::|\.|->)\s*(\w+)\s*<")

# In a string, before the name of a special register. `%n0` would be an operand with a modifier.
_LONE_PERCENT = re.compile(rb'(?<!%)%(?=[A-Za-z_]{2}[^"]*"(?:[^"]*"[^"]*")*[^"]*$)')

_MACRO_NOTE = re.compile(r"^(.+?):\d+:\d+: note: expanded from macro .*\n.*define\s+\w+\s+#\s*pragma", re.M)
_PRAGMA_MACRO = re.compile(rb"^([ \t]*#[ \t]*define[ \t]+\w+[ \t]+)#[ \t]*pragma[ \t]+([\w ]*\w)", re.M)

_ERROR_FILE = re.compile(r"^(.+?):\d+:\d+: (?:error|note): ", re.M)
_LAUNCH = re.compile(rb"(?<!operator)(<\s*<\s*<)([^;{}]+?)(>\s*>\s*>)(?=\s*\()")


def mend(files: dict[Path, bytes], messages: str) -> bool:
    """Put the mended text of each file that clang's errors point at in `files`. True if there is one."""
    texts: dict[Path, list[bytes]] = {}
    insertions = set()
    for file, line, column, error in _LACKS_KEYWORD.findall(messages):
        path, row = Path(file).resolve(), int(line) - 1
        if path not in texts and path.is_file():
            texts[path] = (files.get(path) or path.read_bytes()).splitlines(keepends=True)
        if row >= len(texts.get(path, ())):
            continue
        if "escape" in error:
            lone = _LONE_PERCENT.finditer(texts[path][row])
            insertions |= {(path, row, each.start(), b"%") for each in lone}
        elif "typename" in error:
            if not texts[path][row].startswith(b"typename ", int(column) - 1):
                insertions.add((path, row, int(column) - 1, b"typename "))
        elif (position := _called_template(texts[path][row], int(column) - 1)) is not None:
            insertions.add((path, row, position, b"template "))
    for path, row, position, keyword in sorted(insertions, reverse=True):
        texts[path][row] = texts[path][row][:position] + keyword + texts[path][row][position:]
        files[path] = b"".join(texts[path])
    return _mend_pragmas(files, messages) or bool(insertions) or _mend_launches(files, messages)


def _mend_launches(files: dict[Path, bytes], messages: str) -> bool:
    def joined(launch: re.Match[bytes]) -> bytes:
        spaces = launch[1].replace(b"<", b""), launch[3].replace(b">", b"")
        return b"<<<" + spaces[0] + launch[2] + spaces[1] + b">>>"

    mended = False
    for path in filter(Path.is_file, {Path(file).resolve() for file in _ERROR_FILE.findall(messages)}):
        text = files.get(path) or path.read_bytes()
        if (new := _LAUNCH.sub(joined, text)) != text:
            files[path], mended = new, True
    return mended


def _mend_pragmas(files: dict[Path, bytes], messages: str) -> bool:
    mended = False
    for path in filter(Path.is_file, {Path(file).resolve() for file in _MACRO_NOTE.findall(messages)}):
        text, count = _PRAGMA_MACRO.subn(rb'\1_Pragma("\2")', files.get(path) or path.read_bytes())
        if count:
            files[path], mended = text, True
    return mended


def _called_template(line: bytes, column: int) -> int | None:
    """Where the name starts in the first `::name<...>(` that reaches past a column."""
    for member in _MEMBER_TEMPLATE.finditer(line):
        depth = 1
        for bracket in re.finditer(rb"<|>(\s*\()?", line[member.end() :]):
            depth += 1 if bracket[0] == b"<" else -1
            if depth == 0:
                if bracket[1] and member.end() + bracket.end() > column:
                    return member.start(1)
                break
    return None
