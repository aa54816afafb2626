from verifier.execute.memos import LoopMemo, Memos, Strategy
from verifier.ir.model import Block, Loop
from verifier.trace.regions import Region


def test_a_snapshot_keeps_out_what_is_learnt_after_it():
    memos, loop = Memos(), Loop(Block("header"), [], frozenset())
    memos.loops[loop].strategy = Strategy.UNROLL
    saved = memos.snapshot()

    memos.loops[loop].strategy = Strategy.SUMMARISE
    memos.thrown_types[Region("an exception", 16)] = "_ZTIi"
    memos.text_holds_numbers = True

    assert saved.loops == {loop: LoopMemo(Strategy.UNROLL)}
    assert not saved.thrown_types and not saved.text_holds_numbers
