"""The path and the tracked memory that execution carries along one way through the code."""

from __future__ import annotations

from verifier.decide.path import PathCondition
from verifier.trace.regions import Contents, Region

EMPTY = Contents()


class State:
    __slots__ = ("memory", "path", "token")

    def __init__(self, path: PathCondition, memory: dict[Region, Contents]) -> None:
        self.path, self.memory, self.token = path, memory, object()

    def fork(self, path: PathCondition | None = None) -> State:
        self.token = object()
        return State(path or self.path, self.memory.copy())

    def contents(self, region: Region) -> Contents:
        return self.memory.get(region) or (region.initial() if region.initial else EMPTY)

    def writable(self, region: Region) -> Contents:
        contents = self.contents(region)
        if contents.owner is not self.token:
            contents = self.memory[region] = contents.copy(self.token)
        return contents
