"""Finds the functions in a file's text, without preprocessing or parsing it.

A function is listed only where the text alone shows how far it reaches.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

_LEXEME = re.compile(
    rb"""(?P<comment>//(?:\\\r?\n|.)*|/\*[\s\S]*?\*/)
    |^(?:\xef\xbb\xbf)?[ \t]*\#[ \t]*(?P<directive>\w*)(?:\\\r?\n|"(?:\\.|[^"\\\n])*"|//.*|/\*[\s\S]*?\*/|.)*
    |\w*R"(?P<fence>[^(\s"]*)\([\s\S]*?\)(?P=fence)"|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'
    |\d[\w.']*|\w+|::|->|[=!<>]=|\S""",
    re.MULTILINE | re.VERBOSE,
)
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w*")
_CONSTANT = re.compile(rb"constexpr|consteval", re.IGNORECASE)  # also in the name of a macro
_HINT = re.compile(rb"\s*#\s*pragma\s+(?:(?:no)?unroll|clang\s+(?:loop|fp)|omp|GCC\s+(?:unroll|ivdep))")
_LAMBDA = re.compile(rb"\[\s*[&=]?\s*\]|\[\s*[&=]\s*,|\]\s*(?:[({]|mutable|[_A-Z]\w*\s*[({_])")
_MACRO_CALL = re.compile(rb"\b[A-Z][A-Z\d_]+\s*\(")
_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_CLASS_KEYS = (b"struct", b"class", b"union", b"enum")
_NO_NAMES = (b"__attribute__", b"__align__", b"alignas", b"noexcept", b"throw", b"decltype", b"requires")
_QUALIFIERS = (*_NO_NAMES, b"const", b"volatile", b"override", b"final", b"&", b"(", b"[")


@dataclass(frozen=True)
class Function:
    """A definition, or a declaration that has an empty `body`. Places are offsets in the text."""

    name: str
    start: int
    name_start: int
    body: range  # between the braces
    is_free: bool  # neither a member, nor an operator, nor a specialisation
    is_for_device: bool  # alone, so that nvcc does not compile it for the host
    shapes_callers: bool  # its body gives a constant or a type to the code that calls it


class _Token(NamedTuple):
    text: bytes
    start: int


class _Open(NamedTuple):
    """A bracket that is not closed yet."""

    head: tuple[_Token, ...]  # the declaration that goes on after it
    is_scope: bool = False  # it holds declarations
    is_class: bool = False
    function: Function | None = None
    branch: int = 0  # the directive that starts the branch which it is in


@dataclass
class _Conditional:
    before: tuple[tuple[_Open, ...], tuple[_Token, ...]]
    branch: int
    depths: set[int]  # at the end of each branch
    has_else: bool = False


def functions_in(text: bytes) -> list[Function]:
    """Those at the scope of a namespace or a class, in every branch of the conditionals."""
    found = list[Function]()
    opened, head = tuple[_Open, ...](), tuple[_Token, ...]()
    conditionals = [_Conditional((opened, head), -1, set())]
    last_doubt = -1  # a directive that may add or hide a bracket
    for lexeme in _LEXEME.finditer(text):
        token, directive, inner = _Token(lexeme[0], lexeme.start()), lexeme["directive"], conditionals[-1]
        is_declaring = not opened or opened[-1].is_scope
        in_class = any(each.is_class for each in opened) if is_declaring else False
        if directive is not None:
            if directive.startswith(b"if"):
                conditionals.append(_Conditional((opened, head), token.start, set()))
            elif directive.startswith(b"el"):
                inner.depths.add(len(opened))
                (opened, head), inner.branch, inner.has_else = inner.before, token.start, directive == b"else"
            elif directive == b"endif" and len(conditionals) > 1:
                conditionals.pop()
                if not inner.has_else:
                    inner.depths.add(len(inner.before[0]))
                if inner.depths != {len(opened)}:
                    last_doubt = token.start
            elif directive == b"include":
                last_doubt = token.start
        elif lexeme["comment"]:
            continue
        elif token.text == b"{" and is_declaring:
            opened, head = (*opened, _brace(head, token, in_class)._replace(branch=inner.branch)), ()
        elif token.text in _OPENERS:
            opened = (*opened, _Open((*head, token) if is_declaring else ()))
        elif token.text in _CLOSERS and opened:
            closed, opened = opened[-1], opened[:-1]
            head, function = closed.head, closed.function
            if function and closed.branch == inner.branch and last_doubt < function.body.start:
                found.append(replace(function, body=range(function.body.start, token.start)))
        elif token.text == b";" and is_declaring:
            found += filter(None, [_function(head, token.start, in_class)])
            head = ()
        elif is_declaring:
            head = (*head, token)
    return found


def branches_around(text: bytes, body: range, offset: int) -> list[range]:
    """What lies between the braces of each `if` or `else` around a place in a body, from the inside out.

    A branch is listed only if nothing outside it can depend on its text: it has no label of an outer
    `switch`, no `return` that may give a lambda its type, and no lambda before another, since host and
    device tell lambdas apart by their numbers.
    """
    found, before = list[range](), list[bytes]()
    opened = list[tuple[int, list[bytes]]]()  # each bracket, with the two tokens before it
    conditionals = list[list[tuple[int, list[bytes]]]]()
    for lexeme in _LEXEME.finditer(text, body.start, body.stop):
        token, directive = lexeme[0], lexeme["directive"]
        if directive is not None:
            if directive.startswith(b"if"):
                conditionals.append(opened.copy())
            elif directive.startswith((b"el", b"endif")) and conditionals[-1:] != [opened]:
                return []
            elif directive == b"endif":
                conditionals.pop()
        elif token in _OPENERS:
            opened.append((lexeme.end(), before))
            before = []
        elif token in _CLOSERS and opened:
            start, before = opened.pop()
            is_branch = token == b"}" and before[-1:] in ([b"else"], [b"if()"])
            if is_branch and start <= offset <= lexeme.start():
                found.append(range(start, lexeme.start()))
            is_test = token == b")" and (before[-1:] == [b"if"] or before == [b"if", b"constexpr"])
            before = [b"if()" if is_test else token]
        elif not lexeme["comment"]:
            before = [*before[-1:], token]
    return [each for each in found if _is_self_contained(text, body, each)]


def _is_self_contained(text: bytes, body: range, branch: range) -> bool:
    code = text[branch.start : branch.stop]
    may_give_type = b"return" in code and _LAMBDA.search(text, body.start, branch.start)
    may_hold_lambda = _LAMBDA.search(code) or _MACRO_CALL.search(code)
    may_renumber = may_hold_lambda and _LAMBDA.search(text, branch.stop, body.stop)
    return not (may_give_type or may_renumber or re.search(rb"\b(?:case|default)\b", code))


def blanked(code: bytes) -> bytes:
    """Spaces in place of the code. Lines, comments and directives stay, except for hints on a statement."""

    def blank(lexeme: re.Match[bytes]) -> bytes:
        stays = lexeme["comment"] or (lexeme["directive"] is not None and not _HINT.match(lexeme[0]))
        return lexeme[0] if stays else re.sub(rb"[^\r\n]", b" ", lexeme[0])

    return _LEXEME.sub(blank, code)


def _brace(head: tuple[_Token, ...], brace: _Token, in_class: bool) -> _Open:
    words = [each.text for each in _without_template_brackets(head)]
    if b"namespace" in words or words[-2:-1] == [b"extern"]:
        return _Open((), is_scope=True)
    function = _function(head, brace.start + 1, in_class)
    if function is None:
        is_class = b"=" not in words and any(word in _CLASS_KEYS for word in words)
        return _Open((*head, brace), is_scope=is_class, is_class=is_class)
    initialises_member = words[-1] not in (b"(", b"{", b".") and any(
        each.text == b":" and each.start > function.name_start for each in head
    )
    return _Open((*head, brace)) if initialises_member else _Open((), function=function)


def _function(head: tuple[_Token, ...], end: int, in_class: bool) -> Function | None:
    """The function that these tokens declare, if any. An opening bracket stands for its whole group."""
    tokens = _without_template_brackets(head)
    words = [each.text for each in tokens]
    is_operator = b"operator" in words
    for at in range(1, len(words)):
        name, rest = tokens[at - 1], words[at + 1 :]
        if words[at] == b"=" and not is_operator:
            return None
        if words[at] != b"(" or name.text in _NO_NAMES or (at > 1 and words[at - 2] in _CLASS_KEYS):
            continue
        following = next((word for word in rest if word not in _QUALIFIERS), None)
        if following in (None, b"->", b":") and (is_operator or _IDENTIFIER.fullmatch(name.text)):
            is_deduced = b"auto" in (rest if following == b"->" else words[:at])
            is_deduced |= b"decltype" in words  # perhaps decltype(auto)
            is_plain = not (is_operator or in_class or b"::" in words[max(at - 2, 0) : at])
            is_plain &= [each.text for each in head[:3]] != [b"template", b"<", b">"]
            return Function(
                "operator" if is_operator else name.text.decode(),
                head[0].start,
                name.start,
                range(end, end),
                is_free=is_plain and head[head.index(name) + 1].text == b"(",
                is_for_device=bool({b"__global__", b"__device__"} & {*words}) and b"__host__" not in words,
                shapes_callers=is_deduced
                or any(b"constexpr" in each.lower() or each == b"consteval" for each in words),
            )
    return None


def _without_template_brackets(head: tuple[_Token, ...]) -> list[_Token]:
    kept, depth = list[_Token](), 0
    for token in head:
        if token.text == b"<" and not any(each.text == b"operator" for each in kept):
            depth += 1
        elif token.text == b">" and depth:
            depth -= 1
        elif not depth:
            kept.append(token)
    return kept
