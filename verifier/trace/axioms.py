"""Every fact that reaches a proof with no obligation and no check behind it.

A wrong one can make a false proof. Search for a name to find each place that uses it.
"""

from __future__ import annotations

from enum import Enum, unique

from verifier.terms.formulas import Formula


@unique
class Axiom(Enum):
    """Each has its fact, and then why that is true."""

    # What the user states.
    DOMAIN = (
        "The arguments lie in their types, and meet the bounds, buffer sizes and `assume` clauses of the "
        "spec.",
        "They are the premise of the claim.",
    )
    BUFFER_CONTENTS = (
        "An element of a caller's buffer meets the spec's `values`; its first contents are sorted and end "
        "as stated.",
        "The caller promises it, and every store to the buffer is obliged to keep `values`.",
    )
    EXTREME_ELEMENT = (
        "Of a run of integers that is not empty, one is the largest and one the smallest.",
        "The run is finite, and the bound is used only for what the caller put there.",
    )
    CONTRACT = (
        "The result of a function with a contract meets its `ensure` clauses.",
        "The user states it, and the report lists the contract as a limit.",
    )

    # PyTorch and Triton.
    NEXT_POWER = (
        "`next_power_of_2(n)` lies from n up to, but without, 2 * n.",
        "Half of it is a power of two as well, and so is below n.",
    )
    UNCOMPUTED_RESULT = (
        "A sum, a count or a position that is not computed lies between the bounds that the front end gives.",
        "A position is on its axis, and a sum of n terms lies within n times the bounds of one.",
    )

    # The hardware and its runtime.
    DEVICE_PROPERTY = (
        "A property of the card that is not tracked lies between the bounds that the bundled header gives.",
        "The bounds cover every card of the target.",
    )
    BARRIER_COUNT = (
        "A count over a block lies between 0 and the size of the block.",
        "Each thread adds 0 or 1.",
    )
    SHUFFLE_SOURCE = (
        "If the source lane of a shuffle gets here, the facts on this path hold in that lane too.",
        "The thread is arbitrary, and only clean threads come before the first fault.",
    )
    SHUFFLE_BOUND = (
        "A value from another lane is within a bound that is proved here and is the same for all threads.",
        "The thread is arbitrary, so the proof holds in each lane that gets here.",
    )

    # Arithmetic.
    GCD = (
        "For a, b >= 0, gcd(a, b) divides both, lies between 1 and each that is positive, and gcd(a, 0) =="
        " a.",
        "It is the definition of the greatest common divisor.",
    )
    EUCLID = (
        "A loop that takes one of a, b >= 0 from the other, once or as often as it goes, keeps gcd(a, b).",
        "gcd(a, b) == gcd(b, a % b) == gcd(a - b, b), and gcd(a, 0) == gcd(a, a) == a.",
    )
    AND_BOUNDS = (
        "For x and y in [0, top] with top == 2^n - 1, x + y - top <= x & y <= min(x, y).",
        "x & y has only bits of both, and x + y == (x & y) + (x | y).",
    )
    LOWEST_BIT = (
        "For x >= 0, x & -x <= x.",
        "It keeps one bit of x, or none.",
    )
    WITHOUT_LOWEST_BIT = (
        "For x >= 1, x & (x - 1) < x, and it is 0 just when x is a power of two.",
        "It clears the lowest bit of x that is set.",
    )
    INTEGER_TO_FLOAT = (
        "With p significant bits, an integer up to 2^p converts exactly; a larger one stays at least 2^p, "
        "and is off by at most 2^-p of itself.",
        "IEEE 754 rounds to the nearest float, which keeps order.",
    )
    FLOAT_ENCLOSURE = (
        "A float that is rounded to an integer lies within that rounding of its enclosure, and a root "
        "squares to about its operand.",
        "Each operation widens the enclosure by the largest error that IEEE 754, or an estimate, allows.",
    )
    ONLY_CASE = (
        "Where all cases of a run-time compilation but one are proved impossible, that one holds.",
        "The cases are exhaustive.",
    )

    # Loops.
    LOOP_HISTORY = (
        "An iteration is the first, with the first values, or the first and the one before it both went "
        "round.",
        "An iteration is reached in no other way, and each runs the same body.",
    )
    LOOP_PICKS = (
        "A value that each iteration keeps or replaces is its first one, or what an earlier iteration put "
        "there.",
        "By induction: take the last iteration that replaced it.",
    )
    LOOP_EXIT = (
        "After a loop, some iteration has left it by one of its exits, and all before that one went round.",
        "Code after a loop runs only if the loop ends. That it does is judged apart.",
    )

    # Used by the checks, which add them to the paths of a trace.
    LOADED_VALUE = (
        "A load gives what some store that may precede it left there, or what the caller put there.",
        "The trace has every store, or else something is unsupported and the fact is not used.",
    )
    BARRIER_ORDER = (
        "No thread gets past a barrier of its block while another is still before it.",
        "That is what a barrier does, once it is proved that all threads pass the same ones in one order.",
    )
    HANDOVER = (
        "A cell that one thread alone has written holds its last store, and the facts on the way to that "
        "store hold in that thread.",
        "A barrier or the end of a kernel lies between the load and each store of another thread, and the "
        "writer has met its obligations before it.",
    )
    FIRST_FAULT = (
        "The facts on the path to a store hold in the thread that made it.",
        "Take the first fault of a run: every thread has met its obligations until then.",
    )
    COUNTER = (
        "A cell that atomics add to lies between its last plain value and that plus all additions, unless "
        "that may wrap.",
        "No addend is negative, and the number of additions is bounded.",
    )
    QUEUE = (
        "A counter from which threads draw until a number is past a limit gets no further than that limit, "
        "or its last plain value, and one step for each thread, unless that may wrap.",
        "Once it is past the limit, each thread draws at most once more at each place.",
    )
    KEY_COUNTS = (
        "The elements of a buffer with keys below e are no more than those below e + 1, or than all. Those "
        "with key e that the threads before t visit grow with t, and are no more than all with that key.",
        "Each is the size of a subset of the next.",
    )
    TALLY = (
        "A cell is at most the bound of some plain store to it, plus 1 for each key that may be counted "
        "there later.",
        "Follow the value back through the increments that made it. No two are for the same element.",
    )
    DRAWN_SLOT = (
        "Each number below a later value of a counter was returned by some `atomicAdd(counter, 1)`.",
        "The counter starts at 0, and nothing else adds to it.",
    )
    DISTINCT_DRAWS = (
        "Two atomic additions of at least 1 to one counter return different numbers.",
        "No addend is negative, and no store lies between them. The counter is taken not to wrap round.",
    )
    BROADCAST = (
        "Threads that load one cell after the same barriers get the same value.",
        "A store between the two loads would race with one of them, which is judged too.",
    )
    SEGMENT = (
        "A position from the first value of a sorted table up to its last lies in one of its segments.",
        "Take the last entry that is not above the position.",
    )
    SHARE = (
        "If start(0) <= e < start(count), then some i < count has start(i) <= e < start(i + 1).",
        "Take the last i with start(i) <= e. It holds for any function.",
    )
    PIGEONHOLE = (
        "Where n blocks have n different tiles among n, each tile is some block's.",
        "A map from a finite set into one as large is onto if it is one to one.",
    )
    CALL_HISTORY = (
        "What holds from the first values of the statics, and after one arbitrary call, holds after any "
        "calls.",
        "By induction over calls: it is proved that a second leaves nothing that one, or none, could not.",
    )

    def __init__(self, fact: str, why: str) -> None:
        self.fact, self.why = fact, why


def by_axiom(axiom: Axiom, fact: Formula) -> Formula:
    """The fact, marked with its axiom. Execution uses `Machine.assumed`, which also lists it in the trace."""
    return fact
