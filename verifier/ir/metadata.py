"""Debug information, read a node at a time: it is most of a module's text, and little of it is needed."""

import os
import re
from collections.abc import Iterator

from verifier.ir.syntax import unescape
from verifier.paths import absolute_name
from verifier.results import Place

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]*)')
_KIND = re.compile(r"(?:distinct )?!(\w*)")
_UNNAMED_SCOPES = ("DILexicalBlock", "DILexicalBlockFile", "DIFile", "DICompileUnit")

NOWHERE = Place("", 0)


class Node:
    __slots__ = ("_fields", "_metadata", "kind", "number")

    def __init__(self, metadata: "Metadata", number: int, text: str) -> None:
        self._metadata, self.number = metadata, number
        kind = _KIND.match(text)
        self.kind = kind[1] if kind else ""
        self._fields: dict[str, str] = dict(_FIELD.findall(text)) if self.kind else {"items": text}

    def word(self, field: str) -> str:
        return self._fields.get(field, "")

    def text(self, field: str) -> str:
        return os.fsdecode(unescape(self.word(field)[1:-1]).encode("latin-1"))

    def integer(self, field: str) -> int:
        """The field's value, or 0 where it is absent or computed at run time."""
        word = self.word(field)
        return int(word) if word.lstrip("-").isdigit() else 0

    def child(self, field: str) -> "Node | None":
        return self._follow(self.word(field))

    def children(self, field: str) -> "list[Node | None]":
        holder = self.child(field)
        items = holder.word("items").partition("{")[2].rstrip("}") if holder else ""
        return [self._follow(item) for item in items.split(", ") if item]

    def _follow(self, reference: str) -> "Node | None":
        return (
            self._metadata.node(int(reference[1:]))
            if reference[1:].isdigit() and reference[0] == "!"
            else None
        )

    def scopes(self) -> "Iterator[Node]":
        """This node, then those around it."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.child("scope")


class Metadata:
    def __init__(self, text: str, start: int) -> None:
        """The nodes are the lines of `text` from `start` on, in the order of their numbers."""
        self._text, self._start = text, start
        self._nodes: dict[int, Node] = {}
        self._names: dict[int, str] = {}
        self._files: dict[int, str] = {}

    def node(self, number: int) -> Node:
        if number not in self._nodes:
            self._nodes[number] = Node(self, number, self._search(number))
        return self._nodes[number]

    def _search(self, number: int) -> str:
        text, low, high = self._text, self._start, len(self._text)
        while low < high:
            line = text.rfind("\n", 0, (low + high) // 2) + 1
            equals, end = text.index(" ", line), text.index("\n", line)
            found = int(text[line + 1 : equals])
            if found == number:
                return text[equals + 3 : end]
            low, high = (end + 1, high) if found < number else (low, line)
        return ""

    def place(self, number: int) -> Place:
        """Where a location, or a function, is."""
        node = self.node(number)
        function = next((scope for scope in node.scopes() if scope.kind == "DISubprogram"), None)
        name = self.qualified_name(function) if function else ""
        line = node.integer("line") or (function.integer("line") if function else 0)
        return Place(self.file(node), line, node.integer("column"), name)

    def file(self, node: Node) -> str:
        file = next(filter(None, (scope.child("file") for scope in node.scopes())), None)
        if file is None:
            return ""
        if file.number not in self._files:
            path = os.path.join(file.text("directory"), file.text("filename"))
            self._files[file.number] = absolute_name(path)
        return self._files[file.number]

    def qualified_name(self, node: Node) -> str:
        if node.number not in self._names:
            scope = node.child("scope")
            parts = (self.qualified_name(scope) if scope else "", _own_name(node))
            self._names[node.number] = "::".join(filter(None, parts))
        return self._names[node.number]


def _own_name(node: Node) -> str:
    if node.kind in _UNNAMED_SCOPES or node.word("exportSymbols") == "true":  # or an inline namespace
        return ""
    if node.kind == "DICompositeType" and not node.word("name"):
        return "(lambda)" if node.word("tag") == "DW_TAG_class_type" else "(unnamed)"
    return node.text("name")
