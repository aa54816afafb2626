"""Finds the forest of natural loops."""

from verifier.ir.model import Block, Loop


def nest_loops(blocks: list[Block], sources: dict[Block, list[Block]]) -> list[Block | Loop] | None:
    """Group blocks, given in reverse postorder, and set each one's `loop`. None when irreducible."""
    rank = {block: number for number, block in enumerate(blocks)}
    body: list[Block | Loop] = []
    for block in blocks:
        outer = body if block.loop is None else block.loop.body
        latches = [source for source in sources[block] if rank[source] >= rank[block]]
        if not latches:
            outer.append(block)
            continue
        members, waiting = {block}, list(latches)
        while waiting:
            member = waiting.pop()
            if rank[member] < rank[block]:  # a way into the loop that passes its header by
                return None
            if member not in members:
                members.add(member)
                waiting += sources[member]
        loop = Loop(block, [block], frozenset(members), _location(block, latches))
        for member in members:  # inner loops come later, and so have the last word
            member.loop = loop
        outer.append(loop)
    return body


def _location(header: Block, latches: list[Block]) -> int:
    """Where a loop is. clang puts the last back edge of a `for` or `while` at its keyword."""
    locations = (block.instructions[-1].location for block in (*reversed(latches), header))
    return next((location for location in locations if location >= 0), -1)
