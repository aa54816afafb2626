"""Compiles small sources, and checks the invariants that `verifier.ir.model` promises."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from verifier.frontend import Build, ClangProgram, Module, compile_program
from verifier.ir.model import Block, Function, Instruction, Loop, Symbol, UnsupportedConstant

TERMINATORS = ("br", "switch", "invoke", "ret", "resume", "unreachable")


def compiled(folder: Path, text: str, target: str = "sm_90", **options: Any) -> ClangProgram:
    source = folder / "source.cu"
    source.write_text(text)
    return compile_program(Build(source, target, **options))


def named(module: Module, name: str) -> Function:
    (symbol,) = (symbol for symbol in module.function_symbols() if module.source_name(symbol) == name)
    return module.function(symbol)


def blocks_of(body: Sequence[Block | Loop]) -> Iterator[Block]:
    for node in body:
        yield from blocks_of(node.body) if isinstance(node, Loop) else [node]


def instructions_of(function: Function, *ops: str) -> list[Instruction]:
    found = (instruction for block in blocks_of(function.body) for instruction in block.instructions)
    return [instruction for instruction in found if not ops or instruction.op in ops]


def assert_module_is_well_formed(module: Module) -> None:
    for symbol in module.function_symbols():
        assert_well_formed(module.function(symbol))


def assert_well_formed(function: Function) -> None:
    """Every use is dominated by its definition, and lies in the loop that holds the definition."""
    blocks = list(blocks_of(function.body))
    sources: dict[Block, set[Block]] = {block: set() for block in blocks}
    for block in blocks:
        assert [each for each in block.instructions if each.op in TERMINATORS] == block.instructions[-1:]
        for target in block.targets:
            sources[target].add(block)
    dominators = _dominators(blocks, sources)
    _assert_loops(function.body, None, sources, dominators)

    home = dict.fromkeys(range(len(function.arguments)), (blocks[0], -1))
    uses = []
    for block in blocks:
        for phi in block.phis:
            assert set(phi.incoming) == sources[block]
            assert home.setdefault(phi.result, (block, -1)) == (block, -1)
            uses += [(value, source, len(source.instructions)) for source, value in phi.incoming.items()]
        for position, instruction in enumerate(block.instructions):
            assert instruction.op != "unsupported", (function.name, instruction.detail)
            if instruction.result >= 0:
                assert home.setdefault(instruction.result, (block, position)) == (block, position)
            uses += [(value, block, position) for value in instruction.args]
    assert sorted(home) == list(range(function.registers))
    for value, block, position in uses:
        assert not isinstance(value, UnsupportedConstant) or value.text.startswith("0xK")  # long double
        assert not (isinstance(value, Symbol) and "ubsan" in value.name)
        if isinstance(value, int):
            maker, made_at = home[value]
            assert made_at < position if maker is block else maker in dominators[block]
            assert maker.loop is None or block in maker.loop.blocks


def _dominators(blocks: list[Block], sources: dict[Block, set[Block]]) -> dict[Block, set[Block]]:
    """The textbook fixed point, which shares nothing with the code under test."""
    found = {block: set(blocks) for block in blocks} | {blocks[0]: {blocks[0]}}
    changed = True
    while changed:
        changed = False
        for block in blocks[1:]:
            now = set.intersection(*(found[source] for source in sources[block])) | {block}
            changed, found[block] = changed or now != found[block], now
    return found


def _assert_loops(
    body: Sequence[Block | Loop],
    loop: Loop | None,
    sources: dict[Block, set[Block]],
    dominators: dict[Block, set[Block]],
) -> None:
    earlier: set[Block] = set()
    for node in body:
        if isinstance(node, Loop):
            assert node.body[0] is node.header
            assert set(blocks_of(node.body)) == node.blocks
            assert all(node.header in dominators[block] for block in node.blocks)
            assert sources[node.header] - node.blocks <= earlier
            _assert_loops(node.body, node, sources, dominators)
        else:
            assert node.loop is loop
            assert sources[node] <= earlier or (loop is not None and node is loop.header)
        earlier.update(blocks_of([node]))
