"""The error that a user can mend."""

from collections.abc import Iterable


class InputError(Exception):
    """The spec, the command line or the source is wrong. The first line names the cause."""


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a hint to append to an error about `name`, or nothing when no name is close."""
    import difflib

    matches = difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f"; did you mean '{matches[0]}'?" if matches else ""
