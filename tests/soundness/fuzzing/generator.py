"""One program for each seed."""

from random import Random

from soundness.fuzzing import cooperating, formulas, relays, tangles
from soundness.fuzzing.bodies import BODIES
from soundness.fuzzing.draft import INDEX_TYPES, INT_MAX, TOP, Draft, Program
from soundness.fuzzing.schedules import SCHEDULES

BATCH = 50  # this many seeds in a row share a target, and so can share a build


def elementwise(d: Draft) -> str:
    type_, make_body, schedule = d.pick(*INDEX_TYPES), d.pick(*BODIES), d.pick(*SCHEDULES)
    body = make_body(d, type_)
    is_shifted = len(d.windows) < 3 and "p" not in d.windows and d.maybe(0.35)
    d.extra["end"] = type_
    d.host.append(f"const {type_} count = {d.count}, end = {'count + p' if is_shifted else 'count'};")
    if is_shifted:  # the counter starts at an offset, so that it gets to 2^31 in a few steps
        d.size("p", (0, 1), least=0)
        margin = schedule(d, type_, "at_p", f"({type_})p + ", [f"const {type_} i = at_p - p;", *body])
        d.windows["p"] += [(INT_MAX - margin - 4, INT_MAX - margin - 3), (TOP[0], TOP[0] + 1)]
    else:
        margin = schedule(d, type_, "i", "", body)
    d.bound(f"{d.count} + p" if is_shifted else d.count, type_, margin)
    return f"{make_body.__name__} by {schedule.__name__}"


_FAMILIES = {
    elementwise: 55,
    formulas.expression: 16,
    formulas.loop: 10,
    cooperating.reduction: 6,
    cooperating.halo: 3,
    cooperating.tiled_transpose: 3,
    cooperating.rows_on_the_grid: 4,
    cooperating.block_for_each_row: 3,
}


def family_of(seed: int):
    return Random(f"program {seed}").choices(list(_FAMILIES), list(_FAMILIES.values()))[0]


def generate(seed: int, is_open: bool = False) -> Program:
    """Half are written with care, and the rest slip once or twice. An open spec assumes nothing."""
    random = Random(f"care {seed}")
    family, draft = family_of(seed), Draft(seed)
    detail = family(draft)
    if random.random() < 0.55:
        count = min(draft.chances, random.choice((1, 2, 2, 3)))
        draft = Draft(seed, random.sample(range(draft.chances), count))
        family(draft)
    label = f"{family.__name__}: {detail}" if detail else family.__name__
    return draft.finish(f"p{seed}", label, seed // BATCH % 4 == 3, is_open)


def generate_tangle(seed: int) -> Program:
    draft = Draft(seed)
    tangles.tangle(draft)
    return draft.finish(f"t{seed}", "tangle", is_amd=False, is_open=False)


def generate_relay(seed: int) -> Program:
    draft = Draft(seed)
    relays.relay(draft)
    return draft.finish(f"r{seed}", "tangle", is_amd=False, is_open=False)
