"""Places in the running program, with the calls that led to them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import takewhile

from verifier.frontend import Module, is_bundled, standard_header
from verifier.results import Place


@dataclass(slots=True, eq=False)  # never changed, but a frozen one takes thrice as long to make
class Site:
    module: Module | None
    location: int
    caller: Site | None = None
    fixed: Place | None = None  # for what stands in the spec, or at a function's head

    @property
    def place(self) -> Place:
        return self.fixed or (self.module.place(self.location) if self.module else Place("", 0))

    def frames(self) -> list[Place]:
        """Innermost first."""
        found, site = [], self
        while True:
            found.append(site.place)
            if site.caller is None:
                return found
            site = site.caller

    def user_frames(self) -> tuple[Place, ...]:
        """Without the runtime and the standard library."""
        frames = self.frames()
        own = (p for p in frames if p.line and not is_bundled(p.file))
        return tuple(own) or (frames[0],)

    def standard_frames(self) -> tuple[Place, ...]:
        """Those in the standard library that the innermost user frame calls, innermost first."""
        below = list(takewhile(lambda p: not p.line or is_bundled(p.file), self.frames()))
        named = (replace(p, file=standard_header(p.file) or "") for p in reversed(below) if p.line)
        return tuple(takewhile(lambda p: p.file, named))[::-1]


def fixed_site(place: Place) -> Site:
    return Site(None, -1, fixed=place)
