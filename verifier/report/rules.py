"""What each kind of message means and what to do about it, for formats that list their rules."""

from typing import NamedTuple

from verifier.results import Kind


class Rule(NamedTuple):
    title: str
    meaning: str
    advice: str
    weaknesses: tuple[int, ...] = ()  # CWE ids


_OR_REJECT = "or make the guard reject such sizes; 'guardproof suggest' gives the clause."

RULES: dict[str, Rule] = {
    Kind.DIV_ZERO: Rule(
        "Integer division or remainder by zero",
        "At an accepted size, the divisor of an integer division or remainder is zero.",
        f"Keep the divisor at 1 or more, {_OR_REJECT}",
        (369,),
    ),
    Kind.OVERFLOW: Rule(
        "Signed overflow, a shift out of range, or a float that does not fit its integer",
        "At an accepted size, a result does not fit its type, which is undefined behaviour.",
        f"Widen an operand before the operation, {_OR_REJECT}",
        (190,),
    ),
    Kind.WRAP: Rule(
        "Unsigned arithmetic wraps",
        "At an accepted size, unsigned arithmetic wraps round, and the wrapped value is used.",
        f"Compute in a wider type, {_OR_REJECT}",
        (190, 191),
    ),
    Kind.NARROWING: Rule(
        "A conversion changes an integer's value",
        "At an accepted size, an integer is converted to a type that cannot hold it, and is then used.",
        f"Keep the wider type, {_OR_REJECT}",
        (197, 681),
    ),
    Kind.OUT_OF_BOUNDS: Rule(
        "An access outside its buffer",
        "At an accepted size, a read or a write lands outside the memory that its pointer belongs to.",
        f"Test the index before the access, {_OR_REJECT}",
        (125, 787),
    ),
    Kind.MISALIGNED: Rule(
        "An access at an address that its type does not allow",
        "At an accepted size, an address is no multiple of the alignment that the access needs.",
        f"Use narrower accesses there, {_OR_REJECT}",
        (758,),
    ),
    Kind.LAUNCH: Rule(
        "A launch that the target refuses or cuts short",
        "At an accepted size, a launch's grid, block or shared memory breaks a limit of the target.",
        f"Clamp or split the launch, {_OR_REJECT}",
        (1284,),
    ),
    Kind.UNCOVERED: Rule(
        "An element that must be written or read is not",
        "At an accepted size, no thread reaches an element of a buffer that the spec wants covered.",
        f"Round the grid up or handle the tail, {_OR_REJECT}",
        (682,),
    ),
    Kind.ASSERTION: Rule(
        "An assertion, 'ensure' or 'must_accept' fails",
        "At a size that the spec allows, a condition stated in the code or in the spec is false.",
        "Mend the code or the guard, or correct the condition.",
        (617,),
    ),
    Kind.UNINITIALISED: Rule(
        "A value is used before anything wrote it",
        "At an accepted size, a variable or a cell of memory is used although nothing has written it.",
        f"Write it on every path before the use, {_OR_REJECT}",
        (457, 908),
    ),
    Kind.INVALID_CALL: Rule(
        "A runtime call that is refused",
        "At an accepted size, the arguments of a runtime call break one of its rules.",
        f"Mend the arguments, {_OR_REJECT}",
        (628,),
    ),
    Kind.RACE: Rule(
        "Two threads touch one cell in no fixed order",
        "At an accepted size, two threads access one cell, one of them writes, and nothing orders them.",
        "Add a barrier between the accesses, use an atomic operation, or make the guard reject such sizes.",
        (362,),
    ),
    Kind.DIVERGENCE: Rule(
        "Threads wait at different barriers",
        "At an accepted size, live threads of a block or a grid do not meet at the same barrier.",
        "Let every live thread reach each barrier equally often, or make the guard reject such sizes.",
        (662, 833),
    ),
    Kind.HANG: Rule(
        "A loop never ends",
        "At an accepted size, a loop on the host or on the device goes round for ever.",
        "Make each iteration advance, or make the guard reject such sizes.",
        (835,),
    ),
    "not-judged": Rule(
        "A race, a divergence or a hang was neither shown nor ruled out",
        "The verdict says nothing of that fault at this place.",
        "Review the place. With 'judge_all' or --judge-all it makes the verdict unknown.",
    ),
    "undecided": Rule(
        "Neither proved nor refuted",
        "The code here is not modelled, or neither a proof nor a failing size was found.",
        "Narrow the sizes with 'assume', describe the callee in a contract, or waive the place.",
    ),
    "vacuous": Rule(
        "No size is accepted, so a proof would say nothing",
        "The guard rejects every size that the spec allows.",
        "Compare the guard with the spec's 'assume', 'defines' and 'matrix'.",
    ),
    "error": Rule(
        "The spec, the command line or the source is wrong",
        "Nothing was checked, because the input could not be read or compiled.",
        "Mend the cause that the message names.",
    ),
    "note": Rule(
        "A limit of the check, or a remark on 'expect', a waiver or the baseline",
        "Something qualifies the verdict, or explains why the gate decided as it did.",
        "Run 'guardproof check' on the spec for its full report.",
    ),
    "need": Rule(
        "The code relies on something that it never checks",
        "The entry's verdict holds only where its callers meet this condition.",
        "Paste the check into the entry, or record the need in the baseline.",
        (20,),
    ),
}
