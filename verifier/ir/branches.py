"""Turns control flow that clang routes through values back into direct branches.

These rewrites run while locals are still in memory, so moving an edge needs no new phi.
"""

from dataclasses import replace

from verifier.ir.draft import Draft
from verifier.ir.model import Block, Instruction, IntConstant

_TRUE = IntConstant(1, 1)


def join_straight_lines(draft: Draft) -> None:
    """Merge each block into its only predecessor, where that has no other successor."""
    sources = draft.predecessors()
    merged = set()
    for block in draft.blocks:
        while block not in merged and _is_jump(block) and len(sources[block.targets[0]]) == 1:
            follower = block.targets[0]
            for phi in follower.phis:
                draft.copies[phi.result] = phi.incoming[block]
            block.instructions[-1:] = follower.instructions
            block.targets = follower.targets
            for target in dict.fromkeys(block.targets):
                for phi in target.phis:
                    phi.incoming[block] = phi.incoming.pop(follower)
            merged.add(follower)
    draft.blocks = [block for block in draft.blocks if block not in merged]
    draft.resolve_copies()


def thread_conditions(draft: Draft) -> None:
    """Where `&&` or `||` only feeds a branch, let each operand branch by itself."""
    if not any(block.phis for block in draft.blocks):
        return
    uses = draft.use_counts()
    for block in reversed(draft.blocks):  # an outer operator first, which exposes the inner one
        if len(block.phis) != 1 or len(block.targets) != 2 or block.instructions[-1].op != "br":
            continue
        phi, (*negations, branch) = block.phis[0], block.instructions
        condition = phi.result
        for negation in negations:
            if negation.op != "xor" or negation.args != (condition, _TRUE) or uses[condition] != 1:
                break
            condition = negation.result
        else:
            if branch.args == (condition,) and uses[condition] == 1:
                _thread_condition(block, *(block.targets[::-1] if len(negations) % 2 else block.targets))
    draft.order_blocks()


def _thread_condition(block: Block, when_true: Block, when_false: Block) -> None:
    for source, value in block.phis[0].incoming.items():
        known = [when_true if value.value else when_false] if isinstance(value, IntConstant) else None
        targets = known or [when_true, when_false]
        if any(target.phis and target in source.targets for target in targets):
            continue
        if known:
            source.targets = [known[0] if target is block else target for target in source.targets]
        elif _is_jump(source):
            source.instructions[-1] = replace(block.instructions[-1], args=(value,))
            source.targets = targets
        else:
            continue
        for target in targets:
            for phi in target.phis:
                phi.incoming[source] = phi.incoming[block]


def thread_cleanups(draft: Draft, variables: set[int]) -> None:
    """Give each way out of a scope its own copy of the destructor calls.

    clang shares them: it stores a number, runs the destructors, and switches on the number.
    """
    cleanups = {block: slot for block in draft.blocks if (slot := _destination(draft, block)) in variables}
    if not cleanups:
        return
    uses = draft.use_counts()
    for block in list(cleanups):
        inside = [value for instruction in block.instructions for value in instruction.args]
        if any(uses[each.result] != inside.count(each.result) for each in block.instructions):
            del cleanups[block]
    for source in list(draft.blocks):
        passed = set()
        while _is_jump(source) and (cleanup := source.targets[0]) in cleanups and cleanup not in passed:
            number = _last_stored(source, cleanups[cleanup])
            if number is None:
                break
            passed.add(cleanup)
            _append_cleanup(draft, source, cleanup, number)
    draft.order_blocks()


def _destination(draft: Draft, block: Block) -> int | None:
    """The unnamed local that a block switches on, having neither stored to it nor any phi near."""
    if len(block.instructions) < 2 or block.instructions[-1].op != "switch":
        return None
    load, switch = block.instructions[-2:]
    if load.op != "load" or switch.args != (load.result,) or not isinstance(slot := load.args[0], int):
        return None
    if slot in draft.declared or any(near.phis for near in (block, *block.targets)):
        return None
    return None if any(_stores_to(instruction, slot) for instruction in block.instructions) else slot


def _last_stored(block: Block, slot: int) -> int | None:
    for instruction in reversed(block.instructions):
        if _stores_to(instruction, slot):
            return value.value if isinstance(value := instruction.args[0], IntConstant) else None
    return None


def _append_cleanup(draft: Draft, source: Block, cleanup: Block, number: int) -> None:
    jump, renamed = source.instructions.pop(), {}
    for instruction in cleanup.instructions[:-2]:
        if instruction.result >= 0:
            renamed[instruction.result] = draft.new_register()
        args = tuple(
            renamed.get(value, value) if isinstance(value, int) else value for value in instruction.args
        )
        source.instructions.append(
            replace(instruction, result=renamed.get(instruction.result, -1), args=args)
        )
    source.instructions.append(jump)
    cases = cleanup.instructions[-1].numbers
    source.targets = [cleanup.targets[cases.index(number) + 1 if number in cases else 0]]


def _stores_to(instruction: Instruction, slot: int) -> bool:
    return instruction.op == "store" and instruction.args[1] == slot


def _is_jump(block: Block) -> bool:
    return len(block.targets) == 1 and block.instructions[-1].op == "br"
