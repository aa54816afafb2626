"""`check --map`: the HTML report's map of sizes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Self

import typer

from verifier.errors import InputError
from verifier.report import Format
from verifier.report.size_map import Maps, SizeMap
from verifier.run.inputs import Input, with_clang
from verifier.run.outcome import Report
from verifier.run.runner import Options
from verifier.spec import Instance, Spec, load

if TYPE_CHECKING:
    from verifier.engine.instances import Progress

MapOption = Annotated[
    str | None,
    typer.Option(
        "--map", metavar="X,Y[,NAME=VALUE...]", help="Add a map of sizes over X and Y to the HTML report."
    ),
]


@dataclass(frozen=True)
class MapRequest:
    axes: tuple[str, str]
    held: Mapping[str, int]

    @classmethod
    def parse(cls, text: str, styles: Iterable[Format]) -> Self:
        if Format.HTML not in styles:
            raise InputError("--map goes with --format html or --output html=FILE")
        parts = "".join(text.split()).split(",")
        pairs = [re.fullmatch(r"([^=]+)=(-?[0-9]{1,20})", part) for part in parts[2:]]
        held = {pair[1]: int(pair[2]) for pair in pairs if pair}
        if len({*parts[:2], *held} - {""}) != max(len(parts), 2) or "=" in "".join(parts[:2]):
            raise InputError(f"--map takes two sizes, then values for others, such as n,c,h=32; not {text!r}")
        return cls((parts[0], parts[1]), held)


def size_maps(
    report: Report, inputs: Sequence[Input], request: MapRequest, options: Options
) -> tuple[Report, Maps]:
    """A map that cannot be drawn leaves a note, and changes no verdict."""
    from verifier.questions.replies import ask
    from verifier.questions.size_maps import size_map

    def drawn(spec: Spec, instance: Instance, progress: "Progress") -> SizeMap | str:
        try:
            return size_map(spec, instance, progress, request.axes, request.held)
        except InputError as error:
            return str(error)

    given = {str(each.path): each for each in inputs if isinstance(each, Spec)}
    spec_at = cache(lambda path: with_clang(given.get(path) or load(path), options.clang))
    results, maps = list(report.results), {}
    numbers = [
        n for n, each in enumerate(results) if each.finished and not each.error and not report.interrupted
    ]
    try:
        questions = [(spec_at(results[number].spec), results[number].instance, drawn) for number in numbers]
        replies = ask(questions, options.timeout, options.observer, options.jobs)
    except KeyboardInterrupt:
        return replace(report, interrupted=True), {}
    for number, reply in zip(numbers, replies, strict=True):
        if isinstance(reply.answer, SizeMap):
            maps[number] = reply.answer
        else:
            note = f"no map of sizes: {reply.answer or reply.stopped}"
            results[number] = replace(results[number], notes=(*results[number].notes, note))
    return replace(report, results=tuple(results)), maps
